"""Do the intervals and the sequential test keep their promises? How many games do duplicate deals save?"""

from collections import Counter

import numpy as np

import crazy8_agents
from crazy8_agents.arena.match import one_against_field
from crazy8_agents.arena.results import block_sizes
from crazy8_agents.arena.sequential import SequentialTest
from crazy8_agents.arena.statistics import ELO, interval, rate_interval, resample, resampling_weights
from crazy8_env import Rules
from timing import table

STRENGTHS = np.array([1.0, 1.3, 2.0])
PAIRS = [(0, 1), (0, 2), (1, 2)]


def simulated_wins(rng, deals):
    """Each pair's first agent's wins by deal. A deal's luck is shared by all tables, and favours the same seat."""
    luck = rng.logistic(size=deals)
    wins = []
    for first, second in PAIRS:
        lead = np.log(STRENGTHS[first] / STRENGTHS[second])
        draws = [np.where(rng.random(deals) < 0.6, side * luck, rng.logistic(size=deals)) for side in (1, -1)]
        wins.append(sum(draw < lead for draw in draws))
    return wins


def coverage(trials, deals, rating_trials):
    """How often the 95% intervals hold the true win rates, and the true ratings."""
    rng, sizes = np.random.default_rng(deals), block_sizes(deals)
    seats = np.array([np.bincount(pair, minlength=3) for pair in PAIRS])
    true_rates = np.array([STRENGTHS[first] / (STRENGTHS[first] + STRENGTHS[second]) for first, second in PAIRS])
    true_ratings, rate_hits, rating_hits = ELO * np.log(STRENGTHS[1:]), [], []
    for trial in range(trials):
        wins = np.array([np.bincount(np.arange(deals) % len(sizes), each) for each in simulated_wins(rng, deals)])
        weights = resampling_weights(len(sizes), trial)
        low, high = rate_interval(weights @ wins.T / (2 * weights @ sizes)[:, None], len(sizes), deals)
        rate_hits += [*(low <= true_rates) & (true_rates <= high)]
        if trial < rating_trials:
            by_table = [{a: won, b: 2 * sizes - won} for (a, b), won in zip(PAIRS, wins, strict=True)]
            low, high = interval(resample(seats, by_table, sizes, 0, trial).ratings[:, 1:], len(sizes))
            rating_hits += [*(low <= true_ratings) & (true_ratings <= high)]
    return np.mean(rate_hits), np.mean(rating_hits)


def verdicts(edge, trials, margin):
    """The share of each verdict, and the mean number of deals, when 40% of the deals are not split."""
    rng, counts, deals = np.random.default_rng(0), Counter(), []
    for _ in range(trials):
        test = SequentialTest(margin=margin)
        while not test.add(rng.choice([0.5, 0, -0.5], 500, p=[0.2 + edge, 0.6, 0.2 - edge])):
            pass
        counts[test.verdict] += 1 / trials
        deals.append(test.deals)
    return counts, np.mean(deals)


def games_saved(one, field, rules, deals=20_000):
    """The share of games that duplicate deals save, for the same width of interval as independent games."""
    players = [crazy8_agents.load(name, rules) for name in (one, field)]
    wins = one_against_field(rules, *players, np.uint64(0)).play(range(deals))[0][:, 0]
    rate = wins.mean() / rules.num_players
    return 1 - wins.var() / (rules.num_players * rate * (1 - rate))


if __name__ == "__main__":
    rows = [(f"{deals:,}", *(f"{share:.1%}" for share in coverage(1000, deals, 200))) for deals in (30, 2000)]
    table("Coverage of 95% intervals", ["deals", "win rates", "ratings"], rows)
    rows = []
    for edge in (0, 0.01, 0.03, 0.1):
        shares, deals = verdicts(edge, 400, 0.01)
        rows.append(
            (f"{100 * edge:g}", *(f"{shares[name]:.1%}" for name in ("better", "even", "worse")), f"{deals:,.0f}")
        )
    table("The sequential test", ["true edge, points", "better", "even", "worse", "mean deals"], rows)
    rows = [
        (f"{one} against {field}", *(f"{games_saved(one, field, Rules.of(num_players=n)):.0%}" for n in (2, 4)))
        for one, field in (
            ("rulebook", "long_suit"),
            ("greedy", "long_suit"),
            ("random_play", "long_suit"),
            ("ppo", "long_suit"),
        )
    ]
    table("Games saved by duplicate deals", ["", "2 players", "4 players"], rows)
