"""Who sits where, and which deal each game gets."""

from typing import Any

import numpy as np

from crazy8_env.engine.jit.compiler import brief_kernel
from crazy8_env.engine.jit.rng import below, branch, shuffle

_SEATING = 2**61  # a branch of the seed that no hand uses


def deal_seeds(seed: np.uint64, deals: range) -> np.ndarray:
    """The seeds of some consecutive deals of the endless series that ``seed`` starts."""
    seeds = np.empty(len(deals), np.uint64)
    _branches(seed, deals.start, seeds)
    return seeds


@brief_kernel
def _branches(seed: Any, first: int, seeds: np.ndarray) -> None:
    for index in range(len(seeds)):
        seeds[index] = branch(seed, first + index)


@brief_kernel
def draw_seats(
    games: np.ndarray,
    episodes: np.ndarray,
    rngs: np.ndarray,
    rows: np.ndarray,
    seeds: np.ndarray,
    rotations: np.ndarray,
    lineup: np.ndarray,
    scratch: np.ndarray,
) -> None:
    """The lineup's first gets a seat drawn from the seed, and its others are shuffled and dealt round the rest.

    A rotation moves everyone that many seats on, so one seed with each rotation puts each player in each seat.
    """
    others = len(lineup) - 1
    for index, row in enumerate(rows):
        episode, rng, players = episodes[row], rngs[row], games[row].rules.num_players
        rng.rng = branch(seeds[index], _SEATING)
        episode.first_seat = (below(rng, players) + (rotations[index] if len(rotations) else 0)) % players
        for place in range(others):
            scratch[place] = lineup[1 + place]
        shuffle(rng, scratch, others)
        episode.occupants[episode.first_seat] = lineup[0]
        for distance in range(1, players):
            episode.occupants[(episode.first_seat + distance) % players] = scratch[(distance - 1) % others]
