"""MaskablePPO for turn-based games. Its update, logger, schedules and callbacks are sb3-contrib's own."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import torch
from gymnasium.spaces import Discrete
from sb3_contrib import MaskablePPO
from stable_baselines3.common.callbacks import BaseCallback, ConvertCallback
from stable_baselines3.common.logger import Logger, configure
from stable_baselines3.common.utils import FloatSchedule, LinearSchedule
from torch import Tensor, nn

from crazy8_agents.players.neural.features.blocks import MAX_MOVES
from crazy8_agents.players.neural.network import Network
from crazy8_agents.players.neural.player import pick
from crazy8_agents.players.player import Player
from crazy8_agents.runner.turn_loop import FINISHED
from crazy8_agents.training import distributed
from crazy8_agents.training.config import LEAST_MINIBATCH, Config
from crazy8_agents.training.games import LEARNER, TrainingGames
from crazy8_agents.training.ppo.buffer import SeatBuffer
from crazy8_agents.training.ppo.optimizer import Muon
from crazy8_agents.training.ppo.pool import Pool
from crazy8_agents.training.ppo.returns import returns_for
from crazy8_env.engine.kernels.many import legal_sets

_MOST_IDLE_TICKS = 10_000


class Diverged(ArithmeticError):
    """The weights are no longer finite."""


class Policy(nn.Module):
    """A `Network` with the methods that MaskablePPO's update calls."""

    def __init__(self, network: Network, config: Config) -> None:
        super().__init__()
        self.network = distributed.in_step(network, may_skip_weights=config.network is not None)
        self._device_type, self._precision = network.device.type, getattr(torch, config.precision)
        self.optimizer = Muon(network.parameters(), config.lr, config.weight_decay, self._precision)

    def in_precision(self) -> torch.autocast:
        return torch.autocast(self._device_type, torch.bfloat16, enabled=self._precision == torch.bfloat16)

    def set_training_mode(self, mode: bool) -> None:
        self.train(mode)

    def evaluate_actions(self, rows: Tensor, slots: Tensor, action_masks: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        with self.in_precision():
            log_probs, values = self.network(rows, action_masks)
        return values, log_probs.gather(1, slots[:, None]).squeeze(1), -(log_probs.softmax(1) * log_probs).sum(1)


class Trainer(MaskablePPO):
    """Trains against itself, its past and ``opponents``. A timestep is a decision with more than one legal action."""

    policy: Any

    def __init__(self, config: Config, network: Network, opponents: Mapping[str, Player]) -> None:
        super().__init__(
            Policy,  # type: ignore[arg-type]
            None,  # type: ignore[arg-type]
            learning_rate=LinearSchedule(config.lr, 0.0, 1.0),
            n_steps=config.rollout,
            n_epochs=config.epochs,
            vf_coef=config.value_weight,
            max_grad_norm=config.max_grad_norm,
            device=config.device,
            _init_setup_model=False,
        )
        self.config = config
        self.iteration = 0
        self.action_space = Discrete(MAX_MOVES)
        self.clip_range = FloatSchedule(config.clip)
        final_entropy = config.entropy if config.final_entropy is None else config.final_entropy
        self._entropy_schedule = LinearSchedule(config.entropy, final_entropy, 1.0)
        self._setup_lr_schedule()

        self.network = network.to(self.device).eval()
        self.policy = Policy(self.network, config)
        self.pool = Pool(self.network, config)
        opponents = {**opponents, **self.pool.players}
        self.runner = TrainingGames(config, opponents, distributed.rank(), network.history)
        self.runner.threads = torch.get_num_threads()
        self.env = self.runner  # type: ignore[assignment]

        _keep_freed_memory()
        self._quota = config.games * config.rollout
        rows = torch.empty((self._quota + config.games, network.row_width), dtype=torch.int8, device=self.device)
        self.buffer = SeatBuffer(rows, returns_for(self.runner.games, config), config.minibatches)
        self.rollout_buffer = self.buffer  # type: ignore[assignment]

    def collect_rollouts(self, env: Any, callback: BaseCallback, *_: Any, **__: Any) -> bool:  # type: ignore[override]
        callback.on_rollout_start()
        if not callback.on_step():  # between rollouts, where a checkpoint loses nothing
            return False
        rng = np.random.default_rng([self.config.seed, distributed.rank(), self.iteration])
        torch.manual_seed(rng.integers(2**63))  # for a user's dropout, so that a resumed run draws the same
        self.pool.draw(self.iteration, rng)
        self.buffer.reset(rng)
        self._evaluator, idle = self.network.evaluator(), 0
        with self.policy.in_precision():
            while self.buffer.size < self._quota:
                idle = 0 if self._tick() else idle + 1
                if idle > _MOST_IDLE_TICKS:
                    raise ValueError("these rules never leave the learner a choice")
        self.buffer.finish()
        if len(self.buffer.trained) < 2 * self.config.minibatches:
            raise ValueError("too few decisions reach an outcome to fill the minibatches; raise rollout or max_steps")
        if self.config.update_share < 1:
            wanted = round(self.config.update_share * self._quota)
            self.buffer.keep_surprises(max(wanted, LEAST_MINIBATCH * self.config.minibatches))
        self.iteration += 1
        self._steps_before = self.num_timesteps
        self.num_timesteps += sum(distributed.gather(self.buffer.size))
        callback.on_rollout_end()
        return True

    def _update_current_progress_remaining(self, num_timesteps: int, total_timesteps: int) -> None:
        """Count from the start of the rollout, or the last one would be learnt from at a rate of zero."""
        super()._update_current_progress_remaining(self._steps_before, total_timesteps)

    def train(self) -> None:
        self.ent_coef = self._entropy_schedule(self._current_progress_remaining)
        super().train()
        self.policy.eval()
        if not all(weights.isfinite().all() for weights in self.network.parameters()):
            raise Diverged(f"training diverged (NaN) at step {self.num_timesteps:,}")

    def _tick(self) -> bool:
        """Move once in every game. Returns whether the learner had a decision in any."""
        runner = self.runner
        runner.ask_players()
        if len(rows := runner.waiting_for(LEARNER)):
            runner.play(rows, self._decide(rows))
        finished = runner.waiting_for(FINISHED)
        self.buffer.close(runner.games, runner.episodes, finished)
        runner.deal(finished)
        return len(rows) > 0

    def _decide(self, rows: np.ndarray) -> np.ndarray:
        runner, buffer, legal = self.runner, self.buffer, np.empty(len(rows), np.int64)
        legal_sets(runner.games, rows, legal)
        history, room = runner.history(rows, self.network.history), buffer.rows[buffer.size : buffer.size + len(rows)]
        log_probs, values = self._evaluator.judge(runner.games, rows, legal, history, out=room)
        slots, actions = pick(log_probs, legal, runner.rngs, rows, True)
        log_prob = log_probs[np.arange(len(rows)), slots]
        buffer.add(runner.games, runner.episodes, rows, legal=legal, slot=slots, log_prob=log_prob, value=values)
        return actions

    def snapshot(self) -> dict[str, Tensor]:
        """All besides the weights that the run needs to go on exactly. Every worker must call this."""
        tensors = {"counters": torch.tensor([self.num_timesteps, self.iteration, self._n_updates, distributed.size()])}
        for name, weights in self.network.named_parameters():
            tensors |= {f"optimizer/{key}/{name}": value for key, value in self.policy.optimizer.state[weights].items()}
        for age, past in enumerate(self.pool.versions):
            tensors |= {f"pool/{age}/{name}": weights for name, weights in past.items()}
        for worker, games in enumerate(distributed.gather(self.runner.snapshot())):
            tensors |= {f"worker/{worker}/{name}": torch.from_numpy(column) for name, column in games.items()}
        return tensors

    def restore(self, snapshot: Mapping[str, Tensor]) -> None:
        def under(prefix: str) -> dict[str, Tensor]:
            return {name.removeprefix(prefix): each for name, each in snapshot.items() if name.startswith(prefix)}

        def like(model: Mapping[str, Tensor], prefix: str) -> dict[str, Tensor]:
            found = {name: tensor.to(self.device, copy=True) for name, tensor in under(prefix).items()}
            if {name: each.shape for name, each in found.items()} != {name: each.shape for name, each in model.items()}:
                raise ValueError(f"its {prefix} tensors do not fit the network")
            return found

        parameters, state = dict(self.network.named_parameters()), self.network.state_dict()
        self.num_timesteps, self.iteration, self._n_updates, workers = snapshot["counters"].tolist()
        if workers != distributed.size():
            raise ValueError(f"it was made by {workers} workers, not {distributed.size()}")
        moments = {key: like(parameters, f"optimizer/{key}/") for key in ("mean", "square")}
        for name, weights in parameters.items():
            self.policy.optimizer.state[weights] = {key: moments[key][name] for key in moments}
        self.pool.versions = [like(state, f"pool/{age}/") for age in range(len(under("pool/")) // len(state))]
        self.runner.restore({name: each.numpy() for name, each in under(f"worker/{distributed.rank()}/").items()})
        self._last_obs = np.empty(0)  # tells Stable-Baselines3 not to deal again

    def fit(self, between_rollouts: Callable[[], bool], logs: Path | None) -> None:
        """Learn until the config's steps are done, or ``between_rollouts`` returns False."""
        self.set_logger(configure(str(logs), ["tensorboard"]) if logs else Logger(None, []))
        with torch.random.fork_rng([self.device] if self.device.type == "cuda" else []):
            callback = ConvertCallback(lambda *_: between_rollouts())
            self.learn(self.config.steps - self.num_timesteps, callback, reset_num_timesteps=False)


def _keep_freed_memory() -> None:
    """glibc hands each large tensor back to the system, and pays page faults for the next, until it has seen a larger
    one freed. That is up to a fifth of an update.
    """
    np.empty(31 * 2**20, np.uint8)
