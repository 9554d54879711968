"""Running a user's file so that ``import helper`` finds the helper beside it, whatever other folders hold one.

Each folder is a package of its own, and the code in it gets an ``__import__`` that looks there.
"""

import builtins
import hashlib
import importlib
import site
import sys
import sysconfig
from functools import cache
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import module_from_spec
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

_PREFIX = "_crazy8_folder_"
_folders: dict[str, _Folder] = {}
_files_run: dict[str, ModuleType] = {}
_added_to_path: list[str] = []


def run_file(path: Path) -> ModuleType:
    """The file as a new module, even beside another of its name. Its neighbours are imported once."""
    path = path.resolve()
    module = ModuleType(f"{path.stem.replace('.', '_')}_{_digest(path)}")
    vars(module).update(__file__=str(path), __builtins__=_folder_at(path.parent).builtins)
    sys.modules[module.__name__] = _files_run[module.__name__] = module
    exec(_compiled(str(path)), vars(module))
    return module


def import_module(name: str) -> ModuleType:
    """As under ``python``, the working folder is searched too."""
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    return importlib.import_module(name)


def private_modules() -> list[ModuleType]:
    """The files that have been run and their folders' packages, which no other process can import by name."""
    return [*_files_run.values(), *(sys.modules[name] for name in _folders)]


def is_installed(file: str) -> bool:
    """Whether a file is Python's, this project's or that of an installed package."""
    ours = [Path(sys.modules[name].__path__[0]) for name in ("crazy8_agents", "crazy8_env")]
    folders = [sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages(), *ours]
    return any(Path(file).is_relative_to(str(folder)) for folder in folders)


class _Folder:
    def __init__(self, path: Path) -> None:
        self.path, self.package = path, _PREFIX + _digest(path)
        self.builtins = vars(builtins) | {"__import__": self._import}
        self._holds = cache(self._is_neighbour)
        spec = ModuleSpec(self.package, None, is_package=True)
        spec.submodule_search_locations = [str(path)]
        sys.modules[self.package] = module_from_spec(spec)

    def _import(self, name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0) -> Any:
        top = name.partition(".")[0]
        if level or not self._holds(top):
            return builtins.__import__(name, globals, locals, fromlist, level)
        builtins.__import__(f"{self.package}.{name}", fromlist=fromlist)
        module = sys.modules[f"{self.package}.{name}"]
        if _is_ours(sys.modules[top]) if top in sys.modules else _found_without_us(top) is None:
            sys.modules[top] = sys.modules[f"{self.package}.{top}"]  # a pickle names its classes' modules plainly
            sys.modules[name] = module
        return module if fromlist else sys.modules[f"{self.package}.{top}"]

    def _is_neighbour(self, name: str) -> bool:
        """Installed packages come first, and a module that the user's program imports from here is shared with it."""
        beside = PathFinder.find_spec(name, [str(self.path)])
        if beside is None or name in sys.stdlib_module_names:
            return False
        if (loaded := sys.modules.get(name)) and not _is_ours(loaded):
            usual = getattr(loaded, "__spec__", None)
        else:
            usual = _found_without_us(name)
        if usual is None:
            return beside.origin is not None or any(Path(self.path, name).rglob("*.py"))
        return bool(beside.origin and usual.origin not in (None, beside.origin) and not is_installed(usual.origin))


class _Loader(SourceFileLoader):
    def get_code(self, fullname: str) -> CodeType:
        return _compiled(self.path)

    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__builtins__"] = _folders[self.name.partition(".")[0]].builtins
        super().exec_module(module)


class _Finder:
    @staticmethod
    def find_spec(name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name.startswith(_PREFIX) else None
        if spec and isinstance(spec.loader, SourceFileLoader):
            spec.loader = _Loader(name, spec.loader.path)
        return spec


@cache
def _folder_at(path: Path) -> _Folder:
    if not _folders:
        sys.meta_path.insert(0, _Finder)
    if str(path) not in sys.path:  # for importlib.import_module, and for processes that this one starts
        sys.path.append(str(path))
        _added_to_path.append(str(path))
    folder = _Folder(path)
    _folders[folder.package] = folder
    return folder


def _found_without_us(name: str) -> ModuleSpec | None:
    return PathFinder.find_spec(name, [folder for folder in sys.path if folder not in _added_to_path])


def _is_ours(module: ModuleType | None) -> bool:
    return getattr(module, "__name__", "").startswith(_PREFIX)


def _compiled(file: str) -> CodeType:
    """From source, because cached bytecode misses an edit that keeps the file's size within one second."""
    return compile(Path(file).read_bytes(), file, "exec", dont_inherit=True)


def _digest(path: Path) -> str:
    return hashlib.sha256(bytes(path)).hexdigest()[:8]
