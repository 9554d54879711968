"""The statistics against simulations whose truth is known."""

import choix
import numpy as np
import pytest

from calibration import coverage, verdicts
from crazy8_agents.arena.statistics import fit_ratings, rate_interval


def test_ratings_are_the_choice_models_maximum_likelihood():
    seats, wins = np.array([[1, 2, 0], [1, 1, 1], [0, 1, 2]]), np.array([[9, 4, 0], [6, 3, 2], [0, 5, 7]])
    choices = [
        (winner, [other for other in range(3) for _ in range(table[other] - (other == winner))])
        for table, counts in zip(seats, wins, strict=True)
        for winner in np.flatnonzero(table)
        for _ in range(2 * counts[winner] + 1)  # doubled, so that the prior's half win is whole
    ]
    expected = choix.ilsr_top1(3, choices)
    assert fit_ratings(seats, wins) == pytest.approx(expected - expected.mean(), abs=1e-3)


def test_a_perfect_score_has_a_finite_rating_and_an_open_interval():
    strong, weak = fit_ratings(np.array([[1, 1]]), np.array([[2e9, 0]]))
    assert strong - weak == pytest.approx(np.log(4e9 + 1), rel=1e-3)
    assert rate_interval(np.ones(1001), 100, 100) == pytest.approx([0.9638, 1], abs=1e-4)


def test_intervals_cover_the_truth():
    win_rates, ratings = coverage(trials=600, deals=100, rating_trials=25)
    assert 0.93 <= win_rates <= 0.97 and ratings >= 0.85


@pytest.mark.parametrize(
    ("edge", "errors"), [(0, ("better", "worse")), (0.03, ("even", "worse")), (-0.03, ("even", "better"))]
)
def test_the_sequential_test_keeps_its_error_rates(edge, errors):
    shares, _ = verdicts(edge, trials=150, margin=0.03)
    assert sum(shares[error] for error in errors) <= 0.05 and shares["undecided"] == 0


def test_the_sequential_test_stops_early_on_a_clear_edge():
    shares, deals = verdicts(0.2, trials=20, margin=0.01)
    assert list(shares) == ["better"] and deals < 50
