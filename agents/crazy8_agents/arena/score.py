"""How one agent does alone against a field of another."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from crazy8_agents.arena.entrants import Entrant
from crazy8_agents.arena.results import block_sizes
from crazy8_agents.arena.schedule import against_field
from crazy8_agents.arena.statistics import rate_interval, resampling_weights
from crazy8_agents.arena.tournament import Tournament
from crazy8_agents.arena.workers import Threads
from crazy8_agents.players.external import ExternalPlayer
from crazy8_agents.players.player import Player
from crazy8_env.rules import Rules


@dataclass(frozen=True)
class Score:
    """Means over the agent's games, with 95% intervals over the deals."""

    win_rate: float
    win_rate_low: float
    win_rate_high: float
    mean_points: float
    mean_points_low: float
    mean_points_high: float
    truncated: float  # the share of the games
    deals: int
    moves: int  # by all players, which is what it cost


def score(
    one: Player,
    field: Player,
    rules: Rules,
    deals: int,
    seed: int = 0,
    threads: int | None = None,
    report: Callable[[int, int], None] = lambda done, total: None,
) -> Score:
    """On the deals that a leaderboard with this seed plays. ``report`` is told the deals played and to be played."""
    agents = [player.agent if isinstance(player, ExternalPlayer) else player for player in (one, field)]
    tournament = Tournament([Entrant(str(i), agent, str(i)) for i, agent in enumerate(agents)], rules, deals, seed)
    (result,) = tournament.play([against_field(0, 1, rules.num_players)], None, Threads(threads), report).values()
    sizes, mine = block_sizes(deals), result.totals[0]
    weights = resampling_weights(len(sizes), seed)
    rates = weights @ np.array(result.wins[0]) / (weights @ sizes * rules.num_players)
    points, moves = mine["points"] / mine["seats"], int(sum(totals["moves"] for totals in result.totals))
    low, high = rate_interval(rates, len(sizes), deals).tolist()
    return Score(float(rates[0]), low, high, points, points, points, mine["truncated"] / mine["seats"], deals, moves)
