"""Many games with a player in each seat. Tournaments, training and the Gymnasium views all play through this.

Baselines, and moves that leave no choice, are played in compiled code. A game stops there only to wait for a
player that Python must ask, and each such player is asked about all of its games at once.
"""

import time
from collections.abc import Sequence
from typing import Any

import numpy as np

from crazy8_agents.players.baselines import decide
from crazy8_agents.players.player import ASK_FOR_CHOICES, Player
from crazy8_env.cards import DRAW, NUM_ACTIONS
from crazy8_env.engine.deal import new_episode, next_seed
from crazy8_env.engine.jit.bits import ALL_CARDS, has, lowest
from crazy8_env.engine.jit.compiler import compiled, inlined, kernel
from crazy8_env.engine.jit.rng import branch
from crazy8_env.engine.legal import legal_actions
from crazy8_env.engine.score import forfeit, reward
from crazy8_env.engine.state import BLOCKED, DICE, HAND_ENDED, OVER, State, record
from crazy8_env.engine.step import step
from crazy8_env.game import FORFEIT
from crazy8_env.rules import MAX_PLAYERS
from crazy8_env.support.threads import run_parts, split

FINISHED = -1
_NO_ACTION = -2
_PLAYERS_LUCK = 2**62  # a branch of the seed that no hand uses

TALLY = record(
    reward="f4",  # until the caller collects it
    points="i4",
    moves="i4",
    free_draws="i4",  # decisions at which it could both play and draw...
    chosen_draws="i4",  # ...and those of them at which it drew
    forfeited="?",
)
TABLE = record(
    blocked="i4",
    moves="i4",
    occupants=("i2", MAX_PLAYERS),  # by seat, an index into the players
    tallies=(TALLY, MAX_PLAYERS),
)


class Tables:
    """Each of ``players`` is a `Player` or, for seats that the caller plays, `ASK_ALWAYS` or `ASK_FOR_CHOICES`.

    The first ``log_size`` actions of each episode are kept in `log`.
    """

    threads = 1

    def __init__(self, games: np.ndarray, players: Sequence[Player | int], log_size: int = 0) -> None:
        self.games = games
        self.players = list(players)
        self.tables = np.zeros(len(games), TABLE)
        self.dice = np.zeros(len(games), DICE)
        self.waiting = np.full(len(games), FINISHED, np.int16)  # for which of the players
        self.log = np.zeros((len(games), log_size), np.uint8)
        self.seconds = np.zeros(len(players))  # spent in asking each
        self._strategies = np.array([p if isinstance(p, int) else p.strategy for p in players], np.int8)

    def deal(self, rows: np.ndarray, seeds: np.ndarray | None = None) -> None:
        """Start an episode in these games, from these seeds or the next in line, and play until someone is asked."""
        seeds = np.empty(0, np.uint64) if seeds is None else seeds
        _deal(self.games, self.tables, self.dice, self.waiting, self.log, self._strategies, rows, seeds)

    def play(self, rows: np.ndarray, actions: np.ndarray) -> None:
        """Make a move in each of these games, and play on until someone is asked. Any illegal number forfeits."""
        arguments = self.games, self.tables, self.dice, self.waiting, self.log, self._strategies, rows, actions
        run_parts(_play, split(len(rows), self.threads), *arguments)

    def resume(self) -> None:
        """Work out who is awaited, after the games were replaced."""
        rows = np.arange(len(self.games))
        occupants = self.tables["occupants"][rows, self.games["player"]]
        self.waiting[:] = np.where(self.games["phase"] == OVER, FINISHED, occupants)

    def waiting_for(self, player: int) -> np.ndarray:
        return (self.waiting == player).nonzero()[0]

    def ask_players(self) -> bool:
        """Let each `Player` move once wherever it is awaited. Returns whether any was."""
        asked = False
        for index, player in enumerate(self.players):
            if isinstance(player, Player) and player.strategy < 0 and len(rows := self.waiting_for(index)):
                started = time.thread_time()
                actions = player.choose(self.games, rows, self.dice)
                self.seconds[index] += time.thread_time() - started
                self.play(rows, actions)
                asked = True
        return asked

    def settle(self) -> None:
        """Play until every game is over or waits for the caller."""
        while self.ask_players():
            pass


@inlined
def _move(game: State, table: Any, log: np.ndarray, legal: int, action: int) -> None:
    tally = table.tallies[game.player]
    if 0 <= action < NUM_ACTIONS and has(legal, action):
        free = (legal & ALL_CARDS != 0) & has(legal, DRAW)
        tally.free_draws += free
        tally.chosen_draws += free & (action == DRAW)
        step(game, action)
    else:
        tally.forfeited, action = True, FORFEIT
        forfeit(game)
    if table.moves < len(log):
        log[table.moves] = action
    table.moves += 1
    tally.moves += 1
    if game.events & HAND_ENDED:
        table.blocked += game.events & BLOCKED != 0
        for seat in range(game.rules.num_players):
            table.tallies[seat].reward += reward(game, seat)
            table.tallies[seat].points += game.seats[seat].net_points


@compiled
def _play_on(game: State, table: Any, dice: Any, log: np.ndarray, strategies: np.ndarray, action: int) -> int:
    """Make the action, if one is given, and then all that need no asking. Returns who is awaited."""
    while game.phase != OVER:
        legal = legal_actions(game)
        if action == _NO_ACTION:
            occupant = table.occupants[game.player]
            strategy = strategies[occupant]
            if strategy >= 0:
                action = decide(strategy, game, legal, dice)
            elif strategy == ASK_FOR_CHOICES and not legal & legal - 1:
                action = lowest(legal)
            else:
                return occupant
        _move(game, table, log, legal, action)
        action = _NO_ACTION
    return FINISHED


@kernel
def _play(
    first: int,
    last: int,
    games: np.ndarray,
    tables: np.ndarray,
    dice: np.ndarray,
    waiting: np.ndarray,
    log: np.ndarray,
    strategies: np.ndarray,
    rows: np.ndarray,
    actions: np.ndarray,
) -> None:
    for index in range(first, last):
        row = rows[index]
        waiting[row] = _play_on(games[row], tables[row], dice[row], log[row], strategies, max(actions[index], -1))


@kernel
def _deal(
    games: np.ndarray,
    tables: np.ndarray,
    dice: np.ndarray,
    waiting: np.ndarray,
    log: np.ndarray,
    strategies: np.ndarray,
    rows: np.ndarray,
    seeds: np.ndarray,
) -> None:
    none: Any = np.int64(_NO_ACTION)  # Numba would compile `_play_on` once more for a constant
    for index, row in enumerate(rows):
        game, table = games[row], tables[row]
        new_episode(game, seeds[index] if len(seeds) else next_seed(game))
        dice[row].rng = branch(game.seed, _PLAYERS_LUCK)  # the players' luck is duplicated along with the deal
        table.blocked = table.moves = 0
        for seat in range(game.rules.num_players):
            tally = table.tallies[seat]
            tally.reward = tally.points = tally.moves = tally.free_draws = tally.chosen_draws = 0
            tally.forfeited = False
        waiting[row] = _play_on(game, table, dice[row], log[row], strategies, none)
