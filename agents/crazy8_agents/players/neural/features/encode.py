"""Filling rows with the chosen blocks. Only those of the hidden part are handed more than the public game."""

from typing import Any

import numpy as np

from crazy8_agents.players.neural.features import cards, hidden, moves, seats
from crazy8_agents.players.neural.features.blocks import BLOCKS, Features
from crazy8_agents.players.neural.features.counting import Count, count_cards
from crazy8_env.engine.jit.bits import count, lowest
from crazy8_env.engine.jit.compiler import inlined, kernel
from crazy8_env.engine.public import Public, public
from crazy8_env.engine.state import State, record

_LEFT_OUT = -1
_SPAN = record(start="i8", stop="i8")
_PLAN = record(**dict.fromkeys(BLOCKS, _SPAN), moves_at="i8", move_width="i8")


def plan_of(features: Features) -> np.ndarray:
    """Where each block lies, for compiled code. Any choice of blocks then runs the same machine code."""
    spans = [features.get(name, slice(_LEFT_OUT, _LEFT_OUT)) for name in BLOCKS]
    return np.array([(*((span.start, span.stop) for span in spans), features.moves.start, features.move_width)], _PLAN)


@kernel
def encode(
    first: int,
    last: int,
    plans: np.ndarray,
    games: np.ndarray,
    rows: np.ndarray,
    legal: np.ndarray,
    with_hidden: bool,
    out: np.ndarray,
) -> None:
    """For each index in a range, the features of ``games[rows[index]]``. Unused slots stay unwritten."""
    plan = plans[0]
    for index in range(first, last):
        game, row, actions = games[rows[index]], out[index], legal[index]
        end = plan.moves_at + plan.move_width * count(actions)
        for place in range(end):
            row[place] = 0
        known = count_cards(game)
        _position(plan, public(game), known, row)
        if with_hidden:
            _hidden(plan, game, known, row)
        for slot in range(count(actions)):
            _move(plan, public(game), known, lowest(actions), row[plan.moves_at + slot * plan.move_width :])
            actions &= actions - 1


@inlined
def _chosen(span: Any) -> bool:
    return span.start != _LEFT_OUT


@inlined
def _check(span: Any, end: int) -> None:
    if end != span.stop:
        raise AssertionError("a block of features wrote another number of them than its width in BLOCKS")


@inlined
def _position(plan: Any, game: Public, known: Count, row: np.ndarray) -> None:
    if _chosen(plan.holdings):
        _check(plan.holdings, cards.holdings(game, known, known.others, row, plan.holdings.start))
    if _chosen(plan.suits):
        _check(plan.suits, cards.suits(game, known, row, plan.suits.start))
    if _chosen(plan.clues):
        _check(plan.clues, seats.clues(game, known, row, plan.clues.start))
    if _chosen(plan.chances):
        _check(plan.chances, cards.chances(game, known, row, plan.chances.start))
    if _chosen(plan.situation):
        _check(plan.situation, seats.situation(game, row, plan.situation.start))
    if _chosen(plan.standing):
        _check(plan.standing, seats.standing(game, row, plan.standing.start))
    if _chosen(plan.prospects):
        _check(plan.prospects, seats.prospects(game, known, row, plan.prospects.start))
    if _chosen(plan.stakes):
        _check(plan.stakes, seats.stakes(game, known, row, plan.stakes.start))
    if _chosen(plan.control):
        _check(plan.control, cards.control(known, row, plan.control.start))


@inlined
def _hidden(plan: Any, game: State, known: Count, row: np.ndarray) -> None:
    if _chosen(plan.next_hand):
        _check(plan.next_hand, hidden.next_hand(game, known, row, plan.next_hand.start))
    if _chosen(plan.other_hands):
        _check(plan.other_hands, hidden.other_hands(game, known, row, plan.other_hands.start))
    if _chosen(plan.table_totals):
        _check(plan.table_totals, hidden.table_totals(game, known, row, plan.table_totals.start))
    if _chosen(plan.kinds):
        _check(plan.kinds, hidden.kinds(game, known, row, plan.kinds.start))


@inlined
def _move(plan: Any, game: Public, known: Count, action: int, slot: np.ndarray) -> None:
    if _chosen(plan.move_kind):
        _check(plan.move_kind, moves.kind(game, known, action, slot, plan.move_kind.start))
    if not moves.sets_suit(known, action):
        return
    lead = moves.lead_of(known, action)
    if _chosen(plan.move_suit):
        _check(plan.move_suit, moves.suit(game, known, lead, slot, plan.move_suit.start))
    if _chosen(plan.move_height) and lead.rank:
        _check(plan.move_height, moves.height(known, lead, slot, plan.move_height.start))
    if _chosen(plan.move_replies):
        _check(plan.move_replies, moves.replies(known, lead, slot, plan.move_replies.start))
