"""YAML and ``key=value`` settings, read as people mean them."""

import re
from collections.abc import Sequence
from typing import Any

import yaml


class _Loader(yaml.SafeLoader):
    """Safe YAML that refuses repeated keys and aliases, and reads ``3e-4`` and ``010`` as people mean them."""

    def __init__(self, text: bytes | str) -> None:
        super().__init__(text)
        self.buffer: str = self.buffer.replace("\N{NO-BREAK SPACE}", " ")  # as pasted from a web page

    def compose_node(self, parent: Any, index: Any) -> Any:
        if self.check_event(yaml.AliasEvent):
            raise yaml.MarkedYAMLError(problem="aliases are not supported", problem_mark=self.peek_event().start_mark)
        return super().compose_node(parent, index)

    def construct_mapping(self, node: Any, deep: bool = False) -> Any:
        seen = set()
        for key, _ in node.value:
            if (name := str(key.value)) in seen:
                raise yaml.MarkedYAMLError(problem=f"the key {name!r:.60} appears twice", problem_mark=key.start_mark)
            seen.add(name)
        return super().construct_mapping(node, deep)

    def construct_number(self, node: Any) -> int | float:
        text = node.value.replace("_", "")
        if re.fullmatch(r"[-+]?\d{1,30}", text):
            return int(text)
        try:
            number = float(text)
        except ValueError:
            return node.value
        return int(number) if number.is_integer() and abs(number) < 2**53 else number


_Loader.add_implicit_resolver(
    "tag:yaml.org,2002:float", re.compile(r"[-+]?\.?\d[\d_.]*([eE][-+]?\d+)?$"), "-+.0123456789"
)
_Loader.add_constructor("tag:yaml.org,2002:float", _Loader.construct_number)
_Loader.add_constructor("tag:yaml.org,2002:int", _Loader.construct_number)


class _Dumper(yaml.SafeDumper):
    yaml_implicit_resolvers = _Loader.yaml_implicit_resolvers

    def ignore_aliases(self, data: Any) -> bool:
        return True


def parse_yaml(text: bytes | str, source: object) -> Any:
    try:
        return yaml.load(text, _Loader)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        problem = "a tab is not allowed here; use spaces" if "'\\t'" in str(error.problem) else error.problem
        raise ValueError(f"{source}{line}: {problem}") from None
    except yaml.reader.ReaderError as error:
        raise ValueError(f"{source}: not UTF-8 or UTF-16 text at position {error.position} ({error.reason})") from None
    except RecursionError:
        raise ValueError(f"{source}: nested too deeply") from None


def assignments(pairs: Sequence[str]) -> dict[str, Any]:
    """``key=value`` arguments, each value read as YAML."""
    values = {}
    for pair in pairs:
        key, equals, text = pair.partition("=")
        if not equals:
            raise ValueError(f"expected key=value, not {pair!r:.60}")
        values[key.strip()] = None if text.lower() == "none" else parse_yaml(text, key)
    return values


def to_yaml(data: Any) -> str:
    """Text that `parse_yaml` reads back as ``data``: a name such as ``3e-4`` is quoted, and nothing is an alias."""
    return yaml.dump(data, Dumper=_Dumper, sort_keys=False, allow_unicode=False)
