"""Blocks that read hidden cards, for a critic and as the target of the beliefs. No move ever depends on them."""

import numpy as np

from crazy8_agents.players.baselines.simple import held, suit_length, wilds_of
from crazy8_agents.players.neural.features.blocks import ONE
from crazy8_agents.players.neural.features.cards import holdings
from crazy8_agents.players.neural.features.counting import Cards, Count, cards_of, neighbours, total_points
from crazy8_agents.players.neural.features.writing import put, put_margin, put_ratio
from crazy8_env.engine.jit.compiler import compiled
from crazy8_env.engine.legal import playable
from crazy8_env.engine.public import public
from crazy8_env.engine.score import hand_points
from crazy8_env.engine.state import NO_LIMIT, State


@compiled
def next_hand(game: State, known: Count, row: np.ndarray, at: int) -> int:
    """The player's cards set against the next player's."""
    follower, _, _ = neighbours(game)
    at = holdings(public(game), known, cards_of(follower.hand), row, at)
    at = put_margin(row, at, hand_points(follower) - total_points(known.mine), 16)
    return put_ratio(row, at, held(follower.hand, wilds_of(follower)), 2)


@compiled
def other_hands(game: State, known: Count, row: np.ndarray, at: int) -> int:
    """The wilds and suit lengths of the player after next and the previous one."""
    _, second, previous = neighbours(game)
    for seat in (second, previous):
        at = put_ratio(row, at, held(seat.hand, wilds_of(seat)), 2)
        for suit in known.suits:
            at = put_ratio(row, at, min(suit_length(seat.hand, wilds_of(seat), suit), 4), 2)
    return at


@compiled
def table_totals(game: State, known: Count, row: np.ndarray, at: int) -> int:
    """All opponents' points, who threatens to go out, and how near the hand is to its limit of reshuffles."""
    total, fewest, sure_outs, least_plain = 0, NO_LIMIT, 0, NO_LIMIT
    for index in range(game.rules.num_players):
        if index != game.player:
            seat = game.seats[index]
            plain = seat.size - held(seat.hand, wilds_of(seat))
            total, fewest = total + hand_points(seat), min(fewest, hand_points(seat))
            sure_outs, least_plain = sure_outs + (plain == 0), min(least_plain, plain)
    at = put_ratio(row, at, total, 64 * (game.rules.num_players - 1))
    at = put_margin(row, at, fewest - total_points(known.mine), 16)
    at = put(row, at, sure_outs)
    at = put_ratio(row, at, 2, 1 + least_plain)
    for seat in neighbours(game):
        fitting = held(seat.hand, playable(game, seat))
        at = put(row, at, fitting == 0)
        at = put_ratio(row, at, fitting, seat.size)
        at = put_ratio(row, at, hand_points(seat), 64)
    at = put_ratio(row, at, min(game.reshuffles, 4), 4)
    at = put_ratio(row, at, game.reshuffles, 1 + game.rules.max_reshuffles)
    return put_ratio(row, at, game.rules.reshuffle, 1 + game.rules.max_reshuffles - game.reshuffles)


@compiled
def kinds(game: State, known: Count, row: np.ndarray, at: int) -> int:
    """The cards of each suit and the wilds, as plain counts: among the unseen, then in each neighbour's hand."""
    at = _put_kinds(known.others, known, row, at)
    follower, second, previous = neighbours(game)
    at = _put_kinds(cards_of(follower.hand), known, row, at)
    for seat in (second, previous):  # who with two players are the player and the follower again
        at = _put_kinds(cards_of(seat.hand) if game.rules.num_players > 2 else Cards(0, 0), known, row, at)
    return at


@compiled
def _put_kinds(cards: Cards, known: Count, row: np.ndarray, at: int) -> int:
    for suit in known.suits:
        at = put_ratio(row, at, suit_length(cards, known.wilds, suit), ONE)
    return put_ratio(row, at, held(cards, known.wilds), ONE)
