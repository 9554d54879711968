"""The engine's game as a tree in which chance has nodes of its own.

The stock is made of blanks. When an action is about to take cards, chance names them, they are put where the engine
will find them, and only then is the action carried out.
"""

from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from math import comb, prod
from typing import Any, NamedTuple, Self

import numpy as np

from crazy8_env.cards import NUM_ACTIONS, NUM_CARDS, members
from crazy8_env.engine.history import NO_EVENT
from crazy8_env.engine.jit.compiler import brief_kernel
from crazy8_env.engine.jit.rng import shuffle
from crazy8_env.engine.kernels import single
from crazy8_env.engine.kernels.single import game_in
from crazy8_env.engine.state import ENDED, GAME, blank_games
from crazy8_env.history import event_of
from crazy8_env.information import Recollection, first_recollection, recall
from crazy8_env.layout import Layout
from crazy8_env.rules import Rules

BLANK = 60  # a card of no rank, which chance has yet to name
_SHORT = 32  # moves; a longer history is too large to keep, and is seldom met twice


class Move(NamedTuple):
    seat: int
    action: int
    cards: tuple[int, ...] = ()  # that it took
    public: bool = True  # a pass that only stops adding cards is not
    reshuffled: bool = False


@dataclass(frozen=True, eq=False)
class Node:
    """It never changes, so copies of a state share it."""

    rules: Rules
    unnamed: tuple[int, ...]  # the cards that the blanks stand for, in order
    deal: tuple[int, ...] = ()  # each seat's hand in rising order, and then the cards turned for a starter
    record: bytes = b""  # the engine's, once the deal is whole
    moves: tuple[Move, ...] = ()
    seen: tuple[str, ...] = ()  # each seat's information state
    waiting: Move | None = None  # for chance to name its cards...
    wanted: int = 0  # ...of which it takes this many
    before_adding: Node | None = None  # what the others still see, while a player may add cards

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self

    @cached_property
    def is_chance(self) -> bool:
        return not self.record or self.waiting is not None

    @cached_property
    def is_over(self) -> bool:
        return not self.is_chance and bool(single.turn_of(bytearray(self.record))[1] & ENDED)

    @cached_property
    def player(self) -> int:
        return single.turn_of(bytearray(self.record))[0]

    @cached_property
    def legal_actions(self) -> tuple[int, ...]:
        return tuple(members(single.legal(bytearray(self.record))))

    def rewards(self) -> list[float]:
        seats = range(self.rules.num_players)
        return [single.reward_of(bytearray(self.record), seat) if self.is_over else 0.0 for seat in seats]

    def seen_by(self, seat: int) -> Node:
        return self.before_adding if self.before_adding and seat != self.player else self

    def information_state(self, seat: int) -> str:
        return self.seen_by(seat).seen[seat] if self.record else f"seat {seat}"

    def observation(self, seat: int) -> np.ndarray:
        """All zeros during the deal."""
        if not self.record:
            return np.zeros(Layout(self.rules).size, np.float32)
        return observation_in(self.seen_by(seat).record, self.rules, seat)

    @cached_property
    def outcomes(self) -> dict[int, float]:
        """Each card that chance may name now, and its probability."""
        size = self.rules.hand_size
        if len(self.deal) < size * self.rules.num_players:
            return _next_lowest(self.deal[len(self.deal) // size * size :], self.unnamed, size)
        if (known := self._next_in_stock()) != BLANK:  # a starter that was buried
            return {known: 1.0}
        return {card: copies / len(self.unnamed) for card, copies in Counter(self.unnamed).items()}

    def after(self, action: int) -> Node:
        """An action that the player to act may make, or a card that chance may name."""
        return _kept_child(self, action) if len(self.moves) < _SHORT else self._child(action)

    def _child(self, action: int) -> Node:
        if not self.is_chance:
            move, taken = step(bytearray(self.record), action)
            return replace(self, waiting=move, wanted=taken)._go_on()
        unnamed = list(self.unnamed)
        if self._next_in_stock() == BLANK:
            unnamed.remove(action)
        if self.waiting is None:
            return replace(self, unnamed=tuple(unnamed), deal=(*self.deal, action))._dealt()
        move = self.waiting._replace(cards=(*self.waiting.cards, action))
        return replace(self, unnamed=tuple(unnamed), waiting=move)._go_on()

    def _next_in_stock(self) -> int:
        if self.waiting is None:
            return BLANK
        game = fields_of(self.record)
        left = game["stock_size"] - len(self.waiting.cards)
        return int(game["stock"][left - 1]) if left > 0 else BLANK

    def _dealt(self) -> Node:
        """With its record, if there is a starter by now."""
        if len(self.deal) <= self.rules.hand_size * self.rules.num_players:
            return self
        record = dealt_record(self.rules, self.deal)
        if fields_of(record)["top"] == BLANK:
            return self
        seen = tuple(first_recollection(record, seat, True).text for seat in range(self.rules.num_players))
        return replace(self, record=record, seen=seen)

    def _go_on(self) -> Node:
        """Make the waiting move, if it has all its cards."""
        move = self.waiting
        assert move is not None
        if len(move.cards) < self.wanted:
            if len(move.cards) == fields_of(self.record)["stock_size"]:
                return replace(self, unnamed=tuple(sorted(next_stock(self.record, move.action))))
            return self
        record = _arranged(self.record, move) if move.cards else self.record
        seats, action = range(self.rules.num_players), bytearray([move.action])
        recalled = [recall(Recollection(self.seen[seat], 0, record), seat, action) for seat in seats]
        record, seen = recalled[0].position, tuple(each.text for each in recalled)
        before_adding = None
        if single.unseen_plays_of(bytearray(record)):
            before_adding = self.before_adding or replace(self, waiting=None)
        return Node(self.rules, self.unnamed, self.deal, record, (*self.moves, move), seen, None, 0, before_adding)


_kept_child = lru_cache(maxsize=2**15)(Node._child)  # OpenSpiel's algorithms walk the same tree again and again


@lru_cache(maxsize=16)
def root(rules: Rules) -> Node:
    return Node(rules, tuple(sorted(rules.cards * rules.decks)))


def step(record: bytearray, action: int) -> tuple[Move, int]:
    """Carry out an action. Returns its move, with no cards yet, and how many it took."""
    (seat, _), packed = single.turn_of(record), single.move_to_event(record, action)
    if packed == NO_EVENT:
        return Move(seat, action, public=False), 0
    event = event_of(packed)
    return Move(seat, action, reshuffled=event.reshuffled), event.taken


def fields_of(record: bytes | bytearray) -> Any:
    return np.frombuffer(record, GAME)[0]


def observation_in(record: bytes | bytearray, rules: Rules, seat: int) -> np.ndarray:
    observation = np.empty(Layout(rules).size, np.float32)
    single.look(bytearray(record), seat, observation, np.empty(NUM_ACTIONS, np.int8))
    return observation


def dealt_record(rules: Rules, deal: tuple[int, ...]) -> bytes:
    """The engine's game after a `Node`'s deal. All other cards are blanks."""
    size, players = rules.hand_size, rules.num_players
    rounds = [deal[seat * size + nth] for nth in range(size) for seat in range(players)]
    deck = bytes([*rounds, *deal[size * players :]]).ljust(len(rules.cards) * rules.decks, bytes([BLANK]))
    single.start(record := bytearray(blank_games(rules, 1).tobytes()), np.uint64(0), players - 1, deck)
    return bytes(record)


def next_stock(record: bytes | bytearray, action: int) -> list[int]:
    """The discards that would be reshuffled during this action: those that are covered by then."""
    game = fields_of(record)
    return game["discards"][: game["discard_size"] - (action >= NUM_CARDS)].tolist()


def _arranged(record: bytes, move: Move) -> bytes:
    """With the move's cards on top of the stock, and then wherever a reshuffle will bring them to its top."""
    game = fields_of(arranged := bytearray(record))
    stock = game["stock"][: game["stock_size"]][::-1]
    old, new = move.cards[: len(stock)], move.cards[len(stock) :]
    stock[: len(old)] = old
    if new:
        places = np.arange(len(next_stock(record, move.action)))
        _shuffle_as_the_game_will(bytearray(record), places)
        game["discards"][places] = BLANK
        game["discards"][places[::-1][: len(new)]] = new
    return bytes(arranged)


@brief_kernel
def _shuffle_as_the_game_will(record: bytearray, places: np.ndarray) -> None:
    shuffle(game_in(record), places, len(places))


def _next_lowest(hand: tuple[int, ...], unnamed: tuple[int, ...], size: int) -> dict[int, float]:
    """The next card of a random hand that is named from its lowest card up, so that each hand has one history."""
    pack, ways = Counter(hand + unnamed), {}
    for card in dict.fromkeys(card for card in unnamed if card >= max(hand, default=0)):
        lower = Counter(held for held in hand if held < card)
        higher, room = sum(other > card for other in unnamed), size - lower.total()
        copies = range(hand.count(card) + 1, min(pack[card], room) + 1)
        ways[card] = prod(comb(pack[held], times) for held, times in lower.items()) * sum(
            comb(pack[card], times) * comb(higher, room - times) for times in copies
        )
    total = sum(ways.values())
    return {card: count / total for card, count in ways.items() if count}
