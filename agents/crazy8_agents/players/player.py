"""The one contract between agents and whatever seats them: a `Player` is given `Turns`, and answers with actions."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from crazy8_env.batch import look
from crazy8_env.cards import NUM_ACTIONS
from crazy8_env.engine.determinize import conceal
from crazy8_env.engine.jit.compiler import brief_kernel, entry_point, source_digest
from crazy8_env.engine.jit.rng import random_bits
from crazy8_env.engine.kernels.single import game_in
from crazy8_env.engine.legal import legal_actions
from crazy8_env.engine.observe import decode, gather
from crazy8_env.engine.state import GAME, OVER, RNG, blank_games, new_rng
from crazy8_env.layout import Layout, checked_observations
from crazy8_env.rules import Rules

# How a runner gets a seat's moves, where no compiled strategy (0 and up) makes them.
ASK_ALWAYS, ASK_FOR_CHOICES = -1, -2
UNSTARTED = object()
"""The state of a seat that has not moved yet in its episode."""

_NO_MASKS = np.empty(0, np.int8)
_idle_turns: list[Turns] = []  # scratch for `Player.act`. A call takes one out, so no two threads ever share it


class Turns(NamedTuple):
    """Some decisions, one a row. Nothing in them is hidden from the player to act, who may change them freely."""

    games: np.ndarray  # `GAME` records with all else erased. Each one's ``rng`` is the player's luck for this move
    legal: np.ndarray  # bit sets
    history: np.ndarray | None = None  # int8 [turns, events, 4], for a player that has a ``history``
    states: np.ndarray | None = None  # objects, for a ``stateful`` player, which puts the next ones in their place

    @classmethod
    def empty(cls, size: int) -> Turns:
        return cls(np.empty(size, GAME), np.empty(size, np.int64))

    @classmethod
    def of(cls, games: np.ndarray, rows: np.ndarray, rngs: np.ndarray) -> Turns:
        """What the player to act knows in each of ``games[rows]``, with luck drawn from ``rngs[rows]``."""
        turns = cls.empty(len(rows))
        _conceal_all(games, rows, rngs, turns.games, turns.legal)
        return turns

    def observations(self, size: int, rows: np.ndarray | None = None) -> dict[str, np.ndarray]:
        """The same as users' code reads them, given the layout's size. ``rows`` is where in `games` the turns are."""
        rows = np.arange(len(self.games)) if rows is None else rows
        observations, _ = look(self.games, rows, self.games["player"][rows], size)
        seen = {"observation": observations, "action_mask": masks_of(self.legal).view(np.int8)}
        return seen if self.history is None else seen | {"history": self.history}


def masks_of(legal: np.ndarray) -> np.ndarray:
    """Bit sets of actions as booleans ``[sets, 59]``."""
    return np.unpackbits(legal.view(np.uint8).reshape(-1, 8), axis=1, count=NUM_ACTIONS, bitorder="little").view(bool)


class Player(ABC):
    """A subclass writes `choose`. It then has the ``act`` and ``act_batch`` that users call, safe from any thread."""

    strategy = ASK_FOR_CHOICES
    games_per_job = 1024  # in a tournament: enough to hide the cost of a job, and few enough to end in a moment
    history = 0  # how many of the latest events it reads
    stateful = False
    transferred = False  # whether it plays under rules that it was not trained for

    def __init__(self, rules: Rules, seed: int | None = None) -> None:
        self.rules = rules
        self.observation_size = Layout(rules).size
        self._rng = new_rng(seed, "agent")
        self._blank = blank_games(rules, 1).tobytes()

    @abstractmethod
    def choose(self, turns: Turns) -> np.ndarray:
        """An action for each turn, as int64."""

    @property
    def fingerprint(self) -> str:
        """Changes whenever the player's moves might."""
        return source_digest(type(self).__module__)

    def act(self, observation: Any) -> int:
        """The action for one observation of the player to act."""
        try:
            scratch = _idle_turns.pop()
        except IndexError:
            scratch = Turns.empty(1)
        turns = self._decode_into(scratch, *self._checked(observation, 1), observation, False)
        legal = turns.legal.item()
        action = self.choose(turns).item()
        _idle_turns.append(scratch)
        if not legal >> action & 1:
            raise self._misfit()
        return action

    def act_batch(self, observations: Any) -> np.ndarray:
        """The same for observations stacked along a first axis."""
        turns = self.decode(observations, batched=True)
        legal = turns.legal.copy()
        actions = self.choose(turns)
        if not (legal >> actions & 1).all():
            raise self._misfit()
        return actions

    def decode(self, observations: Any, batched: bool) -> Turns:
        """Observations, as a dict or as bare vectors, as turns. A mask that comes with them narrows what is legal."""
        vectors, masks = self._checked(observations, 1 + batched)
        turns = Turns.empty(len(vectors) if batched else 1)
        return self._decode_into(turns, vectors.ravel(), masks.ravel(), observations, batched)

    def _checked(self, observations: Any, dimensions: int) -> tuple[np.ndarray, np.ndarray]:
        vectors = checked_observations(observations, self.observation_size, dimensions)
        if not isinstance(observations, (dict, Mapping)) or "action_mask" not in observations:
            return vectors, _NO_MASKS
        masks = np.ascontiguousarray(observations["action_mask"], np.int8)
        if masks.shape != ((NUM_ACTIONS,) if dimensions == 1 else (len(vectors), NUM_ACTIONS)):
            raise ValueError(f"an action mask has {NUM_ACTIONS} entries, not the shape {masks.shape}")
        return vectors, masks

    def _decode_into(
        self, turns: Turns, vectors: np.ndarray, masks: np.ndarray, observations: Any, batched: bool
    ) -> Turns:
        if not _decoder()(self._blank, vectors, masks, self._rng, turns.games, turns.legal):
            raise self._misfit()
        return turns._replace(history=self._history_in(observations, batched)) if self.history else turns

    def _history_in(self, observations: Any, batched: bool) -> np.ndarray:
        history = observations.get("history") if isinstance(observations, Mapping) else None
        if history is None or np.ndim(history) != 2 + batched or np.shape(history)[-2] < self.history:
            raise ValueError(f"this agent reads the history; make the environment with history={self.history}")
        return np.array(history, np.int8, ndmin=3)[:, -self.history :].copy()

    def _misfit(self) -> ValueError:
        return ValueError(f"this is not an observation of the player to act in a game of {self.rules}")


class PolicyPlayer(Player):
    """A player that knows the chance of each of its moves."""

    @abstractmethod
    def policy(self, turns: Turns) -> np.ndarray:
        """float64 ``[turns, 59]``: how likely `choose` is to answer with each action."""

    def probabilities(self, observation: Any) -> np.ndarray:
        """The chance that ``act`` makes each of the 59 actions, for one observation or for a batch."""
        batched = is_batch(observation)
        chances = self.policy(self.decode(observation, batched))
        return chances if batched else chances[0]


def is_batch(observations: Any) -> bool:
    return np.ndim(observations["observation"] if isinstance(observations, Mapping) else observations) > 1


@brief_kernel
def _conceal_all(games: np.ndarray, rows: np.ndarray, rngs: np.ndarray, out: np.ndarray, legal: np.ndarray) -> None:
    for index, row in enumerate(rows):
        out[index] = games[row]
        game = out[index]
        conceal(game, game.player)
        game.rng, legal[index] = random_bits(rngs[row]), legal_actions(game)


@cache
def _decoder() -> Any:
    turns = Turns.empty(0)
    return entry_point(_decode_all, b"", np.empty(0, np.float32), _NO_MASKS, np.empty(0, RNG), turns.games, turns.legal)


@brief_kernel
def _decode_all(
    blank: bytes, vectors: np.ndarray, masks: np.ndarray, rng: np.ndarray, games: np.ndarray, legal: np.ndarray
) -> bool:
    """``vectors`` and ``masks`` are flat. Returns whether each is of a player who is to act and has a move."""
    for index in range(len(games)):
        games[index] = game_in(blank)
        game, size = games[index], len(vectors) // len(games)
        if not decode(game, 0, vectors[index * size :]) or game.player != 0 or game.phase == OVER:
            return False
        game.rng, legal[index] = random_bits(rng[0]), legal_actions(game)
        if len(masks):
            legal[index] &= gather(masks, index * NUM_ACTIONS, NUM_ACTIONS)
        if not legal[index]:
            return False
    return True
