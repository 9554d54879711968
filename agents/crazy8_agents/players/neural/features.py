"""The network's input: counts that say what matters about a position, in one row of small integers.

Suits are sorted (the current one first, then by length), and ranks appear only through their height and the
suits that they link, so positions that differ by a renaming look alike. The row has one width for all rules and table
sizes, and three parts:

- the table, from what the player to act can observe;
- the next player's real hand and a summary of the others, which only a critic reads;
- one slot for each legal action, in order of id. The network scores slots, not the 59 actions.
"""

from typing import Any

import numpy as np

from crazy8_agents.players.baselines.rulebook import leader
from crazy8_env.cards import ACE, ANNOUNCE, CALL, DRAW, NUM_CARDS, PASS, RANK_POINTS
from crazy8_env.engine.determinize import unseen
from crazy8_env.engine.jit.bits import count, has, lowest, of_rank, of_suit, rank_of, suit_of
from crazy8_env.engine.jit.compiler import compiled, inlined, kernel
from crazy8_env.engine.legal import legal_actions, playable, wild_rank
from crazy8_env.engine.score import hand_points, points
from crazy8_env.engine.state import CALLING, NO_LIMIT, Seat, State
from crazy8_env.engine.turns import beside

ONE = 32  # stands for 1.0
TABLE_WIDTH = 288
HIDDEN_WIDTH = 96
MOVE_WIDTH = 48
DRAW_FEATURE = 1  # of a move
MAX_MOVES = 20  # twelve of the suit, three of the rank, four wilds, and draw or pass
MOVES_AT = TABLE_WIDTH + HIDDEN_WIDTH
ROW_WIDTH = MOVES_AT + MAX_MOVES * MOVE_WIDTH
_PROSPECTS_AT = 224

Cards = tuple[int, int]  # those present, and those present twice
Order = tuple[int, int, int, int]


@kernel
def describe(
    first: int, last: int, games: np.ndarray, rows: np.ndarray, critic: bool, out: np.ndarray, legal: np.ndarray
) -> None:
    """For each index in a range, the row and the legal actions of ``games[rows[index]]``."""
    for index in range(first, last):
        game, row = games[rows[index]], out[index]
        legal[index] = actions = legal_actions(game)
        for at in range(MOVES_AT + MOVE_WIDTH * count(actions)):
            row[at] = 0
        me, others = game.seats[game.player], unseen(game, game.player)
        order = _suit_order(game, me, others)
        _table(game, me, others, order, row)
        _prospects(game, me, others, order, row, _PROSPECTS_AT)
        if critic:
            _hidden(game, me, order, row)
        for at in range(MOVES_AT, MOVES_AT + MOVE_WIDTH * count(actions), MOVE_WIDTH):
            _move(game, me, others, order, lowest(actions), row, at)
            actions &= actions - 1


@inlined
def _put(row: np.ndarray, at: int, value: Any, unit: int = 1) -> int:
    """Write ``value / unit`` and return the next place."""
    row[np.uint32(at)] = min(max(np.int64(value * ONE) // unit, -127), 127)
    return at + 1


@inlined
def _put_count(row: np.ndarray, at: int, number: int) -> int:
    """A count in three resolutions, because the step from none to one matters most."""
    return _put(row, _put(row, _put(row, at, number == 0), min(number, 3), 2), number, 8)


@inlined
def _among(cards: Cards, subset: int) -> int:
    return count(cards[0] & subset) + count(cards[1] & subset)


@inlined
def _hand(seat: Seat) -> Cards:
    return seat.hand.once, seat.hand.twice


@inlined
def _neighbours(game: State) -> tuple[Seat, Seat, Seat]:
    """The next player, the one after, and the previous one."""
    follower = beside(game, game.player, game.direction)
    second, previous = beside(game, follower, game.direction), beside(game, game.player, -game.direction)
    return game.seats[follower], game.seats[second], game.seats[previous]


@inlined
def _next_wild_rank(seat: Seat) -> int:
    return ACE if seat.level <= 2 else seat.level - 3


@inlined
def _ranks(cards: int, suit: int) -> int:
    """The ranks present in a suit, as a set of clubs."""
    return cards >> suit & of_suit(0)


@inlined
def _ranks_elsewhere(cards: int, suit: int) -> int:
    cards &= ~of_suit(suit)
    return (cards | cards >> 1 | cards >> 2 | cards >> 3) & of_suit(0)


@inlined
def _higher(rank: int) -> int:
    """The cards above a rank, with the ace lowest, as in points."""
    return (1 << 4 * ACE) - 1 & (-1 if rank == ACE else -16 << 4 * rank)


@compiled
def _chance_of_none(wanted: int, pool: int, held: int) -> float:
    """That ``held`` cards from a pool include none of ``wanted`` particular ones."""
    missed = total = 1.0
    for index in range(wanted):
        missed *= max(pool - held - index, 0)
        total *= pool - index
    return missed / total


@compiled
def _suit_order(game: State, me: Seat, others: Cards) -> Order:
    a, b = _suit_key(game, me, others, 0), _suit_key(game, me, others, 1)
    c, d = _suit_key(game, me, others, 2), _suit_key(game, me, others, 3)
    a, b, c, d = max(a, b), min(a, b), max(c, d), min(c, d)
    a, c, b, d = max(a, c), min(a, c), max(b, d), min(b, d)
    return a & 3, max(b, c) & 3, min(b, c) & 3, d & 3


@inlined
def _suit_key(game: State, me: Seat, others: Cards, suit: int) -> int:
    cards = of_suit(suit) & ~of_rank(wild_rank(me))
    current = suit == game.suit and game.phase != CALLING
    return current << 14 | _among(_hand(me), cards) << 8 | _among(others, cards) << 2 | suit


@compiled
def _table(game: State, me: Seat, others: Cards, order: Order, row: np.ndarray) -> int:
    follower, second, previous = _neighbours(game)
    pool, wilds = _among(others, -1), of_rank(wild_rank(me))
    at = _holdings(game, me, others, order, row, 0)
    for suit in order:
        in_suit = _among(others, of_suit(suit) & ~wilds)
        at = _put(row, at, in_suit * follower.size, 4 * pool)
        at = _put(row, at, _chance_of_none(in_suit, pool, follower.size))
        at = _put(row, at, has(others[0], game.top & ~3 | suit) and not game.top_wild)
    for seat in (me, follower, previous, leader(game)):
        at = _clues(seat, order, row, at)
    at = _put(row, at, _chance_of_none(_among(others, wilds), pool, follower.size))
    at = _put(row, at, _chance_of_none(_among(others, playable(game, follower)), pool, follower.size))
    at = _put(row, at, _among(others, playable(game, me)), pool)
    expected_points = (points(others[0]) + points(others[1])) * follower.size // pool
    at = _put(row, at, expected_points, 128)
    at = _put(row, at, min(max(expected_points - hand_points(me), -16), 16), 16)
    at = _put(row, at, me.size - follower.size, 8)
    at = _put(row, at, second.size, 8)
    for rank in (wild_rank(follower), _next_wild_rank(me)):  # only Countdown sets these apart
        at = _put(row, at, _among(_hand(me), of_rank(rank)) * game.rules.countdown, 2)
        at = _put(row, at, _among(others, of_rank(rank)) * game.rules.countdown, 4)
    return _standing(game, me, row, _situation(game, row, at))


@compiled
def _holdings(game: State, me: Seat, theirs: Cards, order: Order, row: np.ndarray, at: int) -> int:
    """The player's cards set against some others: lengths, the ranks that lead from suit to suit, wilds and powers."""
    wilds = of_rank(wild_rank(me))
    mine, other = me.hand.once & ~wilds, theirs[0] & ~wilds
    for place in range(4):
        suit = order[place]
        my_ranks, their_ranks = _ranks(mine, suit), _ranks(other, suit)
        at = _put_count(row, at, _among(_hand(me), of_suit(suit) & ~wilds))
        at = _put_count(row, at, _among(theirs, of_suit(suit) & ~wilds))
        at = _put(row, at, count(my_ranks & ~_ranks_elsewhere(other, suit)), 2)
        at = _put(row, at, count(their_ranks & ~_ranks_elsewhere(mine, suit)), 2)
        at = _put(row, at, points(mine & of_suit(suit)), 32)
        at = _put(row, at, points(other & of_suit(suit)), 32)
        for later in range(place + 1, 4):
            for first in (my_ranks, their_ranks):
                at = _put(row, at, count(first & _ranks(mine, order[later])), 2)
                at = _put(row, at, count(first & _ranks(other, order[later])), 2)
    rules = game.rules
    for cards in (_hand(me), theirs):
        at = _put_count(row, at, _among(cards, wilds))
        at = _put(row, at, points(cards[0]) + points(cards[1]), 128)
        at = _put(row, at, _among(cards, playable(game, me)), 4)
        for rank in (rules.skip_rank, rules.reverse_rank, rules.draw_two_rank):
            at = _put(row, at, _among(cards, of_rank(rank)), 2)
    return at


@compiled
def _clues(seat: Seat, order: Order, row: np.ndarray, at: int) -> int:
    """What everyone knows of a seat."""
    at = _put(row, _put(row, at, seat.size == 1), seat.size == 2)
    at = _put(row, _put(row, at, min(seat.size, 8), 4), seat.size, 16)
    at = _put(row, at, 8 - seat.level, 4)
    at = _put(row, at, seat.level == 1)
    at = _put(row, at, seat.lacks_ranks != 0, 1 + seat.lacks_except)
    for suit in order:
        at = _put(row, at, seat.drew_on[suit], seat.size)
        at = _put(row, at, seat.drew_on[suit] > 0, 1 + seat.size - seat.drew_on[suit])
        at = _put(row, at, has(seat.called, suit))
        at = _put(row, at, has(seat.lacks_suits, suit), 1 + seat.lacks_except)
    return at


@compiled
def _situation(game: State, row: np.ndarray, at: int) -> int:
    rules = game.rules
    at = _put_count(row, at, min(game.stock_size, 16))
    at = _put(row, _put(row, at, game.stock_size, 32), game.discard_size, 32)
    for phase in range(1, 4):
        at = _put(row, at, game.phase == phase)
    at = _put(row, at, game.top_wild)
    at = _put(row, _put(row, at, game.penalty, 4), game.played, 2)
    at = _put(row, _put(row, at, game.draws, 8), game.passes, rules.num_players)
    at = _put(row, at, 1, 1 + max(rules.draw_limit - game.draws, 0))
    at = _put(row, _put(row, at, rules.num_players > 2), rules.num_players > 3)
    at = _put(row, _put(row, at, rules.num_players - 2, 4), rules.decks - 1)
    for option in (not rules.voluntary_draw, rules.draw_ends_turn, rules.reshuffle, rules.multi_play, rules.countdown):
        at = _put(row, at, option)
    return at


@compiled
def _standing(game: State, me: Seat, row: np.ndarray, at: int) -> int:
    """How a match stands."""
    rules, best, lowest_level = game.rules, 0, 8
    for index in range(rules.num_players):
        if index != game.player:
            best, lowest_level = max(best, game.seats[index].score), min(lowest_level, game.seats[index].level)
    at = _put(row, at, 8 - lowest_level, 4)
    at = _put(row, at, me.score - best, 128)
    if rules.target_score != NO_LIMIT:
        _put(row, _put(row, at, 2 * me.score, rules.target_score), 2 * best, rules.target_score)
    return _put(row, at + 2, rules.num_hands > 1, rules.num_hands - game.hands_played)


@compiled
def _prospects(game: State, me: Seat, others: Cards, order: Order, row: np.ndarray, at: int) -> int:
    """Who will be able to play in the coming round, if those who drew had to."""
    pool, wilds = _among(others, -1), of_rank(wild_rank(me))
    at = _clues(_neighbours(game)[1], order, row, at)
    for seat in _neighbours(game):
        not_wild = 0
        for suit in order:
            in_suit = _among(others, of_suit(suit) & ~wilds)
            at = _put(row, at, _chance_of_none(in_suit, pool, seat.size - seat.drew_on[suit]))
            not_wild = max(not_wild, seat.drew_on[suit])
        at = _put(row, at, _chance_of_none(_among(others, wilds), pool, seat.size - not_wild))
        at = _put(row, _put(row, at, seat.size == 3), min(max(seat.size - me.size, -1), 1))
        at = _put(row, at, 2, 1 + seat.size)
    suits = 0
    for suit in order:
        ranks = _ranks(me.hand.once & ~wilds, suit)
        suits += ranks != 0
        followed = ranks * of_rank(0) | of_suit(suit) * (ranks != 0)
        at = _put(row, at, count(ranks & _ranks_elsewhere(others[0], suit)), 2)
        at = _put(row, at, _among(others, followed & ~wilds), pool)
    at = _put(row, _put(row, at, suits, 2), me.size == 3)
    return _put(row, at, me.size - _among(_hand(me), wilds) == 1)


@compiled
def _hidden(game: State, me: Seat, order: Order, row: np.ndarray) -> int:
    follower, second, previous = _neighbours(game)
    at = _holdings(game, me, _hand(follower), order, row, TABLE_WIDTH)
    at = _put(row, at, min(max(hand_points(follower) - hand_points(me), -16), 16), 16)
    at = _put(row, at, _among(_hand(follower), of_rank(wild_rank(follower))), 2)
    for seat in (second, previous):
        wilds = of_rank(wild_rank(seat))
        at = _put(row, at, _among(_hand(seat), wilds), 2)
        for suit in order:
            at = _put(row, at, min(_among(_hand(seat), of_suit(suit) & ~wilds), 4), 2)
    return at


@compiled
def _move(game: State, me: Seat, others: Cards, order: Order, action: int, row: np.ndarray, at: int) -> int:
    wilds, is_call = of_rank(wild_rank(me)), CALL <= action < ANNOUNCE
    is_card = action < NUM_CARDS
    is_wild = is_card and has(wilds, action)
    for kind in (is_wild, action == DRAW, action == PASS, is_call, action == ANNOUNCE):
        at = _put(row, at, kind)
    if not (is_card or is_call):
        return at

    rules, follower = game.rules, _neighbours(game)[0]
    suit = suit_of(action) if is_card else action - CALL
    rank = of_rank(rank_of(action)) if is_card else 0
    for power in (rules.skip_rank, rules.reverse_rank, rules.draw_two_rank):
        at = _put(row, at, rank & of_rank(power) != 0)
    if is_wild:
        return at

    left = me.hand.once & (~(1 << action) | me.hand.twice) & ~wilds, me.hand.twice & ~(1 << action) & ~wilds
    for other in order:
        at = _put(row, at, other == suit)
        at = _put(row, at, _among(left, rank & of_suit(other)))
        at = _put(row, at, _among(others, rank & of_suit(other)))
    replies = _among(others, (of_suit(suit) | rank) & ~wilds)
    at = _put_count(row, at, _among(left, of_suit(suit)))
    at = _put_count(row, at, replies)
    at = _put(row, at, _chance_of_none(replies, _among(others, -1), follower.size))
    at = _put(row, at, follower.drew_on[suit], follower.size)
    at = _put(row, at, has(leader(game).called, suit))
    at = _put(row, at, _among(left, rank), 2)
    at = _put(row, at, rank & of_rank(_next_wild_rank(me)) != 0 and rules.countdown)
    at = _put(row, at, min(RANK_POINTS[rank_of(action)], 20) if is_card else 0, 10)
    for seat in _neighbours(game):
        stuck = _chance_of_none(replies, _among(others, -1), seat.size - seat.drew_on[suit])
        at = _put(row, _put(row, at, stuck), stuck, seat.size)
        at = _put(row, at, has(seat.called, suit), seat.size)
    return _height(left, others, wilds, action, row, at) if is_card else at


@inlined
def _height(left: Cards, others: Cards, wilds: int, card: int, row: np.ndarray, at: int) -> int:
    """Where a card stands among the ranks. Players shed high cards first, so that says who can match it."""
    higher, suit, rank = _higher(rank_of(card)) & ~wilds, of_suit(suit_of(card)), of_rank(rank_of(card))
    above, links, worth = _among(left, higher & suit), _among(others, rank & ~suit), RANK_POINTS[rank_of(card)]
    at = _put(row, _put(row, at, above, 2), above == 0)
    at = _put(row, at, above == _among(left, suit))
    at = _put(row, at, _among(others, higher), 16)
    at = _put(row, _put(row, at, links, 2), links * worth, 16)
    return _put(row, at, _among(left, rank) * worth, 10)
