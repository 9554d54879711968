"""A game as a small JSON file that plays back exactly."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, Field, StrictInt, model_validator

from crazy8_env.cards import ACTION_NAMES, CARD_NAMES, FORFEIT, action_id
from crazy8_env.game import Game, Opening, checked_opening
from crazy8_env.rules import ENV_VERSION, MAX_CARDS, Rules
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

    @classmethod
    def of(cls, game: Game, players: Sequence[str] = ()) -> Self:
        if game.opening is None:
            raise ValueError("a sampled game was never dealt, so it has no replay")
        return cls.recorded(game.rules, game.opening, game.actions, players)

    @classmethod
    def recorded(cls, rules: Rules, opening: Opening, actions: bytes | bytearray, players: Sequence[str] = ()) -> Self:
        fields = {
            "rules": asdict(rules),
            "players": list(players),
            "seed": f"{opening.seed:#018x}",
            "dealer": opening.dealer,
            "deck": [CARD_NAMES[card] for card in opening.deck] or None,
            "actions": [_RECORDED_NAMES[action] for action in actions],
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
        return Rules.of(**{"max_reshuffles": None} | self.rules)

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

    @model_validator(mode="after")
    def _plays(self) -> Self:
        for _ in self.positions():
            pass
        return self
