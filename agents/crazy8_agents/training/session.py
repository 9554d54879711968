"""A training run from start to end: checkpoints, logs, the learning curve, and stopping cleanly."""

import os
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import torch
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, PercentFormatter
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.logger import Logger, configure

from crazy8_agents.arena.match import one_against_field
from crazy8_agents.loading.specs import load
from crazy8_agents.players.baselines import Baseline
from crazy8_agents.players.external import seated
from crazy8_agents.players.neural import checkpoint
from crazy8_agents.players.neural.checkpoint import TRAINER, Checkpoint
from crazy8_agents.players.neural.player import NetworkPlayer
from crazy8_agents.training import distributed as team
from crazy8_agents.training import run_folder
from crazy8_agents.training.config import PAST, SELF, Config
from crazy8_agents.training.ppo.trainer import Diverged, Trainer
from crazy8_env.engine.state import seed_from

Report = Callable[[int, float], None]
"""Is told the steps done so far and the latest win rate."""

_CURVE_POINTS = 25
_CURVE_MOVES = 80_000  # for one point, at most
_FEW_DEALS = 8


def train(trainer: Trainer, folder: Path, command: str = "", report: Report = lambda steps, win_rate: None) -> None:
    """Train in a claimed folder, from its newest checkpoint if it has one. Ctrl-C saves one, and is then raised."""
    config = trainer.config
    watcher = _Watcher(trainer, folder, command, report)
    if newest := run_folder.newest(folder):
        watcher.resume(Checkpoint.open(newest))
    logger = configure(str(folder / "tensorboard"), ["tensorboard"]) if team.rank() == 0 else Logger(None, [])
    trainer.set_logger(logger)
    try:
        with _deferred_interrupt() as watcher.interrupted:
            trainer.learn(config.steps - trainer.num_timesteps, watcher, reset_num_timesteps=False)
    except Diverged as error:
        kept = run_folder.newest(folder)
        raise Diverged(f"{error}; the last good checkpoint is {kept}. Try a lower lr") from None
    finally:
        logger.close()
    if trainer.num_timesteps < config.steps:
        raise KeyboardInterrupt


def prepare(config: Config) -> Trainer:
    """A trainer with its opponents and first weights. Whatever is wrong with them is raised here."""
    if config.device == "cuda" and not torch.cuda.is_available():
        raise ValueError("device is cuda, but PyTorch finds no GPU")
    if config.threads:
        torch.set_num_threads(config.threads)
    if config.device != "cpu" and torch.cuda.is_available():  # on a CPU, all that we use is deterministic already
        os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")
        torch.use_deterministic_algorithms(True)
        torch.utils.deterministic.fill_uninitialized_memory = False  # type: ignore[attr-defined]
        torch.set_float32_matmul_precision("high")

    rules, *further = config.rule_sets
    opponents = {spec: seated(load(spec, rules), rules) for spec in config.opponents if spec not in (SELF, PAST)}
    for spec, opponent in opponents.items():
        if further and not isinstance(opponent, Baseline):
            raise ValueError(f"with 'also', opponents are self, past or baselines, not {spec!r}")
    trainer = Trainer(config, opponents)
    for opponent in opponents.values():
        if isinstance(opponent, NetworkPlayer):
            opponent.network.to(trainer.device)
    if config.start_from:
        start = Checkpoint.open(Path(config.start_from))
        if start.card.shape != config.shape:
            raise ValueError(f"start_from has {start.card.shape}, and this config has {config.shape}")
        trainer.network.load_state_dict(start.network().state_dict())
    return trainer


def rival_of(config: Config) -> str:
    """Whom progress is measured against: the only opponent of a best response, or else the fixed yardstick."""
    first, *others = config.opponents
    return "long_suit" if others or first in (SELF, PAST) else first


class _Watcher(BaseCallback):
    """Runs between rollouts, where the trainer's state is whole."""

    def __init__(self, trainer: Trainer, folder: Path, command: str, report: Report) -> None:
        super().__init__()
        self.trainer, self.config = trainer, trainer.config
        self.folder, self.command, self.report = folder, command, report
        self.curve: list[tuple[int, float]] = []
        self.saved_at: int | None = None
        self.interrupted = threading.Event()
        self.rules = self.config.rule_sets[0]
        self.rival_name = rival_of(self.config)
        self.rival = seated(load(self.rival_name, self.rules), self.rules)

    def resume(self, saved: Checkpoint) -> None:
        saved.require(self.rules)
        if saved.card.shape != self.config.shape:
            raise ValueError(f"{saved.folder} is from another run: it has {saved.card.shape}")
        self.trainer.network.load_state_dict(saved.network().state_dict())
        snapshot = saved.tensors(TRAINER)
        try:
            self.trainer.restore(snapshot)
        except (KeyError, ValueError) as error:
            raise ValueError(f"cannot resume from {saved.folder}: {error}") from None
        self.curve, self.saved_at = list(saved.card.curve), saved.card.steps

    def _on_step(self) -> bool:
        steps = self.trainer.num_timesteps
        if self._due(self.curve[-1][0] if self.curve else None, _CURVE_POINTS):
            self._measure()
        if self._due(self.saved_at, self.config.checkpoints):
            self._save()
        self.report(steps, self.curve[-1][1])
        return not any(team.gather(self.interrupted.is_set()))

    def _on_training_end(self) -> None:
        if self.saved_at != self.trainer.num_timesteps:
            if self.trainer.num_timesteps >= self.config.steps:
                self._measure()
            self._save()
        self.logger.dump(self.trainer.num_timesteps)
        self.report(self.trainer.num_timesteps, self.curve[-1][1])

    def _due(self, last: int | None, times: int) -> bool:
        """Whether the run has entered another of ``times`` equal parts since step ``last``."""
        total = self.config.steps
        return last is None or self.trainer.num_timesteps * times // total > last * times // total

    def _measure(self) -> None:
        learner = NetworkPlayer(self.trainer.network, self.rules, sample=True)
        match = one_against_field(self.rules, learner, self.rival, seed_from(self.config.seed, "curve"))
        # Games run from tens of moves to thousands, so a few deals show how many the run can afford.
        finished = self.trainer.num_timesteps >= self.config.steps
        affordable = _CURVE_MOVES if finished else min(self.config.steps // _CURVE_POINTS // 5, _CURVE_MOVES)
        wins, totals = match.play(range(_FEW_DEALS))
        if (deals := int(_FEW_DEALS * affordable / totals["moves"].sum())) > 2 * _FEW_DEALS:
            wins, _ = match.play(range(_FEW_DEALS, deals))
        win_rate = float(wins[:, 0].mean() / self.rules.num_players)
        self.curve.append((self.trainer.num_timesteps, win_rate))
        self.logger.record("eval/win_rate", win_rate)

    def _save(self) -> None:
        trainer, snapshot = self.trainer, self.trainer.snapshot()
        self.saved_at = trainer.num_timesteps
        if team.rank() == 0:
            facts = {"command": self.command, "curve": self.curve}
            checkpoint.save(self.folder, trainer.network, snapshot, self.saved_at, self.config.rule_sets, **facts)
            self._plot()

    def _plot(self) -> None:
        figure = Figure(figsize=(7, 4), layout="constrained")
        axes = figure.subplots()
        axes.plot(*zip(*self.curve, strict=True), marker=".")
        axes.axhline(1 / self.rules.num_players, color="grey", linestyle=":", label="even")
        axes.set(xlabel="decisions", title=str(self.rules))
        axes.set_ylabel(f"wins against {self.rival_name}", parse_math=False)
        axes.xaxis.set_major_formatter(EngFormatter())
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        axes.grid(alpha=0.3)
        axes.legend(loc="lower right")
        figure.savefig(self.folder / "learning_curve.png", dpi=120)


@contextmanager
def _deferred_interrupt() -> Iterator[threading.Event]:
    """Turn Ctrl-C and SIGTERM into a flag. Only the main thread receives signals."""
    asked = threading.Event()
    signals = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()
    earlier = {number: signal.signal(number, lambda *_: asked.set()) for number in signals}
    try:
        yield asked
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)
