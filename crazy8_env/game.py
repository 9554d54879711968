"""One game as a Python object: cheap to copy, safe to step, and open to search code."""

from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from typing import Any, NamedTuple, Self

import numpy as np

from crazy8_env.cards import FORFEIT, NUM_ACTIONS, checked_action, illegal_action, members
from crazy8_env.engine.jit.compiler import entry_point
from crazy8_env.engine.kernels import single
from crazy8_env.engine.kernels.single import EVENTS_SHIFT, ILLEGAL
from crazy8_env.engine.state import BLOCKED, ENDED, GAME, TERMINATED, TRUNCATED, blank_games, seed_from
from crazy8_env.history import Event, Historian, checked_history
from crazy8_env.information import Recollection, first_recollection, recall
from crazy8_env.layout import Layout, checked_observations
from crazy8_env.opening import Opening, checked_opening
from crazy8_env.render.view import View
from crazy8_env.rules import Rules
from crazy8_env.support.checks import whole_number
from crazy8_env.table import Table, lay_table, read_table

_PLAYER_BITS = (1 << EVENTS_SHIFT) - 1
_new, _empty, _FLOAT, _BYTE = object.__new__, np.empty, np.dtype(np.float32), np.dtype(np.int8)  # looked up once


class _Setup(NamedTuple):
    """What all games under one set of rules share."""

    rules: Rules
    layout: Layout
    blank: bytes


class Game:
    """A freshly dealt episode. ``deck`` lists every card from the top, as names or ids."""

    def __init__(
        self,
        rules: str | Rules = "bicycle",
        seed: int | None = None,
        deck: Iterable[str | int] | None = None,
        dealer: int | None = None,
    ) -> None:
        setup = _setup(rules)
        self._deal(setup, checked_opening(setup.rules, int(seed_from(seed)), deck, dealer))

    @classmethod
    def opened(cls, rules: Rules, opening: Opening) -> Self:
        """The game that a `checked_opening` starts."""
        game = _new(cls)
        game._deal(_setup(rules), opening)
        return game

    @classmethod
    def sample(cls, observation: Any, rules: str | Rules = "bicycle", seat: int = 0, seed: int | None = None) -> Self:
        """A random full game in which ``seat`` has just this observation. Its history starts here."""
        setup = _setup(rules)
        record = bytearray(setup.blank)
        seen = checked_observations(observation, setup.layout.size, 1)
        seat = whole_number("seat", seat, 0, setup.rules.num_players - 1)
        if not single.invent(record, seat, seen, seed_from(seed, "sample")):
            raise ValueError(f"no game of {setup.rules} gives this observation")
        if not single.legal(record):
            raise ValueError("this observation is of a finished game")
        game = _new(cls)
        game._adopt(setup, record, None)
        return game

    @classmethod
    def from_table(
        cls,
        hands: Sequence,
        discards: Sequence,
        *,
        rules: str | Rules = "bicycle",
        seed: int | None = None,
        **table: Any,
    ) -> Self:
        """The inverse of `table`. Without a ``stock``, the other cards are shuffled into one. History starts here."""
        if isinstance(rules, str) and isinstance(hands, list | tuple | np.ndarray):
            rules = Rules.of(rules, num_players=len(hands))
        setup, game = _setup(rules), _new(cls)
        record = lay_table(table | {"hands": hands, "discards": discards}, setup.rules, seed_from(seed, "table"))
        game._adopt(setup, record, None)
        return game

    def _deal(self, setup: _Setup, opening: Opening) -> None:
        record = bytearray(setup.blank)
        single.start(record, np.uint64(opening.seed), opening.dealer, bytes(opening.deck))
        self._adopt(setup, record, opening)

    def _adopt(self, setup: _Setup, record: bytearray, opening: Opening | None) -> None:
        self.rules, self.layout, _ = setup
        self.opening = opening
        self.actions = bytearray()
        self.player, self.events = single.turn_of(record)
        self._record = record
        self._origin = bytes(record)
        self._historian: Historian | None = None
        self._recollections: dict[int, Recollection] = {}  # replaced and never changed, because copies share it
        self._move, self._look = _entry_points()

    def copy(self) -> Self:
        """An independent game that goes on just as this one would."""
        twin = _new(self.__class__)
        twin.rules = self.rules
        twin.layout = self.layout
        twin.opening = self.opening
        twin.actions = self.actions.copy()
        twin.player = self.player
        twin.events = self.events
        twin._record = self._record.copy()
        twin._origin = self._origin
        twin._historian = None
        twin._recollections = self._recollections
        twin._move = self._move
        twin._look = self._look
        return twin

    __copy__ = copy

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_move": None, "_look": None, "_historian": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        self._move, self._look = _entry_points()

    @property
    def _box(self) -> np.ndarray:
        """The engine's record, as an array of one game that shares its memory."""
        return np.frombuffer(self._record, GAME)

    @property
    def terminated(self) -> bool:
        return bool(self.events & TERMINATED)

    @property
    def truncated(self) -> bool:
        return bool(self.events & TRUNCATED)

    @property
    def blocked(self) -> bool:
        """Whether the latest step ended a hand that nobody went out of."""
        return bool(self.events & BLOCKED)

    @property
    def forfeited(self) -> bool:
        return self.actions.endswith(bytes([FORFEIT]))

    @property
    def over(self) -> bool:
        return bool(self.events & ENDED)

    @property
    def rewards(self) -> list[float]:
        """Each seat's reward for the latest step."""
        return [single.reward_of(self._record, seat) for seat in range(self.rules.num_players)]

    @property
    def net_points(self) -> list[int]:
        """What each seat collected, less what it paid, in the latest hand to end."""
        return self._box["seats"]["net_points"][0, : self.rules.num_players].tolist()

    def legal_actions(self) -> list[int]:
        return members(single.legal(self._record))

    def step(self, action: Any, forfeit_if_illegal: bool = False) -> None:
        """Act for `player`. An illegal action raises a ValueError and changes nothing, unless it is to forfeit."""
        if type(action) is not int or not 0 <= action < NUM_ACTIONS:
            action = checked_action(action)
        outcome = self._move(self._record, action)
        if outcome != ILLEGAL:
            self.actions.append(action)
            self.player, self.events = outcome & _PLAYER_BITS, outcome >> EVENTS_SHIFT
        elif forfeit_if_illegal:
            self.forfeit()
        else:
            raise illegal_action(f"player_{self.player}", action, single.legal(self._record))

    def forfeit(self) -> None:
        """End the episode as a loss for `player`."""
        if self.over:
            raise ValueError("the episode is over")
        single.give_up(self._record)
        self.actions.append(FORFEIT)
        self.player, self.events = single.turn_of(self._record)

    def repeat(self, recorded: int) -> None:
        """Do what an entry of another game's `actions` records."""
        if recorded == FORFEIT:
            self.forfeit()
        else:
            self.step(recorded)

    def observe(self, seat: int, history: int | None = None) -> dict[str, np.ndarray]:
        """What the seat knows and may do, in new arrays. ``history`` adds that many of the latest public events."""
        record = self._record
        if seat is not self.player:
            seat = self._checked_seat(seat)
            record = self.as_seen_by(seat)._record
        observation, mask = _empty(self.layout.size, _FLOAT), _empty(NUM_ACTIONS, _BYTE)
        self._look(record, seat, observation, mask)
        if not history:
            return {"observation": observation, "action_mask": mask}
        events = self._followed().rows(seat, checked_history(history))
        return {"observation": observation, "action_mask": mask, "history": events}

    def information_state(self, seat: int) -> str:
        """All that the seat has seen in this episode, a line an event. The cards that it took are named."""
        seat = self._checked_seat(seat)
        earlier = self._recollections.get(seat) or first_recollection(self._origin, seat, self.opening is not None)
        latest = recall(earlier, seat, self.actions if seat == self.player else self.actions[: self._seen_by_all()])
        self._recollections = self._recollections | {seat: latest}
        return latest.text

    def state(self) -> np.ndarray:
        """Everything, hidden cards too, as one vector."""
        state = np.empty(self.layout.state_size, np.float32)
        single.reveal(self._record, state)
        return state

    def table(self) -> Table:
        """Everything, hidden cards too, as plain ids. The stock's top card comes first, the discards' last."""
        return read_table(self._record)

    def history(self) -> list[Event]:
        """What everyone at the table saw in this hand, from the starter on."""
        return self._followed().events()

    def as_seen_by(self, seat: int) -> Self:
        """This game or, while another seat is still adding cards, a copy from before the first of them."""
        if seat == self.player or not single.unseen_plays_of(self._record):
            return self
        historian, earlier = self._followed(), self.copy()
        earlier._record, earlier.actions = historian.record.copy(), self.actions[: historian.followed]
        earlier.player, earlier.events = single.turn_of(historian.record)
        earlier._recollections = {}
        return earlier

    def as_last_hand(self) -> Self:
        """A copy whose match stops with this hand, so that the cards still lie on the table when it ends."""
        twin, origin = self.copy(), np.frombuffer(bytearray(self._origin), GAME)
        twin._box["rules"]["num_hands"] = origin["rules"]["num_hands"] = self._box["hands_played"] + 1
        twin._origin, twin._recollections = origin.tobytes(), {}
        return twin

    def following_seed(self) -> int:
        """The seed of the episode that comes after this one in an environment."""
        return single.following_seed(self._record)

    def _repr_html_(self) -> str:
        from crazy8_env.render.picture import image_tag

        return image_tag(View(self, None))

    def _checked_seat(self, seat: object) -> int:
        return whole_number("seat", seat, 0, self.rules.num_players - 1)

    def _seen_by_all(self) -> int:
        """How many of the actions the other seats have seen."""
        return max(len(self.actions) - single.unseen_plays_of(self._record), 0)

    def _followed(self) -> Historian:
        if self._historian is None:
            self._historian = Historian(self._origin)
        self._historian.follow(self.actions, self._seen_by_all())
        return self._historian


def _setup(rules: str | Rules) -> _Setup:
    return _known_setup(rules if isinstance(rules, str | Rules) else Rules.of(rules))  # which refuses it


@lru_cache(maxsize=64)
def _known_setup(preset_or_rules: str | Rules) -> _Setup:
    rules = Rules.of(preset_or_rules)
    return _Setup(rules, Layout(rules), blank_games(rules, 1).tobytes())


@cache
def _entry_points() -> tuple[Any, Any]:
    look = entry_point(single.look, bytearray(), 0, np.empty(0, _FLOAT), np.empty(0, _BYTE))
    return entry_point(single.move, bytearray(), 0), look
