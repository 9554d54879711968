"""Is A better than B? A test that may be read after every deal, and stops as soon as it knows.

Each deal gives A an edge between -1/2 and 1/2. Against each claim about the mean edge a gambler bets on the deals. If
the claim is true the gambler's wealth is a supermartingale, so it ever reaches ``1 / a`` with a chance of ``a`` at
most (Ville's inequality). That holds for any distribution of edges, and for any number of looks.
"""

from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from itertools import chain

import numpy as np
from scipy.special import logsumexp

from crazy8_agents.arena.schedule import against_field
from crazy8_agents.arena.tournament import Tournament
from crazy8_agents.arena.workers import Outcome, Threads, Workers

BETTER, WORSE, EVEN, UNDECIDED = "better", "worse", "even", "undecided"
_STAKES = 1.6 / 2.0 ** np.arange(9)  # each gambler spreads its money over these, for edges large and small


@dataclass
class SequentialTest:
    """If neither is better, a winner is named with a chance of ``alpha`` at most, and the wrong one with half that.

    If the edge is ``margin`` or more, they are called even with a chance of ``alpha`` at most.
    """

    alpha: float = 0.05
    margin: float = 0.01
    verdict: str = UNDECIDED
    deals: int = 0
    total: float = 0.0

    def __post_init__(self) -> None:
        if not 0 < self.alpha <= 0.5 or not 0 < self.margin <= 0.1:
            raise ValueError("alpha must be above 0 and at most 0.5, and margin above 0 and at most 0.1")
        self._log_wealth = np.zeros((4, len(_STAKES)))

    @property
    def edge(self) -> float:
        return self.total / max(self.deals, 1)

    def add(self, edges: np.ndarray) -> bool:
        """Read deals until there is a verdict. Returns whether there is."""
        gains = np.stack([edges, -edges, self.margin - edges, self.margin + edges], 1)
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


def compare(
    tournament: Tournament,
    test: SequentialTest,
    workers: Workers | None = None,
    report: Callable[[int, int], None] = lambda done, total: None,
) -> dict[str, tuple[int, str]]:
    """Feed the test with the first of two entrants' edge. Returns the forfeits and first error of each that had any.

    The edge is half of A's win rate against a field of B less B's against a field of A: for two players, A's less 50%.
    """
    seats, forfeits = tournament.rules.num_players, dict[str, tuple[int, str]]()
    tables = list(dict.fromkeys([against_field(0, 1, seats), against_field(1, 0, seats)]))
    members = tournament.members(tables[0])
    jobs = chain.from_iterable(zip(*map(tournament.jobs, tables), strict=True))

    def note_forfeits(outcome: Outcome) -> None:
        for member, error, count in zip(members, outcome.errors, outcome.totals["forfeits"], strict=True):
            if error:
                earlier, first = forfeits.get(name := tournament.entrants[member].name, (0, error))
                forfeits[name] = earlier + int(count), first

    with closing((workers or Threads()).run(jobs)) as outcomes:
        for played in zip(*[outcomes] * len(tables), strict=True):
            for outcome in played:
                note_forfeits(outcome)
            lead = played[0].wins[:, members.index(0)] - played[-1].wins[:, members.index(1)]
            decided = test.add(lead / seats / 2)
            report(test.deals, tournament.deals)
            if decided:
                break
    return forfeits
