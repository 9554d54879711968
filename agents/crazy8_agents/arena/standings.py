"""A tournament's results as the figures that people read and cite."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from importlib import metadata
from typing import Any, NamedTuple

import numpy as np

from crazy8_agents.arena.ratings import Ratings, rate_by_points, rate_by_wins
from crazy8_agents.arena.results import LineupResult
from crazy8_agents.arena.schedule import Lineup, against_field
from crazy8_agents.arena.statistics import Estimate, block_sizes
from crazy8_agents.arena.tournament import Tournament
from crazy8_env.support.names import printable

ANCHOR = "random_play"


class _Part(NamedTuple):
    """One entrant's part of one lineup's result."""

    seats: int
    wins: np.ndarray  # by block of deals
    points: np.ndarray
    stake: float
    totals: dict[str, float]
    error: str | None


def standings(tournament: Tournament, results: Mapping[Lineup, LineupResult]) -> dict[str, Any]:
    """The content of ``leaderboard.json``, but for its format and versions."""
    entrants, rules, deals = tournament.entrants, tournament.rules, tournament.deals
    names, sizes = [entrant.name for entrant in entrants], block_sizes(deals)
    parts: list[dict[Lineup, _Part]] = [{} for _ in entrants]
    for lineup, result in results.items():
        for place, member in enumerate(tournament.members(lineup)):
            sums = np.array(result.wins[place]), np.array(result.points[place])
            parts[member][lineup] = _Part(
                lineup.count(member), *sums, result.stake, result.totals[place], result.errors[place]
            )
    ratings = _ratings(tournament, list(results), parts, names.index(ANCHOR) if ANCHOR in names else None)
    order, above = np.argsort(-ratings.values.round(6), kind="stable").tolist(), ratings.clearly_above

    def row(one: int) -> dict[str, Any]:
        others, rating, margin = [other for other in order if other != one], ratings.values[one], ratings.margins[one]
        fields = {other: parts[one][against_field(one, other, rules.num_players)] for other in others}
        return {
            "name": names[one],
            "rank": 1 + int(above[:, one].sum()),
            **_means(list(parts[one].values()), sizes, rules.num_players),
            "rating": float(rating),
            "rating_ci": [float(rating - margin), float(rating + margin)],
            "tied_with": [names[other] for other in others if not above[one, other] and not above[other, one]],
            **_habits(list(parts[one].values())),
            "transferred": entrants[one].transferred,
            "against": {names[other]: _means([part], sizes, rules.num_players) for other, part in fields.items()},
            "identity": entrants[one].identity,
        }

    return {
        "release": metadata.version("crazy8"),
        "title": str(rules),
        "rules": asdict(rules),
        "deals": deals,
        "seed": tournament.seed,
        "tables": len(results),
        "games": len(results) * deals * rules.num_players,
        "anchor": ANCHOR if ANCHOR in names else None,
        "ranked_by": "points" if rules.reward == "points" else "wins",
        "agents": [row(one) for one in order],
    }


def _ratings(
    tournament: Tournament, lineups: Sequence[Lineup], parts: Sequence[Mapping[Lineup, _Part]], anchor: int | None
) -> Ratings:
    seats = np.array([np.bincount(lineup, minlength=len(parts)) for lineup in lineups])
    rows, sizes = (
        [parts[one][lineup] for lineup in lineups for one in sorted(set(lineup))],
        block_sizes(tournament.deals),
    )
    if tournament.rules.reward == "points":
        return rate_by_points(seats, np.array([row.points for row in rows]), sizes, anchor, max(r.stake for r in rows))
    return rate_by_wins(seats, np.array([row.wins for row in rows]), sizes, anchor)


def _means(parts: Sequence[_Part], sizes: np.ndarray, rotations: int) -> dict[str, Any]:
    """For each seat and game. Where an agent has several seats, only one of them can win."""
    seats = sum(part.seats for part in parts)
    wins = Estimate.of_wins(np.sum([part.wins for part in parts], 0) / (seats * rotations), sizes, len(parts) / seats)
    stake = max(part.stake for part in parts)
    points = Estimate.of_points(np.sum([part.points for part in parts], 0) / (seats * rotations), sizes, stake)
    return {
        "win_rate": wins.mean,
        "win_rate_ci": [wins.low, wins.high],
        "truncated": _ratio(parts, "truncated", "seats"),
        "mean_points": points.mean,
        "mean_points_ci": [points.low, points.high],
    }


def _habits(parts: Sequence[_Part]) -> dict[str, Any]:
    return {
        "seconds_per_move": _ratio(parts, "seconds", "moves"),
        "blocked": _ratio(parts, "blocked", "hands"),
        "draws_by_choice": _ratio(parts, "chosen_draws", "free_draws"),
        "eights_left": _ratio(parts, "wilds_left", "seats"),
        "forfeits": int(sum(part.totals["forfeits"] for part in parts)),
        "first_error": next((printable(part.error) for part in parts if part.error), None),
    }


def _ratio(parts: Sequence[_Part], some: str, whole: str) -> float:
    return sum(part.totals[some] for part in parts) / max(sum(part.totals[whole] for part in parts), 1)
