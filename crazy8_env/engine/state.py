"""One game as one record of under 1 KB. It carries its own rules, so other options need no other machine code."""

import secrets
from typing import Any

import numpy as np

from crazy8_env.cards import RANKS
from crazy8_env.engine.jit.seeding import stirred
from crazy8_env.rules import MAX_CARDS, MAX_PLAYERS, Rules
from crazy8_env.support.checks import whole_number

type State = Any
"""A `GAME` record."""
type Seat = Any
"""A `SEAT` record."""
type Hand = Any
"""A `CARDS` record."""

# What the player to act must decide.
PLAYING, ADDING, CALLING, ANNOUNCING, OVER = range(5)
PHASE_NAMES = ("play", "add", "call", "announce", "over")

# What the latest step brought about, as flags in GAME's `events`.
HAND_ENDED, BLOCKED, TERMINATED, TRUNCATED, RESHUFFLED = 1, 2, 4, 8, 16
ENDED = TERMINATED | TRUNCATED

NO_RANK = 13
NO_LIMIT = np.iinfo(np.int32).max


def record(**fields: Any) -> np.dtype:
    """An aligned record type. Small counts should be signed: Numba turns mixed 64-bit sums into floats."""
    return np.dtype(list(fields.items()), align=True)


RULES = record(
    deck="i8",  # its cards, as a bit set
    target_score="i4",
    num_hands="i4",
    max_steps="i4",
    max_reshuffles="i4",
    draw_limit="i4",
    num_players="i1",
    hand_size="i1",
    decks="i1",
    suits="i1",
    skip_rank="i1",
    reverse_rank="i1",
    draw_two_rank="i1",
    dealer_calls="?",
    voluntary_draw="?",
    draw_ends_turn="?",
    reshuffle="?",
    last_card="?",
    multi_play="?",
    countdown="?",
    point_rewards="?",
)

RNG = record(rng="u8")

CARDS = record(
    once="i8",  # the cards present, as a bit set
    twice="i8",  # those of them present in both copies
)

SEAT = record(
    hand=CARDS,  # the only field that the other players cannot know
    score="i4",
    net_points="i2",  # collected less paid, in the latest hand to end
    lacks_ranks="i2",  # ranks and suits that a pass or a forced draw proved absent from the hand...
    lacks_suits="i1",
    lacks_except="i1",  # ...but for this many cards, taken since
    size="i1",
    level="i1",  # names the wild rank, so it stays 8 outside Countdown
    called="i1",  # the suit last called, as a bit set
    drew_on=("i1", 4),  # by suit: how many of the cards were already held at the last draw or pass on it
)

GAME = record(
    rules=RULES,
    rng="u8",
    seed="u8",  # fixes the shuffle of every hand in this episode
    discarded=CARDS,
    steps="i4",  # actions in this hand
    reshuffles="i4",  # in this hand
    hands_played="i4",
    winners="i2",  # seats, as a bit set, once the episode is over
    events="i1",
    phase="i1",
    player="i1",
    dealer="i1",
    direction="i1",
    top="i1",
    top_wild="?",
    suit="i1",
    penalty="i1",
    draws="i1",  # in this turn
    played="i1",  # cards, in this turn
    passes="i1",  # in a row, with nothing to draw
    stock_size="i1",
    discard_size="i1",
    stock=("i1", MAX_CARDS),  # top last
    discards=("i1", MAX_CARDS),  # top last
    seats=(SEAT, MAX_PLAYERS),
)


def blank_games(rules: Rules, size: int) -> np.ndarray:
    """Games that know their rules and wait to be dealt."""
    values: dict[str, Any] = vars(rules) | {
        "deck": sum(1 << card for card in rules.cards),
        "max_reshuffles": NO_LIMIT if rules.max_reshuffles is None else rules.max_reshuffles,
        "dealer_calls": rules.starter_eight == "dealer_calls",
        "point_rewards": rules.reward == "points",
        "draw_limit": rules.draw_limit or NO_LIMIT,
        "target_score": rules.target_score or NO_LIMIT,
        "num_hands": rules.num_hands or (NO_LIMIT if rules.target_score else 1),
    }
    for power in ("skip_rank", "reverse_rank", "draw_two_rank"):
        values[power] = RANKS.index(values[power]) if values[power] else NO_RANK
    game = np.zeros(1, GAME)
    game["rules"] = tuple(values[name] for name in RULES.names or ())
    return np.tile(game.view(np.uint8), size).view(GAME)


def copy_of(games: np.ndarray) -> np.ndarray:
    """A copy made byte by byte, which is many times faster than NumPy's field by field."""
    return np.frombuffer(bytearray(games.tobytes()), GAME)


def seed_from(seed: int | None, purpose: str = "") -> np.uint64:
    """A user's seed, or fresh entropy, as the engine's. One seed gives unrelated deals for different purposes."""
    if seed is None:
        return np.uint64(secrets.randbits(64))
    return np.uint64(stirred(whole_number("seed", seed, 0, 2**64 - 1), purpose.encode()))


def new_rng(seed: int | None, purpose: str) -> np.ndarray:
    """One `RNG` record, in an array."""
    return np.array([seed_from(seed, purpose)]).view(RNG)
