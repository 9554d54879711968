"""Blocks about one legal action. All but `kind` are for plain cards and calls, and stay zero for other actions."""

from typing import NamedTuple

import numpy as np

from crazy8_agents.players.baselines.rulebook import leader
from crazy8_agents.players.baselines.simple import held
from crazy8_agents.players.neural.features.counting import (
    Cards,
    Count,
    chance_of_none,
    neighbours,
    next_wilds,
    unanswerable,
)
from crazy8_agents.players.neural.features.writing import put, put_count, put_margin, put_ratio
from crazy8_env.cards import ACE, ANNOUNCE, CALL, DRAW, NUM_CARDS, PASS, RANK_POINTS
from crazy8_env.engine.jit.bits import count, has, lowest, of_rank, of_suit, rank_of, suit_of
from crazy8_env.engine.jit.compiler import compiled, inlined
from crazy8_env.engine.public import Public
from crazy8_env.engine.score import points

DRAW_FLAG = 1  # its place in `kind`


class Lead(NamedTuple):
    """What a plain card or a call leaves on the table and in the hand."""

    action: int
    suit: int
    rank: int  # its four cards, or none for a call
    left: Cards  # in the hand, wilds aside


@inlined
def sets_suit(known: Count, action: int) -> bool:
    return CALL <= action < ANNOUNCE or (action < NUM_CARDS and not has(known.wilds, action))


@inlined
def lead_of(known: Count, action: int) -> Lead:
    gone, mine = 1 << action, known.mine
    left = Cards(mine.once & (~gone | mine.twice) & ~known.wilds, mine.twice & ~gone & ~known.wilds)
    if action < NUM_CARDS:
        return Lead(action, suit_of(action), of_rank(rank_of(action)), left)
    return Lead(action, action - CALL, 0, left)


@compiled
def kind(game: Public, known: Count, action: int, row: np.ndarray, at: int) -> int:
    """Whether it is a wild, a draw, a pass, a call or an announcement, and which power it has."""
    is_call = CALL <= action < ANNOUNCE
    for flag in (has(known.wilds, action), action == DRAW, action == PASS, is_call, action == ANNOUNCE):
        at = put(row, at, flag)
    for power in (game.rules.skip_rank, game.rules.reverse_rank, game.rules.draw_two_rank):
        at = put(row, at, has(of_rank(power), action))
    return at


@compiled
def suit(game: Public, known: Count, lead: Lead, row: np.ndarray, at: int) -> int:
    """The suit that it sets, where its rank leads, and how likely each neighbour is to be stuck."""
    follower, _, _ = neighbours(game)
    for other in known.suits:
        at = put(row, at, other == lead.suit)
        at = put(row, at, held(lead.left, lead.rank & of_suit(other)))
        at = put(row, at, held(known.others, lead.rank & of_suit(other)))
    answers = held(known.others, (of_suit(lead.suit) | lead.rank) & ~known.wilds)
    at = put_count(row, at, held(lead.left, of_suit(lead.suit)))
    at = put_count(row, at, answers)
    at = put(row, at, chance_of_none(answers, known.pool, follower.size))
    at = put_ratio(row, at, follower.drew_on[lead.suit], follower.size)
    at = put(row, at, has(leader(game).called, lead.suit))
    at = put_ratio(row, at, held(lead.left, lead.rank), 2)
    at = put(row, at, lead.rank & next_wilds(game.seats[game.player]) != 0 and game.rules.countdown)
    at = put_ratio(row, at, min(RANK_POINTS[rank_of(lead.action)], 20) if lead.rank else 0, 10)
    for seat in neighbours(game):
        stuck = chance_of_none(answers, known.pool, seat.size - seat.drew_on[lead.suit])
        at = put(row, at, stuck)
        at = put_ratio(row, at, stuck, seat.size)
        at = put_ratio(row, at, has(seat.called, lead.suit), seat.size)
    return at


@inlined
def _higher(rank: int) -> int:
    """The cards above a rank, with the ace lowest, as in points."""
    all_but_aces = (1 << 4 * ACE) - 1
    return all_but_aces if rank == ACE else all_but_aces & (-1 << 4 * (rank + 1))


@compiled
def height(known: Count, lead: Lead, row: np.ndarray, at: int) -> int:
    """Where a card stands among the ranks. Players shed high cards first, so that says who can match it."""
    higher, in_suit = _higher(rank_of(lead.action)) & ~known.wilds, of_suit(lead.suit)
    above, links = held(lead.left, higher & in_suit), held(known.others, lead.rank & ~in_suit)
    worth = RANK_POINTS[rank_of(lead.action)]
    at = put_ratio(row, at, above, 2)
    at = put(row, at, above == 0)
    at = put(row, at, above == held(lead.left, in_suit))
    at = put_ratio(row, at, held(known.others, higher), 16)
    at = put_ratio(row, at, links, 2)
    at = put_ratio(row, at, links * worth, 16)
    return put_ratio(row, at, held(lead.left, lead.rank) * worth, 10)


@compiled
def replies(known: Count, lead: Lead, row: np.ndarray, at: int) -> int:
    """One exchange ahead, wilds aside: how the player would stand after each unseen card that could answer."""
    mine, theirs = lead.left.once, known.others.once & ~known.wilds
    fitting = of_suit(lead.suit) | lead.rank
    untried, stopping, escaping, fewest_answers, worst_balance = theirs & fitting, 0, 0, 8, 8
    while untried:
        reply = lowest(untried)
        untried &= untried - 1
        rest, in_suit = theirs & ~(1 << reply), of_suit(suit_of(reply))
        answers = mine & (in_suit | of_rank(rank_of(reply)))
        stopping += answers == 0
        escaping += unanswerable(answers, rest) == 0
        fewest_answers = min(fewest_answers, count(answers))
        worst_balance = min(worst_balance, count(mine & in_suit) - count(rest & in_suit))
    at = put_count(row, at, stopping)  # replies that leave the player stuck
    at = put_count(row, at, escaping)  # replies that the player cannot answer with a card that leaves them stuck
    at = put_ratio(row, at, stopping, max(count(theirs & fitting), 1))
    at = put_ratio(row, at, min(fewest_answers, 4), 2)
    at = put_margin(row, at, worst_balance, 3)
    at = put_margin(row, at, count(mine & of_suit(lead.suit)) - count(theirs & of_suit(lead.suit)), 2)
    at = put(row, at, theirs & lead.rank & ~of_suit(lead.suit) == 0)  # it cannot be turned to another suit
    safe = unanswerable(mine, theirs)
    at = put_ratio(row, at, min(count(safe & fitting), 4), 2)
    at = put(row, at, mine & fitting != 0)  # the player could follow it
    at = put(row, at, count(mine & ~safe) <= 1)
    at = put_ratio(row, at, min(count(unanswerable(theirs, mine)), 8), 4)
    return put_margin(row, at, points(theirs) - points(mine), 16)
