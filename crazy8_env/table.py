"""A position as plain numbers and lists: reading one from the engine's record, and laying one out in it."""

from collections import Counter
from typing import Any

import numpy as np

from crazy8_env.cards import CALL, CARD_NAMES, EIGHT, RANKS, SUIT_NAMES, SUITS, action_id, members
from crazy8_env.engine.kernels import single
from crazy8_env.engine.state import GAME, NO_LIMIT, PHASE_NAMES, TERMINATED, blank_games
from crazy8_env.opening import card_names, checked_cards
from crazy8_env.rules import FIRST_LEVEL, Rules
from crazy8_env.support.checks import one_of, unknown, whole_number

_COUNTS = ("player", "dealer", "penalty", "draws", "played", "passes", "reshuffles", "hands_played")
_PLAIN_FIELDS = ("suit", "direction", "top_wild", *_COUNTS)
_KEYS = ("hands", "stock", "discards", "scores", "levels", "wild_ranks", "phase", "winners", *_PLAIN_FIELDS)


class Table(dict[str, Any]):
    """A dict whose keys can also be read as attributes."""

    def __getattr__(self, name: str) -> Any:
        try:
            return self[name]
        except KeyError:
            raise AttributeError(name) from None


def read_table(record: bytearray) -> Table:
    game = np.frombuffer(record, GAME)[0]
    seats = game["seats"][: game["rules"]["num_players"]]
    return Table(
        hands=[read_hand(record, seat) for seat in range(len(seats))],
        stock=game["stock"][: game["stock_size"]][::-1].tolist(),
        discards=game["discards"][: game["discard_size"]].tolist(),
        scores=seats["score"].tolist(),
        levels=seats["level"].tolist(),
        wild_ranks=[single.wild_rank_of(record, seat) for seat in range(len(seats))],
        phase=PHASE_NAMES[game["phase"]],
        winners=members(game["winners"]),
        **{name: game[name].item() for name in _PLAIN_FIELDS},
    )


def read_hand(record: bytearray, seat: int) -> list[int]:
    once, twice = single.hand_of(record, seat)
    return sorted(members(once) + members(twice))


def lay_table(given: dict[str, Any], rules: Rules, seed: np.uint64) -> bytearray:
    """The record of the position that some of a table's keys describe. An impossible one raises a ValueError."""
    for key in given:
        if key not in _KEYS:
            raise unknown("key of a table", key, _KEYS)
    given = {key: value for key, value in given.items() if value is not None}
    table = Table(_checked_piles(given, rules, seed))
    table |= _checked_seats(given, rules) | _checked_turn(given, rules, table.discards[-1])
    _check_top_card(table, rules)
    _check_phase(table, rules)
    _check_ending(table, rules)
    record = _record_of(table, rules, seed)
    wild_ranks = read_table(record).wild_ranks
    if not np.array_equal(given.get("wild_ranks", wild_ranks), wild_ranks):
        raise ValueError(f"wild_ranks follow from the levels, and are {wild_ranks}")
    return record


def _checked_piles(given: dict[str, Any], rules: Rules, seed: np.uint64) -> dict[str, Any]:
    hands = [checked_cards("a hand", hand) for hand in _for_each_seat("hands", given.get("hands"), rules)]
    discards, stock = checked_cards("discards", given.get("discards")), checked_cards("stock", given.get("stock", []))
    if not discards:
        raise ValueError("discards must hold the top card at least")
    pack = Counter(rules.cards * rules.decks)
    placed = Counter(card for cards in (*hands, discards, stock) for card in cards)
    for card in placed - pack:
        times = "once" if placed[card] == 1 else f"{placed[card]} times"
        raise ValueError(f"{CARD_NAMES[card]} is on the table {times}, but the pack has {pack[card] or 'none'}")
    rest = list((pack - placed).elements())
    if "stock" not in given:
        stock = np.random.default_rng(seed).permutation(rest).tolist()
    elif rest:
        raise ValueError(f"the table lacks {card_names(rest)}; leave out stock to make one of all the other cards")
    return {"hands": hands, "discards": discards, "stock": stock}


def _checked_seats(given: dict[str, Any], rules: Rules) -> dict[str, Any]:
    players = rules.num_players
    scores = _for_each_seat("scores", given.get("scores", [0] * players), rules)
    levels = _for_each_seat("levels", given.get("levels", [FIRST_LEVEL] * players), rules)
    if not isinstance(winners := given.get("winners", []), list | tuple | np.ndarray):
        raise ValueError(f"winners must be a list of seats, not {winners!r:.60}")
    return {
        "scores": [whole_number("a score", score, 0, NO_LIMIT // 2) for score in scores],
        "levels": [whole_number("a level", n, 0 if rules.countdown else FIRST_LEVEL, FIRST_LEVEL) for n in levels],
        "winners": [whole_number("a winner", seat, 0, players - 1) for seat in winners],
    }


def _for_each_seat(name: str, values: Any, rules: Rules) -> Any:
    if not isinstance(values, list | tuple | np.ndarray) or len(values) != rules.num_players:
        raise ValueError(f"{name} must be a list with an entry for each of {rules.num_players} seats")
    return values


def _checked_turn(given: dict[str, Any], rules: Rules, top: int) -> dict[str, Any]:
    """Unless more is given, a turn is about to begin in the first hand."""
    last_seat, cards = rules.num_players - 1, len(rules.cards) * rules.decks
    phase = one_of("phase", given.get("phase", "play"), PHASE_NAMES)
    suit = _checked_suit(given.get("suit", top % len(SUITS)), rules)
    looks_wild = suit != top % len(SUITS) or phase == "call" or (_is_eight(top) and not rules.countdown)
    top_wild, direction = given.get("top_wild", looks_wild), given.get("direction", 1)
    if not isinstance(top_wild, bool | np.bool_):
        raise ValueError(f"top_wild must be true or false, not {top_wild!r:.60}")
    if direction != 1 and not (direction == -1 and rules.reverse_rank and rules.num_players > 2):
        raise ValueError("direction must be 1, or -1 where there are a reverse_rank and more than two players")
    counts = {"dealer": last_seat, "played": int(phase in ("add", "call", "announce"))} | given
    highest = {
        "player": last_seat,
        "dealer": last_seat,
        "penalty": cards,
        "draws": rules.draw_limit or cards,
        "played": 0 if phase == "play" else rules.suits * rules.decks,
        "passes": rules.num_players,
        "reshuffles": NO_LIMIT // 2,
        "hands_played": NO_LIMIT // 2,
    }
    checked = {name: whole_number(name, counts.get(name, 0), 0, highest[name]) for name in _COUNTS}
    return checked | {"phase": phase, "suit": suit, "top_wild": top_wild, "direction": direction}


def _checked_suit(suit: Any, rules: Rules) -> int:
    if isinstance(suit, str):
        try:
            suit = action_id(f"call {suit}") - CALL
        except ValueError:
            raise unknown("suit", suit, SUIT_NAMES) from None
    return whole_number("suit", suit, 0, rules.suits - 1)


def _is_eight(card: int) -> bool:
    return card // len(SUITS) == EIGHT


def _check_top_card(table: Table, rules: Rules) -> None:
    top = table.discards[-1]
    (rank, suit), name = divmod(top, len(SUITS)), CARD_NAMES[top]
    could_be_wild = RANKS[rank] in "A2345678" if rules.countdown else _is_eight(top)
    if table.suit != suit and not (table.top_wild and could_be_wild):
        raise ValueError(f"the top card {name} is not wild, so the suit cannot be {SUIT_NAMES[table.suit]}")
    if table.top_wild and not could_be_wild:
        raise ValueError(f"the top card {name} cannot have been played as a wild")
    if not table.top_wild and could_be_wild and not rules.countdown:
        raise ValueError(f"the top card {name} is wild, so top_wild must be true")
    if table.penalty and RANKS[rank] != rules.draw_two_rank:
        raise ValueError(f"the top card {name} is not of the draw_two_rank, so there is no penalty")


def _check_phase(table: Table, rules: Rules) -> None:
    top, hand = table.discards[-1], table.hands[table.player]
    holds_rank = any(card // len(SUITS) == top // len(SUITS) for card in hand)
    if table.phase == "add" and not (rules.multi_play and holds_rank and table.played):
        raise ValueError(f"adding needs multi_play, and a player who has played {CARD_NAMES[top]} and holds its rank")
    if table.phase == "call" and not table.top_wild:
        raise ValueError(f"the top card {CARD_NAMES[top]} is not wild, so no suit is called")
    if table.phase == "announce" and not (rules.last_card and len(hand) == 1 and table.played):
        raise ValueError("announcing needs last_card, and a player who has played and holds one card")


def _check_ending(table: Table, rules: Rules) -> None:
    if (table.phase == "over") != bool(table.winners):
        raise ValueError("winners must be named if the phase is 'over', and only then")
    most_hands = rules.num_hands or (NO_LIMIT if rules.target_score else 1)
    endings = {
        "a hand is empty": not all(table.hands),
        "a level is 0": not all(table.levels),
        "a score has reached target_score": max(table.scores) >= (rules.target_score or NO_LIMIT),
        "hands_played counts the last hand": table.hands_played >= most_hands,
        "reshuffles exceeds max_reshuffles": rules.max_reshuffles is not None
        and table.reshuffles > rules.max_reshuffles,
    }
    for cause, holds in endings.items():
        if holds and table.phase != "over":
            raise ValueError(f"{cause}, so play cannot go on")


def _record_of(table: Table, rules: Rules, seed: np.uint64) -> bytearray:
    games = blank_games(rules, 1)
    game = games[0]
    for name in _PLAIN_FIELDS:
        game[name] = table[name]
    game["seed"] = game["rng"] = seed
    game["phase"], game["winners"] = PHASE_NAMES.index(table.phase), _bit_set(table.winners)
    game["events"] = TERMINATED if table.phase == "over" else 0
    game["stock_size"], game["discard_size"] = len(table.stock), len(table.discards)
    game["stock"][: len(table.stock)] = table.stock[::-1]
    game["discards"][: len(table.discards)] = table.discards
    game["top"], game["discarded"] = table.discards[-1], _once_and_twice(table.discards)
    for seat, hand, score, level in zip(game["seats"], table.hands, table.scores, table.levels, strict=False):
        seat["hand"], seat["size"], seat["score"], seat["level"] = _once_and_twice(hand), len(hand), score, level
    return bytearray(games.tobytes())


def _once_and_twice(cards: list[int]) -> tuple[int, int]:
    return _bit_set(cards), _bit_set([card for card in cards if cards.count(card) > 1])


def _bit_set(numbers: list[int]) -> int:
    return sum(1 << number for number in set(numbers))
