"""The inside of a process that holds one user's agent and nothing else. `processes` starts it and talks to it."""

import hashlib
import os
import signal
import sys
import threading
import time
import traceback
import uuid
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from crazy8_agents.arena.seeding import SeededPlayer, seed_globals
from crazy8_agents.exploits.exact import best_response_values
from crazy8_agents.exploits.target import OutOfReach
from crazy8_agents.loading.parcels import pack, unpack
from crazy8_agents.loading.specs import load
from crazy8_agents.players.external import ExternalPlayer, as_player
from crazy8_agents.players.live import rehearse
from crazy8_agents.players.player import UNSTARTED, Player, Turns
from crazy8_agents.players.user_code import user_code
from crazy8_env.engine.state import GAME
from crazy8_env.rules import Rules
from crazy8_env.support.names import printable

ANSWER, FAILURE, STILL_PLAYING = range(3)
HEARTBEAT = 0.05  # seconds between signs of life, while an agent goes from one move to the next
NO_STATE = -1


@dataclass(frozen=True)
class Recipe:
    """How a process makes a user's agent: from its ``parcel`` if there is one, or else from its ``spec``."""

    name: str
    rules: Rules
    seed: int
    forfeit: bool
    time_limit: float | None
    spec: str = ""
    parcel: bytes | None = field(default=None, repr=False)
    directory: Path = field(default_factory=Path.cwd)
    import_path: list[str] = field(default_factory=lambda: list(sys.path))
    key: str = field(default_factory=lambda: uuid.uuid4().hex)


class Traits(NamedTuple):
    """What a tournament must know of a player that it cannot reach."""

    strategy: int
    history: int
    stateful: bool
    games_per_job: int
    transferred: bool
    fingerprint: str
    source: str  # a hash of the file that defines its class

    @classmethod
    def of(cls, player: Player) -> Traits:
        kind = type(player.agent if isinstance(player, ExternalPlayer) else player)
        file = Path(getattr(sys.modules.get(kind.__module__), "__file__", None) or "")
        source = hashlib.sha256(file.read_bytes()).hexdigest() if file.is_file() else ""
        habits = player.strategy, player.history, player.stateful, player.games_per_job
        return cls(*habits, player.transferred, player.fingerprint, source)


def packed(agent: Any) -> bytes | None:
    """None for an agent that cannot be pickled."""
    with suppress(ValueError):
        return pack(agent, [type(agent)])
    return None


def exact_figure(agent: Any, rules: Rules, name: str, forfeit: bool) -> float | str:
    """The agent's exploitability, or why it has none."""
    try:
        return float(np.mean(best_response_values(as_player(agent, rules, name=name), rules, name)))
    except Exception as reason:
        if not forfeit and not isinstance(reason, OutOfReach):
            raise
        return str(reason)[:300]


class _FirstLegal:
    history = 1

    def act(self, observation: dict[str, np.ndarray]) -> int:
        return int(observation["action_mask"].argmax())


class Host:
    """Its public methods are the requests. Each job meets the agent as it was built, whichever process plays it."""

    def __init__(self, recipe: Recipe, still_playing: Callable[[], None]) -> None:
        self._recipe, self._still_playing = recipe, still_playing
        self._states: list[Any] = []

    def warm_up(self) -> None:
        """Load or compile our own machine code, which is not to count against the agent's time."""
        rehearse(_FirstLegal(), self._recipe.rules)

    def build(self) -> Traits:
        had_torch = "torch" in sys.modules
        self._agent = self._new_agent()
        if "torch" in sys.modules and not had_torch:  # its generator was not there to be seeded
            self._agent = self._new_agent()
        self._as_built = packed(self._agent)
        self._player = SeededPlayer(self._new_player())
        return Traits.of(self._player.player)

    def rehearse(self) -> None:
        """Also has the agent import what it imports only when it moves."""
        try:
            rehearse(self._agent, self._recipe.rules, self._recipe.name)
        except Exception:
            if not self._recipe.forfeit:
                raise

    def begin_job(self) -> None:
        if self._as_built is None or packed(self._agent) != self._as_built:
            self.build()
        self._player, self._states = SeededPlayer(self._new_player()), []

    def choose(self, games: bytes, legal: np.ndarray, history: Any, places: np.ndarray | None) -> tuple[Any, ...]:
        """States stay here, and ``places`` says where. Returns the actions, the places, the seconds and any error."""
        started, states = time.process_time(), None
        if places is not None:
            new = (places == NO_STATE).nonzero()[0]
            places[new] = len(self._states) + np.arange(len(new))
            self._states += [UNSTARTED] * len(new)
            states = np.fromiter((self._states[place] for place in places), object, len(places))
        actions = self._player.choose(Turns(np.frombuffer(bytearray(games), GAME), legal, history, states))
        if places is not None and states is not None:
            for place, state in zip(places, states, strict=True):
                self._states[place] = state
        return actions, places, time.process_time() - started, self._player.first_error

    def exploitability(self) -> float | str:
        self.begin_job()
        return exact_figure(self._agent, self._recipe.rules, self._recipe.name, self._recipe.forfeit)

    def parcel(self) -> tuple[bytes | None, list[str]]:
        """The agent as it was built, and where its imports are looked for."""
        return self._as_built, sys.path

    def _new_agent(self) -> Any:
        recipe = self._recipe
        with suppress(OSError):  # another machine may lack the folder
            os.chdir(recipe.directory)
        sys.path += [folder for folder in recipe.import_path if folder not in sys.path]
        seed_globals(recipe.seed)
        if recipe.parcel is None:
            return load(recipe.spec, recipe.rules)
        with user_code(f"{recipe.name}, as it was copied to another process"):
            return unpack(recipe.parcel)

    def _new_player(self) -> Player:
        if isinstance(self._agent, Player):
            return self._agent
        player = ExternalPlayer(self._agent, self._recipe.rules, self._recipe.forfeit, self._recipe.name)
        player.before_act = self._still_playing
        return player


def serve(connection: Connection, recipe: Recipe) -> None:
    """Answer requests until the other end closes."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the whole group, and the tournament ends this process
    threading.Thread(target=_end_with_parent, args=[os.getppid()], daemon=True).start()
    last_heard = 0.0

    def still_playing() -> None:
        nonlocal last_heard
        if (now := time.monotonic()) > last_heard + HEARTBEAT:
            connection.send((STILL_PLAYING, None))
            last_heard = now

    host = Host(recipe, still_playing)
    with suppress(EOFError, ConnectionError):
        while True:
            method, arguments = connection.recv()
            last_heard = time.monotonic()
            try:
                reply = ANSWER, getattr(host, method)(*arguments)
            except BaseException as error:
                reply = FAILURE, _portable(error)
            connection.send(reply)


def _end_with_parent(parent: int) -> None:
    """An agent that hangs must not outlive a tournament that was killed."""
    while os.getppid() == parent:
        time.sleep(1)
    os._exit(1)


def _portable(error: BaseException) -> Exception:
    """The error in a form that unpickles without the user's code, with its traceback as a note."""
    notes = list(getattr(error, "__notes__", ()))
    frames, ours = error.__traceback__, Path(__file__).parents[1]
    while frames and frames.tb_next and Path(frames.tb_frame.f_code.co_filename).is_relative_to(ours):
        frames = frames.tb_next
    error.__notes__ = []
    lines = "".join(traceback.format_exception(type(error), error, frames)).splitlines()
    is_plain = type(error).__module__ == "builtins" and all(isinstance(part, str | int) for part in error.args)
    portable = error if is_plain and isinstance(error, Exception) else RuntimeError(f"{type(error).__name__}: {error}")
    portable.__notes__ = [*notes, "\n".join(["", "In the agent's own process:", *map(printable, lines)])]
    return portable
