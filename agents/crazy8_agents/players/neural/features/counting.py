"""What the player to act can count: its own cards, the unseen ones, and the links between them."""

from typing import NamedTuple

from crazy8_agents.players.baselines.simple import held, wilds_of
from crazy8_env.cards import ACE
from crazy8_env.engine.determinize import unseen
from crazy8_env.engine.jit.bits import ALL_CARDS, of_rank, of_suit
from crazy8_env.engine.jit.compiler import compiled, inlined
from crazy8_env.engine.public import Public
from crazy8_env.engine.score import points
from crazy8_env.engine.state import CALLING, Hand, Seat, State
from crazy8_env.engine.turns import beside


class Cards(NamedTuple):
    once: int  # those present, as a bit set
    twice: int  # those of them present in both copies


class Count(NamedTuple):
    mine: Cards
    others: Cards  # in the stock or the other hands
    pool: int  # how many those are
    wilds: int  # the player's own
    suits: tuple[int, int, int, int]  # the current one first, then by the player's length, then by the others'


@compiled
def count_cards(game: State) -> Count:
    me = game.seats[game.player]
    mine, wilds = cards_of(me.hand), wilds_of(me)
    once, twice = unseen(game, game.player)
    others = Cards(once, twice)
    current = game.suit if game.phase != CALLING else -1
    a, b = _suit_key(mine, others, wilds, current, 0), _suit_key(mine, others, wilds, current, 1)
    c, d = _suit_key(mine, others, wilds, current, 2), _suit_key(mine, others, wilds, current, 3)
    a, b, c, d = max(a, b), min(a, b), max(c, d), min(c, d)
    a, c, b, d = max(a, c), min(a, c), max(b, d), min(b, d)
    return Count(mine, others, held(others, ALL_CARDS), wilds, (a & 3, max(b, c) & 3, min(b, c) & 3, d & 3))


@inlined
def _suit_key(mine: Cards, others: Cards, wilds: int, current: int, suit: int) -> int:
    cards = of_suit(suit) & ~wilds
    return (suit == current) << 14 | held(mine, cards) << 8 | held(others, cards) << 2 | suit


@inlined
def cards_of(hand: Hand) -> Cards:
    return Cards(hand.once, hand.twice)


@inlined
def total_points(cards: Cards) -> int:
    return points(cards.once) + points(cards.twice)


@inlined
def neighbours(game: Public) -> tuple[Seat, Seat, Seat]:
    """The next player, the one after, and the previous one."""
    follower = beside(game, game.player, game.direction)
    second, previous = beside(game, follower, game.direction), beside(game, game.player, -game.direction)
    return game.seats[follower], game.seats[second], game.seats[previous]


@inlined
def next_wilds(seat: Seat) -> int:
    """The cards that will be wild at the seat's next level of Countdown."""
    return of_rank(ACE if seat.level <= 2 else seat.level - 3)


@inlined
def ranks_in(cards: int, suit: int) -> int:
    """The ranks present in a suit, as a set of clubs."""
    return (cards >> suit) & of_suit(0)


@inlined
def ranks_of(cards: int) -> int:
    """The ranks present in any suit, as a set of clubs."""
    return (cards | cards >> 1 | cards >> 2 | cards >> 3) & of_suit(0)


@inlined
def ranks_elsewhere(cards: int, suit: int) -> int:
    return ranks_of(cards & ~of_suit(suit))


@inlined
def in_all_suits(ranks: int) -> int:
    return ranks * of_rank(0)


@inlined
def unanswerable(mine: int, theirs: int) -> int:
    """Those of my cards that none of theirs matches in suit or rank."""
    matched = in_all_suits(ranks_of(theirs))
    for suit in range(4):
        if theirs & of_suit(suit):
            matched |= of_suit(suit)
    return mine & ~matched


@compiled
def chance_of_none(wanted: int, pool: int, size: int) -> float:
    """That a hand of ``size`` cards from a pool has none of ``wanted`` particular ones."""
    missed = total = 1.0
    for index in range(wanted):
        missed *= max(pool - size - index, 0)
        total *= pool - index
    return missed / total
