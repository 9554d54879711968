"""One person's games, one after another. Every tab of the browser shows the same one."""

import logging
import secrets
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from crazy8_agents.loading.specs import NAMES
from crazy8_agents.play.live_game import LiveGame
from crazy8_agents.web.saved_games import SavedGames
from crazy8_env.render.page import frame, rules_for_page
from crazy8_env.rules import PRESETS, Rules
from crazy8_env.support.checks import unknown


class OutOfDate(Exception):
    """A request was made for a position that has since changed."""


class Room:
    """The first game is dealt from ``seed``, the next from ``seed + 1``, and so on."""

    def __init__(self, rules: Rules, seat: int, opponents: Sequence[str], seed: int | None, folder: Path) -> None:
        self._game = LiveGame(rules, seat, opponents, seed)
        self.saved_games = SavedGames(folder)
        self._agents = list(dict.fromkeys([*opponents, *NAMES]))
        self._seed = seed
        self._saved_as: str | None = None
        self._save_error: str | None = None
        self._lock = threading.RLock()
        # Random, so that neither tells of moves that the person cannot see, nor fits a tab left over from another run.
        self._game_id = self._version = secrets.token_hex(8)

    @contextmanager
    def changing(self, version: str) -> Iterator[LiveGame]:
        """Let one request through for each position, so that a repeated click or a second tab does no harm."""
        with self._lock:
            if version != self._version:
                raise OutOfDate("The game has moved on since this request was made.")
            yield self._game
            self._version = secrets.token_hex(8)
            if self._game.awaited == "nobody":
                self.save()

    def deal(self, after: str, rules: Rules, seat: int, opponents: Sequence[str]) -> None:
        """Start a game in place of the one with this id.

        A spec can run code, so only built-in agents and those that the room was opened with are loaded.
        """
        for spec in opponents:
            if spec not in self._agents:
                raise unknown("agent", spec, self._agents)
        with self._lock:
            if after != self._game_id:
                raise OutOfDate("Another game has been dealt since this request was made.")
            seed = None if self._seed is None else (self._seed + 1) % 2**64
            game = LiveGame(rules, seat, opponents, seed)
            self.save()
            self._game, self._seed, self._saved_as, self._save_error = game, seed, None, None
            self._game_id = self._version = secrets.token_hex(8)

    def save(self) -> None:
        """Keep the game, once, if it is over or the person has had any part in it."""
        with self._lock:
            if self._saved_as is None and (self._game.awaited == "nobody" or self._game.person_has_moved):
                try:
                    self._saved_as = self.saved_games.add(self._game.replay())
                except OSError as error:
                    self._save_error = f"This game could not be saved in {self.saved_games.folder}: {error.strerror}"
                    logging.getLogger(__name__).warning(self._save_error)

    def state(self) -> dict[str, Any]:
        """All that the page shows. It learns of the cards only through the person's `View`."""
        with self._lock:
            game = self._game
            return {
                "rules": rules_for_page(game.view.rules),
                "players": game.players,
                "seat": game.seat,
                "awaited": game.awaited,
                "frame": frame(game.view, game.previous_view),
                "sheet": list(game.sheet),
                "hint": game.hint_given._asdict() if game.hint_given else None,
                "game_id": self._game_id,
                "version": self._version,
                "saved_as": self._saved_as,
                "save_error": self._save_error,
                "agents": self._agents,
                "presets": list(PRESETS),
            }

    def record(self) -> dict[str, Any]:
        with self._lock:
            return self.saved_games.record()
