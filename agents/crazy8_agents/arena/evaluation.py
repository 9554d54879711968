"""`evaluate` and `compare`: from agents to a leaderboard or a verdict."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from numbers import Real
from pathlib import Path
from typing import Any

from crazy8_agents.arena.entrants import enter, named
from crazy8_agents.arena.gallery import write_games
from crazy8_agents.arena.host import exact_figure
from crazy8_agents.arena.leaderboard import Leaderboard, check_folder
from crazy8_agents.arena.processes import Processes
from crazy8_agents.arena.results import Store
from crazy8_agents.arena.sequential import Comparison, new_test, run_test
from crazy8_agents.arena.standings import standings
from crazy8_agents.arena.tournament import Report, Tournament, check_size
from crazy8_agents.arena.workers import RayWorkers, Threads
from crazy8_agents.cluster.connection import joined
from crazy8_agents.console import progress_bar
from crazy8_agents.exploits.exact import check_rules
from crazy8_agents.players.baselines import BASELINES
from crazy8_env.rules import Rules
from crazy8_env.support.checks import as_whole, whole_number

_MAX_TIME_LIMIT = 10**6


def evaluate(
    agents: Any = (),
    rules: str | Rules = "bicycle",
    *,
    deals: float = 10_000,
    seed: int = 0,
    out: str | Path | None = None,
    replay: Iterable[int] = (),
    exploitability: bool = False,
    forfeit: bool = False,
    time_limit: float | None = None,
    threads: int | None = None,
    ray: str | None = None,
    progress: bool = True,
    **options: Any,
) -> Leaderboard:
    """Rank specs or live agents, given as a list or as a dict by name. A lone agent meets the baselines.

    ``options`` change the rules, as in ``num_players=4``. Nothing is written unless ``out`` names a folder.
    """
    rules, by_name, deals = Rules.of(rules, **options), _by_name(agents), as_whole(deals)
    if len(by_name) < 2:
        specs = [agent for agent in by_name.values() if isinstance(agent, str)]
        by_name |= {name: name for name in BASELINES if name not in [*by_name, *specs]}
    check_size(len(by_name), rules, deals, seed)
    if exploitability:
        check_rules(rules)
    replays = [whole_number("--replay", deal, 0, deals - 1) for deal in replay]
    folder = None if out is None else Path(out).absolute()  # a live agent may change the working folder
    if out is not None:
        check_folder(Path(out))
    elif replays:
        raise ValueError("replays are saved in a folder; name one with out=")
    with _opened(by_name, rules, deals, seed, forfeit, time_limit, threads, ray) as (tournament, workers):
        store = Store(folder, rules, tournament.seed, deals) if folder else None
        with _deals_bar(progress) as report:
            results = tournament.play(workers, store=store, report=report)
        board = Leaderboard(standings(tournament, results))
        if exploitability:
            _add_exploitability(board, tournament, workers.processes, forfeit, progress)
        if folder and store:
            board.write(folder, write_games(tournament, results, folder))
            for lineup in tournament.lineups():
                store.finish(tournament.seated(lineup))
            if replays:
                _save_replays(tournament, workers, replays, folder / "replays")
    return board


def compare(
    agents: Any,
    rules: str | Rules = "bicycle",
    *,
    deals: float = 1_000_000,
    seed: int = 0,
    alpha: float | None = None,
    margin: float | None = None,
    forfeit: bool = False,
    time_limit: float | None = None,
    threads: int | None = None,
    ray: str | None = None,
    progress: bool = True,
    **options: Any,
) -> Comparison:
    """Play two agents until one is known to be better or they are known to be even, or for ``deals`` at most."""
    rules, by_name, deals = Rules.of(rules, **options), _by_name(agents), as_whole(deals)
    if len(by_name) != 2:
        raise ValueError(f"the sequential test compares exactly two agents, not {len(by_name)}")
    check_size(2, rules, deals, seed)
    test = new_test(rules, alpha, margin)
    with (
        _opened(by_name, rules, deals, seed, forfeit, time_limit, threads, ray) as (tournament, workers),
        _deals_bar(progress) as report,
    ):
        return run_test(tournament, test, workers, report)


def _by_name(agents: Any) -> dict[str, Any]:
    is_one = isinstance(agents, str) or hasattr(agents, "act") or not isinstance(agents, Iterable | Mapping)
    return named([agents] if is_one else agents)


@contextmanager
def _opened(
    agents: dict[str, Any],
    rules: Rules,
    deals: int,
    seed: int,
    forfeit: bool,
    time_limit: float | None,
    threads: int | None,
    ray: str | None,
) -> Iterator[tuple[Tournament, Threads]]:
    """A tournament whose entrants have all been checked, and who is to play it."""
    if time_limit is not None and not (isinstance(time_limit, Real) and 0 < time_limit <= _MAX_TIME_LIMIT):
        raise ValueError(f"the time limit must be above 0 and at most {_MAX_TIME_LIMIT:,} s, not {time_limit!r:.60}")
    if ray is not None and threads is not None:
        raise ValueError("--threads counts this machine's cores, so it cannot go with --ray")
    with ExitStack() as stack:
        if ray is not None:
            stack.enter_context(joined(ray))
        workers = stack.enter_context(Threads(threads) if ray is None else RayWorkers())
        entrants = enter(agents, rules, workers.processes, int(seed), forfeit, time_limit)
        yield Tournament(entrants, rules, deals, int(seed), forfeit), workers


@contextmanager
def _deals_bar(shown: bool) -> Iterator[Report]:
    with progress_bar(shown) as bar:
        task = bar.add_task("", total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total, description=f"{done:,} deals")
        if bar.tasks[0].total is None:
            bar.update(task, total=0, description="no new deals")


def _add_exploitability(
    board: Leaderboard, tournament: Tournament, processes: Processes, forfeit: bool, shown: bool
) -> None:
    rows = {row["name"]: row for row in board.agents}
    with progress_bar(shown) as bar:
        for entrant in bar.track(tournament.entrants, description="exact best responses"):
            if entrant.recipe is None or entrant.may_play_here():
                figure = exact_figure(entrant.agent, tournament.rules, entrant.name, forfeit)
            else:
                with processes.borrowed(entrant.recipe) as process:
                    figure = process.ask_patiently("exploitability")
            known = not isinstance(figure, str)
            rows[entrant.name] |= {
                "exploitability": figure if known else None,
                "why_unknown": None if known else figure,
            }


def _save_replays(tournament: Tournament, workers: Threads, deals: list[int], folder: Path) -> None:
    """A file's name holds a hash of its content, so one of that name is this game already."""
    folder.mkdir(exist_ok=True)
    for lineup in tournament.lineups():
        for deal, rotation, replay in tournament.record(workers, lineup, deals):
            digest = hashlib.sha256(replay.model_dump_json().encode()).hexdigest()[:10]
            path = folder / f"deal{deal}_agents{'-'.join(map(str, lineup))}_rotation{rotation}_{digest}.json"
            if not path.exists():
                replay.save(path)
