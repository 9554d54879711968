"""The statistics against samples whose truth is known."""

import choix
import numpy as np
import pytest
from scipy import stats

from crazy8_agents.arena.ratings import fit_strengths, rate_by_points, rate_by_wins
from crazy8_agents.arena.statistics import Estimate, jackknife_margin
from simulation import CLOSE, LOPSIDED, coverage, edges_of, population, verdicts

SEATS = np.array([[1, 2, 0], [1, 1, 1], [0, 1, 2]])


def test_ratings_are_the_choice_models_maximum_likelihood():
    wins = np.array([[9, 4, 0], [6, 3, 2], [0, 5, 7]])
    choices = [
        (winner, [other for other in range(3) for _ in range(lineup[other] - (other == winner))])
        for lineup, counts in zip(SEATS, wins, strict=True)
        for winner in np.flatnonzero(lineup)
        for _ in range(2 * counts[winner] + 1)  # doubled, so that the prior's half win is whole
    ]
    expected = choix.ilsr_top1(3, choices)
    assert fit_strengths(SEATS, wins) == pytest.approx(expected - expected.mean(), abs=1e-3)


def test_ratings_by_points_recover_what_each_seat_collects_from_the_others():
    true = np.array([0, 4, -3])
    per_seat = true - (SEATS @ true)[:, None] / 2 + true / 2  # its own less the mean of the two other seats'
    per_deal = (3 * SEATS * per_seat)[SEATS > 0]
    assert rate_by_points(SEATS, np.tile(per_deal[:, None], 10), np.ones(10), 0, 50).values == pytest.approx(true)


def test_the_jackknife_of_a_mean_is_students_interval():
    sample = np.random.default_rng(0).normal(size=7)
    low, high = stats.ttest_1samp(sample, 0).confidence_interval()
    assert jackknife_margin((sample.sum() - sample) / 6) == pytest.approx((high - low) / 2)


@pytest.mark.parametrize("deals", range(2, 9))
def test_a_perfect_score_counts_just_when_the_sign_test_says_so(deals):
    ones = np.ones(deals, int)
    ratings = rate_by_wins(np.array([[1, 1]]), np.array([2 * ones, 0 * ones]), ones, None)
    assert ratings.clearly_above[0, 1] == (stats.binomtest(deals, deals).pvalue < 0.05)
    assert Estimate.of_wins(ones, ones).low == pytest.approx(stats.binomtest(deals, deals).proportion_ci().low)


def test_two_groups_that_never_trade_a_game_are_an_unsure_distance_apart():
    pairs = [(0, 1), (0, 2), (0, 3), (1, 2), (1, 3), (2, 3)]
    wins = np.array([[1, 1] if pair in ((0, 1), (2, 3)) else [2, 0] for pair in pairs]).reshape(-1, 1).repeat(20, 1)
    ratings = rate_by_wins(np.array([np.bincount(pair, minlength=4) for pair in pairs]), wins, np.ones(20, int), 3)
    assert ratings.margins[0] > 200 and ratings.clearly_above[1, 2] and not ratings.clearly_above[0, 1]


@pytest.fixture(scope="module")
def populations():
    return {names: population(names, 10_000) for names in (CLOSE, LOPSIDED)}


@pytest.mark.parametrize("names", [CLOSE, LOPSIDED])
@pytest.mark.parametrize("deals", [3, 30])
def test_intervals_cover_the_truth(populations, names, deals):
    assert min(coverage(populations[names], deals, trials=300, rated_trials=30).values()) >= 0.93


def test_intervals_are_no_wider_than_they_need_be(populations):
    shares = coverage(populations[CLOSE], 1200, trials=500, rated_trials=1)
    assert 0.93 <= shares["win rates"] <= 0.98 and 0.93 <= shares["points"] <= 0.98


@pytest.mark.parametrize(("reward", "margin"), [("win", 0.03), ("points", 3)])
@pytest.mark.parametrize(
    ("sign", "errors"), [(0, ("better", "worse")), (1, ("even", "worse")), (-1, ("even", "better"))]
)
def test_the_sequential_test_keeps_its_error_rates(populations, reward, margin, sign, errors):
    shares, _ = verdicts(edges_of(populations[CLOSE], reward), reward, sign * margin, trials=60, margin=margin)
    assert sum(shares[error] for error in errors) <= 0.05 + 1e-9


def test_the_sequential_test_stops_early_on_a_clear_edge(populations):
    shares, deals = verdicts(edges_of(populations[CLOSE], "win"), "win", 0.15, trials=20)
    assert list(shares) == ["better"] and deals < 80
