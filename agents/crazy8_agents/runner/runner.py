"""Many games with a player in each seat. Training, tournaments, data collection and the single-seat views use this.

Baselines, and moves that leave no choice, are played in compiled code. A game stops there only to wait for a
player that Python must ask, and each such player is asked about all of its games at once.
"""

import time
from collections.abc import Sequence

import numpy as np

from crazy8_agents.players.player import UNSTARTED, Player, Turns
from crazy8_agents.runner.seating import draw_seats
from crazy8_agents.runner.turn_loop import EPISODE, FINISHED, advance
from crazy8_env.batch import look_back
from crazy8_env.engine.history import new_windows
from crazy8_env.engine.jit.threads import run_parts, split
from crazy8_env.engine.state import RNG

_NOTHING = np.empty(0, np.int64)


class Runner:
    """Each of ``players`` is a `Player` or, for seats that the caller plays, `ASK_ALWAYS` or `ASK_FOR_CHOICES`.

    The first ``log_size`` actions of each episode are kept in `log`. ``history`` is what the caller's seats read.
    """

    threads = 1

    def __init__(self, games: np.ndarray, players: Sequence[Player | int], log_size: int = 0, history: int = 0) -> None:
        self.games = games
        self.players = list(players)
        self.episodes = np.zeros(len(games), EPISODE)
        self.rngs = np.zeros(len(games), RNG)
        self.waiting = np.full(len(games), FINISHED, np.int16)  # for which of the players
        self.log = np.zeros((len(games), log_size), np.uint8)
        self.seconds = np.zeros(len(players))  # spent in asking each
        self._strategies = np.array([p if isinstance(p, int) else p.strategy for p in players], np.int8)
        self._asked = [(index, p) for index, p in enumerate(players) if isinstance(p, Player) and p.strategy < 0]
        self.windows = new_windows(len(games), max([history, *(player.history for _, player in self._asked)]))
        self._states = None
        if any(player.stateful for _, player in self._asked):
            self._states = np.full((len(games), games["rules"]["num_players"].max()), UNSTARTED)

    @property
    def arrays(self) -> tuple:
        """What `advance` works on, in its order."""
        return self.games, self.episodes, self.rngs, self.waiting, self.log, self.windows, self._strategies

    def seat(
        self, rows: np.ndarray, seeds: np.ndarray, lineup: Sequence[int], rotations: np.ndarray = _NOTHING
    ) -> None:
        """Seat a lineup of two or more indices into the players in these games, as `draw_seats` describes."""
        order = np.array(lineup, np.int64)
        draw_seats(self.games, self.episodes, self.rngs, rows, seeds, rotations, order, order.copy())

    def deal(self, rows: np.ndarray, seeds: np.ndarray | None = None) -> None:
        """Start an episode in these games, from these seeds or the next in line, and play until someone is asked."""
        self.forget(rows)
        self._advance(rows, True, _NOTHING if seeds is None else seeds.view(np.int64))

    def forget(self, rows: np.ndarray) -> None:
        """Drop the states that players keep in these games."""
        if self._states is not None:
            self._states[rows] = UNSTARTED

    def play(self, rows: np.ndarray, actions: np.ndarray) -> None:
        """Make a move in each of these games, and play on until someone is asked. Any illegal number forfeits."""
        self._advance(rows, False, actions)

    def play_on(self, rows: np.ndarray) -> None:
        """Play until someone is asked in these games, whose positions and `rngs` the caller has put in place."""
        self._advance(rows, False, _NOTHING)

    def waiting_for(self, player: int) -> np.ndarray:
        return (self.waiting == player).nonzero()[0]

    def history(self, rows: np.ndarray, length: int, seats: np.ndarray | None = None) -> np.ndarray | None:
        """The latest events of these games for these seats, or for the players to act. None if ``length`` is 0."""
        if self.windows is None or not length:
            return None
        return look_back(self.games, self.windows, rows, self.games["player"][rows] if seats is None else seats, length)

    def ask_players(self) -> bool:
        """Let each `Player` move once wherever it is awaited. Returns whether any was."""
        asked = False
        for index, player in self._asked:
            if len(rows := self.waiting_for(index)):
                started = time.thread_time()
                actions = self._ask(player, rows)
                self.seconds[index] += time.thread_time() - started
                self.play(rows, actions)
                asked = True
        return asked

    def settle(self) -> None:
        """Play until every game is over or waits for the caller."""
        while self.ask_players():
            pass

    def _ask(self, player: Player, rows: np.ndarray) -> np.ndarray:
        games, legal, *_ = Turns.of(self.games, rows, self.rngs)
        history = self.history(rows, player.history)
        if self._states is None or not player.stateful:
            return player.choose(Turns(games, legal, history))
        seats = self.games["player"][rows]
        states = self._states[rows, seats]
        actions = player.choose(Turns(games, legal, history, states))
        self._states[rows, seats] = states
        return actions

    def _advance(self, rows: np.ndarray, deal: bool, given: np.ndarray) -> None:
        run_parts(advance, split(len(rows), self.threads), *self.arrays, rows, deal, given)
