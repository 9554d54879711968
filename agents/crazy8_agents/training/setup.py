"""From an order to a trainer. A faulty network or opponent is refused here, before any folder is made."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import torch
from torch.backends.cuda import matmul
from torch.utils import deterministic

from crazy8_agents.loading.classes import find_class
from crazy8_agents.loading.specs import load_player
from crazy8_agents.players.baselines import Baseline
from crazy8_agents.players.external import ExternalPlayer
from crazy8_agents.players.live import rehearse
from crazy8_agents.players.neural.builtin import FeatureNetwork
from crazy8_agents.players.neural.checkpoint import Checkpoint
from crazy8_agents.players.neural.custom import CustomNetwork
from crazy8_agents.players.neural.network import Network
from crazy8_agents.players.player import Player
from crazy8_agents.training.config import OWN, Config
from crazy8_agents.training.order import Order
from crazy8_agents.training.ppo.trainer import Trainer

# Random play hardly ever ends a Countdown, so there would long be no reward to learn from. Elsewhere reluctance does
# harm: the network never finds out when a draw pays.
_RELUCTANCE_IN_COUNTDOWN = 4.0


def prepare(order: Order, latest: Checkpoint | None = None) -> Trainer:
    """With the weights of the run's ``latest`` checkpoint, or else those of ``start_from``, or else new ones."""
    config = order.config
    _set_up_torch(config)
    network, opponents = new_network(order), load_opponents(order)
    start = latest or (Checkpoint.open(Path(config.start_from)) if config.start_from else None)
    if start:
        if isinstance(network, FeatureNetwork) and start.card.shape:
            network = _like(start, network)
        start.load_into(network)
    return Trainer(config, network, opponents)


def new_network(order: Order) -> Network:
    config = order.config
    kind = order.network or (find_class(config.network) if config.network else None)
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(config.seed)
        if kind is not None:
            return CustomNetwork(kind, config.rules, config.network)
        network = FeatureNetwork(config.shape)
    reluctance = config.draw_reluctance
    if reluctance is None and config.rules.countdown:
        reluctance = _RELUCTANCE_IN_COUNTDOWN
    if reluctance:
        network.discourage_draws(reluctance)
    return network


def load_opponents(order: Order) -> dict[str, Player]:
    opponents = {name: load_named(order, name) for name in order.config.opponents if name not in OWN}
    for name, opponent in opponents.items():
        if order.config.also and not isinstance(opponent, Baseline):
            raise ValueError(f"with 'also', opponents are self, past, plain or baselines, not {name!r}")
        if isinstance(opponent, ExternalPlayer):
            rehearse(opponent.agent, order.config.rules, opponent.name)
    return opponents


def load_named(order: Order, name: str) -> Player:
    if name.startswith("<live agent") and name not in order.agents:
        raise ValueError(f"this run plays against {name}; go on with it from Python, and pass the same opponents")
    return load_player(order.agents.get(name, name), order.config.rules)


def _like(start: Checkpoint, network: FeatureNetwork) -> FeatureNetwork:
    """A network goes on reading the features that it was trained on."""
    theirs = start.card.shape
    assert theirs is not None
    for name, size in theirs:
        if name != "features" and size != getattr(network.shape, name):
            raise ValueError(f"{start.folder} has {name}={size}, and this config {getattr(network.shape, name)}")
    with torch.random.fork_rng(devices=[]):
        return FeatureNetwork(theirs)


@contextmanager
def torch_left_as_it_was() -> Iterator[None]:
    """Undo what `prepare` sets for the whole process."""
    threads, determinism = torch.get_num_threads(), torch.get_deterministic_debug_mode()
    fills, precision = deterministic.fill_uninitialized_memory, matmul.fp32_precision  # type: ignore[attr-defined]
    try:
        yield
    finally:
        torch.set_num_threads(threads)
        torch.set_deterministic_debug_mode(determinism)
        deterministic.fill_uninitialized_memory = fills  # type: ignore[attr-defined]
        if matmul.fp32_precision != precision:
            matmul.allow_tf32 = False
            matmul.fp32_precision = precision


def _set_up_torch(config: Config) -> None:
    if config.device == "cuda" and not torch.cuda.is_available():
        raise ValueError("device is cuda, but PyTorch finds no GPU")
    if config.threads:
        torch.set_num_threads(config.threads)
    if config.device != "cpu" and torch.cuda.is_available():  # on a CPU, all that we use is deterministic already
        os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")
        torch.set_deterministic_debug_mode("error")
        deterministic.fill_uninitialized_memory = False  # type: ignore[attr-defined]
        if matmul.fp32_precision != "tf32":
            matmul.allow_tf32 = True  # this sets fp32_precision too; with that alone, reading allow_tf32 would raise
