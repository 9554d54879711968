"""Is A better than B? A test that may be read after every deal, and stops as soon as it knows.

Each deal gives A an edge within known bounds. Against each claim about the mean edge a gambler bets on the deals. If
the claim is true the gambler's wealth is a supermartingale, so it ever reaches ``1 / a`` with a chance of ``a`` at
most (Ville's inequality). That holds for any distribution of edges, and for any number of looks.
"""

from contextlib import closing
from dataclasses import dataclass
from itertools import chain

import numpy as np
from scipy.special import logsumexp

from crazy8_agents.arena.report import forfeit_note, transfer_note, with_truncated
from crazy8_agents.arena.schedule import against_field
from crazy8_agents.arena.tournament import Report, Tournament
from crazy8_agents.arena.workers import Threads
from crazy8_env.cards import RANK_POINTS
from crazy8_env.rules import Rules

BETTER, WORSE, EVEN, UNDECIDED, UNFINISHED = "better", "worse", "even", "undecided", "unfinished"
_MOST_TRUNCATED = 0.5
_STAKES = 1.6 / 2.0 ** np.arange(9)  # each gambler spreads its money over these, for edges large and small


@dataclass
class SequentialTest:
    """If neither is better, a winner is named with a chance of ``alpha`` at most, and the wrong one with half that.

    If the edge is ``margin`` or more, they are called even with a chance of ``alpha`` at most.
    """

    alpha: float = 0.05
    margin: float = 0.01
    span: float = 1  # from the worst edge of a deal to the best
    verdict: str = UNDECIDED
    deals: int = 0
    total: float = 0.0

    def __post_init__(self) -> None:
        if not 0 < self.alpha <= 0.5 or not 0 < self.margin <= 0.1 * self.span:
            raise ValueError(
                f"alpha must be above 0 and at most 0.5, and margin above 0 and at most {0.1 * self.span:g}"
            )
        self._log_wealth = np.zeros((4, len(_STAKES)))

    @property
    def edge(self) -> float:
        return self.total / max(self.deals, 1)

    def add(self, edges: np.ndarray) -> bool:
        """Read deals until there is a verdict. Returns whether there is."""
        gains = np.stack([edges, -edges, self.margin - edges, self.margin + edges], 1) / self.span
        path = self._log_wealth + np.log1p(gains[:, :, None] * _STAKES).cumsum(0)
        above, below, under_margin, over_minus_margin = (logsumexp(path, 2) - np.log(len(_STAKES))).T
        reached = {
            BETTER: above >= np.log(2 / self.alpha),
            WORSE: below >= np.log(2 / self.alpha),
            EVEN: np.minimum(under_margin, over_minus_margin) >= np.log(1 / self.alpha),
        }
        read = len(edges)
        if stops := {verdict: int(hits.argmax()) + 1 for verdict, hits in reached.items() if hits.any()}:
            self.verdict, read = min(stops.items(), key=lambda stop: stop[1])
        self._log_wealth = path[read - 1]
        self.deals += read
        self.total += float(edges[:read].sum())
        return self.verdict != UNDECIDED


@dataclass(frozen=True)
class Comparison:
    """``edge`` and ``margin`` are in win rate or, where the reward is points, in points a game."""

    first: str
    second: str
    rules: Rules
    verdict: str  # on the first: better, worse, even, undecided or unfinished
    edge: float
    deals: int
    truncated: float  # the share of the games
    alpha: float
    margin: float
    notes: list[str]

    def __str__(self) -> str:
        in_points = self.rules.reward == "points"
        scale, unit = (1, "points a game") if in_points else (100, "points of win rate")
        verdicts = {
            BETTER: f"{self.first} is better than {self.second}.",
            WORSE: f"{self.second} is better than {self.first}.",
            EVEN: f"{self.first} and {self.second} are even, to within {scale * self.margin:g} {unit}.",
            UNDECIDED: "Undecided. Allow more --deals or a wider --margin.",
            UNFINISHED: f"No verdict: most games did not end within max_steps={self.rules.max_steps}.",
        }
        edge = f"{self.first}'s edge so far is {scale * self.edge:+.1f} {unit}"
        return "\n".join(
            [
                verdicts[self.verdict],
                f"{self.deals:,} deals ({self.rules}); {with_truncated(edge, self.truncated)}.",
                f"Error rates: {self.alpha:.1%} for naming a winner among equals, and as much for a false 'even'.",
                *self.notes,
            ]
        )


def new_test(rules: Rules, alpha: float | None, margin: float | None) -> SequentialTest:
    """On wins, or on points where those are the reward."""
    alpha = SequentialTest.alpha if alpha is None else alpha
    if rules.reward == "points":
        return SequentialTest(alpha, 1 if margin is None else margin, 2 * _most_points(rules))
    return SequentialTest(alpha, SequentialTest.margin if margin is None else margin)


def run_test(tournament: Tournament, test: SequentialTest, workers: Threads, report: Report) -> Comparison:
    """The edge is half of what A gets against a field of B less what B gets against a field of A.

    For two players that is A's win rate less 50%, or A's mean points.
    """
    rules, seats = tournament.rules, tournament.rules.num_players
    lineups = list(dict.fromkeys([against_field(0, 1, seats), against_field(1, 0, seats)]))
    members, measure = tournament.members(lineups[0]), "points" if rules.reward == "points" else "wins"
    jobs = chain.from_iterable(zip(*map(tournament.jobs, lineups), strict=True))
    truncated, forfeits = 0.0, np.zeros(2)
    errors: list[str | None] = [None, None]
    with closing(workers.run(jobs, len(lineups) * tournament.deals)) as outcomes:
        for played in zip(*[outcomes] * len(lineups), strict=True):
            first, second = played[0].by_deal[:, members.index(0)], played[-1].by_deal[:, members.index(1)]
            earlier = test.deals
            decided = test.add((first[measure] - second[measure]) / (2 * seats))
            truncated += (first["truncated"] + second["truncated"])[: test.deals - earlier].sum() / (2 * seats)
            for outcome in played:
                forfeits += outcome.totals["forfeits"]
                errors = [old or new for old, new in zip(errors, outcome.errors, strict=True)]
            report(test.deals, tournament.deals)
            if decided:
                break
    names, share = [entrant.name for entrant in tournament.entrants], float(truncated / test.deals)
    notes = [transfer_note(entrant.name) for entrant in tournament.entrants if entrant.transferred]
    notes += [forfeit_note(names[one], int(n), e) for one, n, e in zip(members, forfeits, errors, strict=True) if e]
    verdict = UNFINISHED if share > _MOST_TRUNCATED else test.verdict
    return Comparison(names[0], names[1], rules, verdict, test.edge, test.deals, share, test.alpha, test.margin, notes)


def _most_points(rules: Rules) -> float:
    """More than a seat can collect or pay in an episode. A loser pays each of a hand's winners."""
    others = rules.num_players - 1
    in_a_hand = others * rules.decks * sum(RANK_POINTS[card // 4] for card in rules.cards)
    if not rules.is_match:
        return in_a_hand
    return min((rules.num_hands or np.inf) * in_a_hand, others * (rules.target_score or np.inf) + in_a_hand)
