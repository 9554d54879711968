"""A training run's settings, and reading them from YAML and the command line."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import yaml
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from crazy8_env.rules import Rules
from crazy8_env.support.checks import unknown
from crazy8_env.support.files import read_limited, validated

MAX_CONFIG_BYTES = 64 * 2**10
MAX_ROLLOUT = 2**22  # decisions, at about 1.4 KB each
SELF, PAST = "self", "past"
_NOT_RULES = ("render_mode", "render_seat", "on_illegal")


def _no_bool(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError(f"expected a number, not {str(value).lower()}")
    return value


Whole = Annotated[int, BeforeValidator(_no_bool)]
Real = Annotated[float, BeforeValidator(_no_bool), Field(allow_inf_nan=False)]


class Shape(BaseModel):
    """The size of a network."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    width: Whole = Field(128, ge=8, le=2048)
    depth: Whole = Field(2, ge=1, le=16)
    move_width: Whole = Field(32, ge=4, le=512)
    critic_sees_hands: bool = True


class Config(Shape):
    """Each key is described in docs/training.md."""

    env: Annotated[dict[str, Any], BeforeValidator(lambda section: section or {})] = {}
    also: list[dict[str, Any]] = Field([], max_length=64)
    opponents: dict[str, Annotated[Real, Field(gt=0)]] = Field({SELF: 1.0}, min_length=1, max_length=64)
    pool_growth: Real = Field(1.15, ge=1.02)
    draw_reluctance: Real = Field(0.0, ge=0, le=20)
    start_from: str | None = None

    steps: Whole = Field(10_000_000, ge=1, le=10**12)
    seed: Whole = Field(0, ge=0, lt=2**63)
    device: Literal["auto", "cpu", "cuda"] = "auto"
    threads: Whole | None = Field(None, ge=1, le=1024)
    checkpoints: Whole = Field(10, ge=1, le=10_000)
    report_deals: Whole = Field(20_000, ge=2, le=10**7)

    games: Whole = Field(1024, ge=1, le=2**18)
    rollout: Whole = Field(32, ge=2, le=2**14)
    epochs: Whole = Field(1, ge=1, le=100)
    minibatches: Whole = Field(16, ge=1, le=4096)
    lr: Real = Field(8e-3, gt=0)
    weight_decay: Real = Field(0.02, ge=0)
    clip: Real = Field(0.2, gt=0)
    entropy: Real = Field(0.03, ge=0)
    final_entropy: Real | None = Field(None, ge=0)
    gamma: Real = Field(1.0, gt=0, le=1)
    gae_lambda: Real = Field(0.3, ge=0, le=1)
    value_weight: Real = Field(5.0, ge=0)
    max_grad_norm: Real = Field(0.5, gt=0)

    @property
    def rule_sets(self) -> list[Rules]:
        """The rules of ``env``, then those of each further table."""
        tables = [self.env | changes for changes in [{}, *self.also]]
        return [Rules.of(**{key: value for key, value in table.items() if key not in _NOT_RULES}) for table in tables]

    @property
    def shape(self) -> Shape:
        return Shape(**{name: getattr(self, name) for name in Shape.model_fields})

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        players = max(rules.num_players for rules in self.rule_sets)
        if self.games * self.rollout > MAX_ROLLOUT:
            raise ValueError(f"games times rollout is {self.games * self.rollout:,}; the limit is {MAX_ROLLOUT:,}")
        if self.rollout < 2 * players:
            raise ValueError(f"rollout must be at least {2 * players}, so that each of {players} seats decides twice")
        if self.games * self.rollout < 8 * self.minibatches:
            raise ValueError("games times rollout must be at least 8 times minibatches")
        if self.games < len(self.rule_sets) * len(self.opponents):
            raise ValueError("games must be at least the number of rule sets times the number of opponents")
        return self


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


def find_config(name: str) -> Path:
    """A file of that name if there is one, or else the shipped config."""
    if Path(name).is_file():
        return Path(name)
    shipped = {path.name: path for path in (Path(__file__).parents[1] / "configs").glob("*.yaml")}
    if path := shipped.get(name) or shipped.get(f"{name}.yaml"):
        return path
    raise unknown("config file", name, sorted(shipped))


def read_config(path: Path, overrides: dict[str, Any]) -> Config:
    """The file's settings with ``overrides`` on top. A key such as ``env.rules`` reaches into a section."""
    data = parse_yaml(read_limited(path, MAX_CONFIG_BYTES), path)
    if not isinstance(data, dict):
        raise ValueError(f"{path}: expected keys with values, such as 'steps: 1e6'")
    for key, value in overrides.items():
        section, dot, inner = key.partition(".")
        if dot and section == "env" and isinstance(data.get(section) or {}, dict):
            data[section] = (data.get(section) or {}) | {inner: value}
        else:
            data[key] = value
    return validated(Config, data, path)
