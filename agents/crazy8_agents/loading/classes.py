"""Loading a user's class. This runs the user's code, as naming it asks for."""

import re
from pathlib import Path
from types import ModuleType
from typing import Any

from crazy8_agents.loading import neighbours
from crazy8_agents.players.user_code import check_signature, user_code
from crazy8_env.rules import Rules


def names_a_class(spec: str) -> bool:
    """Whether loading this spec runs a user's code: ``bot.py:Bot``, or ``runs/mine@network=net.py:Net``."""
    return re.search(r":[^\W\d]\w*($|[,@])", spec) is not None and not Path(spec).expanduser().exists()


def load_class(source: str, name: str, rules: Rules) -> Any:
    """Build the agent ``name`` from a ``.py`` file or a module."""
    kind = find_class(spec := f"{source}:{name}")
    check_signature(kind, spec, "rules")
    with user_code(spec):
        agent = kind(rules)
    if not callable(getattr(agent, "act", None)):
        raise ValueError(f"{spec} has no act(observation) method")
    return agent


def find_class(spec: str) -> type:
    """The class that ``file.py:Name`` or ``module:Name`` names."""
    source, _, name = spec.rpartition(":")
    if not source or not name.isidentifier():
        raise ValueError(f"name a class as net.py:Net or package.module:Net, not {spec!r:.60}")
    module = _run_file(spec, source) if source.endswith(".py") else _import(spec, source)
    if not hasattr(module, name):
        raise ValueError(f"cannot load {spec}: {source} has no {name}")
    return getattr(module, name)


def _run_file(spec: str, source: str) -> ModuleType:
    if not (path := Path(source).expanduser()).is_file():
        raise ValueError(f"cannot load {spec}: {source} does not exist")
    with user_code(spec):
        return neighbours.run_file(path)


def _import(spec: str, source: str) -> ModuleType:
    if all(part.isidentifier() for part in source.split(".")):
        try:
            with user_code(spec):
                return neighbours.import_module(source)
        except ModuleNotFoundError as error:
            if not f"{source}.".startswith(f"{error.name}."):  # the module is there, and lacks one of its own imports
                raise
    raise ValueError(f"cannot load {spec}: there is no module named {source}")
