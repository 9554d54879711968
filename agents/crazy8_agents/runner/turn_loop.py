"""The runner's compiled part: playing each game on until it needs a player that only Python can ask."""

from typing import Any

import numpy as np

from crazy8_agents.players.baselines import decide
from crazy8_agents.players.player import ASK_FOR_CHOICES
from crazy8_env.cards import DRAW, FORFEIT, NUM_ACTIONS
from crazy8_env.engine.deal import new_episode, next_seed
from crazy8_env.engine.history import open_window, step_and_record
from crazy8_env.engine.jit.bits import ALL_CARDS, count, has, lowest
from crazy8_env.engine.jit.compiler import compiled, inlined, kernel
from crazy8_env.engine.jit.rng import branch
from crazy8_env.engine.legal import legal_actions
from crazy8_env.engine.score import forfeit, reward
from crazy8_env.engine.state import BLOCKED, HAND_ENDED, OVER, TRUNCATED, State, record
from crazy8_env.rules import MAX_PLAYERS

FINISHED = -1
_NO_ACTION = -2
_PLAYERS_LUCK = 2**62  # a branch of the seed that no hand uses

TALLY = record(
    reward="f4",  # until the caller collects it
    points="i4",  # a truncated hand counts as if it had been blocked
    moves="i4",
    free_draws="i4",  # decisions at which it could both play and draw...
    chosen_draws="i4",  # ...and those of them at which it drew
    forfeited="?",
)
EPISODE = record(
    blocked="i4",  # hands
    moves="i4",
    first_seat="i2",  # where the first of the lineup sits
    occupants=("i2", MAX_PLAYERS),  # by seat, an index into the players
    tallies=(TALLY, MAX_PLAYERS),
)


@inlined
def _move(game: State, episode: Any, log: np.ndarray, windows: Any, row: int, legal: int, action: int) -> None:
    tally = episode.tallies[game.player]
    if 0 <= action < NUM_ACTIONS and has(legal, action):
        free = (legal & ALL_CARDS != 0) & has(legal, DRAW)
        tally.free_draws += free
        tally.chosen_draws += free & (action == DRAW)
        step_and_record(game, action, windows, row)
    else:
        tally.forfeited, action = True, FORFEIT
        forfeit(game)
    if episode.moves < len(log):
        log[episode.moves] = action
    episode.moves += 1
    tally.moves += 1
    if game.events & (HAND_ENDED | TRUNCATED):
        episode.blocked += game.events & BLOCKED != 0
        for seat in range(game.rules.num_players):
            episode.tallies[seat].reward += reward(game, seat)
            episode.tallies[seat].points += game.seats[seat].net_points


@compiled
def _play_on(
    game: State, episode: Any, rng: Any, log: np.ndarray, windows: Any, row: int, strategies: np.ndarray, action: int
) -> int:
    """Make the action, if one is given, and then all that need no asking. Returns who is awaited."""
    while game.phase != OVER:
        legal = legal_actions(game)
        if action == _NO_ACTION:
            occupant = episode.occupants[game.player]
            strategy = strategies[occupant]
            if strategy >= 0:
                action = decide(strategy, game, legal, rng)
            elif strategy == ASK_FOR_CHOICES and count(legal) == 1:
                action = lowest(legal)
            else:
                return occupant
        _move(game, episode, log, windows, row, legal, action)
        action = _NO_ACTION
    return FINISHED


@inlined
def _open_episode(game: State, episode: Any, rng: Any, seed: Any) -> None:
    new_episode(game, seed)
    rng.rng = branch(game.seed, _PLAYERS_LUCK)  # the players' luck is duplicated along with the deal
    episode.blocked = episode.moves = 0
    for seat in range(game.rules.num_players):
        tally = episode.tallies[seat]
        tally.reward = tally.points = tally.moves = tally.free_draws = tally.chosen_draws = 0
        tally.forfeited = False


@kernel
def advance(
    first: int,
    last: int,
    games: np.ndarray,
    episodes: np.ndarray,
    rngs: np.ndarray,
    waiting: np.ndarray,
    log: np.ndarray,
    windows: np.ndarray | None,
    strategies: np.ndarray,
    rows: np.ndarray,
    deal: bool,
    given: np.ndarray,
) -> None:
    """Play on in a range of ``rows``. ``given`` is empty, or has for each its seed if ``deal``, or else its action."""
    for index in range(first, last):
        row = rows[index]
        action: Any = np.int64(_NO_ACTION)  # Numba would compile `_play_on` once more for a constant
        game, episode = games[row], episodes[row]
        if deal:
            _open_episode(game, episode, rngs[row], np.uint64(given[index]) if len(given) else next_seed(game))
            open_window(game, windows, row)
        elif len(given):
            action = max(given[index], -1)
        waiting[row] = _play_on(game, episode, rngs[row], log[row], windows, row, strategies, action)
