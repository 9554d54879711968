"""Whole games between agents as arrays: the data for a learning algorithm of one's own."""

from typing import Any

import numpy as np
import psutil

from crazy8_agents.loading.specs import load_players
from crazy8_agents.players.baselines import Baseline
from crazy8_agents.players.player import Player
from crazy8_agents.runner.runner import Runner
from crazy8_agents.runner.seating import deal_seeds
from crazy8_agents.runner.trajectories import Decisions, Played, bytes_per_decision, decisions_of
from crazy8_env.engine.state import blank_games, seed_from
from crazy8_env.history import checked_history
from crazy8_env.replay import MAX_ACTIONS
from crazy8_env.rules import Rules
from crazy8_env.support.checks import as_whole, whole_number
from crazy8_env.support.cores import usable_cores

_GAMES_AT_ONCE = 1024
_LOG_BYTES = 2**28
_TRIAL_GAMES = 16


def collect(
    agents: Any,
    rules: str | Rules = "bicycle",
    games: int = 1000,
    seed: int | None = None,
    *,
    history: int | None = None,
    threads: int | None = None,
    **options: Any,
) -> Decisions:
    """Play whole games and return every decision. ``agents`` is a spec, an agent, or a list of them.

    The first agent takes each seat in turn, and the others are shuffled and dealt round the rest.
    """
    rules, history = Rules.of(rules, **options), checked_history(history)
    games = whole_number("games", as_whole(games), 1, 2**53)
    threads = usable_cores() if threads is None else whole_number("threads", threads, 1, 1024)
    deals, row_bytes = seed_from(seed, "collect"), bytes_per_decision(rules, history)
    free_bytes = psutil.virtual_memory().available
    if games > _TRIAL_GAMES:  # quick players tell how long games are, before slow ones are kept waiting
        trial = _play(_runner([Baseline("long_suit", rules)], rules, _TRIAL_GAMES), deals, range(_TRIAL_GAMES))
        _check_memory(games, row_bytes * trial.decisions / _TRIAL_GAMES, free_bytes)

    runner = _runner(load_players(agents, rules), rules, games)
    batches, decisions = [], 0
    for first in range(0, games, len(runner.games)):
        numbers = range(first, min(first + len(runner.games), games))
        batches.append(_play(runner, deals, numbers))
        decisions += batches[-1].decisions
        _check_memory(games, row_bytes * decisions / numbers.stop, free_bytes)
    return decisions_of(batches, rules, history, threads)


def _runner(players: list[Player], rules: Rules, games: int) -> Runner:
    """One whose log holds a whole episode of each game."""
    hands = rules.num_hands or (MAX_ACTIONS if rules.target_score else 1)
    log_size = min(rules.max_steps * hands, MAX_ACTIONS)
    return Runner(blank_games(rules, min(games, _GAMES_AT_ONCE, _LOG_BYTES // log_size)), players, log_size)


def _play(runner: Runner, deals: np.uint64, numbers: range) -> Played:
    """Every game has a deal of its own. Each run of as many games as seats is one seating, in all its rotations."""
    rows, seats = np.arange(len(numbers)), int(runner.games["rules"]["num_players"][0])
    seatings, rotations = np.divmod(rows + numbers.start, seats)
    seating_seeds = deal_seeds(deals, range(seatings[0], seatings[-1] + 1))[seatings - seatings[0]]
    lineup = range(len(runner.players)) if len(runner.players) > 1 else [0, 0]
    runner.seat(rows, seating_seeds, lineup, rotations)
    runner.deal(rows, deal_seeds(deals, numbers))
    runner.settle()
    if runner.episodes["moves"].max() > runner.log.shape[1]:
        raise ValueError(f"an episode took more than {MAX_ACTIONS:,} actions, which is the most that can be collected")
    return Played.by(runner, len(rows))


def _check_memory(games: int, game_bytes: float, free_bytes: int) -> None:
    if games * game_bytes > free_bytes:
        raise ValueError(
            f"{games:,} games need about {games * game_bytes / 1e9:,.1f} GB, and {free_bytes / 1e9:,.1f} GB of memory "
            f"is free; collect fewer than {int(free_bytes / game_bytes):,} at a time"
        )
