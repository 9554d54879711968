"""From finished games to a row for each decision.

A game's seed and actions fix all that happened in it. So games are played with only their actions kept, and then
played again straight into arrays of the right size and order.
"""

from dataclasses import dataclass, fields
from typing import Any, NamedTuple

import numpy as np

from crazy8_agents.runner.runner import Runner
from crazy8_env.cards import NUM_ACTIONS
from crazy8_env.engine.deal import new_episode
from crazy8_env.engine.history import as_rows, new_windows, open_window, step_and_record, write_history
from crazy8_env.engine.jit.compiler import inlined, kernel
from crazy8_env.engine.jit.threads import run_parts, split
from crazy8_env.engine.observe import show
from crazy8_env.engine.score import reward
from crazy8_env.engine.state import HAND_ENDED, TRUNCATED, blank_games, record
from crazy8_env.layout import Layout
from crazy8_env.rules import Rules

_GAMES_FOR_A_THREAD = 64
TRAJECTORY = record(
    first_row="i8",
    length="i8",
    outcome="f4",
    agent="i2",
)
"""One seat's decisions in one game."""


@dataclass(frozen=True, eq=False, repr=False)
class Decisions:
    """A row for each decision: game by game, in each game seat by seat, and each seat's in the order made."""

    observation: np.ndarray  # float32 [rows, features]
    action_mask: np.ndarray  # int8 [rows, 59]
    action: np.ndarray
    game: np.ndarray
    seat: np.ndarray
    agent: np.ndarray  # an index into the agents
    reward: np.ndarray  # from this decision until that seat's next one
    outcome: np.ndarray  # the seat's rewards over the whole episode
    last: np.ndarray  # whether the seat decides no more in this episode. If it does, the next row is that decision
    truncated: np.ndarray  # whether the episode was cut off by max_steps
    history: np.ndarray | None  # int8 [rows, events, 4], if it was asked for

    def __len__(self) -> int:
        return len(self.action)

    def __repr__(self) -> str:
        games, cut_off = len(np.unique(self.game)), len(np.unique(self.game[self.truncated]))
        names = ", ".join(field.name for field in fields(self) if getattr(self, field.name) is not None)
        return f"<{len(self):,} decisions of {games:,} games, {cut_off:,} of them truncated: {names}>"


class Columns(NamedTuple):
    """The same arrays as compiled code takes them, with each event of a history packed into one number."""

    observation: np.ndarray
    action_mask: np.ndarray
    action: np.ndarray
    game: np.ndarray
    seat: np.ndarray
    agent: np.ndarray
    reward: np.ndarray
    outcome: np.ndarray
    last: np.ndarray
    truncated: np.ndarray
    history: np.ndarray

    @classmethod
    def empty(cls, rows: int, rules: Rules, history: int) -> Columns:
        observation, mask = np.empty((rows, Layout(rules).size), np.float32), np.empty((rows, NUM_ACTIONS), np.int8)
        action, game, seat, agent = np.empty((4, rows), np.int64)
        rewards, outcome = np.empty((2, rows), np.float32)
        last, truncated = np.empty((2, rows), bool)
        events = np.empty((rows, history), np.int32)
        return cls(observation, mask, action, game, seat, agent, rewards, outcome, last, truncated, events)


class Played(NamedTuple):
    """What is kept of some finished games."""

    seeds: np.ndarray  # [games]
    actions: np.ndarray  # [games, the most actions in one]
    trajectories: np.ndarray  # [games, players]

    @classmethod
    def by(cls, runner: Runner, games: int) -> Played:
        """The first ``games`` of a runner whose log has held all of their actions."""
        episodes, players = runner.episodes[:games], runner.games["rules"]["num_players"][0]
        tallies, trajectories = episodes["tallies"][:, :players], np.empty((games, players), TRAJECTORY)
        trajectories["length"], trajectories["outcome"] = tallies["moves"], tallies["reward"]
        trajectories["agent"] = episodes["occupants"][:, :players]
        actions = runner.log[:games, : episodes["moves"].max()].copy()
        return cls(runner.games["seed"][:games].copy(), actions, trajectories)

    @property
    def decisions(self) -> int:
        return int(self.trajectories["length"].sum())


def bytes_per_decision(rules: Rules, history: int) -> int:
    return sum(column.nbytes for column in Columns.empty(1, rules, history))


def decisions_of(batches: list[Played], rules: Rules, history: int, threads: int) -> Decisions:
    columns = Columns.empty(sum(batch.decisions for batch in batches), rules, history)
    largest = max(len(batch.seeds) for batch in batches)
    games, windows = blank_games(rules, largest), new_windows(largest, history)
    next_rows = np.empty((largest, rules.num_players), np.int64)
    first_game = first_row = 0
    for batch in batches:
        lengths = batch.trajectories["length"]
        batch.trajectories["first_row"] = first_row + lengths.cumsum().reshape(lengths.shape) - lengths
        parts = split(len(batch.seeds), threads, _GAMES_FOR_A_THREAD)
        run_parts(_replay, parts, *batch, first_game, games, windows, next_rows, tuple(columns))
        first_game, first_row = first_game + len(batch.seeds), first_row + batch.decisions
    arrays: dict[str, Any] = columns._asdict() | {"history": as_rows(columns.history) if history else None}
    return Decisions(**arrays)


@kernel
def _replay(
    first: int,
    last: int,
    seeds: np.ndarray,
    actions: np.ndarray,
    trajectories: np.ndarray,
    first_game: int,
    games: np.ndarray,
    windows: np.ndarray | None,
    next_rows: np.ndarray,
    columns: tuple,
) -> None:
    """Write the rows of a range of games. Each range plays all of its games in its first record and window."""
    game, next_row, out = games[first], next_rows[first], Columns(*columns)
    for index in range(first, last):
        seats, moves = trajectories[index], 0
        for seat in range(len(seats)):
            next_row[seat] = seats[seat].first_row
            moves += seats[seat].length
        new_episode(game, seeds[index])
        open_window(game, windows, first)
        for action in actions[index, :moves]:
            row = next_row[game.player]
            next_row[game.player] += 1
            show(game, game.player, out.observation[row], out.action_mask[row])
            if windows is not None:
                write_history(game, game.player, windows[first], out.history[row])
            out.action[row], out.reward[row] = action, 0
            step_and_record(game, np.int64(action), windows, first)  # type: ignore[arg-type]
            if game.events & HAND_ENDED:
                for seat in range(len(seats)):
                    if next_row[seat] > seats[seat].first_row:  # else it has no decision yet to be paid for
                        out.reward[next_row[seat] - 1] += reward(game, seat)
        for seat in range(len(seats)):
            _label(out, seats[seat], first_game + index, seat, game.events & TRUNCATED != 0)


@inlined
def _label(out: Any, trajectory: Any, game: int, seat: int, truncated: bool) -> None:
    end = trajectory.first_row + trajectory.length
    for row in range(trajectory.first_row, end):
        out.game[row], out.seat[row], out.agent[row] = game, seat, trajectory.agent
        out.outcome[row], out.last[row], out.truncated[row] = trajectory.outcome, row == end - 1, truncated
