"""From a spec to an agent: a built-in name, a run folder or checkpoint, an SB3 ``.zip``, or a user's class."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, cast

from crazy8_agents.loading.classes import find_class, load_class
from crazy8_agents.loading.settings import assignments
from crazy8_agents.players.baselines import BASELINES, Baseline
from crazy8_agents.players.external import as_player
from crazy8_agents.players.player import Player
from crazy8_env.rules import Rules
from crazy8_env.support.checks import unknown, whole_number

NAMES = (*BASELINES, "search", "ppo", "champion", "ppo-1")
_OPTIONS = {"search": ["budget"], "ppo": ["sample"], "champion": ["budget"], "ppo-1": ["sample", "transfer"]}


def load(spec: str | Path, rules: str | Rules = "bicycle", seed: int | None = None, **options: Any) -> Any:
    """An agent for these rules, with ``act(observation)``. Options may also follow a spec: ``search@budget=1e6``."""
    rules = Rules.of(rules)
    if isinstance(spec, Path):
        return _load_path(spec, rules, seed, options)
    name, at, settings = spec.rpartition("@")
    if at and "=" in settings and not Path(spec).exists():
        spec, options = name, assignments(settings.split(",")) | options
    if spec.lower() in NAMES and (spec in NAMES or not Path(spec).exists()):
        return _load_named(spec.lower(), rules, seed, options)
    path = Path(spec).expanduser()
    source, colon, class_name = spec.rpartition(":")
    if colon and class_name.isidentifier() and not path.exists():
        _check_options(spec, options, [])
        return load_class(source, class_name, rules)
    if path.exists() or path.suffix or len(path.parts) > 1:
        return _load_path(path, rules, seed, options)
    raise unknown("agent", spec, NAMES)


def load_player(agent: Any, rules: Rules, seed: int | None = None) -> Player:
    """A spec or a live agent, ready for a runner."""
    if isinstance(agent, str | Path):
        return as_player(load(agent, rules, seed), rules, name=str(agent))
    if isinstance(agent, type):
        raise ValueError(f"give an agent and not its class: {agent.__name__}(rules)")
    return as_player(agent, rules)


def load_players(agents: Any, rules: Rules) -> list[Player]:
    """The same for one of those or a list of them."""
    agents = list(agents) if isinstance(agents, Sequence) and not isinstance(agents, str) else [agents]
    whole_number("the number of agents", len(agents), 1, 1000)
    return [load_player(agent, rules) for agent in agents]


# PyTorch takes seconds to import, so each kind of agent is imported when it is asked for.


def _load_named(name: str, rules: Rules, seed: int | None, options: dict[str, Any]) -> Any:
    _check_options(name, options, _OPTIONS.get(name, []))
    if name in BASELINES:
        return Baseline(name, rules, seed)
    if name == "search":
        from crazy8_agents.players.search.agent import SearchPlayer

        return SearchPlayer(rules, seed, **options)
    from crazy8_agents.players.neural.shipped import shipped

    checkpoint = shipped(name, rules)
    if name != "champion":
        return _load_checkpoint(checkpoint, name, rules, seed, **options)
    from crazy8_agents.players.search.champion import Champion

    return Champion(cast(Any, checkpoint.network(rules)), rules, seed, **options)


def _load_path(path: Path, rules: Rules, seed: int | None, options: dict[str, Any]) -> Any:
    if not path.exists():
        raise ValueError(f"{path} does not exist")
    if path.suffix == ".py":
        raise ValueError(f"name the class too, as in {path}:MyBot")
    if path.suffix == ".zip" and path.is_file():
        from crazy8_agents.players.neural.sb3_zip import ZipPlayer

        _check_options(str(path), options, ["sample"])
        return ZipPlayer(path, rules, seed, **options)
    from crazy8_agents.players.neural.checkpoint import Checkpoint

    _check_options(str(path), options, ["sample", "transfer", "network"])
    return _load_checkpoint(Checkpoint.open(path), str(path), rules, seed, **options)


def _load_checkpoint(
    checkpoint: Any,
    name: str,
    rules: Rules,
    seed: int | None,
    sample: bool = False,
    transfer: bool = False,
    network: str | type | None = None,
) -> Player:
    from crazy8_agents.players.neural.player import NetworkPlayer

    transferred = not checkpoint.serves(rules)
    if transferred and not transfer:
        raise ValueError(
            f"{name} was trained under other rules: {checkpoint.trained_for()}, not ({rules}). "
            f"To play it here all the same, name it as {name}@transfer=true"
        )
    kind = find_class(network) if isinstance(network, str) else network
    player = NetworkPlayer(checkpoint.network(rules, kind), rules, seed, sample)
    player.transferred = transferred
    return player


def _check_options(spec: str, options: dict[str, Any], known: list[str]) -> None:
    for name, value in options.items():
        if not known:
            raise ValueError(f"{spec} takes no options")
        if name not in known:
            raise unknown(f"option of {spec}", name, known)
        if name in ("sample", "transfer") and not isinstance(value, bool):
            raise ValueError(f"{name} must be true or false, not {value!r:.60}")
