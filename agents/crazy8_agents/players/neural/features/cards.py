"""Blocks about the position's cards. Each writes from ``at`` on, and returns where it ended."""

import numpy as np

from crazy8_agents.players.baselines.simple import held, suit_length
from crazy8_agents.players.neural.features.counting import (
    Cards,
    Count,
    chance_of_none,
    in_all_suits,
    neighbours,
    next_wilds,
    ranks_elsewhere,
    ranks_in,
    total_points,
    unanswerable,
)
from crazy8_agents.players.neural.features.writing import put, put_count, put_margin, put_ratio
from crazy8_env.engine.jit.bits import count, has, of_rank, of_suit, rank_of
from crazy8_env.engine.jit.compiler import compiled
from crazy8_env.engine.legal import playable, wild_rank
from crazy8_env.engine.public import Public
from crazy8_env.engine.score import points


@compiled
def holdings(game: Public, known: Count, theirs: Cards, row: np.ndarray, at: int) -> int:
    """The player's cards set against some others: lengths, the ranks that lead from suit to suit, wilds and powers."""
    mine, other = known.mine.once & ~known.wilds, theirs.once & ~known.wilds
    for place in range(4):
        suit = known.suits[place]
        my_ranks, their_ranks = ranks_in(mine, suit), ranks_in(other, suit)
        at = put_count(row, at, suit_length(known.mine, known.wilds, suit))
        at = put_count(row, at, suit_length(theirs, known.wilds, suit))
        at = put_ratio(row, at, count(my_ranks & ~ranks_elsewhere(other, suit)), 2)
        at = put_ratio(row, at, count(their_ranks & ~ranks_elsewhere(mine, suit)), 2)
        at = put_ratio(row, at, points(mine & of_suit(suit)), 32)
        at = put_ratio(row, at, points(other & of_suit(suit)), 32)
        for later in range(place + 1, 4):
            for ranks in (my_ranks, their_ranks):
                at = put_ratio(row, at, count(ranks & ranks_in(mine, known.suits[later])), 2)
                at = put_ratio(row, at, count(ranks & ranks_in(other, known.suits[later])), 2)
    rules = game.rules
    for cards in (known.mine, theirs):
        at = put_count(row, at, held(cards, known.wilds))
        at = put_ratio(row, at, total_points(cards), 128)
        at = put_ratio(row, at, held(cards, playable(game, game.seats[game.player])), 4)
        for power in (rules.skip_rank, rules.reverse_rank, rules.draw_two_rank):
            at = put_ratio(row, at, held(cards, of_rank(power)), 2)
    return at


@compiled
def suits(game: Public, known: Count, row: np.ndarray, at: int) -> int:
    """For each suit: what the next player should hold of it, and whether the top card's rank can still lead there."""
    follower, _, _ = neighbours(game)
    for suit in known.suits:
        in_suit = suit_length(known.others, known.wilds, suit)
        at = put_ratio(row, at, in_suit * follower.size, 4 * known.pool)
        at = put(row, at, chance_of_none(in_suit, known.pool, follower.size))
        at = put(row, at, has(known.others.once, 4 * rank_of(game.top) + suit) and not game.top_wild)
    return at


@compiled
def chances(game: Public, known: Count, row: np.ndarray, at: int) -> int:
    """Whether the next player can play, what a draw would bring, and who should hold fewer cards and points."""
    me, (follower, second, _) = game.seats[game.player], neighbours(game)
    at = put(row, at, chance_of_none(held(known.others, known.wilds), known.pool, follower.size))
    at = put(row, at, chance_of_none(held(known.others, playable(game, follower)), known.pool, follower.size))
    at = put_ratio(row, at, held(known.others, playable(game, me)), known.pool)
    expected_points = total_points(known.others) * follower.size // known.pool
    at = put_ratio(row, at, expected_points, 128)
    at = put_margin(row, at, expected_points - total_points(known.mine), 16)
    at = put_ratio(row, at, me.size - follower.size, 8)
    at = put_ratio(row, at, second.size, 8)
    for wilds in (of_rank(wild_rank(follower)), next_wilds(me)):  # only Countdown sets these apart
        at = put_ratio(row, at, held(known.mine, wilds) * game.rules.countdown, 2)
        at = put_ratio(row, at, held(known.others, wilds) * game.rules.countdown, 4)
    return at


@compiled
def outlets(game: Public, known: Count, row: np.ndarray, at: int) -> int:
    """For each suit, how many unseen cards the player could follow with it; and how near the player is to going out."""
    me, suits_held = game.seats[game.player], 0
    for suit in known.suits:
        ranks = ranks_in(known.mine.once & ~known.wilds, suit)
        suits_held += ranks != 0
        followed = in_all_suits(ranks) | (of_suit(suit) if ranks else 0)
        at = put_ratio(row, at, count(ranks & ranks_elsewhere(known.others.once, suit)), 2)
        at = put_ratio(row, at, held(known.others, followed & ~known.wilds), known.pool)
    at = put_ratio(row, at, suits_held, 2)
    at = put(row, at, me.size == 3)
    return put(row, at, me.size - held(known.mine, known.wilds) == 1)


@compiled
def control(known: Count, row: np.ndarray, at: int) -> int:
    """Who outlasts whom in each suit, and what each side could shed while the other can only pass or go wild."""
    for suit in known.suits:
        longer = suit_length(known.mine, known.wilds, suit) - suit_length(known.others, known.wilds, suit)
        at = put_margin(row, at, longer, 2)
    at = put_margin(row, at, held(known.mine, known.wilds) - held(known.others, known.wilds), 2)
    mine, theirs = known.mine.once & ~known.wilds, known.others.once & ~known.wilds
    my_rest, their_rest = mine & ~unanswerable(mine, theirs), theirs & ~unanswerable(theirs, mine)
    for cards, rest in ((mine, my_rest), (theirs, their_rest)):
        at = put_count(row, at, count(cards & ~rest))
        at = put_count(row, at, count(rest))
    at = put_margin(row, at, points(theirs) - points(my_rest), 16)
    at = put_margin(row, at, points(their_rest) - points(mine), 16)
    return put_margin(row, at, points(theirs) - points(mine), 32)
