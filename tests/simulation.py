"""Samples of real deals whose true figures are known, for checking intervals and the sequential test."""

from collections import Counter
from itertools import combinations

import numpy as np

import crazy8_agents
from crazy8_agents.arena.match import Match
from crazy8_agents.arena.ratings import rate_by_points, rate_by_wins
from crazy8_agents.arena.results import LEAST_STAKE
from crazy8_agents.arena.sequential import new_test
from crazy8_agents.arena.statistics import Estimate, block_sizes
from crazy8_env import Rules

CLOSE, LOPSIDED = ("random_play", "greedy", "long_suit"), ("random", "random_play", "rulebook")
PAIRS = list(combinations(range(3), 2))
SEATS = np.array([np.bincount(pair, minlength=3) for pair in PAIRS])
FIGURES = ["win rates", "points", "ratings by wins", "ratings by points"]


def played(one, field, rules, deals):
    """What each of the two got in each deal, the first alone against a field of the second."""
    players = [crazy8_agents.load(name, rules) for name in (one, field)]
    match = Match(rules, players, [0] + [1] * (rules.num_players - 1), np.uint64(0))
    return np.concatenate([match.play(range(at, min(at + 2000, deals)))[0] for at in range(0, deals, 2000)])


def population(names, deals):
    """Real deals, with a row for each side of each pair. Their figures are the truth that samples of them must hold."""
    return np.concatenate([played(names[a], names[b], Rules(), deals).T for a, b in PAIRS])


def intervals(sample, rated):
    """Estimate, low and high for each of `FIGURES`, or only for those that are no ratings."""
    sizes, stake = block_sizes(sample.shape[1]), max(sample["stake"].max(), LEAST_STAKE)
    block = np.arange(sample.shape[1]) % len(sizes)
    wins, points = (np.array([np.bincount(block, row) for row in sample[name]]) for name in ("wins", "points"))
    means = [Estimate.of_wins(row / 2, sizes) for row in wins[::2]]
    means += [Estimate.of_points(row / 2, sizes, stake) for row in points[::2]]
    found = np.split(np.array([[each.mean, each.low, each.high] for each in means]), 2)
    if rated:
        for ratings in (rate_by_wins(SEATS, wins, sizes, 0), rate_by_points(SEATS, points, sizes, 0, stake)):
            found.append((ratings.values[:, None] + np.outer(ratings.margins, [0, -1, 1]))[1:])
    return dict(zip(FIGURES, found, strict=False))


def coverage(every_deal, deals, trials, rated_trials):
    """How often the 95% intervals from so many deals hold each true figure."""
    rng, truth, hits = np.random.default_rng(deals), intervals(every_deal, True), {name: [] for name in FIGURES}
    for trial in range(trials):
        sample = every_deal[:, rng.integers(every_deal.shape[1], size=deals)]
        for name, found in intervals(sample, trial < rated_trials).items():
            hits[name] += [*(found[:, 1] <= truth[name][:, 0]) & (truth[name][:, 0] <= found[:, 2])]
    return {name: np.mean(each) for name, each in hits.items()}


def verdicts(edges, reward, true_edge, trials, margin=None):
    """The share of each verdict, and the mean number of deals, on real edges that are moved to have a true mean."""
    rng, counts, deals = np.random.default_rng(0), Counter(), []
    sizes = np.abs(edges)
    ahead = (1 + true_edge / sizes.mean()) / 2
    for _ in range(trials):
        test = new_test(Rules(reward=reward), None, margin)
        while not test.add(rng.choice(sizes, 500) * rng.choice([1, -1], 500, p=[ahead, 1 - ahead])):
            pass
        counts[test.verdict] += 1 / trials
        deals.append(test.deals)
    return counts, np.mean(deals)


def edges_of(every_deal, reward):
    """Those of the first pair."""
    sums = every_deal["points" if reward == "points" else "wins"]
    return (sums[0] - sums[1]) / 4
