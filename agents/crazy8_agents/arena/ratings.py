"""Each agent's strength on one scale, from all lineups together."""

from collections.abc import Callable
from dataclasses import dataclass

import choix
import numpy as np

from crazy8_agents.arena.statistics import jackknife_margin, unseen_share

ELO = 400 / np.log(10)
_PRIOR_WINS = 0.5  # for each agent in each lineup, which keeps a perfect score's rating finite
_ROUNDING = 1e-6


def fit_strengths(
    seats: np.ndarray, wins: np.ndarray, start: np.ndarray | None = None, precision: float = 0
) -> np.ndarray:
    """Maximum-likelihood log-strengths from each lineup's seats and wins, both ``[lineups, agents]``.

    A seat wins in proportion to its strength (Luce's choice model, which is Bradley-Terry for two seats). choix takes
    choices only one at a time, so each round of its spectral method is given the lineups' summed transition rates.
    ``precision`` is the share of the way from ``start`` that the last round may still have moved.
    """
    wins = wins + _PRIOR_WINS * (seats > 0)
    strengths = start = np.zeros(seats.shape[1]) if start is None else start
    for _ in range(100):
        earlier = strengths
        strengths = choix.lsr_pairwise_dense(wins.T @ (seats / (seats @ np.exp(earlier))[:, None]))
        if np.abs(strengths - earlier).max() < 1e-10 + precision * np.abs(strengths - start).max():
            break
    return strengths


@dataclass(frozen=True)
class Ratings:
    values: np.ndarray
    margins: np.ndarray  # half of each 95% interval's width
    clearly_above: np.ndarray  # [a, b]: by the interval of their difference, which is narrower than their own suggest


def rate_by_wins(seats: np.ndarray, wins: np.ndarray, sizes: np.ndarray, anchor: int | None) -> Ratings:
    """On Elo's scale. ``wins`` has a row for each true entry of ``seats > 0``, and a column for each block of deals."""
    players = seats[0].sum()
    start = fit_strengths(seats, _spread(seats, wins.sum(1)))

    def fit(totals: np.ndarray, deals: int) -> np.ndarray:
        return ELO * fit_strengths(seats, totals, start, precision=0.01)  # enough for a margin

    def extremes(mine: np.ndarray, others: np.ndarray) -> list[np.ndarray]:
        return [players * mine, players * others]

    return _rate(fit, extremes, seats, wins, sizes, anchor)


def rate_by_points(
    seats: np.ndarray, points: np.ndarray, sizes: np.ndarray, anchor: int | None, stake: float
) -> Ratings:
    """In points a game, by least squares: a seat collects its rating less the mean of the other seats' ratings."""
    players = seats[0].sum()
    inverse = np.linalg.pinv((players * np.diag(seats.sum(0)) - seats.T @ seats) / (players - 1), rtol=1e-9)

    def fit(totals: np.ndarray, deals: int) -> np.ndarray:
        return inverse @ totals.sum(0) / (deals * players)

    def extremes(mine: np.ndarray, others: np.ndarray) -> list[np.ndarray]:
        return [players * stake * (mine - others), players * stake * (others - mine)]

    return _rate(fit, extremes, seats, points, sizes, anchor)


def _rate(
    fit: Callable[[np.ndarray, int], np.ndarray],
    extremes: Callable[[np.ndarray, np.ndarray], list[np.ndarray]],
    seats: np.ndarray,
    sums: np.ndarray,
    sizes: np.ndarray,
    anchor: int | None,
) -> Ratings:
    """``extremes`` gives an agent's best and worst deal, from the shares of a lineup's prize that it or others take.

    All lineups leave out the same block, as they share their deals. Ratings put ``anchor``, or else the mean, at zero.
    """
    deals, by_row = sizes.sum(), sums.sum(1)
    totals = _spread(seats, by_row)

    def anchored(totals: np.ndarray, deals: int) -> np.ndarray:
        ratings = fit(totals, deals)
        return ratings if anchor is None else ratings - ratings[anchor]

    def with_unseen_deals(agent: int) -> list[np.ndarray]:
        mine = np.arange(seats.shape[1]) == agent
        others = seats * ~mine / (seats * ~mine).sum(1, keepdims=True)
        share = unseen_share(deals) * (seats[:, [agent]] > 0)
        return [anchored(totals + share * (deals * deal - totals), deals) for deal in extremes(mine, others)]

    values = anchored(totals, deals)
    blocks = zip(sums.T, sizes, strict=True)
    left_out = np.array([anchored(_spread(seats, by_row - block), deals - size) for block, size in blocks])
    shifts = np.concatenate([with_unseen_deals(agent) for agent in range(seats.shape[1])]) - values
    margins = np.hypot(jackknife_margin(left_out), np.abs(shifts).max(0))
    doubt = np.hypot(jackknife_margin(_gaps(left_out)), _gaps(shifts).min(0))
    return Ratings(values, margins, _gaps(values) > doubt + _ROUNDING)


def _spread(seats: np.ndarray, rows: np.ndarray) -> np.ndarray:
    totals = np.zeros(seats.shape)
    totals[seats > 0] = rows
    return totals


def _gaps(ratings: np.ndarray) -> np.ndarray:
    return ratings[..., :, None] - ratings[..., None, :]
