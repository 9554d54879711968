"""95% intervals over deals. Each joins two doubts, as independent errors add.

One is the jackknife's, with Student's t: how far a figure moves when each block of deals is left out in turn. That is
zero when all deals agree, so the other is for what has not been seen: how far the figure would move if the largest
share of deals that could have gone unseen all went one way.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

MAX_BLOCKS = 500
_TAIL = 0.025


def block_sizes(deals: int) -> np.ndarray:
    """Deal ``d`` counts towards block ``d % blocks``, so that memory does not grow with the number of deals."""
    blocks = min(deals, MAX_BLOCKS)
    return deals // blocks + (np.arange(blocks) < deals % blocks)


def unseen_share(deals: int) -> float:
    """A kind of deal that is this common is missed altogether in 2.5% of samples."""
    return 1 - _TAIL ** (1 / deals)


def jackknife_margin(left_out: np.ndarray) -> np.ndarray:
    """Half of the interval's width, from a figure's value with each block left out, along the first axis."""
    blocks = len(left_out)
    return stdtrit(blocks - 1, 1 - _TAIL) * np.sqrt((blocks - 1) * left_out.var(0))


@dataclass(frozen=True)
class Estimate:
    mean: float
    low: float
    high: float

    @classmethod
    def of(cls, sums: np.ndarray, sizes: np.ndarray, worst: float, best: float) -> Estimate:
        """The mean a deal, from each block's sum and number of deals. A deal gives from ``worst`` to ``best``."""
        total, deals = sums.sum(), sizes.sum()
        mean, margin, unseen = total / deals, jackknife_margin((total - sums) / (deals - sizes)), unseen_share(deals)
        low, high = mean - np.hypot(margin, unseen * (mean - worst)), mean + np.hypot(margin, unseen * (best - mean))
        return cls(float(mean), float(low), float(high))

    @classmethod
    def of_wins(cls, sums: np.ndarray, sizes: np.ndarray, best: float = 1) -> Estimate:
        free = cls.of(sums, sizes, 0, best)
        return cls(free.mean, max(free.low, 0.0), max(min(free.high, best), free.mean))

    @classmethod
    def of_points(cls, sums: np.ndarray, sizes: np.ndarray, stake: float) -> Estimate:
        """Points have no useful bound, so an unseen deal is taken to be worth the ``stake``."""
        return cls.of(sums, sizes, -stake, stake)
