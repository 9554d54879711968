"""A network as a player."""

import hashlib
from abc import abstractmethod
from typing import Any

import numpy as np

from crazy8_agents.players.neural.custom import CustomNetwork
from crazy8_agents.players.neural.network import Network, slots_of
from crazy8_agents.players.player import PolicyPlayer, Turns, is_batch, masks_of
from crazy8_env.engine.jit.bits import count, nth
from crazy8_env.engine.jit.compiler import kernel, source_digest
from crazy8_env.engine.jit.rng import uniform
from crazy8_env.rules import Rules


class ScoringPlayer(PolicyPlayer):
    """Makes the likeliest move by its `log_probs` or, with ``sample``, draws one from them."""

    def __init__(self, rules: Rules, seed: int | None = None, sample: bool = False) -> None:
        super().__init__(rules, seed)
        self.sample = sample

    @abstractmethod
    def log_probs(self, turns: Turns) -> np.ndarray:
        """float32 ``[turns, MAX_MOVES]``, with a slot for each legal action, lowest id first."""

    def choose(self, turns: Turns) -> np.ndarray:
        _, actions = pick(self.log_probs(turns), turns.legal, turns.games, np.arange(len(turns.legal)), self.sample)
        return actions

    def policy(self, turns: Turns) -> np.ndarray:
        if self.sample:
            return by_action(self.log_probs(turns), turns.legal)
        return masks_of(1 << self.choose(turns)).astype(float)

    def preferences(self, observation: Any) -> np.ndarray:
        """The chances that it would give the 59 actions with ``sample``, for one observation or for a batch."""
        turns = self.decode(observation, batched := is_batch(observation))
        chances = by_action(self.log_probs(turns), turns.legal)
        return chances if batched else chances[0]


class NetworkPlayer(ScoringPlayer):
    def __init__(self, network: Network, rules: Rules, seed: int | None = None, sample: bool = False) -> None:
        super().__init__(rules, seed, sample)
        self.network, self.history = network, network.history
        self.evaluator = network.evaluator()

    @property
    def fingerprint(self) -> str:
        """Empty for a user's own network, because the identity of its code cannot be known."""
        if isinstance(self.network, CustomNetwork):
            return ""
        weights = b"".join(tensor.cpu().numpy().tobytes() for tensor in self.network.state_dict().values())
        code = source_digest(type(self.network).__module__), super().fingerprint
        return f"{hashlib.sha256(weights).hexdigest()} {self.network.description()} {self.sample} {code}"

    def log_probs(self, turns: Turns) -> np.ndarray:
        return self.evaluator.policy(turns.games, np.arange(len(turns.legal)), turns.legal, turns.history)


def by_action(log_probs: np.ndarray, legal: np.ndarray) -> np.ndarray:
    """Log-probabilities by slot as chances ``[B, 59]``, which sum to 1 in double precision."""
    masks = masks_of(legal)
    chances = np.zeros(masks.shape)
    chances[masks] = np.exp(log_probs[slots_of(legal)], dtype=float)
    return chances / chances.sum(1, keepdims=True)


def pick(
    log_probs: np.ndarray, legal: np.ndarray, rngs: np.ndarray, rows: np.ndarray, sample: bool
) -> tuple[np.ndarray, np.ndarray]:
    """A slot for each decision, and the action in it. Chance comes from ``rngs[rows]``."""
    slots, actions = np.empty(len(rows), np.int64), np.empty(len(rows), np.int64)
    _pick(log_probs, legal, rngs, rows, sample, slots, actions)
    return slots, actions


@kernel
def _pick(
    log_probs: np.ndarray,
    legal: np.ndarray,
    rngs: np.ndarray,
    rows: np.ndarray,
    sample: bool,
    slots: np.ndarray,
    actions: np.ndarray,
) -> None:
    for index, row in enumerate(rows):
        scores, chosen = log_probs[index], 0
        if sample:
            left = uniform(rngs[row]) - np.exp(scores[0])
            while left > 0 and chosen + 1 < count(legal[index]):
                chosen += 1
                left -= np.exp(scores[chosen])
        else:
            for slot in range(1, count(legal[index])):
                if scores[slot] > scores[chosen]:
                    chosen = slot
        slots[index], actions[index] = chosen, nth(legal[index], chosen)
