"""Blocks about the players, the rules and the score. Each writes from ``at`` on, and returns where it ended."""

import numpy as np

from crazy8_agents.players.baselines.rulebook import leader
from crazy8_agents.players.baselines.simple import held, suit_length
from crazy8_agents.players.neural.features.cards import outlets
from crazy8_agents.players.neural.features.counting import Count, chance_of_none, neighbours, total_points
from crazy8_agents.players.neural.features.writing import put, put_count, put_margin, put_ratio
from crazy8_env.engine.jit.bits import has
from crazy8_env.engine.jit.compiler import compiled, inlined
from crazy8_env.engine.public import Public
from crazy8_env.engine.state import ADDING, ANNOUNCING, CALLING, NO_LIMIT, NO_RANK, Seat
from crazy8_env.rules import FIRST_LEVEL


@compiled
def clues(game: Public, known: Count, row: np.ndarray, at: int) -> int:
    """What everyone knows of the player, the next one, the previous one, and the one with the fewest cards."""
    follower, _, previous = neighbours(game)
    for seat in (game.seats[game.player], follower, previous, leader(game)):
        at = _clues_of(seat, known, row, at)
    return at


@compiled
def _clues_of(seat: Seat, known: Count, row: np.ndarray, at: int) -> int:
    at = put(row, at, seat.size == 1)
    at = put(row, at, seat.size == 2)
    at = put_ratio(row, at, min(seat.size, 8), 4)
    at = put_ratio(row, at, seat.size, 16)
    at = put_ratio(row, at, FIRST_LEVEL - seat.level, 4)
    at = put(row, at, seat.level == 1)
    at = put_ratio(row, at, seat.lacks_ranks != 0, 1 + seat.lacks_except)
    for suit in known.suits:
        at = put_ratio(row, at, seat.drew_on[suit], seat.size)
        at = put_ratio(row, at, seat.drew_on[suit] > 0, 1 + seat.size - seat.drew_on[suit])
        at = put(row, at, has(seat.called, suit))
        at = put_ratio(row, at, has(seat.lacks_suits, suit), 1 + seat.lacks_except)
    return at


@compiled
def situation(game: Public, row: np.ndarray, at: int) -> int:
    """The piles, the turn so far, and the rules of play."""
    rules = game.rules
    at = put_count(row, at, min(game.stock_size, 16))
    at = put_ratio(row, at, game.stock_size, 32)
    at = put_ratio(row, at, game.discard_size, 32)
    for phase in (ADDING, CALLING, ANNOUNCING):
        at = put(row, at, game.phase == phase)
    at = put(row, at, game.top_wild)
    at = put_ratio(row, at, game.penalty, 4)
    at = put_ratio(row, at, game.played, 2)
    at = put_ratio(row, at, game.draws, 8)
    at = put_ratio(row, at, game.passes, rules.num_players)
    at = put_ratio(row, at, 1, 1 + max(rules.draw_limit - game.draws, 0))
    at = put(row, at, rules.num_players > 2)
    at = put(row, at, rules.num_players > 3)
    at = put_ratio(row, at, rules.num_players - 2, 4)
    at = put(row, at, rules.decks - 1)
    for option in (not rules.voluntary_draw, rules.draw_ends_turn, rules.reshuffle, rules.multi_play, rules.countdown):
        at = put(row, at, option)
    return at


@inlined
def _best_rival(game: Public) -> tuple[int, int]:
    """The others' highest score and lowest level."""
    score, level = 0, FIRST_LEVEL
    for index in range(game.rules.num_players):
        if index != game.player:
            score, level = max(score, game.seats[index].score), min(level, game.seats[index].level)
    return score, level


@compiled
def standing(game: Public, row: np.ndarray, at: int) -> int:
    """How a match or a Countdown stands."""
    rules, score, (best, lowest_level) = game.rules, np.int64(game.seats[game.player].score), _best_rival(game)
    at = put_ratio(row, at, FIRST_LEVEL - lowest_level, 4)
    at = put_ratio(row, at, score - best, 128)
    for each in (score, best):
        at = put_ratio(row, at, 2 * each * (rules.target_score != NO_LIMIT), rules.target_score)
    return put_ratio(row, at, rules.num_hands > 1, rules.num_hands - game.hands_played)


@compiled
def prospects(game: Public, known: Count, row: np.ndarray, at: int) -> int:
    """Who will be able to play in the coming round, if those who drew had to."""
    _, second, _ = neighbours(game)
    at = _clues_of(second, known, row, at)
    for seat in neighbours(game):
        not_wild = 0
        for suit in known.suits:
            in_suit = suit_length(known.others, known.wilds, suit)
            at = put(row, at, chance_of_none(in_suit, known.pool, seat.size - seat.drew_on[suit]))
            not_wild = max(not_wild, seat.drew_on[suit])
        at = put(row, at, chance_of_none(held(known.others, known.wilds), known.pool, seat.size - not_wild))
        at = put(row, at, seat.size == 3)
        at = put_margin(row, at, seat.size - game.seats[game.player].size, 1)
        at = put_ratio(row, at, 2, 1 + seat.size)
    return outlets(game, known, row, at)


@compiled
def stakes(game: Public, known: Count, row: np.ndarray, at: int) -> int:
    """What is played for, what this hand could decide, and the rules that `situation` leaves out."""
    rules, me, (best, _) = game.rules, game.seats[game.player], _best_rival(game)
    for_match = rules.num_hands > 1 and not rules.point_rewards
    at = put(row, at, rules.point_rewards)
    at = put(row, at, for_match)
    at = put(row, at, rules.point_rewards or for_match)  # points count
    in_hands, nearly_out = known.pool - game.stock_size, 0
    at_risk, on_offer = total_points(known.mine), total_points(known.others) * in_hands // known.pool
    at = put_ratio(row, at, at_risk, 32)
    at = put_ratio(row, at, on_offer, 64 * (rules.num_players - 1))
    for score, gain in ((np.int64(me.score), on_offer), (best, at_risk)):
        needed = rules.target_score - score
        racing = for_match and rules.target_score != NO_LIMIT
        at = put_ratio(row, at, 16 * racing, 8 + needed)
        at = put_ratio(row, at, needed * racing, 128)
        at = put_margin(row, at, (gain - needed) * racing, 16)
    at = put_margin(row, at, (me.score - best) * for_match, 32)
    at = put_margin(row, at, (me.score + on_offer - best) * for_match, 32)
    at = put_margin(row, at, (me.score - at_risk - best) * for_match, 32)
    for index in range(rules.num_players):
        nearly_out += index != game.player and game.seats[index].size <= 2
    at = put_ratio(row, at, nearly_out, 2)
    at = put_ratio(row, at, in_hands, 8 * (rules.num_players - 1))
    for power in (rules.skip_rank, rules.draw_two_rank):
        at = put(row, at, power != NO_RANK)
    return put(row, at, rules.last_card)
