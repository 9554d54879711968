"""`probe`: a lower bound on exploitability, for games that are too large for the exact figure."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from crazy8_agents.arena.score import Score, score
from crazy8_agents.console import progress_bar
from crazy8_agents.exploits.responder import Responder
from crazy8_agents.exploits.target import OutOfReach, Target, check_hand, name_of_agent
from crazy8_agents.loading.specs import load, load_player
from crazy8_agents.players.neural.checkpoint import Checkpoint
from crazy8_agents.players.neural.player import NetworkPlayer
from crazy8_agents.players.neural.shape import Shape
from crazy8_agents.players.neural.shipped import shipped
from crazy8_agents.players.player import Player
from crazy8_agents.training.config import Config
from crazy8_agents.training.launch import chosen_folder, launch
from crazy8_agents.training.order import Order, name_of
from crazy8_agents.training.results import table_rows
from crazy8_env.engine.state import seed_from
from crazy8_env.rules import Rules
from crazy8_env.support.checks import whole_number
from crazy8_env.support.files import write_whole

CONFIG, REPORT = "best_response.yaml", "probe.json"
_DEALS = 2000
_SHIPPED = ("ppo", "ppo-1")
_ALONE, _AHEAD = "alone", "with look-ahead"


@dataclass(frozen=True)
class Probe:
    """``scores`` are on fresh deals: the network's and, last, the same with look-ahead unless ``note`` says why not."""

    target: str
    rules: Rules
    network: str
    scores: dict[str, Score]
    note: str = ""

    @property
    def score(self) -> Score:
        return list(self.scores.values())[-1]

    @property
    def bound(self) -> float | None:
        """An expected reward that a best response reaches, by the interval's lower end. None if the probe failed."""
        seats = self.rules.num_players
        low = (seats * self.score.win_rate_low - 1) / (seats - 1)
        low = self.score.mean_points_low if self.rules.reward == "points" else low
        return low if low is not None and low > 0 else None

    def rows(self) -> list[list[str]]:
        return table_rows("agent", "deals", {f"{self.network} {how}": asdict(s) for how, s in self.scores.items()})


def probe(
    agent: Any,
    rules: str | Rules = "bicycle",
    *,
    deals: int | None = None,
    beam: int = 8,
    out: str | Path | None = None,
    resume: bool = False,
    progress: bool = True,
    command: str = "crazy8_agents.probe",
    **settings: Any,
) -> Probe:
    """Train the strongest network at hand against an agent, add look-ahead, and measure that on fresh deals.

    ``settings`` are keys of a training config, where ``steps=0`` trains nothing. ``beam=0`` leaves out the look-ahead.
    """
    rules, beam = Rules.of(rules), whole_number("beam", beam, 0, 4096)
    deals = None if deals is None else whole_number("deals", deals, 2, 10**7)
    target, name = load_player(agent, rules), name_of_agent(agent)
    if settings.get("start_from") in _SHIPPED:
        settings["start_from"] = str(shipped(settings["start_from"], rules).folder)
    trains = settings.get("steps") != 0
    if not trains and (out or resume):
        raise ValueError("with steps=0 there is no run, so there is none to put in a folder or to resume")
    folder = chosen_folder(CONFIG, out, resume)
    changes = {"env": asdict(rules), "opponents": {agent: 1}} | settings | ({} if trains else {"steps": 1})
    if resume:
        order = Order.of(None, changes, folder, command)
    else:
        order = Order.of(CONFIG, _warm_start(agent, target, settings) | changes, None, command)
    config, deals = order.config, deals or order.config.report_deals or _DEALS
    if config.rules != rules or len(config.opponents) > 1 or config.also:
        raise ValueError(
            "a probe trains against its one agent, under the rules given; leave out env, also and opponents"
        )

    networks = _starting_network(order)
    if trains:
        run = launch(order, folder or name_of(CONFIG), resume, progress=progress)
        networks[str(run.folder)] = run.agent()
    elif not networks:
        raise ValueError(f"there is no network at hand for ({rules}); train one with steps above 0, or give start_from")
    found = _measure(networks, target, name, config, deals, beam, progress)
    if trains:
        report = {"format": "crazy8-probe", "version": 1} | asdict(found) | {"beam": beam, "bound": found.bound}
        write_whole(run.folder / REPORT, json.dumps(report, indent=1) + "\n")
    return found


def _warm_start(agent: Any, target: Player, settings: Mapping[str, Any]) -> dict[str, Any]:
    """Settings that start from the user's choice, or from the stronger of ``ppo`` and the agent's own network."""
    rules, afresh = target.rules, {"lr": Config.model_fields["lr"].default}
    start: Checkpoint | None
    if settings.get("start_from"):
        start = Checkpoint.open(Path(settings["start_from"]))
    elif settings.keys() & {"start_from", "network", *Shape.model_fields}:
        return afresh
    else:
        start, own = shipped("ppo", rules) if rules.full_deck else None, _checkpoint_of(agent, target)
        if own and not (start and _reward(_player(start, rules), target, 500, "start", settings.get("threads")) > 0):
            start = own
    if start is None:
        return afresh
    return {"start_from": str(start.folder)} | (start.card.shape.model_dump() if start.card.shape else {})


def _checkpoint_of(agent: Any, target: Player) -> Checkpoint | None:
    """Where a spec names a checkpoint of the built-in network."""
    if not isinstance(agent, str | Path) or not isinstance(target, NetworkPlayer):
        return None
    paths = [path for path in (Path(agent), Path(str(agent).rpartition("@")[0])) if path.name and path.exists()]
    checkpoint = Checkpoint.open(paths[0]) if paths else None
    return checkpoint if checkpoint and checkpoint.card.shape else None


def _starting_network(order: Order) -> dict[str, NetworkPlayer]:
    config = order.config
    if not config.start_from or not Path(config.start_from).exists():  # a resumed run no longer needs it
        return {}
    own: dict[str, Any] = {"network": order.network or config.network} if config.network else {}
    player = load(Path(config.start_from), config.rules, transfer=True, **own)
    names = {shipped(name, config.rules).folder: name for name in _SHIPPED if config.rules.full_deck}
    return {names.get(Path(config.start_from), config.start_from): player}


def _player(checkpoint: Checkpoint, rules: Rules) -> NetworkPlayer:
    return NetworkPlayer(checkpoint.network(rules), rules)


def _reward(player: Player, target: Player, deals: int, purpose: str, threads: int | None) -> float:
    """Its edge over an even share, on deals that serve only to choose."""
    rules = player.rules
    result = score(player, target, rules, deals, int(seed_from(0, f"probe {purpose}")), threads)
    return result.mean_points if rules.reward == "points" else result.win_rate - 1 / rules.num_players


def _measure(
    networks: dict[str, NetworkPlayer], target: Player, name: str, config: Config, deals: int, beam: int, progress: bool
) -> Probe:
    rules, (best, *others) = config.rules, networks
    if others:
        best = max(networks, key=lambda each: _reward(networks[each], target, deals, "choice", config.threads))
    players: dict[str, Player] = {_ALONE: networks[best]}
    note = ""
    try:
        check_hand(rules, "look-ahead")
        if beam and target.games_per_job < Player.games_per_job:
            raise OutOfReach(f"{name} searches for each move, and is too slow to be asked about every line of play")
        if beam:
            players[_AHEAD] = Responder(networks[best], Target(target, name).trusted(), beam)
    except OutOfReach as reason:
        note = str(reason)
    scores, seed = {}, int(seed_from(config.seed, "probe"))
    with progress_bar(progress) as bar:
        for how, player in players.items():
            task = bar.add_task(how)

            def report(done: int, total: int, task: Any = task) -> None:
                bar.update(task, completed=done, total=total)

            scores[how] = score(player, target, rules, deals, seed, config.threads, report)
    return Probe(name, rules, best, scores, note)
