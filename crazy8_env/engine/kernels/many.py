"""Python's way into an array of games. ``legal`` keeps each game's legal actions, so that checks touch no game."""

import numpy as np

from crazy8_env.cards import NUM_ACTIONS
from crazy8_env.engine.deal import new_episode, next_seed
from crazy8_env.engine.history import open_window, step_and_record, write_history
from crazy8_env.engine.jit.bits import count, has, nth
from crazy8_env.engine.jit.compiler import brief_kernel, kernel
from crazy8_env.engine.jit.prefetch import prefetch
from crazy8_env.engine.jit.rng import below, branch
from crazy8_env.engine.legal import legal_actions
from crazy8_env.engine.observe import show, write_state
from crazy8_env.engine.score import forfeit, reward
from crazy8_env.engine.state import ENDED, HAND_ENDED, TERMINATED, TRUNCATED


@kernel
def start(
    games: np.ndarray,
    legal: np.ndarray,
    seed: np.uint64,
    fresh: bool,
    observations: np.ndarray,
    masks: np.ndarray,
    players: np.ndarray,
    windows: np.ndarray | None,
) -> None:
    """Deal each game from the seed if ``fresh``, or else deal its next episode. Game 0 takes the seed as it is."""
    for index in range(len(games)):
        game = games[index]
        new_episode(game, (branch(seed, -1 - index) if index else seed) if fresh else next_seed(game))
        open_window(game, windows, index)
        legal[index] = show(game, game.player, observations[index], masks[index])
        players[index] = game.player


@brief_kernel
def first_refused(legal: np.ndarray, actions: np.ndarray, forfeits: bool) -> int:
    """The first game whose action is out of range or, unless that forfeits, illegal. It is -1 if there is none."""
    for index in range(len(legal)):
        if not 0 <= actions[index] < NUM_ACTIONS or not (forfeits or has(legal[index], actions[index])):
            return index
    return -1


@kernel
def advance(
    first: int,
    last: int,
    games: np.ndarray,
    legal: np.ndarray,
    actions: np.ndarray,
    finished: np.ndarray,
    windows: np.ndarray | None,
    finished_windows: np.ndarray,
    observations: np.ndarray,
    masks: np.ndarray,
    players: np.ndarray,
    rewards: np.ndarray,
    terminated: np.ndarray,
    truncated: np.ndarray,
) -> int:
    """Step a range of games. Those that end are copied to ``finished[first:]`` and dealt again; returns how many.

    ``rewards``, ``terminated`` and ``truncated`` must hold zeros.
    """
    ended = 0
    for index in range(first, last):
        game = games[index]
        prefetch(games[min(index + 4, last - 1)])
        if has(legal[index], actions[index]):
            step_and_record(game, actions[index], windows, index)
        else:
            forfeit(game)
        if game.events & HAND_ENDED:
            for seat in range(game.rules.num_players):
                rewards[index, seat] = reward(game, seat)
        if game.events & ENDED:
            terminated[index] = game.events & TERMINATED != 0
            truncated[index] = game.events & TRUNCATED != 0
            finished[first + ended] = game
            if windows is not None:
                for place in range(windows.shape[1]):
                    finished_windows[first + ended, place] = windows[index, place]
            ended += 1
            new_episode(game, next_seed(game))
            open_window(game, windows, index)
        legal[index] = show(game, game.player, observations[index], masks[index])
        players[index] = game.player
    return ended


@brief_kernel
def sample(legal: np.ndarray, rng: np.ndarray, actions: np.ndarray) -> None:
    """In two passes, because the second is vectorised only if it draws no random numbers."""
    for index in range(len(legal)):
        actions[index] = below(rng[0], count(legal[index]))
    for index in range(len(legal)):
        actions[index] = nth(legal[index], actions[index])


@kernel
def look(games: np.ndarray, rows: np.ndarray, seats: np.ndarray, observations: np.ndarray, masks: np.ndarray) -> None:
    """What each of ``seats`` sees in the game of the same place in ``rows``."""
    for index in range(len(rows)):
        show(games[rows[index]], seats[index], observations[index], masks[index])


@kernel
def look_back(games: np.ndarray, windows: np.ndarray, rows: np.ndarray, seats: np.ndarray, out: np.ndarray) -> None:
    """As `look`, for the seats' histories."""
    for index, row in enumerate(rows):
        write_history(games[row], seats[index], windows[row], out[index])


@brief_kernel
def legal_sets(games: np.ndarray, rows: np.ndarray, legal: np.ndarray) -> None:
    for index, row in enumerate(rows):
        legal[index] = legal_actions(games[row])


@kernel
def reveal(games: np.ndarray, states: np.ndarray) -> None:
    for index in range(len(games)):
        write_state(games[index], states[index])
