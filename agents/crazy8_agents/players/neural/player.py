"""A network as a player."""

import hashlib
from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from crazy8_agents.players.neural.features import ROW_WIDTH, describe
from crazy8_agents.players.neural.network import Network, slots_of
from crazy8_agents.players.player import Player
from crazy8_env.engine.jit.bits import count, nth
from crazy8_env.engine.jit.compiler import kernel
from crazy8_env.engine.jit.rng import below
from crazy8_env.rules import Rules
from crazy8_env.support.threads import run_parts, split


class NetworkPlayer(Player):
    """Makes the network's likeliest move or, with ``sample``, draws one from its policy."""

    def __init__(self, network: Network, rules: Rules, seed: int | None = None, sample: bool = False) -> None:
        super().__init__(rules, seed)
        self.network, self.sample = network, sample

    @cached_property
    def fingerprint(self) -> str:
        weights = b"".join(tensor.cpu().numpy().tobytes() for tensor in self.network.state_dict().values())
        return f"{hashlib.sha256(weights).hexdigest()} {self.sample} {super().fingerprint}"

    def choose(self, games: np.ndarray, rows: np.ndarray, dice: np.ndarray) -> np.ndarray:
        log_probs, legal = self.policy(games, rows)
        return pick(log_probs, legal, dice, rows, self.sample)[1]

    def policy(self, games: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The log-probabilities of each game's legal actions, lowest id first, and the sets of those actions."""
        features, legal = features_of(games, rows, self.network.entry.weight.device)
        with torch.inference_mode():
            slots = torch.from_numpy(slots_of(legal)).to(features.device)
            return self.network.policy(features, slots).cpu().numpy(), legal


def features_of(
    games: np.ndarray, rows: np.ndarray, device: torch.device, critic: bool = False, out: Tensor | None = None
) -> tuple[Tensor, np.ndarray]:
    """The network's input for ``games[rows]`` on a device, in ``out`` if that is given, and their legal actions."""
    if out is None:
        out = torch.empty((len(rows), ROW_WIDTH), dtype=torch.int8, device=device)
    written = out if out.is_cpu else torch.empty(out.shape, dtype=torch.int8, pin_memory=True)
    legal = np.empty(len(rows), np.int64)
    run_parts(describe, split(len(rows), torch.get_num_threads(), 1024), games, rows, critic, written.numpy(), legal)
    return out if out.is_cpu else out.copy_(written, non_blocking=True), legal


def pick(
    log_probs: np.ndarray, legal: np.ndarray, dice: np.ndarray, rows: np.ndarray, sample: bool
) -> tuple[np.ndarray, np.ndarray]:
    """A slot for each row, and the action in it."""
    slots, actions = np.empty(len(rows), np.int64), np.empty(len(rows), np.int64)
    _pick(log_probs, legal, dice, rows, sample, slots, actions)
    return slots, actions


@kernel
def _pick(
    log_probs: np.ndarray,
    legal: np.ndarray,
    dice: np.ndarray,
    rows: np.ndarray,
    sample: bool,
    slots: np.ndarray,
    actions: np.ndarray,
) -> None:
    for index, row in enumerate(rows):
        scores, chosen = log_probs[index], 0
        if sample:
            left = (below(dice[row], 2**16) + 0.5) / 2**16 - np.exp(scores[0])
            while left > 0 and chosen + 1 < count(legal[index]):
                chosen += 1
                left -= np.exp(scores[chosen])
        else:
            for slot in range(1, count(legal[index])):
                if scores[slot] > scores[chosen]:
                    chosen = slot
        slots[index], actions[index] = chosen, nth(legal[index], chosen)
