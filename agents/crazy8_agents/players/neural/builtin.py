"""The built-in network: a policy, its critic, and its beliefs about the other hands."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from crazy8_agents.players.neural.features.blocks import MAX_MOVES, ONE, Features
from crazy8_agents.players.neural.features.encode import encode, plan_of
from crazy8_agents.players.neural.features.moves import DRAW_FLAG
from crazy8_agents.players.neural.frozen import KINDS, NEIGHBOURS, FrozenNetwork
from crazy8_agents.players.neural.network import NEVER, Evaluator, Network
from crazy8_agents.players.neural.operations import Layer
from crazy8_agents.players.neural.shape import Shape
from crazy8_agents.players.neural.wiring import Layers, believe, judge, read_positions, score_moves
from crazy8_env.engine.jit.threads import run_parts, split

_BELIEF_WEIGHT = 0.3


class FeatureNetwork(Network):
    """The weights, by the names that checkpoints give them. `wiring` says how they are used."""

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.shape, self.features = shape, Features(shape.features)
        self.row_width, self._plan = self.features.row_width, plan_of(self.features)
        width, hidden = shape.width, self.features.hidden
        self.entry = nn.Linear(self.features.position.stop, width)
        self.trunk = nn.ModuleList(nn.Linear(width, width) for _ in range(shape.depth - 1))
        self.move = nn.Linear(self.features.move_width, shape.move_width, bias=False)
        self.shift = nn.Linear(width, shape.move_width)
        self.weigh = nn.Linear(width, shape.move_width)
        self.critic = nn.Linear(width + (hidden.stop - hidden.start if shape.critic_sees_hands else 0), width // 2)
        self.value = nn.Linear(width // 2, 1)
        self.belief = nn.Linear(width, NEIGHBOURS * KINDS) if "kinds" in self.features else None
        with torch.no_grad():
            self.move.weight.mul_(3)
            self.weigh.weight.mul_(0.1)  # so that play starts out nearly uniform

    def description(self) -> dict[str, Any]:
        return {"shape": self.shape}

    @torch.no_grad()
    def discourage_draws(self, log_odds: float) -> None:
        """Have one unit of a new network answer to the draw alone, and lower its score by this much."""
        self.move.weight[0] = self.shift.weight[0] = self.shift.bias[0] = 0
        self.move.weight[0, self.features["move_kind"].start + DRAW_FLAG] = log_odds
        self.weigh.bias[0] = -1

    def encode(
        self, games: np.ndarray, rows: np.ndarray, legal: np.ndarray, history: Any, hidden: bool, out: np.ndarray
    ) -> None:
        run_parts(encode, split(len(rows), torch.get_num_threads(), 512), self._plan, games, rows, legal, hidden, out)

    def evaluator(self) -> Evaluator:
        return self.frozen() if self.device.type == "cpu" else super().evaluator()

    def frozen(self) -> FrozenNetwork:
        return FrozenNetwork(self._layers(), self.features)

    def forward(self, rows: Tensor, slots: Tensor) -> tuple[Tensor, Tensor]:
        layers = self._layers()
        positions = read_positions(layers, _real(rows[:, self.features.position]))
        hidden = rows[:, self.features.hidden][:, : layers.hidden.weight.shape[1]]
        values = judge(layers, positions, _real(hidden)).squeeze(1).float()
        if self.belief is not None and values.requires_grad:
            tilts = believe(layers, positions).unflatten(1, (NEIGHBOURS, KINDS)).float()
            values = _WithLoss.apply(values, _BELIEF_WEIGHT * self._belief_loss(tilts, rows))
        return self._log_probs(layers, positions, rows, slots), values

    def _layers(self) -> Layers:
        def whole(linear: Any) -> Layer:
            return Layer(linear.weight, linear.bias)

        width, critic = self.shape.width, self.critic
        return Layers(
            trunk=tuple(map(whole, [self.entry, *self.trunk])),
            move=whole(self.move),
            shift=whole(self.shift),
            weigh=whole(self.weigh),
            critic=Layer(critic.weight[:, :width], critic.bias),
            hidden=Layer(critic.weight[:, width:], None),
            value=whole(self.value),
            belief=whole(self.belief) if self.belief else Layer(torch.zeros(NEIGHBOURS * KINDS, width), None),
        )

    def _log_probs(self, layers: Layers, positions: Tensor, rows: Tensor, slots: Tensor) -> Tensor:
        places = slots.nonzero()  # [M, 2], for the M legal moves of all rows
        row, slot = _to_a_round_length(places).unbind(1)
        by_slot = rows[:, self.features.moves].unflatten(1, (MAX_MOVES, -1))  # [B, MAX_MOVES, move features]
        scores = score_moves(layers, positions, _real(_picked(by_slot, row, slot)), row)[: len(places)]
        return scores.new_full(slots.shape, NEVER).index_put_(places.unbind(1), scores).log_softmax(1)

    def _belief_loss(self, tilts: Tensor, rows: Tensor) -> Tensor:
        """How surprised it is by the kind of a card picked from each neighbour's hand."""
        counts = rows[:, self.features["kinds"]].unflatten(1, (1 + NEIGHBOURS, KINDS)).float()
        unseen, hands = counts.split([1, NEIGHBOURS], 1)  # [B, 1, KINDS] and [B, NEIGHBOURS, KINDS]
        weights = tilts.clamp(-20, 20).exp() * (unseen + 1e-3)
        shares = hands / hands.sum(2, keepdim=True).clamp(min=1)
        return -(shares * (weights / weights.sum(2, keepdim=True)).log()).sum() / len(rows)


def _real(features: Tensor) -> Tensor:
    """Bytes as the numbers that they stand for, in the type that the matrix products will use."""
    device = features.device.type
    kind = torch.get_autocast_dtype(device) if torch.is_autocast_enabled(device) else torch.float32
    return features.to(kind).mul_(1 / ONE)


def _to_a_round_length(places: Tensor) -> Tensor:
    """Padded with the first slot. A CPU's bfloat16 products are compiled anew for each length that they meet."""
    if not torch.is_autocast_enabled("cpu"):
        return places
    return nn.functional.pad(places, (0, 0, 0, -len(places) % 256))


def _picked(by_slot: Tensor, row: Tensor, slot: Tensor) -> Tensor:
    """``by_slot[row, slot]``, eight bytes at a time."""
    return by_slot.view(torch.int64)[row, slot].view(torch.int8)


class _WithLoss(torch.autograd.Function):
    """Passes values through, and has any loss that is made of them minimise another one too."""

    @staticmethod
    def forward(context: Any, values: Tensor, loss: Tensor) -> Tensor:
        return values.clone()

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, Tensor]:  # type: ignore[override]
        return gradient, gradient.new_ones(())
