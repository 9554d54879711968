"""How one agent does alone against a field of another."""

from dataclasses import astuple, dataclass

import numpy as np

from crazy8_agents.arena.entrants import Entrant, is_built_in
from crazy8_agents.arena.schedule import against_field
from crazy8_agents.arena.statistics import Estimate, block_sizes
from crazy8_agents.arena.tournament import Report, Tournament
from crazy8_agents.arena.workers import Threads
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
    report: Report = lambda done, total: None,
) -> Score:
    """On the deals that a leaderboard with this seed plays, in this process, and with the very players given."""
    entrants = [
        Entrant(name, player.games_per_job, is_built_in(player), player, identity=name)
        for name, player in (("the agent", one), ("the field", field))
    ]
    lineup, seats = against_field(0, 1, rules.num_players), rules.num_players
    with Threads(threads) as workers:
        result = Tournament(entrants, rules, deals, seed).play(workers, [lineup], report=report)[lineup]
    sizes, mine = block_sizes(deals), result.totals[0]
    wins = Estimate.of_wins(np.array(result.wins[0]) / seats, sizes)
    points = Estimate.of_points(np.array(result.points[0]) / seats, sizes, result.stake)
    moves = int(sum(totals["moves"] for totals in result.totals))
    return Score(*astuple(wins), *astuple(points), mine["truncated"] / mine["seats"], deals, moves)  # type: ignore[call-arg]
