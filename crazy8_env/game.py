"""One game as a Python object: cheap to copy, safe to step, and open to search code."""

from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cache, lru_cache
from typing import Any, NamedTuple, Self

import numpy as np

from crazy8_env.cards import (
    CARD_NAMES,
    FORFEIT,
    NUM_ACTIONS,
    NUM_CARDS,
    action_id,
    checked_action,
    illegal_action,
    members,
)
from crazy8_env.engine.jit.compiler import entry_point
from crazy8_env.engine.kernels import single
from crazy8_env.engine.kernels.single import EVENTS_SHIFT, ILLEGAL
from crazy8_env.engine.state import (
    BLOCKED,
    ENDED,
    PHASE_NAMES,
    TERMINATED,
    TRUNCATED,
    blank_games,
    copy_of,
    seed_from,
)
from crazy8_env.history import Event, Historian, checked_history
from crazy8_env.layout import Layout
from crazy8_env.render.view import View
from crazy8_env.rules import Rules
from crazy8_env.support.checks import whole_number

_PLAYER_BITS = (1 << EVENTS_SHIFT) - 1
_SHUFFLED = np.empty(0, np.int8)


class Opening(NamedTuple):
    """All that fixes an episode before its first action."""

    seed: int
    dealer: int
    deck: tuple[int, ...] = ()


class Table(dict[str, Any]):
    """A dict whose keys can also be read as attributes."""

    def __getattr__(self, name: str) -> Any:
        try:
            return self[name]
        except KeyError:
            raise AttributeError(name) from None


class Game:
    """A freshly dealt episode. ``deck`` lists every card from the top, as names or ids."""

    def __init__(
        self,
        rules: str | Rules = "bicycle",
        seed: int | None = None,
        deck: Iterable[str | int] | None = None,
        dealer: int | None = None,
    ) -> None:
        rules = Rules.of(rules)
        self._deal(rules, checked_opening(rules, int(seed_from(seed)), deck, dealer))

    @classmethod
    def opened(cls, rules: Rules, opening: Opening) -> Self:
        """The game that a `checked_opening` starts."""
        game = cls.__new__(cls)
        game._deal(rules, opening)
        return game

    @classmethod
    def sample(cls, observation: Any, rules: str | Rules = "bicycle", seat: int = 0, seed: int | None = None) -> Self:
        """A random full game in which ``seat`` has just this observation. Its history starts here."""
        rules = Rules.of(rules)
        box = copy_of(_blank(rules)[0])
        seen = checked_observations(observation, _blank(rules)[1].size, 1)
        seat = whole_number("seat", seat, 0, rules.num_players - 1)
        if not single.invent(box, seat, seen, seed_from(seed, "sample")):
            raise ValueError(f"no game of {rules} gives this observation")
        if not single.legal(box):
            raise ValueError("this observation is of a finished game")
        game = cls.__new__(cls)
        game._adopt(rules, box, None)
        return game

    def _deal(self, rules: Rules, opening: Opening) -> None:
        box = copy_of(_blank(rules)[0])
        deck = np.array(opening.deck, np.int8) if opening.deck else _SHUFFLED
        single.start(box, np.uint64(opening.seed), opening.dealer, deck)
        self._adopt(rules, box, opening)

    def _adopt(self, rules: Rules, box: np.ndarray, opening: Opening | None) -> None:
        self.rules = rules
        self.layout = _blank(rules)[1]
        self.opening = opening
        self.actions = bytearray()
        self.player = int(box["player"][0])
        self.events = 0
        self._box = box
        self._origin = box.tobytes()
        self._historian: Historian | None = None
        self._move, self._look = _entry_points()

    def copy(self) -> Self:
        """An independent game that goes on just as this one would."""
        twin = self.__class__.__new__(self.__class__)
        twin.__dict__ = self.__dict__ | {"_box": copy_of(self._box), "actions": self.actions[:], "_historian": None}
        return twin

    __copy__ = copy

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_move": None, "_look": None, "_historian": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__ = state | {"_box": copy_of(state["_box"])}
        self._move, self._look = _entry_points()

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
        return [single.reward_of(self._box, seat) for seat in range(self.rules.num_players)]

    @property
    def net_points(self) -> list[int]:
        """What each seat collected, less what it paid, in the latest hand to end."""
        return self._box["seats"]["net_points"][0, : self.rules.num_players].tolist()

    def legal_actions(self) -> list[int]:
        return members(single.legal(self._box))

    def step(self, action: Any, forfeit_if_illegal: bool = False) -> None:
        """Act for `player`. An illegal action raises a ValueError and changes nothing, unless it is to forfeit."""
        if type(action) is not int or not 0 <= action < NUM_ACTIONS:
            action = checked_action(action)
        outcome = self._move(self._box, action)
        if outcome != ILLEGAL:
            self.actions.append(action)
            self.player, self.events = outcome & _PLAYER_BITS, outcome >> EVENTS_SHIFT
        elif forfeit_if_illegal:
            self.forfeit()
        else:
            raise illegal_action(f"player_{self.player}", action, single.legal(self._box))

    def forfeit(self) -> None:
        """End the episode as a loss for `player`."""
        if self.over:
            raise ValueError("the episode is over")
        single.give_up(self._box)
        self.actions.append(FORFEIT)
        self.events = int(self._box["events"][0])

    def repeat(self, recorded: int) -> None:
        """Do what an entry of another game's `actions` records."""
        if recorded == FORFEIT:
            self.forfeit()
        else:
            self.step(recorded)

    def observe(self, seat: int, history: int | None = None) -> dict[str, np.ndarray]:
        """What the seat knows and may do, in new arrays. ``history`` adds that many of the latest public events."""
        box = self._box
        if seat is not self.player:
            seat = whole_number("seat", seat, 0, self.rules.num_players - 1)
            box = self.as_seen_by(seat)._box
        observation, mask = _empty(self.layout.size, _FLOAT), _empty(NUM_ACTIONS, _BYTE)
        self._look(box, seat, observation, mask)
        if not history:
            return {"observation": observation, "action_mask": mask}
        events = self._followed().rows(seat, checked_history(history))
        return {"observation": observation, "action_mask": mask, "history": events}

    def state(self) -> np.ndarray:
        """Everything, hidden cards too, as one vector."""
        state = np.empty(self.layout.state_size, np.float32)
        single.reveal(self._box, state)
        return state

    def table(self) -> Table:
        """Everything, hidden cards too, as plain ids. The stock's top card comes first, the discards' last."""
        game = self._box[0]
        seats = game["seats"][: self.rules.num_players]
        return Table(
            hands=[sorted(members(once) + members(twice)) for once, twice in seats["hand"].tolist()],
            stock=game["stock"][: game["stock_size"]][::-1].tolist(),
            discards=game["discards"][: game["discard_size"]].tolist(),
            scores=seats["score"].tolist(),
            levels=seats["level"].tolist(),
            wild_ranks=[single.wild_rank_of(self._box, seat) for seat in range(len(seats))],
            phase=PHASE_NAMES[game["phase"]],
            winners=members(game["winners"]),
            **{name: game[name].item() for name in _PLAIN_FIELDS},
        )

    def history(self) -> list[Event]:
        """What everyone at the table saw in this hand, from the starter on."""
        return self._followed().events()

    def as_seen_by(self, seat: int) -> Self:
        """This game or, while another seat is still adding cards, a copy from before the first of them."""
        if seat == self.player or not single.unseen_plays_of(self._box):
            return self
        historian, earlier = self._followed(), self.copy()
        earlier._box, earlier.actions = copy_of(historian.box), self.actions[: historian.followed]
        earlier.events = int(historian.box["events"][0])
        return earlier

    def as_last_hand(self) -> Self:
        """A copy whose match stops with this hand, so that the cards still lie on the table when it ends."""
        twin, origin = self.copy(), np.frombuffer(bytearray(self._origin), self._box.dtype)
        twin._box["rules"]["num_hands"] = origin["rules"]["num_hands"] = self._box["hands_played"] + 1
        twin._origin = origin.tobytes()
        return twin

    def _repr_html_(self) -> str:
        from crazy8_env.render.picture import image_tag

        return image_tag(View(self, None))

    def _followed(self) -> Historian:
        if self._historian is None:
            self._historian = Historian(self._origin)
        self._historian.follow(self.actions, len(self.actions) - single.unseen_plays_of(self._box))
        return self._historian

    def following_seed(self) -> int:
        """The seed of the episode that comes after this one in an environment."""
        return single.following_seed(self._box)


_empty, _FLOAT, _BYTE = np.empty, np.dtype(np.float32), np.dtype(np.int8)  # looked up once, not at every step
_PLAIN_FIELDS = ("suit", "dealer", "player", "direction", "penalty", "draws", "top_wild", "hands_played")


@lru_cache(maxsize=64)
def _blank(rules: Rules) -> tuple[np.ndarray, Layout]:
    return blank_games(rules, 1), Layout(rules)


@cache
def _entry_points() -> tuple[Any, Any]:
    box = blank_games(Rules(), 1)
    look = entry_point(single.look, box, 0, np.empty(0, _FLOAT), np.empty(0, _BYTE))
    return entry_point(single.move, box, 0), look


def checked_opening(rules: Rules, seed: int, deck: Iterable[str | int] | None, dealer: int | None) -> Opening:
    last = rules.num_players - 1
    dealer = last if dealer is None else whole_number("dealer", dealer, 0, last)
    return Opening(seed, dealer, () if deck is None else _checked_deck(deck, rules))


def _checked_deck(deck: Any, rules: Rules) -> tuple[int, ...]:
    if not isinstance(deck, list | tuple | range | np.ndarray):
        raise ValueError(f"deck must be a list of card names or ids, not {type(deck).__name__}")
    pack = Counter(rules.cards * rules.decks)
    if len(deck) != pack.total():
        raise ValueError(f"deck has {len(deck)} cards, but these rules need {pack.total()}")
    cards = tuple(
        whole_number("a card in the deck", action_id(card) if isinstance(card, str) else card, 0, NUM_CARDS - 1)
        for card in deck
    )
    held = Counter(cards)
    if held != pack:
        extra, missing = (" ".join(CARD_NAMES[card] for card in odd) for odd in (held - pack, pack - held))
        raise ValueError(f"deck has too many of {extra} and too few of {missing}")
    return cards


def checked_observations(observations: Any, size: int, dimensions: int) -> np.ndarray:
    """An observation (as a dict or a vector) or a matrix of them, as contiguous floats of the right width."""
    if isinstance(observations, Mapping):
        observations = observations["observation"]
    observations = np.ascontiguousarray(observations, np.float32)
    if observations.ndim != dimensions or observations.shape[-1] != size:
        raise ValueError(f"these rules give observations of {size} numbers, not of shape {observations.shape}")
    return observations
