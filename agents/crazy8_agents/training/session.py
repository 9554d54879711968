"""One stretch of training in a run's folder: resuming, the learning curve, checkpoints, and stopping cleanly."""

from collections.abc import Callable
from pathlib import Path

from crazy8_agents.players.neural import checkpoint
from crazy8_agents.players.neural.card import TRAINER, CurvePoint, newest
from crazy8_agents.players.neural.checkpoint import Checkpoint
from crazy8_agents.players.neural.player import NetworkPlayer
from crazy8_agents.training import curve, distributed, setup
from crazy8_agents.training.interrupts import Interrupts
from crazy8_agents.training.order import Order
from crazy8_agents.training.ppo.trainer import Diverged

Report = Callable[[int, CurvePoint | None], None]
"""Is told the steps done so far and the curve's latest point."""


class Session:
    """Making one checks the order and, if the run is ``resumed``, restores it from its newest checkpoint."""

    def __init__(self, order: Order, resumed: Path | None = None) -> None:
        self.order, self.config = order, order.config
        latest = Checkpoint.open(resumed) if resumed and newest(resumed) else None
        self.trainer = setup.prepare(order, latest)
        self._rival = setup.load_named(order, self.config.rival)
        self._curve: list[CurvePoint] = []
        self._saved_at: int | None = None
        self._interrupts = Interrupts()
        if latest:
            self._restore(latest)

    def train(self, folder: Path, report: Report = lambda steps, point: None) -> None:
        """Train in a claimed folder. Ctrl-C saves a checkpoint, and is then raised."""

        def between_rollouts() -> bool:
            self._keep_records(folder)
            report(self.trainer.num_timesteps, self._curve[-1] if self._curve else None)
            return not any(distributed.gather(self._interrupts.asked))

        with self._interrupts.deferred():
            try:
                self.trainer.fit(between_rollouts, folder / "tensorboard" if distributed.rank() == 0 else None)
                if self._saved_at != self.trainer.num_timesteps:
                    between_rollouts()
                    self._save(folder)
                self.trainer.logger.dump(self.trainer.num_timesteps)
            except Diverged as error:
                raise Diverged(f"{error}; the last good checkpoint is {newest(folder)}. Try a lower lr") from None
            except OSError as error:
                advice = f"Once that is mended, go on with: crazy8 train --resume --out {folder}"
                raise OSError(f"cannot write {error.filename or folder}: {error.strerror}. {advice}") from error
            finally:
                self.trainer.logger.close()
        if self._interrupts.asked or self.trainer.num_timesteps < self.config.steps:
            raise KeyboardInterrupt

    def _restore(self, saved: Checkpoint) -> None:
        if not saved.serves(self.config.rules):
            raise ValueError(f"{saved.folder} was trained under other rules: {saved.trained_for()}")
        snapshot = saved.tensors(TRAINER)
        try:
            self.trainer.restore(snapshot)
        except (KeyError, ValueError) as error:
            raise ValueError(f"cannot resume from {saved.folder}: {error}") from None
        self._curve, self._saved_at = list(saved.card.curve), saved.card.steps

    def _keep_records(self, folder: Path) -> None:
        """Between rollouts, where the trainer's state is whole."""
        measured_at = self._curve[-1].steps if self._curve else None
        if self._due(measured_at, curve.points_in(self.config.steps)) and not self._interrupts.asked:
            with self._interrupts.skippable():
                self._measure()
        if self._due(self._saved_at, self.config.checkpoints):
            self._save(folder)

    def _due(self, last: int | None, times: int) -> bool:
        """Whether the run has entered another of ``times`` equal parts since step ``last``."""
        total = self.config.steps
        return last is None or self.trainer.num_timesteps * times // total > last * times // total

    def _measure(self) -> None:
        learner = NetworkPlayer(self.trainer.network, self.config.rules)
        self._curve.append(curve.measure(learner, self._rival, self.config, self.trainer.num_timesteps))
        self._curve[-1] = point = curve.with_exploitability(self._curve, self.trainer.network, self.config)
        for name, value in point.model_dump(exclude={"steps"}, exclude_none=True).items():
            self.trainer.logger.record(f"eval/{name}", value)

    def _save(self, folder: Path) -> None:
        if self._saved_at == self.trainer.num_timesteps:
            return
        snapshot, self._saved_at = self.trainer.snapshot(), self.trainer.num_timesteps
        if distributed.rank() == 0:
            rule_sets = [family.options for family in self.config.families]
            facts = {"command": self.order.command, "curve": self._curve, "rule_sets": rule_sets}
            checkpoint.save(folder, self.trainer.network, snapshot, self._saved_at, **facts)
            curve.write(folder, self._curve, self.config)
