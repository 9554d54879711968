"""Inventing a whole history, hidden cards and all, that fits what one seat has seen.

The engine first replays the public moves. That shows when each other seat took cards, out of which shuffle, and what it
cannot have held when it drew or passed. Which card went where is then a matching, for each shuffle.
"""

from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment

from crazy8_env.cards import NUM_CARDS, PASS, members
from crazy8_env.engine.kernels import single
from crazy8_env.openspiel.node import BLANK, Move, Node, dealt_record, fields_of, next_stock, observation_in, step
from crazy8_env.rules import Rules

_NOBODY, _NEVER = -1, 2**31
_MOST_TRIES = 2000


class Memory(NamedTuple):
    """All that a seat has seen."""

    seat: int
    hand: tuple[int, ...]  # as dealt
    starter: int
    moves: tuple[Move, ...]  # only its own have their cards
    observation: np.ndarray  # its latest

    @classmethod
    def of(cls, node: Node, seat: int) -> Memory:
        node, size = node.seen_by(seat), node.rules.hand_size
        seen = (move for move in node.moves if move.public or move.seat == seat)
        moves = tuple(move if move.seat == seat else move._replace(cards=()) for move in seen)
        return cls(seat, node.deal[seat * size :][:size], node.deal[-1], moves, node.observation(seat))


class _Step(NamedTuple):
    """A move as the engine replayed it. Another seat's cards are blanks."""

    move: Move
    barred: int = 0  # cards with which it could not have made this move
    from_old_stock: int = 0  # how many of its cards
    new_stock: list[int] | None = None  # if it reshuffled


def resample(game: Any, memory: Memory, rng: np.random.Generator) -> Any:
    """A state of an OpenSpiel game, played from its start, of which the seat has just this memory."""
    steps = _replayed(game.rules, memory)
    puzzle = _Puzzle(game.rules, memory, steps)
    copies, fewest = rng.integers(2, size=len(steps)), _NEVER
    for _ in range(_MOST_TRIES):
        # Only two decks and a reshuffle leave doubt about which shuffle a played card came from. Climb towards a fit.
        trial = copies ^ (rng.random(len(steps)) < 2 / max(puzzle.doubts, 4))
        cards, misfits = puzzle.solve(trial, rng)
        if misfits <= fewest:
            copies, fewest = trial, misfits
        if not misfits and (state := _played(game, memory, steps, cards)):
            return state
    raise ValueError("found no deal that fits what this seat has seen")


def _replayed(rules: Rules, memory: Memory) -> list[_Step]:
    """The memory's moves, and the others' unseen passes. Where a card may be added or played anew, both are tried."""
    deal = [BLANK] * rules.hand_size * rules.num_players + [memory.starter]
    untried: list[tuple[bytes, Counter[int], int, list[_Step], bool]]  # the last: whether the player stops adding
    untried = [(dealt_record(rules, tuple(deal)), Counter(memory.hand), 0, [], False)]
    while untried:
        start, hand, done, steps, stops = untried.pop()
        record = bytearray(start)
        while True:
            _fill_hands(record, memory.seat, hand)
            (player, _), legal = single.turn_of(record), single.legal(record)
            move = memory.moves[done] if done < len(memory.moves) else None
            if player != memory.seat and single.unseen_plays_of(record):
                if not stops and move and move.seat == player and move.action < NUM_CARDS and legal >> move.action & 1:
                    untried.append((bytes(record), hand.copy(), done, steps.copy(), True))
                else:
                    move, stops, done = Move(player, PASS, (), False), False, done - 1
            if move is None and np.array_equal(observation_in(record, rules, memory.seat), memory.observation):
                return steps
            if move is None or move.seat != player or not legal:
                break
            steps.append(_step(record, move, legal))
            done += 1
            if player == memory.seat:
                hand = hand - Counter([move.action]) + Counter(move.cards)
    raise ValueError(f"no game of {rules} has this history and observation")


def _fill_hands(record: bytearray, seat: int, hand: Counter[int]) -> None:
    """The others hold every card, so the engine allows any that they play."""
    game = fields_of(record)
    game["seats"]["hand"][: game["rules"]["num_players"]] = (game["rules"]["deck"], 0)
    game["seats"]["hand"][seat] = tuple(sum(1 << card for card in hand if hand[card] > copy) for copy in range(2))


def _step(record: bytearray, move: Move, legal: int) -> _Step:
    barred = 0 if legal >> move.action & 1 else legal & (1 << NUM_CARDS) - 1
    stock_size, covered = int(fields_of(record)["stock_size"]), next_stock(record, move.action)
    made, taken = step(record, move.action)
    made = made._replace(cards=move.cards or (BLANK,) * taken)
    return _Step(made, barred, min(stock_size, taken), covered if made.reshuffled else None)


class _Puzzle:
    """The blanks that the others were dealt or took, in that order, and each shuffle's cards that may fill them."""

    def __init__(self, rules: Rules, memory: Memory, steps: list[_Step]) -> None:
        others = [seat for seat in range(rules.num_players) if seat != memory.seat]
        blanks = [(seat, -1, 0) for seat in others for _ in range(rules.hand_size)]  # who, when, from which shuffle
        shuffles = [Counter(rules.cards * rules.decks) - Counter([*memory.hand, memory.starter])]
        self._plays = []
        for time, (move, _, from_old_stock, new_stock) in enumerate(steps):
            if move.seat != memory.seat and move.action < NUM_CARDS:
                self._plays.append((time, move, len(shuffles)))
            for nth, card in enumerate(move.cards):
                if new_stock is not None and nth == from_old_stock:
                    shuffles.append(Counter(new_stock))
                if card == BLANK:
                    blanks.append((move.seat, time, len(shuffles) - 1))
                else:
                    shuffles[-1][card] -= 1
        self._takers, self._taken_at, self._taken_from = np.array(blanks).T
        self._cards = np.array([card for shuffle in shuffles for card in shuffle.elements()])
        self._shuffles = np.repeat(np.arange(len(shuffles)), [shuffle.total() for shuffle in shuffles])
        self._barred_at = self._first_bars(rules, steps)
        self.doubts = len(self._plays) // len(shuffles)

    def _first_bars(self, rules: Rules, steps: list[_Step]) -> np.ndarray:
        """``[blanks, cards]``: when the taker next showed that it did not hold the card."""
        next_bar, bars = np.full((rules.num_players, NUM_CARDS), _NEVER), np.empty((len(self._takers), NUM_CARDS), int)
        later = len(steps)
        for blank in reversed(range(len(self._takers))):
            for time in range(later - 1, self._taken_at[blank], -1):
                if steps[time].barred:
                    next_bar[steps[time].move.seat, members(steps[time].barred)] = time
            bars[blank], later = next_bar[self._takers[blank]], self._taken_at[blank] + 1
        return bars

    def solve(self, copies: np.ndarray, rng: np.random.Generator) -> tuple[list[int], int]:
        """A card for each blank, and how many do not fit. ``copies`` says, by time, which of two was played."""
        players, played_at = np.full(len(self._cards), _NOBODY), np.full(len(self._cards), _NEVER)
        for time, move, shuffles in self._plays:
            loose = np.flatnonzero((self._cards == move.action) & (self._shuffles < shuffles) & (players == _NOBODY))
            players[loose[-copies[time]]], played_at[loose[-copies[time]]] = move.seat, time
        filled, misfits = np.empty(len(self._takers), int), 0
        for shuffle in np.unique(self._shuffles):
            blanks, cards = np.flatnonzero(self._taken_from == shuffle), np.flatnonzero(self._shuffles == shuffle)
            unplayed = players[cards] == _NOBODY
            fits = np.tile(unplayed, (len(cards), 1))  # [places, cards]; the places after the blanks are in the stock
            fits[: len(blanks)] = (
                (unplayed | (players[cards] == self._takers[blanks, None]))
                & (self._taken_at[blanks, None] < played_at[cards])
                & (played_at[cards] <= self._barred_at[blanks][:, self._cards[cards]])
            )
            places, chosen = linear_sum_assignment(rng.random(fits.shape) + len(cards) * ~fits)
            filled[blanks] = self._cards[cards[chosen[: len(blanks)]]]
            misfits += int((~fits[places, chosen]).sum())
        return filled.tolist(), misfits


def _played(game: Any, memory: Memory, steps: list[_Step], cards: list[int]) -> Any:
    """The state after these steps, with the cards in place of the blanks. None if the hand ends before that."""
    state, filling = game.new_initial_state(), iter(cards)
    for action in _deal(game.rules, memory, filling):
        state.apply_action(action)
    for move, *_ in steps:
        if state.is_terminal():
            return None
        if move.public or move.seat == memory.seat or state.node.before_adding:
            for action in (move.action, *(next(filling) if card == BLANK else card for card in move.cards)):
                state.apply_action(action)
    return None if state.is_terminal() else state


def _deal(rules: Rules, memory: Memory, filling: Iterator[int]) -> Iterator[int]:
    for seat in range(rules.num_players):
        yield from sorted(memory.hand if seat == memory.seat else [next(filling) for _ in range(rules.hand_size)])
    yield memory.starter
