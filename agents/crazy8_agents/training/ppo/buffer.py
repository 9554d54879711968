"""A rollout of turn-based games, in which each decision leads to the same seat's next one."""

from collections.abc import Iterator

import numpy as np
import torch
from sb3_contrib.common.maskable.buffers import MaskableRolloutBufferSamples

from crazy8_agents.players.neural.network import slots_of
from crazy8_env.engine.jit.compiler import inlined, kernel
from crazy8_env.engine.state import TERMINATED, record
from crazy8_env.rules import MAX_PLAYERS

# Successors that are no index: the seat has not decided again yet, or the episode terminated before it did.
OPEN, LAST = -1, -2
_LEAST_SURPRISE = 0.2  # of the mean, so that the entropy bonus and the beliefs still meet every kind of position

DECISION = record(
    legal="i8", slot="i8", game="i4", hand="i4", successor="i4", log_prob="f4", value="f4", reward="f4", advantage="f4"
)


class SeatBuffer:
    """Stands in for MaskablePPO's rollout buffer.

    A decision that is still open when the rollout or a truncated episode ends has no known outcome. It lends its
    value to the decision before it, and is not itself trained on.
    """

    def __init__(self, rows: torch.Tensor, returns: np.ndarray, minibatches: int) -> None:
        """``rows`` is room for the network's inputs, and ``returns`` has a `RETURNS` record for each game."""
        self.rows, self._returns = rows, returns
        self.decisions = np.zeros(len(rows), DECISION)
        self._latest = np.empty((len(returns), MAX_PLAYERS), np.int32)
        self._minibatches = minibatches
        self.reset(np.random.default_rng())

    def reset(self, rng: np.random.Generator) -> None:
        self.size, self._rng = 0, rng
        self._latest[:] = OPEN

    def add(self, games: np.ndarray, episodes: np.ndarray, rows: np.ndarray, **columns: np.ndarray) -> None:
        """Record a decision in each of ``games[rows]``, before it is played. Its inputs are already in place."""
        for name, column in columns.items():
            self.decisions[name][self.size : self.size + len(rows)] = column
        _link(self.decisions, self._latest, games, episodes, rows, self.size)
        self.size += len(rows)

    def close(self, games: np.ndarray, episodes: np.ndarray, rows: np.ndarray) -> None:
        """Pay every seat of these finished games."""
        _close(self.decisions, self._latest, games, episodes, rows)

    def finish(self) -> None:
        _estimate_advantages(self.decisions[: self.size], self._returns)
        self.trained = np.flatnonzero(self.decisions["successor"][: self.size] != OPEN)
        self.values = self.decisions["value"][self.trained]
        self.returns = self.values + self.decisions["advantage"][self.trained]

    def keep_surprises(self, number: int) -> None:
        """Train on a sample, in which a decision is the likelier the larger its advantage. Most decisions turn out as
        the critic expected, and teach little.

        Each advantage is divided by its decision's chance, so that on average the policy's and the critic's gradients
        stay what they were.
        """
        advantages = self.decisions["advantage"][self.trained].astype(float)
        typical = np.abs(advantages).mean() + 1e-9
        chances = np.abs(advantages).clip(_LEAST_SURPRISE * typical, typical * len(advantages) / number)
        self.decisions["advantage"][self.trained] = advantages * chances.mean() / chances
        ends = chances.cumsum()
        self.trained = self.trained[ends.searchsorted((np.arange(number) + self._rng.random()) / number * ends[-1])]

    def get(self, batch_size: int | None = None) -> Iterator[MaskableRolloutBufferSamples]:
        """A fixed number of shuffled minibatches, so that data-parallel workers keep in step."""
        order = self._rng.permutation(self.trained)
        legal, slot, value, log_prob, advantage = (
            self.decisions[name][order] for name in ("legal", "slot", "value", "log_prob", "advantage")
        )
        columns = order, slot, value, log_prob, advantage, value + advantage, slots_of(legal)
        parts = (torch.from_numpy(column).to(self.rows.device).tensor_split(self._minibatches) for column in columns)
        for indices, *rest in zip(*parts, strict=True):
            yield MaskableRolloutBufferSamples(self.rows.index_select(0, indices), *rest)


@inlined
def _settle(decisions: np.ndarray, earlier: int, successor: int, tally: np.void) -> None:
    if earlier != OPEN:
        decisions[earlier].successor = successor
        decisions[earlier].reward = tally["reward"]
    tally["reward"] = 0


@kernel
def _link(
    decisions: np.ndarray, latest: np.ndarray, games: np.ndarray, episodes: np.ndarray, rows: np.ndarray, first: int
) -> None:
    for index, row in enumerate(rows):
        seat = games[row].player
        _settle(decisions, latest[row, seat], first + index, episodes[row].tallies[seat])
        latest[row, seat] = first + index
        decisions[first + index].successor = OPEN
        decisions[first + index].game = row
        decisions[first + index].hand = games[row].hands_played


@kernel
def _close(
    decisions: np.ndarray, latest: np.ndarray, games: np.ndarray, episodes: np.ndarray, rows: np.ndarray
) -> None:
    for row in rows:
        game = games[row]
        successor = LAST if game.events & TERMINATED else OPEN
        for seat in range(game.rules.num_players):
            _settle(decisions, latest[row, seat], successor, episodes[row].tallies[seat])
            latest[row, seat] = OPEN


@kernel
def _estimate_advantages(decisions: np.ndarray, returns: np.ndarray) -> None:
    for index in range(len(decisions) - 1, -1, -1):
        decision = decisions[index]
        kind = returns[decision.game]
        decision.value = min(max(decision.value, -kind.highest), kind.highest)
        decision.advantage = 0 if decision.successor == OPEN else kind.reward_scale * decision.reward - decision.value
        if decision.successor >= 0:
            following = decisions[decision.successor]
            discount = kind.gamma if following.hand == decision.hand else kind.gamma * kind.hand_gamma
            decision.advantage += discount * (following.value + kind.gae_lambda * following.advantage)
