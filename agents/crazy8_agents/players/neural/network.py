"""The policy and its critic."""

import numpy as np
import torch
from torch import Tensor, nn

from crazy8_agents.players.neural.features import (
    DRAW_FEATURE,
    HIDDEN_WIDTH,
    MAX_MOVES,
    MOVE_WIDTH,
    MOVES_AT,
    ONE,
    TABLE_WIDTH,
)
from crazy8_agents.training.config import Shape

_NEVER = -1e8


class Network(nn.Module):
    """A trunk reads the table. Each legal move is then scored from its own features, as the trunk weighs them.

    The critic adds a layer on the trunk. Only that layer is given hidden cards, so they cannot reach a move.
    """

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.shape = shape
        width = shape.width
        self.entry = nn.Linear(TABLE_WIDTH, width)
        self.trunk = nn.ModuleList(nn.Linear(width, width) for _ in range(shape.depth - 1))
        self.move = nn.Linear(MOVE_WIDTH, shape.move_width, bias=False)
        self.shift = nn.Linear(width, shape.move_width)
        self.weigh = nn.Linear(width, shape.move_width)
        self.critic = nn.Linear(width + HIDDEN_WIDTH * shape.critic_sees_hands, width // 2)
        self.value = nn.Linear(width // 2, 1)
        with torch.no_grad():
            self.move.weight.mul_(3)
            self.weigh.weight.mul_(0.1)  # so that play starts out nearly uniform

    @torch.no_grad()
    def discourage_draws(self, log_odds: float) -> None:
        """Have one unit of a new network answer to the draw alone, and lower its score by this much."""
        self.move.weight[0] = self.shift.weight[0] = self.shift.bias[0] = 0
        self.move.weight[0, DRAW_FEATURE] = log_odds
        self.weigh.bias[0] = -1

    def forward(self, rows: Tensor, slots: Tensor) -> tuple[Tensor, Tensor]:
        """Log-probabilities by slot, and values. ``slots`` marks the slots of ``rows`` that hold a move."""
        table = self._read_table(rows)
        return self._score(table, rows, slots), self._judge(table, rows)

    def policy(self, rows: Tensor, slots: Tensor) -> Tensor:
        return self._score(self._read_table(rows), rows, slots)

    def _read_table(self, rows: Tensor) -> Tensor:
        table = self.entry(_real(rows[:, :TABLE_WIDTH])).relu_()
        for layer in self.trunk:
            table = table + layer(table).relu_()
        return table

    def _score(self, table: Tensor, rows: Tensor, slots: Tensor) -> Tensor:
        row, slot = slots.nonzero(as_tuple=True)
        place = (row * rows.shape[1] + MOVES_AT) // MOVE_WIDTH + slot
        moves = _real(rows.view(-1, MOVE_WIDTH).index_select(0, place))
        moves = (self.move(moves) + self.shift(table).index_select(0, row)).relu_()
        scores = (moves * self.weigh(table).index_select(0, row)).sum(1)
        return scores.new_full(slots.shape, _NEVER).index_put_((row, slot), scores).log_softmax(1)

    def _judge(self, table: Tensor, rows: Tensor) -> Tensor:
        if self.shape.critic_sees_hands:
            table = torch.cat([table, _real(rows[:, TABLE_WIDTH:MOVES_AT])], 1)
        return self.value(self.critic(table).relu_()).squeeze(1)


def _real(features: Tensor) -> Tensor:
    return features.float().mul_(1 / ONE)


def slots_of(legal: np.ndarray) -> np.ndarray:
    """Which slots hold a move, given sets of legal actions."""
    return _FIRST[np.bitwise_count(legal)]


_FIRST = np.arange(MAX_MOVES) < np.arange(MAX_MOVES + 1)[:, None]
