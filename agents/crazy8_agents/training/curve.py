"""A run's learning curve: measuring a point, and writing them all as a table and a figure."""

from dataclasses import asdict
from pathlib import Path

from crazy8_agents.exploits.exact import check_rules, exploitability
from crazy8_agents.exploits.size import log10_histories
from crazy8_agents.exploits.target import OutOfReach
from crazy8_agents.players.neural.card import CurvePoint
from crazy8_agents.players.neural.network import Network
from crazy8_agents.players.neural.player import NetworkPlayer
from crazy8_agents.players.player import Player
from crazy8_agents.training import figures
from crazy8_agents.training.config import YARDSTICK, Config
from crazy8_agents.training.results import score_within
from crazy8_env.engine.state import seed_from
from crazy8_env.support.files import write_whole
from crazy8_env.support.names import as_csv

TABLE, FIGURE = "curve.csv", "learning_curve.png"
_MOST_POINTS, _STEPS_A_POINT = 25, 200_000
_MOVES_A_POINT = 120_000  # some 500 deals of bicycle
_MOVES_IN_A_TRIAL = 10_000  # for a run so short that it can only be a trial of the set-up
_HISTORIES_A_STEP, _HISTORIES_A_STEP_APART = 100, 10  # the second, for a network that reads the history


def points_in(steps: int) -> int:
    """A short run has fewer points, and not worse ones."""
    return min(max(steps // _STEPS_A_POINT, 1), _MOST_POINTS)


def measure(learner: Player, rival: Player, config: Config, steps: int) -> CurvePoint:
    """On deals of the run's own, so that nobody picks a checkpoint by the deals of its closing results."""
    moves = min(max(config.steps, _MOVES_IN_A_TRIAL), _MOVES_A_POINT)
    result = score_within(moves, learner, rival, config, int(seed_from(config.seed, "curve")))
    return CurvePoint(steps=steps, **asdict(result))


def with_exploitability(points: list[CurvePoint], network: Network, config: Config) -> CurvePoint:
    """The latest point, with the exact figure for the sampled policy where a small deck's self-play run is due one.

    That is at its end and, so that measuring takes a small share of the time, once in so many steps.
    """
    rules, latest = config.rules, points[-1]
    if rules.full_deck or config.rival != YARDSTICK:
        return latest
    try:
        check_rules(rules, network.history)
    except OutOfReach:
        return latest
    gap = 10 ** log10_histories(rules) / (_HISTORIES_A_STEP_APART if network.history else _HISTORIES_A_STEP)
    measured_at = max((point.steps for point in points if point.exploitability is not None), default=-gap)
    if latest.steps < config.steps and not measured_at + gap <= latest.steps <= config.steps - gap / 2:
        return latest
    player = NetworkPlayer(network, rules, sample=True)
    return latest.model_copy(update={"exploitability": exploitability(player, rules)})


def write(folder: Path, points: list[CurvePoint], config: Config) -> None:
    rows = [point.model_dump() for point in points]
    write_whole(folder / TABLE, as_csv(rows))
    write_whole(folder / FIGURE, figures.run_figure(rows, config))
