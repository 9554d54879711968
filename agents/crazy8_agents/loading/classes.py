"""Loading a user's agent class, and telling when it has changed."""

import hashlib
import importlib
import inspect
import os
import site
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

from crazy8_agents.players.user_code import user_code
from crazy8_env.rules import Rules

_watchers: list[set[str]] = []
_sources: dict[type, str] = {}


def load_class(source: str, name: str, rules: Rules) -> Any:
    """Build ``name`` from a ``.py`` file or a module. This runs the user's code, as naming it asks for."""
    try:
        with _files_read() as opened:
            module = _run_file(Path(source).expanduser()) if source.endswith(".py") else _import(source)
            agent = getattr(module, name)(rules)
    except (Exception, SystemExit) as error:
        raise ValueError(f"cannot load {source}:{name}: {type(error).__name__}: {error}") from error
    if not callable(getattr(agent, "act", None)):
        raise ValueError(f"{source}:{name} has no act(observation) method")
    read = vars(module).setdefault("_crazy8_files_read", set())  # a module is imported once, but loaded often
    read |= {Path(path).resolve() for path in opened if _is_users(path) and not path.endswith(".pyc")}
    digests = sorted(_digest(path) for path in read | _source_files(module, set()) if path.is_file())
    _sources[type(agent)] = hashlib.sha256(" ".join([name, *digests]).encode()).hexdigest()
    return agent


def find_class(spec: str) -> type:
    """The class that ``file.py:Name`` or ``module:Name`` names. This runs the user's code, as naming it asks for."""
    source, _, name = spec.rpartition(":")
    if not source or not name.isidentifier():
        raise ValueError(f"name a class as net.py:Net or package.module:Net, not {spec!r:.60}")
    if source.endswith(".py") and not Path(source).expanduser().is_file():
        raise ValueError(f"cannot load {spec}: {source} does not exist")
    with user_code(spec):
        module = _run_file(Path(source).expanduser()) if source.endswith(".py") else _import(source)
    if not hasattr(module, name):
        raise ValueError(f"cannot load {spec}: {source} has no {name}")
    return getattr(module, name)


def fingerprint(agent: Any) -> str:
    """A hash of the agent's source, the user's modules that it uses, the files that it read, and its own word."""
    return f"{_sources.get(type(agent), '')} {getattr(agent, 'fingerprint', '')}".strip()


def _import(name: str) -> ModuleType:
    if (here := str(Path.cwd())) not in sys.path:  # as under `python`, also for the installed command
        sys.path.append(here)
    return importlib.import_module(name)


def _run_file(path: Path) -> ModuleType:
    """Each file is a module of its own, even beside another of its name. It may import its neighbours."""
    path = path.resolve()
    source = path.read_bytes()
    module = ModuleType(f"{path.stem}_{hashlib.sha256(bytes(path)).hexdigest()[:8]}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))
    exec(compile(source, path, "exec"), vars(module))  # from source: cached bytecode can miss a quick edit
    return module


def _source_files(module: ModuleType, found: set[Path]) -> set[Path]:
    found.add(Path(module.__file__ or "").resolve())
    for value in list(vars(module).values()):
        other = inspect.getmodule(value)
        file = getattr(other, "__file__", None)
        if other and file and _is_users(file) and Path(file).resolve() not in found:
            _source_files(other, found)
    return found


def _is_users(path: str) -> bool:
    packages = [Path(file).parent for file in (os.__file__, __file__, inspect.getfile(Rules))]
    others = map(Path, [*site.getsitepackages(), site.getusersitepackages(), "/proc", "/sys"])
    return not any(Path(path).resolve().is_relative_to(folder.resolve()) for folder in [*packages, *others])


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@cache
def _watch_opens() -> None:
    """Python cannot remove an audit hook, so there is one, which does nothing while nobody watches."""

    def hook(event: str, arguments: tuple) -> None:
        if _watchers and event == "open":
            path, _, flags = arguments
            if not isinstance(path, int) and not flags & (os.O_WRONLY | os.O_RDWR):
                _watchers[-1].add(os.fsdecode(path))

    sys.addaudithook(hook)


@contextmanager
def _files_read() -> Iterator[set[str]]:
    _watch_opens()
    _watchers.append(set())
    try:
        yield _watchers[-1]
    finally:
        _watchers.pop()
