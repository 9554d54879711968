"""Writing down what one player knows, and reading it back. `crazy8_env.layout` says where each fact goes."""

from typing import Any

import numpy as np

from crazy8_env.cards import NUM_ACTIONS, NUM_CARDS
from crazy8_env.engine.clues import keeps_to_clues
from crazy8_env.engine.jit.bits import count, lowest, rank_of, scale_four, spread, suit_of
from crazy8_env.engine.jit.compiler import compiled, inlined
from crazy8_env.engine.legal import legal_actions
from crazy8_env.engine.piles import clear, pack_size
from crazy8_env.engine.state import OVER, State
from crazy8_env.engine.turns import beside
from crazy8_env.layout import AT, SEAT_WIDTH, STOCK_UNIT, TABLE_WIDTH, UNIT
from crazy8_env.rules import MAX_PLAYERS

_TABLE_FLAGS, _SEAT_FLAGS = AT.penalty - AT.top_rank, 2 * MAX_PLAYERS
_QUOTIENTS = (np.arange(256) / 2 ** np.arange(8)[:, None]).astype(np.float32)  # [the unit's exponent, count]


@inlined
def _row(players: int, field: int, width: int, row: int) -> int:
    """Where one seat's part of a seat field starts. It is unsigned, which spares Numba's check for negative indices."""
    return np.uint32(TABLE_WIDTH + field * players + width * row)  # type: ignore[return-value]


@inlined
def write_mask(legal: int, out: np.ndarray) -> None:
    spread(out, 0, NUM_ACTIONS, legal, 0)


@inlined
def show(game: State, seat: int, observation: np.ndarray, mask: np.ndarray) -> int:
    """Write what the seat knows and what it may do. Returns the latter as a bit set."""
    legal = legal_actions(game) if seat == game.player else 0
    observe(game, seat, observation)
    write_mask(legal, mask)
    return legal


@inlined
def observe(game: State, observer: int, out: np.ndarray) -> None:
    """Fill every entry of ``out``."""
    hand, players = game.seats[np.uint32(observer)].hand, game.rules.num_players
    _write_cards(out, AT.hand, hand)
    _write_cards(out, AT.discards, game.discarded)
    spread(out, AT.top_rank, _TABLE_FLAGS, _table_flags(game), 0)
    out[AT.penalty] = _small(game.penalty, UNIT.penalty)
    out[AT.draws] = _small(game.draws, UNIT.draws)
    out[AT.played] = _small(game.played, UNIT.played)
    out[AT.passes] = _small(game.passes, UNIT.passes)
    out[AT.stock_size] = _small(game.stock_size, UNIT.stock_size)
    out[AT.hands_played] = _scaled(game.hands_played, UNIT.hands_played)

    to_act = (game.phase != OVER) << beside(game, game.player, -observer)
    dealer = 1 << beside(game, game.dealer, -observer)
    # Two neighbouring fields at once. At a small table this runs on into fields that are written below.
    spread(out, _row(players, AT.to_act, 1, 0), _SEAT_FLAGS, to_act | dealer << players, 0)

    index: Any = np.int64(observer)
    for row in range(players):
        seat = game.seats[np.uint32(index)]
        out[_row(players, AT.hand_sizes, 1, row)] = _small(seat.size, UNIT.hand_sizes)
        out[_row(players, AT.scores, 1, row)] = _scaled(seat.score, UNIT.scores)
        out[_row(players, AT.levels, 1, row)] = _small(seat.level, UNIT.levels)
        spread(out, _row(players, AT.called, 4, row), 4, seat.called, 0)
        scale_four(out, _row(players, AT.drew_on, 4, row), seat.drew_on, 1 / UNIT.drew_on)
        spread(out, _row(players, AT.lacks_suits, 4, row), 4, seat.lacks_suits, 0)
        spread(out, _row(players, AT.lacks_ranks, 13, row), 13, seat.lacks_ranks, 0)
        out[_row(players, AT.lacks_except, 1, row)] = _small(seat.lacks_except, UNIT.lacks_except)
        index = index + 1 if index + 1 < players else 0


@inlined
def _table_flags(game: State) -> int:
    """The places that hold a one, in the run of yes-or-no fields that starts at ``top_rank``."""
    start = AT.top_rank
    top = 1 << rank_of(game.top) | 1 << (AT.top_suit - start + suit_of(game.top))
    turn = 1 << (AT.suit - start + game.suit) | (game.phase != OVER) << (AT.phase - start + game.phase)
    return top | turn | game.top_wild << (AT.top_wild - start) | (game.direction < 0) << (AT.reversed - start)


@inlined
def _write_cards(out: np.ndarray, at: int, cards: Any) -> None:
    if cards.twice:
        spread(out, at, NUM_CARDS, cards.once, cards.twice)
    else:
        spread(out, at, NUM_CARDS, cards.once, 0)


@inlined
def _scaled(value: int, unit: int) -> np.float32:
    return np.float32(value) / np.float32(unit)


@inlined
def _small(count: int, unit: int) -> np.float32:
    """The same for a count that fits a byte. Looking it up is quicker than converting it."""
    return _QUOTIENTS[lowest(unit), np.uint8(count)]


@compiled
def write_state(game: State, out: np.ndarray) -> None:
    """Seat 0's observation, then every hand by seat, then the stock from the top as ``(card + 1) / STOCK_UNIT``."""
    observe(game, 0, out)
    at = TABLE_WIDTH + SEAT_WIDTH * game.rules.num_players
    for index in range(game.rules.num_players):
        _write_cards(out, at, game.seats[index].hand)
        at += NUM_CARDS
    for depth in range(NUM_CARDS * game.rules.decks):
        card = game.stock[game.stock_size - 1 - depth] if depth < game.stock_size else -1
        out[at + depth] = (card + 1) / STOCK_UNIT


@compiled
def gather(values: np.ndarray, at: int, width: int, least: int = 1) -> int:
    """The set of ``i`` below ``width`` for which ``values[at + i]`` reaches ``least``."""
    bits = 0
    for index in range(width):
        bits |= (values[at + index] >= least) << index
    return bits


@compiled
def decode(game: State, observer: int, seen: np.ndarray) -> bool:
    """The reverse of `observe`. The other hands and the piles stay empty until `determinize.determinize` fills them.

    Returns whether the observation adds up. If it does not, the game must not be used.
    """
    game.discarded.once = gather(seen, AT.discards, NUM_CARDS)
    game.discarded.twice = gather(seen, AT.discards, NUM_CARDS, 2)
    game.discard_size = count(game.discarded.once) + count(game.discarded.twice)
    top = 4 * lowest(gather(seen, AT.top_rank, 13)) + lowest(gather(seen, AT.top_suit, 4))
    game.top = min(top, NUM_CARDS)
    game.suit = lowest(gather(seen, AT.suit, 4))
    game.phase = min(lowest(gather(seen, AT.phase, 4)), OVER)
    game.top_wild = seen[AT.top_wild] > 0
    game.direction = -1 if seen[AT.reversed] else 1
    game.penalty = seen[AT.penalty] * UNIT.penalty
    game.draws = seen[AT.draws] * UNIT.draws
    game.played = seen[AT.played] * UNIT.played
    game.passes = seen[AT.passes] * UNIT.passes
    game.stock_size = seen[AT.stock_size] * UNIT.stock_size
    game.hands_played = seen[AT.hands_played] * UNIT.hands_played
    game.steps = game.reshuffles = game.events = game.winners = 0
    game.player = game.dealer = observer
    for row in range(game.rules.num_players):
        _decode_seat(game, beside(game, observer, row), row, seen)
    hand = game.seats[observer].hand
    hand.once, hand.twice = gather(seen, AT.hand, NUM_CARDS), gather(seen, AT.hand, NUM_CARDS, 2)
    return _adds_up(game, observer)


@inlined
def _decode_seat(game: State, index: int, row: int, seen: np.ndarray) -> None:
    seat, players = game.seats[index], game.rules.num_players
    clear(seat.hand)
    seat.size = seen[_row(players, AT.hand_sizes, 1, row)] * UNIT.hand_sizes
    seat.score = seen[_row(players, AT.scores, 1, row)] * UNIT.scores
    seat.level = seen[_row(players, AT.levels, 1, row)] * UNIT.levels
    if seen[_row(players, AT.to_act, 1, row)]:
        game.player = index
    if seen[_row(players, AT.dealer, 1, row)]:
        game.dealer = index
    seat.called = gather(seen, _row(players, AT.called, 4, row), 4)
    for suit in range(4):
        seat.drew_on[suit] = seen[_row(players, AT.drew_on, 4, row) + suit] * UNIT.drew_on
    seat.lacks_suits = gather(seen, _row(players, AT.lacks_suits, 4, row), 4)
    seat.lacks_ranks = gather(seen, _row(players, AT.lacks_ranks, 13, row), 13)
    seat.lacks_except = seen[_row(players, AT.lacks_except, 1, row)] * UNIT.lacks_except


@inlined
def _adds_up(game: State, observer: int) -> bool:
    hand, pile = game.seats[observer].hand, game.discarded
    cards = game.stock_size + game.discard_size
    for index in range(game.rules.num_players):
        seat = game.seats[index]
        if seat.size < (game.phase != OVER) or not 0 <= seat.level <= 8 or seat.lacks_except < 0:
            return False
        cards += seat.size
    if game.rules.decks == 1:
        too_many = hand.once & pile.once | hand.twice | pile.twice
    else:
        too_many = hand.once & pile.twice | hand.twice & pile.once
    return (
        cards == pack_size(game)
        and not (hand.once | pile.once) & ~game.rules.deck
        and not too_many
        and game.seats[observer].size == count(hand.once) + count(hand.twice)
        and keeps_to_clues(game.seats[observer])
        and pile.once >> game.top & 1 == 1
        and game.suit < game.rules.suits
        and min(game.stock_size, game.penalty, game.draws, game.played) >= 0
    )
