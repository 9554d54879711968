"""A game as a small JSON file that plays back exactly."""

import json
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, Field, StrictInt, model_validator

from crazy8_env.cards import ACTION_NAMES, CARD_NAMES, FORFEIT, action_id
from crazy8_env.game import Game
from crazy8_env.opening import Opening, checked_opening
from crazy8_env.render.page import MAX_PAGE_ACTIONS, in_iframe, replay_page
from crazy8_env.render.view import View, watch
from crazy8_env.rules import ENV_VERSION, MAX_CARDS, Rules
from crazy8_env.support.checks import whole_number
from crazy8_env.support.files import read_versioned, validated

MAX_ACTIONS = 2**19
MAX_REPLAY_BYTES = 16 * 2**20
_RECORDED_NAMES = (*ACTION_NAMES, "forfeit")


class Replay(BaseModel):
    """The rules, the deal and every action by name. A replay that exists is one that can be played to its end."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    format: str = "crazy8-replay"
    version: int = 1
    env_version: int = ENV_VERSION
    rules: dict[str, Any]
    players: list[str] = []
    seed: str = Field(pattern=r"^0x[0-9a-fA-F]{16}$")  # as text, because many JSON tools round large numbers
    dealer: StrictInt
    deck: list[str] | None = Field(None, max_length=MAX_CARDS)
    actions: list[str] = Field(max_length=MAX_ACTIONS)
    hints: list[StrictInt] | None = Field(None, max_length=MAX_ACTIONS)  # the actions, from 1, made after a hint

    @classmethod
    def of(cls, game: Game, players: Sequence[str] = (), hints: Sequence[int] = ()) -> Self:
        if game.opening is None:
            raise ValueError("a sampled game was never dealt, so it has no replay")
        return cls.recorded(game.rules, game.opening, game.actions, players, hints)

    @classmethod
    def recorded(
        cls,
        rules: Rules,
        opening: Opening,
        actions: bytes | bytearray,
        players: Sequence[str] = (),
        hints: Sequence[int] = (),
    ) -> Self:
        fields = {
            "rules": asdict(rules),
            "players": list(players),
            "seed": f"{opening.seed:#018x}",
            "dealer": opening.dealer,
            "deck": [CARD_NAMES[card] for card in opening.deck] or None,
            "actions": [_RECORDED_NAMES[action] for action in actions],
            "hints": list(hints) or None,
        }
        return validated(cls, fields, "this game")

    @classmethod
    def load(cls, path: str | Path) -> Self:
        return read_versioned(Path(path), cls, MAX_REPLAY_BYTES)

    def save(self, path: str | Path) -> None:
        """Write a new file. One that exists is never replaced."""
        lines = [
            f" {json.dumps(key)}: {json.dumps(value)}" for key, value in self.model_dump(exclude_none=True).items()
        ]
        with Path(path).open("x", encoding="utf-8") as file:
            file.write("{\n" + ",\n".join(lines) + "\n}\n")

    @property
    def game_rules(self) -> Rules:
        """A file that names no limit on reshuffles was played with none."""
        options: dict[str, Any] = {"max_reshuffles": None, **self.rules}
        return Rules.of(**options)

    def positions(self) -> Iterator[Game]:
        """The game after the deal and after each action. It is one object throughout: copy those that you keep."""
        rules = self.game_rules
        if len(self.players) not in (0, rules.num_players):
            raise ValueError(f"players has {len(self.players)} names for {rules.num_players} seats")
        yield (game := Game.opened(rules, checked_opening(rules, int(self.seed, 16), self.deck, self.dealer)))
        for number, name in enumerate(self.actions, 1):
            try:
                game.repeat(FORFEIT if name.strip().lower() == _RECORDED_NAMES[FORFEIT] else action_id(name))
            except ValueError as error:
                raise ValueError(f"action {number}: {error}") from None
            yield game

    def end(self) -> Game:
        """The game after the last action."""
        return deque(self.positions(), maxlen=1).pop()

    def views(self, seat: int | None = None) -> Iterator[tuple[int, View]]:
        """All that ``seat`` sees of the game, each view with the number of actions made before it."""
        game = next(self.positions())
        yield 0, View(game, seat, self.players)
        for number, action in enumerate(self.end().actions, 1):
            for view in watch(game, action, seat, self.players):
                yield number, view

    def page(self, analysis: Mapping[str, Any] | None = None, seat: int | None = None) -> str:
        """A self-contained web page that steps through the game. It opens on ``seat``, or with all cards open."""
        self.check_length(MAX_PAGE_ACTIONS, "a page")
        return replay_page(self.views(), self.end().actions, self.hints or [], analysis, seat)

    def check_length(self, limit: int, medium: str) -> None:
        if len(self.actions) > limit:
            raise ValueError(f"{medium} holds up to {limit:,} actions, and this game has {len(self.actions):,}")

    def _repr_html_(self) -> str | None:
        return in_iframe(self.page()) if len(self.actions) <= MAX_PAGE_ACTIONS else None

    @model_validator(mode="after")
    def _plays(self) -> Self:
        self.end()
        for number in self.hints or []:
            whole_number("each of hints", number, 1, len(self.actions))
        return self
