"""Playing every lineup of a tournament, or reading it from earlier results."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import chain

from crazy8_agents.arena.entrants import Entrant
from crazy8_agents.arena.jobs import Job, Outcome, RecordedGame, deals_per_job
from crazy8_agents.arena.results import LineupResult, Store, are_identified, digest
from crazy8_agents.arena.schedule import Lineup, lineups
from crazy8_agents.arena.seeding import one_torch_thread
from crazy8_agents.arena.workers import Threads
from crazy8_env.rules import Rules
from crazy8_env.support.checks import whole_number

MAX_DEALS = 10**9
MAX_LINEUPS = 20_000
Report = Callable[[int, int], None]
"""Is told the deals played and to be played."""


def check_size(entrants: int, rules: Rules, deals: int, seed: int) -> None:
    whole_number("deals", deals, 2, MAX_DEALS)
    whole_number("seed", seed, 0, 2**64 - 1)
    if (count := len(lineups(entrants, rules.num_players))) > MAX_LINEUPS:
        raise ValueError(f"{entrants} agents make {count:,} lineups; the limit is {MAX_LINEUPS:,}")


@dataclass(frozen=True)
class Tournament:
    """All lineups play the same deals. With ``forfeit``, an agent's fault costs it a game and stops nothing."""

    entrants: Sequence[Entrant]
    rules: Rules
    deals: int
    seed: int = 0
    forfeit: bool = False

    def __post_init__(self) -> None:
        check_size(len(self.entrants), self.rules, self.deals, self.seed)

    def lineups(self) -> list[Lineup]:
        return lineups(len(self.entrants), self.rules.num_players)

    def seated(self, lineup: Lineup) -> list[Entrant]:
        return [self.entrants[index] for index in lineup]

    def members(self, lineup: Lineup) -> list[int]:
        """Who is in a lineup, in an order that does not depend on the order in which they entered."""
        return sorted(set(lineup), key=lambda index: self.entrants[index].identity)

    def jobs(self, lineup: Lineup) -> Iterator[Job]:
        members = self.members(lineup)
        entrants, seats = [self.entrants[index] for index in members], sorted(map(members.index, lineup))
        size = deals_per_job(self.rules, entrants)
        for first in range(0, self.deals, size):
            yield Job(self.rules, entrants, seats, self.seed, range(first, min(first + size, self.deals)), self.forfeit)

    def play(
        self,
        workers: Threads,
        lineups: Sequence[Lineup] | None = None,
        store: Store | None = None,
        report: Report = lambda done, total: None,
    ) -> dict[Lineup, LineupResult]:
        """Each lineup's result goes into the ``store`` as it ends."""
        lineups = lineups or self.lineups()
        results = self._kept(lineups, store, workers) if store else {}
        unplayed = [lineup for lineup in lineups if lineup not in results]
        total = len(unplayed) * self.deals

        def of_one_lineup(outcomes: Iterator[Outcome], earlier: int) -> Iterator[Outcome]:
            done = 0
            while done < self.deals:
                yield (outcome := next(outcomes))
                done += len(outcome.by_deal)
                report(earlier + done, total)

        with closing(workers.run(chain.from_iterable(map(self.jobs, unplayed)), total)) as outcomes:
            for number, lineup in enumerate(unplayed):
                played = of_one_lineup(outcomes, number * self.deals)
                results[lineup] = LineupResult.of(played, len(set(lineup)), self.deals)
                if store:
                    store.put(self.seated(lineup), results[lineup])
        return {lineup: results[lineup] for lineup in lineups}

    def record(self, workers: Threads, lineup: Lineup, deals: Collection[int]) -> Iterator[RecordedGame]:
        """The games of some deals with one lineup, played again just as they first were."""
        for job in self.jobs(lineup):
            if job.deals.start > max(deals):
                break
            if wanted := sorted({deal for deal in deals if deal in job.deals}):
                with one_torch_thread():
                    games = list(job.record(workers.processes, wanted))
                yield from games

    def _kept(self, lineups: Sequence[Lineup], store: Store, workers: Threads) -> dict[Lineup, LineupResult]:
        """An agent with no fingerprint may have changed since the interruption, so its first games must go as then."""
        kept = {lineup: result for lineup in lineups if (result := store.get(self.seated(lineup)))}
        doubted = [lineup for lineup in kept if not are_identified(self.seated(lineup))]
        jobs = [next(self.jobs(lineup)) for lineup in doubted]
        with closing(workers.run(jobs, sum(len(job.deals) for job in jobs))) as outcomes:
            for lineup, outcome in zip(doubted, outcomes, strict=True):
                if digest(outcome) != kept[lineup].first_job:
                    del kept[lineup]
        return kept
