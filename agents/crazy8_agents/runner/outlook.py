"""Each seat's chance of winning from a position, by playing it out with the hands as they are and the stock shuffled.

Only the current hand is played out. In a match, the later ones are drawn from a sample of hands that the same player
has finished, so a playout costs about the same however long the match is.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from crazy8_agents.players.player import Player
from crazy8_agents.runner.runner import Runner
from crazy8_env.engine.jit.compiler import inlined, kernel
from crazy8_env.engine.jit.rng import below, branch, shuffle
from crazy8_env.engine.score import end_hand, win_share
from crazy8_env.engine.state import GAME, OVER, RNG, TRUNCATED, State, blank_games, copy_of
from crazy8_env.game import Game
from crazy8_env.rules import Rules

HORIZON = 100
"""A match that is still going this many hands later is judged by its scores."""

_SAMPLE_HANDS = {True: 512, False: 32}  # for a match, and for a single hand, which needs only their length
_LATER_HANDS = 48  # drawn for each playout, in as many continuations of the match as they make up
_GAMES_AT_ONCE = 8192
_STOCK, _LUCK, _LATER = range(3)  # branches of a playout's seed


class Outlook:
    """``player`` plays every seat. One that keeps a state starts each playout with a new one."""

    def __init__(self, rules: Rules, player: Player, seed: int = 0) -> None:
        self._rules, self._player = rules, player
        self._rng = np.random.default_rng(seed)
        size = _SAMPLE_HANDS[rules.is_match]
        runner = Runner(blank_games(replace(rules, target_score=None, num_hands=None), size), [player])
        runner.deal(np.arange(size), self._seeds(size))
        runner.settle()
        self._sample = runner.games
        self.moves_a_hand = float(runner.episodes["moves"].mean())

    def win_shares(self, games: Sequence[Game], playouts: int, first_moves: Sequence[int] | None = None) -> np.ndarray:
        """``[games, playouts, seats]``: each seat's share of the win, after the first move if those are given.

        All games of one call get the same luck in the same playout, which sharpens the differences between them.
        """
        seeds, step = self._seeds(playouts), max(_GAMES_AT_ONCE // playouts, 1)
        shares = np.zeros((len(games), playouts, self._rules.num_players), np.float32)
        for first in range(0, len(games), step):
            part = slice(first, first + step)
            self._play_out(games[part], seeds, None if first_moves is None else first_moves[part], shares[part])
        return shares

    def _play_out(
        self, games: Sequence[Game], seeds: np.ndarray, first_moves: Sequence[int] | None, shares: np.ndarray
    ) -> None:
        starts = np.frombuffer(bytearray().join(game._box.tobytes() for game in games), GAME)
        runner = Runner(np.empty(len(games) * len(seeds), GAME), [self._player])
        _lay_out(starts, seeds, runner.games, runner.rngs)
        if runner.windows is not None:
            windows = [_window(game, runner.windows.shape[1]) for game in games]
            runner.windows[:] = np.repeat(windows, len(seeds), axis=0)
        rows = np.arange(len(runner.games))
        if first_moves is None:
            runner.play_on(rows)
        else:
            runner.play(rows, np.repeat(np.array(first_moves, np.int64), len(seeds)))
        runner.settle()
        scratch, rng = copy_of(starts[:1]), np.zeros(1, RNG)
        _judge(starts, runner.games, seeds, self._sample, self._continuations(), scratch, rng, shares)

    def _continuations(self) -> int:
        """How many times to finish the match after each playout. Zero if there is no match."""
        rules = self._rules
        if not rules.is_match:
            return 0
        gain = self._sample["seats"]["score"][:, : rules.num_players].mean() + 1e-9
        hands = min(rules.num_hands or HORIZON, (rules.target_score or np.inf) / gain, HORIZON)
        return max(int(_LATER_HANDS / max(hands, 3)), 1)

    def _seeds(self, count: int) -> np.ndarray:
        return self._rng.integers(2**64, size=count, dtype=np.uint64)


def _window(game: Game, length: int) -> np.ndarray:
    """The game's latest events as a runner keeps them: packed, and with the cards of a turn that is still adding."""
    public = game.as_seen_by((game.player + 1) % game.rules.num_players)
    events: list[tuple[int, ...]] = [(-1, -1, -1, -1)] * length
    events += [(-1 if seat is None else seat, *rest) for seat, *rest in game.history()[-length:]]
    events += [(game.player, card, 0, 0) for card in game.actions[len(public.actions) :]]
    return np.array(events[-length:], np.int8).view(np.int32).ravel()


@kernel
def _lay_out(starts: np.ndarray, seeds: np.ndarray, games: np.ndarray, rngs: np.ndarray) -> None:
    """A copy of each start for each seed, with its stock shuffled, that will stop when its hand ends."""
    for row in range(len(games)):
        games[row] = starts[row // len(seeds)]
        game, seed = games[row], seeds[row % len(seeds)]
        game.rng, rngs[row].rng = branch(seed, _STOCK), branch(seed, _LUCK)
        shuffle(game, game.stock, game.stock_size)
        game.rules.num_hands = game.hands_played + 1


@kernel
def _judge(
    starts: np.ndarray,
    ends: np.ndarray,
    seeds: np.ndarray,
    sample: np.ndarray,
    continuations: int,
    scratch: np.ndarray,
    rng: np.ndarray,
    shares: np.ndarray,
) -> None:
    for row in range(len(ends)):
        start, playout = divmod(row, len(seeds))
        end, share = ends[row], shares[start, playout]
        if not continuations or starts[start].phase == OVER or end.events & TRUNCATED:
            _add_shares(end, 1.0, share)
            continue
        for continuation in range(continuations):
            scratch[0] = starts[start]
            rng[0].rng = branch(seeds[playout], _LATER + continuation)
            _finish_match(scratch[0], end, sample, rng[0])
            _add_shares(scratch[0], 1 / continuations, share)


@inlined
def _finish_match(game: State, end: State, sample: np.ndarray, rng: Any) -> None:
    game.rules.num_hands = min(game.rules.num_hands, game.hands_played + HORIZON)
    while game.phase != OVER:
        _end_hand_like(game, end)
        end = sample[below(rng, len(sample))]


@inlined
def _end_hand_like(game: State, finished: State) -> None:
    """Have the engine score the cards that a finished hand left, each as far from the dealer as it was there."""
    players = game.rules.num_players
    for seat in range(players):
        hand, left = (
            game.seats[seat].hand,
            finished.seats[(seat - game.dealer + finished.dealer + players) % players].hand,
        )
        hand.once, hand.twice = left.once, left.twice
    end_hand(game)


@inlined
def _add_shares(game: State, weight: float, shares: np.ndarray) -> None:
    for seat in range(game.rules.num_players):
        shares[seat] += weight * win_share(game, seat)
