"""Playing every table of a tournament, or reading it from earlier results."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from crazy8_agents.arena.entrants import Entrant
from crazy8_agents.arena.results import Store, TableResult
from crazy8_agents.arena.schedule import Lineup, lineups
from crazy8_agents.arena.workers import Job, Outcome, Threads, Workers, jobs
from crazy8_env.replay import Replay
from crazy8_env.rules import Rules
from crazy8_env.support.checks import whole_number

MAX_DEALS = 10**9
MAX_TABLES = 20_000


@dataclass(frozen=True)
class Tournament:
    """All tables play the same deals."""

    entrants: Sequence[Entrant]
    rules: Rules
    deals: int
    seed: int = 0

    def __post_init__(self) -> None:
        whole_number("deals", self.deals, 2, MAX_DEALS)
        whole_number("seed", self.seed, 0, 2**64 - 1)
        if (tables := len(self.lineups())) > MAX_TABLES:
            raise ValueError(f"{len(self.entrants)} agents make {tables:,} tables; the limit is {MAX_TABLES:,}")

    def lineups(self) -> list[Lineup]:
        return lineups(len(self.entrants), self.rules.num_players)

    def members(self, lineup: Lineup) -> list[int]:
        """Who is at a table, in an order that depends on neither their names nor the order in which they entered."""
        return sorted(set(lineup), key=lambda index: self.entrants[index].identity)

    def jobs(self, lineup: Lineup) -> Iterator[Job]:
        members = self.members(lineup)
        agents = [self.entrants[index].agent for index in members]
        return jobs(self.rules, agents, sorted(map(members.index, lineup)), self.seed, self.deals)

    def play(
        self,
        tables: Sequence[Lineup] | None = None,
        folder: Path | None = None,
        workers: Workers | None = None,
        report: Callable[[int, int], None] = lambda done, total: None,
    ) -> dict[Lineup, TableResult]:
        """Each table is saved in ``folder`` as it ends. ``report`` is told the deals played and to be played."""
        store = Store(folder, self.rules, self.seed, self.deals)
        seats = {lineup: [self.entrants[index].identity for index in lineup] for lineup in tables or self.lineups()}
        results = {lineup: result for lineup in seats if (result := store.get(seats[lineup]))}
        unplayed = [lineup for lineup in seats if lineup not in results]

        def one_table(outcomes: Iterator[Outcome], earlier: int) -> Iterator[Outcome]:
            done = 0
            while done < self.deals:
                yield (outcome := next(outcomes))
                done += len(outcome.wins)
                report(earlier + done, len(unplayed) * self.deals)

        with closing((workers or Threads()).run(chain.from_iterable(map(self.jobs, unplayed)))) as outcomes:
            for number, lineup in enumerate(unplayed):
                results[lineup] = TableResult.of(one_table(outcomes, number * self.deals), len(set(lineup)), self.deals)
                store.put(seats[lineup], results[lineup])
        return {lineup: results[lineup] for lineup in seats}

    def replays(self, lineup: Lineup, deals: range) -> Iterator[tuple[int, int, Replay]]:
        """The games of some deals at a table, each with its deal and rotation, played again just as they first were."""
        names = [self.entrants[index].name for index in self.members(lineup)]
        for job in self.jobs(lineup):
            if job.deals.start >= deals.stop:
                break
            if job.deals.stop > deals.start:
                yield from job.replays(names, deals)
