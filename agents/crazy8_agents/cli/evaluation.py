"""``crazy8 evaluate``."""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from crazy8_agents.arena import report, sequential
from crazy8_agents.arena.entrants import enter
from crazy8_agents.arena.leaderboard import leaderboard
from crazy8_agents.arena.tournament import Tournament
from crazy8_agents.arena.workers import Threads, Workers
from crazy8_agents.console import console, progress_bar
from crazy8_agents.loading.settings import parse_yaml
from crazy8_agents.players.baselines import BASELINES
from crazy8_env.rules import Rules
from crazy8_env.support.checks import whole_number
from crazy8_env.support.names import printable


def prepare(specs: list[str] | None, rules: Rules, deals: str, seed: int) -> Tournament:
    """A lone agent meets the baselines."""
    specs = specs or []
    if len(specs) < 2:
        specs = [*specs, *(name for name in BASELINES if name not in specs)]
    return Tournament(enter(specs, rules), rules, parse_yaml(deals, "--deals"), seed)


def rank(tournament: Tournament, folder: Path, replays: list[int], threads: int | None, ray: str | None) -> None:
    for deal in replays:
        whole_number("--replay", deal, 0, tournament.deals - 1)
    report.check_folder(folder)
    with _workers(tournament, threads, ray) as workers, _deals_bar() as tell:
        results = tournament.play(folder=folder, workers=workers, report=tell)
    board = leaderboard(tournament, results)
    report.write(board, folder)
    for deal in replays:
        _save_replays(tournament, deal, folder / "replays")
    console.print(report.terminal(board))
    console.print(printable(f"Written to {folder}: {', '.join(report.FILES)}"))


def compare(tournament: Tournament, alpha: float, margin: float, threads: int | None, ray: str | None) -> None:
    if len(tournament.entrants) != 2:
        raise ValueError("--sequential compares exactly two agents")
    test = sequential.SequentialTest(alpha, margin)
    with _workers(tournament, threads, ray) as workers, _deals_bar() as tell:
        forfeits = sequential.compare(tournament, test, workers, tell)
    first, second = (entrant.name for entrant in tournament.entrants)
    verdicts = {
        sequential.BETTER: f"{first} is better than {second}.",
        sequential.WORSE: f"{second} is better than {first}.",
        sequential.EVEN: f"{first} and {second} are even, to within {100 * margin:g} points of win rate.",
        sequential.UNDECIDED: "Undecided. Allow more --deals or a wider --margin.",
    }
    console.print(verdicts[test.verdict], style="bold")
    console.print(f"{test.deals:,} deals ({tournament.rules}); {first}'s edge so far is {100 * test.edge:+.1f} points.")
    console.print(f"Error rates: {alpha:.1%} for naming a winner among equals, and as much for a false 'even'.")
    for name, (count, error) in forfeits.items():
        console.print(f"{name} forfeited {count:,} games, first with {printable(error)}")


@contextmanager
def _workers(tournament: Tournament, threads: int | None, ray: str | None) -> Iterator[Workers]:
    if ray is None:
        yield Threads(threads)
        return
    from crazy8_agents.cluster.connection import joined

    with joined(ray):
        from crazy8_agents.cluster.deals import RayWorkers

        yield RayWorkers([entrant.agent for entrant in tournament.entrants])


@contextmanager
def _deals_bar() -> Iterator[Callable[[int, int], None]]:
    with progress_bar() as bar:
        task = bar.add_task("no new deals", total=0)
        yield lambda done, total: bar.update(task, completed=done, total=total, description=f"{done:,} deals")


def _save_replays(tournament: Tournament, deal: int, folder: Path) -> None:
    """A file's name holds a hash of its content, so one of that name is this game already."""
    folder.mkdir(exist_ok=True)
    for lineup in tournament.lineups():
        for _, rotation, replay in tournament.replays(lineup, range(deal, deal + 1)):
            digest = hashlib.sha256(replay.model_dump_json().encode()).hexdigest()[:10]
            path = folder / f"deal{deal}_agents{'-'.join(map(str, lineup))}_rotation{rotation}_{digest}.json"
            if not path.exists():
                replay.save(path)
