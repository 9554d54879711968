"""A tournament's results as the figures that people read and cite."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import asdict
from importlib import metadata
from typing import Any

import numpy as np

from crazy8_agents.arena.results import TableResult, block_sizes
from crazy8_agents.arena.schedule import Lineup, against_field
from crazy8_agents.arena.statistics import interval, rate_interval, resample
from crazy8_agents.arena.tournament import Tournament
from crazy8_env.rules import ENV_VERSION
from crazy8_env.support.names import printable

FORMAT, VERSION = "crazy8-leaderboard", 1
ANCHOR = "random_play"
Board = dict[str, Any]
"""The content of ``leaderboard.json``."""


def leaderboard(tournament: Tournament, results: Mapping[Lineup, TableResult]) -> Board:
    entrants, rules, deals = tournament.entrants, tournament.rules, tournament.deals
    names, sizes = [entrant.name for entrant in entrants], block_sizes(deals)
    seats = np.array([np.bincount(lineup, minlength=len(names)) for lineup in results])
    wins = [
        dict(zip(tournament.members(lineup), np.array(result.wins), strict=True)) for lineup, result in results.items()
    ]
    figures = resample(seats, wins, sizes, names.index(ANCHOR) if ANCHOR in names else None, tournament.seed)

    def rate(values: np.ndarray) -> dict[str, Any]:
        return {"win_rate": float(values[0]), "win_rate_ci": rate_interval(values, len(sizes), deals).tolist()}

    # gaps[:, a, b] is the interval of a's rating less b's, which is far narrower than their own intervals suggest.
    gaps = interval(figures.ratings[:, :, None] - figures.ratings[:, None, :], len(sizes))
    clearly_above = gaps[0] > 1e-3
    order = np.argsort(-figures.ratings[0].round(3), kind="stable").tolist()
    table_rates = dict(zip(results, figures.table_rates, strict=True))
    agents = [
        {
            "name": names[one],
            "rank": 1 + int(clearly_above[:, one].sum()),
            **rate(figures.win_rates[:, one]),
            "rating": float(figures.ratings[0, one]),
            "rating_ci": interval(figures.ratings[:, one], len(sizes)).tolist(),
            "tied_with": [
                names[other]
                for other in order
                if other != one and not clearly_above[one, other] and not clearly_above[other, one]
            ],
            **_habits(tournament, results, one),
            "against": {
                names[other]: rate(table_rates[against_field(one, other, rules.num_players)][one])
                for other in order
                if other != one
            },
            "identity": entrants[one].identity,
        }
        for one in order
    ]
    return {
        "format": FORMAT,
        "version": VERSION,
        "env_version": ENV_VERSION,
        "release": metadata.version("crazy8"),
        "title": str(rules),
        "rules": asdict(rules),
        "deals": deals,
        "seed": tournament.seed,
        "tables": len(results),
        "games": len(results) * deals * rules.num_players,
        "anchor": ANCHOR if ANCHOR in names else None,
        "agents": agents,
    }


def _habits(tournament: Tournament, results: Mapping[Lineup, TableResult], entrant: int) -> dict[str, Any]:
    total: Counter[str] = Counter()
    first_error = None
    for lineup, result in results.items():
        if entrant in lineup:
            place = tournament.members(lineup).index(entrant)
            total.update(result.totals[place])
            first_error = first_error or result.errors[place]

    def per(part: str, whole: str) -> float:
        return total[part] / max(total[whole], 1)

    return {
        "mean_points": per("points", "seats"),
        "seconds_per_move": per("seconds", "moves"),
        "blocked": per("blocked", "hands"),
        "truncated": per("truncated", "hands"),
        "draws_by_choice": per("chosen_draws", "free_draws"),
        "eights_left": per("wilds_left", "seats"),
        "forfeits": int(total["forfeits"]),
        "first_error": first_error and printable(first_error),
    }
