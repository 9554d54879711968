"""A game between one person and some agents, shown to the person one view at a time."""

from collections.abc import Sequence
from itertools import cycle
from typing import Literal

from crazy8_agents.analysis.advice import Adviser, Hint
from crazy8_agents.loading.specs import load
from crazy8_agents.players.live import Seat
from crazy8_env.game import Game
from crazy8_env.render.view import View, watch
from crazy8_env.render.words import why_illegal
from crazy8_env.replay import Replay
from crazy8_env.rules import Rules
from crazy8_env.support.checks import whole_number

PERSON = "you"
Awaited = Literal["person", "agent", "deal", "nobody"]
_WHY_NOT = {
    "person": "it is your turn",
    "agent": "it is not your turn",
    "deal": "the next hand is yet to be dealt",
    "nobody": "the game is over",
}


class Refused(ValueError):
    """The person asked for something that the game does not allow now. Nothing has changed."""


class LiveGame:
    """The person sits in ``seat``, and ``opponents`` fill the other seats in order, repeated if there are more."""

    def __init__(self, rules: Rules, seat: int, opponents: Sequence[str], seed: int | None) -> None:
        self.seat = whole_number("seat", seat, 0, rules.num_players - 1)
        if len(opponents) >= rules.num_players:
            raise ValueError(f"{len(opponents)} opponents and you do not fit at a table of {rules.num_players}")
        self._game = Game(rules, seed)
        specs = cycle(opponents)
        self.players = [PERSON if other == seat else next(specs) for other in range(rules.num_players)]
        self._agents = {
            other: Seat(load(spec, rules, None if seed is None else (seed + other) % 2**64), rules)
            for other, spec in enumerate(self.players)
            if other != seat
        }
        self.view = View(self._game, seat, self.players)
        self.previous_view: View | None = None
        self.sheet: list[dict[int, int]] = []  # each counted hand's gains
        self.person_has_moved = False
        self._next_deal: View | None = None
        self._adviser = Adviser(rules)
        self._hints: dict[int, Hint] = {}  # by the number of the action that each was for

    @property
    def awaited(self) -> Awaited:
        if self._next_deal:
            return "deal"
        if self._game.over:
            return "nobody"
        return "person" if self._game.player == self.seat else "agent"

    def move(self, action: int) -> None:
        """Make the person's move."""
        self._require("person")
        if action not in self.view.legal:
            raise Refused(why_illegal(self.view, action))
        self._step(action)
        self.person_has_moved = True

    def advance(self) -> None:
        """Turn to the next hand, or let the agents move until there is something for the person to see."""
        self._require("agent", "deal")
        if self._next_deal:
            self._show(self._next_deal)
            self._next_deal = None
            return
        shown = self.view
        while self.view is shown:
            self._step(self._agents[self._game.player].act(self._game))

    def hint(self) -> Hint:
        """Advice on the person's move. The replay will note that it was given."""
        self._require("person")
        hint = self._hints[len(self._game.actions) + 1] = self.hint_given or self._adviser.hint(self._game)
        return hint

    @property
    def hint_given(self) -> Hint | None:
        """For the move that is awaited."""
        return self._hints.get(len(self._game.actions) + 1)

    def replay(self) -> Replay:
        taken_up = [number for number in self._hints if number <= len(self._game.actions)]
        return Replay.of(self._game, self.players, taken_up)

    def _require(self, *awaited: Awaited) -> None:
        if self.awaited not in awaited:
            raise Refused(f"Not now: {_WHY_NOT[self.awaited]}.")

    def _step(self, action: int) -> None:
        views = watch(self._game, action, self.seat, self.players)
        if views:
            self._show(views[0])
        if len(views) > 1:
            self._next_deal = views[1]

    def _show(self, view: View) -> None:
        self.previous_view, self.view = self.view, view
        if view.gains:
            self.sheet.append(view.gains)
