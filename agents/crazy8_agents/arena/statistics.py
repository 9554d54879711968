"""Win rates and ratings, with intervals from resampling whole deals."""

from dataclasses import dataclass

import choix
import numpy as np
from scipy import special

ELO = 400 / np.log(10)
_RESAMPLES = 1000
_PRIOR_WINS = 0.5  # for each agent at each table, which keeps a perfect score's rating finite


def resampling_weights(blocks: int, seed: int) -> np.ndarray:
    """How often each block of deals counts: once in row 0, which gives the estimate, and at random in the others."""
    draws = np.random.default_rng(seed).multinomial(blocks, np.full(blocks, 1 / blocks), _RESAMPLES)
    return np.vstack([np.ones(blocks), draws])


def interval(values: np.ndarray, blocks: int) -> np.ndarray:
    """The 95% percentile interval of resampled values, widened for few blocks as Student's t is."""
    tail = special.ndtr(special.stdtrit(blocks - 1, 0.025) * np.sqrt(blocks / (blocks - 1)))
    return np.quantile(values[1:], [tail, 1 - tail], axis=0)


def rate_interval(rates: np.ndarray, blocks: int, deals: int) -> np.ndarray:
    """As `interval`. Resampling cannot vary a record of all wins or all losses, so those get the binomial bound."""
    low, high = interval(rates, blocks)
    doubt = 1 - 0.025 ** (1 / deals)
    return np.array([np.minimum(low, 1 - doubt), np.maximum(high, doubt)])


def fit_ratings(seats: np.ndarray, wins: np.ndarray, start: np.ndarray | None = None) -> np.ndarray:
    """Maximum-likelihood log-strengths from each table's seats and wins, both ``[tables, agents]``.

    A seat wins in proportion to its strength (Luce's choice model, which is Bradley-Terry for two seats). choix takes
    choices only one at a time, so each round of its spectral method is given the tables' summed transition rates.
    """
    wins = wins + _PRIOR_WINS * (seats > 0)
    strengths = np.zeros(seats.shape[1]) if start is None else start
    for _ in range(100):
        earlier = strengths
        strengths = choix.lsr_pairwise_dense(wins.T @ (seats / (seats @ np.exp(earlier))[:, None]))
        if np.abs(strengths - earlier).max() < 1e-6:
            break
    return strengths


@dataclass(frozen=True)
class Resampled:
    """A tournament's figures. Along each first axis the estimate comes first, and then its resamples."""

    table_rates: list[dict[int, np.ndarray]]  # by table and agent: wins a seat and game
    win_rates: np.ndarray
    ratings: np.ndarray


def resample(
    seats: np.ndarray, wins: list[dict[int, np.ndarray]], sizes: np.ndarray, anchor: int | None, seed: int
) -> Resampled:
    """``wins`` holds each table's wins by agent and block, and ``sizes`` each block's deals.

    All tables share one draw of blocks, as they share their deals. Ratings put ``anchor``, or else the mean, at zero.
    """
    weights = resampling_weights(len(sizes), seed)
    games = weights @ sizes * seats[0].sum()
    places = np.array([(table, agent) for table, by_agent in enumerate(wins) for agent in by_agent]).T
    totals = weights @ np.array([blocks for by_agent in wins for blocks in by_agent.values()]).T

    table_wins, overall = np.zeros(seats.shape), []
    strengths: list[np.ndarray] = []
    for row in totals:
        table_wins[*places] = row
        strengths.append(fit_ratings(seats, table_wins, strengths[0] if strengths else None))
        overall.append(table_wins.sum(0))
    ratings = ELO * np.array(strengths)
    table_rates: list[dict[int, np.ndarray]] = [{} for _ in wins]
    for (table, agent), column in zip(places.T.tolist(), totals.T, strict=True):
        table_rates[table][agent] = column / (games * seats[table, agent])
    return Resampled(
        table_rates,
        np.array(overall) / np.outer(games, seats.sum(0)),
        ratings if anchor is None else ratings - ratings[:, [anchor]],
    )
