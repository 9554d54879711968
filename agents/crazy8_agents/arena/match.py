"""Playing duplicate deals at one table: each deal once in every rotation of the seats."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from crazy8_agents.players.baselines.simple import held
from crazy8_agents.players.player import Player
from crazy8_agents.runner.runner import Tables
from crazy8_env.engine.jit.bits import of_rank
from crazy8_env.engine.jit.compiler import kernel
from crazy8_env.engine.jit.rng import branch, shuffle
from crazy8_env.engine.legal import wild_rank
from crazy8_env.engine.score import win_share
from crazy8_env.engine.state import DICE, TRUNCATED, blank_games, record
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


@dataclass(frozen=True)
class Match:
    """``lineup`` has an index into ``players`` for each seat. Their order at the table is drawn for each deal."""

    rules: Rules
    players: Sequence[Player]
    lineup: Sequence[int]
    seed: np.uint64

    def tables(self, deals: range, log_size: int = 0) -> Tables:
        """These deals played out, with each deal's rotations next to one another."""
        games = len(deals) * self.rules.num_players
        tables = Tables(blank_games(self.rules, games), self.players, log_size)
        seeds, lineup = np.empty(games, np.uint64), np.array(self.lineup)
        _seat(tables.tables, seeds, self.seed, deals.start, lineup, lineup.copy(), np.empty(1, DICE))
        tables.deal(np.arange(games), seeds)
        tables.settle()
        return tables

    def play(self, deals: range) -> tuple[np.ndarray, np.ndarray]:
        """Each deal's wins ``[deals, players]``, and the `TOTALS` of each player."""
        started = time.thread_time()
        tables = self.tables(deals)
        shared = time.thread_time() - started - tables.seconds.sum()
        wins, totals = np.zeros((len(deals), len(self.players))), np.zeros(len(self.players), TOTALS)
        _add_up(tables.games, tables.tables, wins, totals)
        # A baseline's own time cannot be told from the engine's, so every move bears a share of that.
        totals["seconds"] = tables.seconds + shared * totals["moves"] / totals["moves"].sum()
        return wins, totals


def one_against_field(rules: Rules, one: Player, field: Player, seed: np.uint64) -> Match:
    return Match(rules, [one, field], [0] + [1] * (rules.num_players - 1), seed)


@kernel
def _seat(
    tables: np.ndarray,
    seeds: np.ndarray,
    seed: Any,
    first: int,
    lineup: np.ndarray,
    order: np.ndarray,
    dice: np.ndarray,
) -> None:
    size = len(lineup)
    for deal in range(len(tables) // size):
        for seat in range(size):
            order[seat] = lineup[seat]
        dice[0].rng = branch(seed, -1 - first - deal)
        shuffle(dice[0], order, size)
        for rotation in range(size):
            seeds[deal * size + rotation] = branch(seed, first + deal)
            for seat in range(size):
                tables[deal * size + rotation].occupants[seat] = order[seat - rotation]


@kernel
def _add_up(games: np.ndarray, tables: np.ndarray, wins: np.ndarray, totals: np.ndarray) -> None:
    size = games[0].rules.num_players
    for row in range(len(games)):
        game, table, deal = games[row], tables[row], row // size
        cut_short = game.events & TRUNCATED != 0
        for index in range(size):
            seat, tally, total = game.seats[index], table.tallies[index], totals[table.occupants[index]]
            wins[deal, table.occupants[index]] += win_share(game, index)
            total.seats += 1
            total.wins += win_share(game, index)
            total.points += tally.points
            total.moves += tally.moves
            total.free_draws += tally.free_draws
            total.chosen_draws += tally.chosen_draws
            total.forfeits += tally.forfeited
            total.wilds_left += held(seat, of_rank(wild_rank(seat)))
            total.hands += max(game.hands_played + cut_short, 1)
            total.blocked += table.blocked
            total.truncated += cut_short
