"""MaskablePPO for turn-based games. Its update, logger, schedules and callbacks are sb3-contrib's own."""

import copy
import math
from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from gymnasium.spaces import Discrete
from sb3_contrib import MaskablePPO
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.utils import FloatSchedule, LinearSchedule
from torch import Tensor, nn

from crazy8_agents.players.neural.features import MAX_MOVES
from crazy8_agents.players.neural.network import Network, slots_of
from crazy8_agents.players.neural.player import NetworkPlayer, features_of, pick
from crazy8_agents.players.player import Player
from crazy8_agents.runner.runner import FINISHED
from crazy8_agents.training import distributed as team
from crazy8_agents.training.config import PAST, Config
from crazy8_agents.training.games import LEARNER, TrainingTables
from crazy8_agents.training.ppo.buffer import SeatBuffer
from crazy8_agents.training.ppo.optimizer import Muon

_MOST_IDLE_TICKS = 10_000


class Diverged(ArithmeticError):
    """The weights are no longer finite."""


class Policy(nn.Module):
    """A `Network` with the methods that MaskablePPO's update calls."""

    def __init__(self, network: Network, config: Config) -> None:
        super().__init__()
        self.network = team.in_step(network)
        self.optimizer = Muon(network.parameters(), config.lr, config.weight_decay)

    def set_training_mode(self, mode: bool) -> None:
        self.train(mode)

    def evaluate_actions(self, rows: Tensor, slots: Tensor, action_masks: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        log_probs, values = self.network(rows, action_masks)
        return values, log_probs.gather(1, slots[:, None]).squeeze(1), -(log_probs.softmax(1) * log_probs).sum(1)


class Trainer(MaskablePPO):
    """Trains against itself, its past and ``opponents``. A timestep is a decision with more than one legal action."""

    def __init__(self, config: Config, opponents: Mapping[str, Player]) -> None:
        super().__init__(
            Policy,  # type: ignore[arg-type]
            None,  # type: ignore[arg-type]
            learning_rate=LinearSchedule(config.lr, 0.0, 1.0),
            n_steps=config.rollout,
            n_epochs=config.epochs,
            gamma=config.gamma,
            gae_lambda=config.gae_lambda,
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

        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(config.seed)
            self.network = Network(config.shape).to(self.device)
        if config.draw_reluctance:
            self.network.discourage_draws(config.draw_reluctance)
        self.policy = Policy(self.network, config)  # type: ignore[assignment]
        self.pool: list[dict[str, Tensor]] = []
        self._past = NetworkPlayer(copy.deepcopy(self.network), config.rule_sets[0], sample=True)
        self.tables = TrainingTables(config, {**opponents, PAST: self._past}, team.rank())
        self.tables.threads = torch.get_num_threads()
        self.env = self.tables  # type: ignore[assignment]

        self._quota = config.games * config.rollout
        self.buffer = SeatBuffer(config.games, self._quota + config.games, config.minibatches, self.device)
        self.rollout_buffer = self.buffer  # type: ignore[assignment]

    def collect_rollouts(self, env: Any, callback: BaseCallback, *_: Any, **__: Any) -> bool:  # type: ignore[override]
        callback.on_rollout_start()
        if not callback.on_step():  # between rollouts, where a checkpoint loses nothing
            return False
        rng = np.random.default_rng([self.config.seed, team.rank(), self.iteration])
        self._draw_past_opponent(rng)
        self.buffer.reset(rng)
        idle = 0
        while self.buffer.size < self._quota:
            idle = 0 if self._tick() else idle + 1
            if idle > _MOST_IDLE_TICKS:
                raise ValueError("these rules never leave the learner a choice")
        self.buffer.finish(self.gamma, self.gae_lambda)
        if len(self.buffer.trained) < 2 * self.config.minibatches:
            raise ValueError("too few decisions reach an outcome to fill the minibatches; raise rollout or max_steps")
        self.iteration += 1
        self._steps_before = self.num_timesteps
        self.num_timesteps += sum(team.gather(self.buffer.size))
        callback.on_rollout_end()
        return True

    def _update_current_progress_remaining(self, num_timesteps: int, total_timesteps: int) -> None:
        """Count from the start of the rollout, or the last one would be learnt from at a rate of zero."""
        super()._update_current_progress_remaining(self._steps_before, total_timesteps)

    def train(self) -> None:
        self.ent_coef = self._entropy_schedule(self._current_progress_remaining)
        super().train()
        if not all(weights.isfinite().all() for weights in self.network.parameters()):
            raise Diverged(f"training diverged (NaN) at step {self.num_timesteps:,}")

    def _tick(self) -> bool:
        """Move once in every game. Returns whether the learner had a decision in any."""
        tables = self.tables
        tables.ask_players()
        if len(rows := tables.waiting_for(LEARNER)):
            tables.play(rows, self._decide(rows))
        finished = tables.waiting_for(FINISHED)
        self.buffer.close(tables.games, tables.tables, finished)
        tables.deal(finished)
        return len(rows) > 0

    def _decide(self, rows: np.ndarray) -> np.ndarray:
        tables, buffer = self.tables, self.buffer
        room = buffer.features[buffer.size : buffer.size + len(rows)]
        features, legal = features_of(tables.games, rows, self.device, self.config.critic_sees_hands, room)
        with torch.inference_mode():
            outputs = self.network(features, torch.from_numpy(slots_of(legal)).to(self.device))
        log_probs, values = (output.cpu().numpy() for output in outputs)
        slots, actions = pick(log_probs, legal, tables.dice, rows, True)
        log_prob = log_probs[np.arange(len(rows)), slots]
        buffer.add(tables.games, tables.tables, rows, legal=legal, slot=slots, log_prob=log_prob, value=values)
        return actions

    def _draw_past_opponent(self, rng: np.random.Generator) -> None:
        """One past version plays all of the pool's games for a rollout, which keeps them in one batch."""
        if PAST not in self.config.opponents:
            return
        # Versions join ever more rarely. The early ones differ most in style, and self-play covers the latest.
        stage, earlier = (int(math.log(max(self.iteration - back, 1), self.config.pool_growth)) for back in (0, 1))
        if not self.pool or stage > earlier:
            self.pool.append(copy.deepcopy(self.network.state_dict()))
        self._past.network.load_state_dict(self.pool[rng.integers(len(self.pool))])

    def snapshot(self) -> dict[str, np.ndarray]:
        """All besides the weights that the run needs to go on exactly. Every worker must call this."""
        tensors = {"counters": torch.tensor([self.num_timesteps, self.iteration, self._n_updates, team.size()])}
        for name, weights in self.network.named_parameters():
            tensors |= {f"optimizer/{key}/{name}": value for key, value in self.policy.optimizer.state[weights].items()}
        for age, past in enumerate(self.pool):
            tensors |= {f"pool/{age}/{name}": weights for name, weights in past.items()}
        arrays = {name: tensor.cpu().numpy() for name, tensor in tensors.items()}
        for worker, tables in enumerate(team.gather(self.tables.snapshot())):
            arrays |= {f"worker/{worker}/{name}": column for name, column in tables.items()}
        return arrays

    def restore(self, snapshot: Mapping[str, np.ndarray]) -> None:
        def under(prefix: str) -> dict[str, np.ndarray]:
            return {name.removeprefix(prefix): array for name, array in snapshot.items() if name.startswith(prefix)}

        def like_weights(prefix: str) -> dict[str, Tensor]:
            found = {name: torch.tensor(array, device=self.device) for name, array in under(prefix).items()}
            if {name: tensor.shape for name, tensor in found.items()} != shapes:
                raise ValueError(f"its {prefix} tensors do not fit the network")
            return found

        shapes = {name: weights.shape for name, weights in self.network.named_parameters()}
        self.num_timesteps, self.iteration, self._n_updates, workers = snapshot["counters"].tolist()
        if workers != team.size():
            raise ValueError(f"it was made by {workers} workers, not {team.size()}")
        moments = {key: like_weights(f"optimizer/{key}/") for key in ("mean", "square")}
        for name, weights in self.network.named_parameters():
            self.policy.optimizer.state[weights] = {key: moments[key][name] for key in moments}
        self.pool = [like_weights(f"pool/{age}/") for age in range(len(under("pool/")) // len(shapes))]
        self.tables.restore(under(f"worker/{team.rank()}/"))
        self._last_obs = np.empty(0)  # tells Stable-Baselines3 not to deal again
