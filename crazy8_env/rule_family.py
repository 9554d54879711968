"""Families of rule sets to draw from, so that one network can learn them all."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from crazy8_env.cards import RANKS, SUITS
from crazy8_env.rules import FIRST_LEVEL, MAX_PLAYERS, Rules, checked_option

_SWITCHES = ("voluntary_draw", "draw_ends_turn", "reshuffle", "last_card", "multi_play")
_POWERS = ("skip_rank", "reverse_rank", "draw_two_rank")
_LIMITS = ("max_steps", "max_reshuffles")
_FULL_DECK = {"ranks": RANKS, "suits": len(SUITS)}
_ONE_HAND = {"reward": "win", "target_score": None, "num_hands": None}
_COUNTDOWN = {"countdown": True, "reshuffle": True, "hand_size": FIRST_LEVEL, **_ONE_HAND}
ANY = "any"


@dataclass(frozen=True)
class RuleFamily:
    """The arguments of `Rules.of`, where a list offers values to draw from and ``rules="any"`` draws all the rest."""

    options: dict[str, Any]

    @property
    def is_drawn(self) -> bool:
        return self.options.get("rules") == ANY or any(isinstance(value, list) for value in self.options.values())

    def check(self) -> None:
        """Raise unless each listed value can come up."""
        rng = np.random.default_rng(0)
        self.draw(rng)
        for name, values in self._choices().items():
            for value in values:
                RuleFamily(self.options | {name: value}).draw(rng)

    def draw(self, rng: np.random.Generator) -> Rules:
        """Combinations that are not allowed are drawn again."""
        if empty := [name for name, values in self._choices().items() if not values]:
            raise ValueError(f"{empty[0]} lists no value to draw")
        for _ in range(300 if self.is_drawn else 1):
            options = {name: values[rng.integers(len(values))] for name, values in self._choices().items()}
            try:
                if options.get("rules") == ANY:
                    return Rules.of(**_random_options(rng) | options | {"rules": "bicycle"})
                return Rules.of(**options)
            except ValueError as error:
                refusal = error
        raise refusal

    def __contains__(self, rules: Rules) -> bool:
        """Whether these rules can be drawn. The limits on a hand's length make no other game."""
        choices = self._choices()
        presets = choices.pop("rules", ["bicycle"])
        choices = {name: values for name, values in choices.items() if name not in _LIMITS}
        if not all(getattr(rules, name) in [checked_option(name, v) for v in each] for name, each in choices.items()):
            return False
        settled = {name: getattr(rules, name) for name in (*choices, *_LIMITS)}
        for preset in presets:
            with suppress(ValueError):
                base = Rules.of(rules, **_FULL_DECK | settled) if preset == ANY else Rules.of(preset, **settled)
                if base == rules:
                    return True
        return False

    def __str__(self) -> str:
        if self.is_drawn:
            return ", ".join(f"{name}={value}" for name, value in self.options.items())
        return str(Rules.of(**self.options))

    def _choices(self) -> dict[str, list[Any]]:
        return {name: value if isinstance(value, list) else [value] for name, value in self.options.items()}


def _random_options(rng: np.random.Generator) -> dict[str, Any]:
    """Any options on the full deck. Small tables and the usual hands come most often."""

    def one_of(*values: Any) -> Any:
        return values[rng.integers(len(values))]

    def up_to(highest: int) -> int:
        return int(rng.integers(highest)) + 1

    options: dict[str, Any] = {name: one_of(True, False) for name in _SWITCHES}
    for name, rank in zip(_POWERS, rng.permutation(list(RANKS.replace("8", ""))).tolist(), strict=False):
        options[name] = one_of(rank, None)
    options |= {
        "num_players": one_of(2, 2, 3, 4, 5, 1 + up_to(MAX_PLAYERS - 1), 1 + up_to(MAX_PLAYERS - 1)),
        "hand_size": one_of(5, 5, 7, 7, up_to(10), up_to(43)),
        "decks": one_of(1, 2),
        "starter_eight": one_of("bury", "dealer_calls"),
        "draw_limit": one_of(None, None, up_to(5)),
        "target_score": one_of(None, None, None, up_to(300)),
        "num_hands": one_of(None, None, None, up_to(5)),
        "reward": one_of("win", "points"),
    }
    return options | _COUNTDOWN if rng.random() < 0.12 else options
