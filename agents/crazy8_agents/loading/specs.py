"""From a spec to an agent: a built-in name, a run folder or checkpoint, an SB3 ``.zip``, or a user's class."""

from pathlib import Path
from typing import Any

from crazy8_agents.loading.classes import load_class
from crazy8_agents.players.baselines import BASELINES, Baseline
from crazy8_agents.training.config import assignments
from crazy8_env.rules import Rules
from crazy8_env.support.checks import unknown

NAMES = (*BASELINES, "search", "ppo", "champion")
_OPTIONS = {"search": ["budget"], "ppo": ["sample"], "champion": ["budget"]}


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


# PyTorch takes seconds to import, so each kind of agent is imported when it is asked for.


def _load_named(name: str, rules: Rules, seed: int | None, options: dict[str, Any]) -> Any:
    _check_options(name, options, _OPTIONS.get(name, []))
    if name in BASELINES:
        return Baseline(name, rules, seed)
    if name == "search":
        from crazy8_agents.players.search.agent import SearchPlayer

        return SearchPlayer(rules, seed, **options)
    from crazy8_agents.players.neural.player import NetworkPlayer
    from crazy8_agents.players.neural.shipped import shipped_network
    from crazy8_agents.players.search.champion import Champion

    return (NetworkPlayer if name == "ppo" else Champion)(shipped_network(rules), rules, seed, **options)


def _load_path(path: Path, rules: Rules, seed: int | None, options: dict[str, Any]) -> Any:
    if not path.exists():
        raise ValueError(f"{path} does not exist")
    if path.suffix == ".py":
        raise ValueError(f"name the class too, as in {path}:MyBot")
    _check_options(str(path), options, ["sample"])
    if path.suffix == ".zip" and path.is_file():
        from crazy8_agents.players.neural.sb3_zip import ZipPlayer

        return ZipPlayer(path, rules, seed, **options)
    from crazy8_agents.players.neural.checkpoint import Checkpoint
    from crazy8_agents.players.neural.player import NetworkPlayer

    checkpoint = Checkpoint.open(path)
    checkpoint.require(rules)
    return NetworkPlayer(checkpoint.network(), rules, seed, **options)


def _check_options(spec: str, options: dict[str, Any], known: list[str]) -> None:
    for name, value in options.items():
        if not known:
            raise ValueError(f"{spec} takes no options")
        if name not in known:
            raise unknown(f"option of {spec}", name, known)
        if name == "sample" and not isinstance(value, bool):
            raise ValueError(f"sample must be true or false, not {value!r:.60}")
