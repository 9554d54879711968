"""Playing duplicate deals with one lineup: each deal once in every rotation of the seats."""

import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from crazy8_agents.arena.notable import LONGEST, NotableGame, notable_in
from crazy8_agents.players.baselines.simple import held
from crazy8_agents.players.player import Player
from crazy8_agents.runner.runner import Runner
from crazy8_agents.runner.seating import deal_seeds
from crazy8_env.engine.jit.bits import of_rank
from crazy8_env.engine.jit.compiler import kernel
from crazy8_env.engine.legal import wild_rank
from crazy8_env.engine.score import win_share
from crazy8_env.engine.state import TRUNCATED, blank_games, record
from crazy8_env.rules import Rules

# Sums over the games of one player's seats.
TOTALS = record(
    seats="f8",
    wins="f8",
    points="f8",
    moves="f8",
    free_draws="f8",
    chosen_draws="f8",
    wilds_left="f8",
    forfeits="f8",
    hands="f8",
    blocked="f8",
    truncated="f8",
    seconds="f8",
)
# Sums over one player's seats in the games of one deal.
DEAL = record(wins="f8", points="f8", truncated="f8", stake="f8")  # the stake is the most that one seat won or lost


@dataclass(frozen=True)
class Match:
    """``lineup`` has an index into ``players`` for each seat. Their order is drawn for each deal."""

    rules: Rules
    players: Sequence[Player]
    lineup: Sequence[int]
    seed: np.uint64
    stopped: threading.Event = field(default_factory=threading.Event)  # how another thread ends it early

    def run(self, deals: range, log_size: int = 0) -> Runner:
        """These deals played out, with each deal's rotations next to one another."""
        seats = self.rules.num_players
        rows, seeds = np.arange(len(deals) * seats), deal_seeds(self.seed, deals).repeat(seats)
        runner = Runner(blank_games(self.rules, len(rows)), self.players, log_size)
        runner.seat(rows, seeds, self.lineup, rows % seats)
        runner.deal(rows, seeds)
        while runner.ask_players():
            if self.stopped.is_set():
                raise InterruptedError("the tournament has stopped")
        return runner

    def play(self, deals: range) -> tuple[np.ndarray, np.ndarray, list[NotableGame]]:
        """`DEAL` records ``[deals, players]``, and the `TOTALS` and the notable games of each player."""
        started = time.thread_time()
        runner = self.run(deals, LONGEST)
        shared = time.thread_time() - started - runner.seconds.sum()
        by_deal, totals = np.zeros((len(deals), len(self.players)), DEAL), np.zeros(len(self.players), TOTALS)
        _add_up(runner.games, runner.episodes, by_deal, totals)
        # A baseline's own time cannot be told from the engine's, so every move bears a share of that.
        totals["seconds"] = runner.seconds + shared * totals["moves"] / totals["moves"].sum()
        return by_deal, totals, notable_in(runner, deals)


@kernel
def _add_up(games: np.ndarray, episodes: np.ndarray, by_deal: np.ndarray, totals: np.ndarray) -> None:
    size = games[0].rules.num_players
    for row in range(len(games)):
        game, episode = games[row], episodes[row]
        cut_short = game.events & TRUNCATED != 0
        for index in range(size):
            seat, tally, total = game.seats[index], episode.tallies[index], totals[episode.occupants[index]]
            deal = by_deal[row // size, episode.occupants[index]]
            deal.wins += win_share(game, index)
            deal.points += tally.points
            deal.truncated += cut_short
            deal.stake = max(deal.stake, abs(tally.points))
            total.seats += 1
            total.wins += win_share(game, index)
            total.points += tally.points
            total.moves += tally.moves
            total.free_draws += tally.free_draws
            total.chosen_draws += tally.chosen_draws
            total.forfeits += tally.forfeited
            total.wilds_left += held(seat.hand, of_rank(wild_rank(seat)))
            total.hands += max(game.hands_played + cut_short, 1)
            total.blocked += episode.blocked
            total.truncated += cut_short
