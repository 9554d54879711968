"""A training run's settings."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from crazy8_agents.loading.settings import parse_yaml
from crazy8_agents.players.neural.shape import Real, Shape, Whole
from crazy8_env.rule_family import ANY, RuleFamily
from crazy8_env.rules import MAX_PLAYERS, Rules
from crazy8_env.support.checks import unknown
from crazy8_env.support.files import read_limited, validated

MAX_CONFIG_BYTES = 64 * 2**10
MAX_ROLLOUT = 2**22  # decisions, at about 1.7 KB each
LEAST_MINIBATCH = 8
SELF, PAST, PLAIN = OWN = ("self", "past", "plain")  # the opponents that the learner itself provides
YARDSTICK = "long_suit"
_SHIPPED = Path(__file__).parents[1] / "configs"
_NOT_RULES = ("render_mode", "render_seat", "on_illegal", "history")

Weight = Annotated[Real, Field(ge=0, le=1e6)]


class Config(Shape):
    """Each key is described in docs/training.md."""

    env: Annotated[dict[str, Any], BeforeValidator(lambda section: section or {})] = Field({})
    also: list[dict[str, Any]] = Field([], max_length=64)
    opponents: dict[str, Annotated[Weight, Field(gt=0)]] = Field({SELF: 1.0}, min_length=1, max_length=64)
    pool_growth: Real = Field(1.15, ge=1.02)
    draw_reluctance: Real | None = Field(None, ge=0, le=20)
    start_from: str | None = None
    network: str | None = None

    steps: Whole = Field(10_000_000, ge=1, le=10**12)
    seed: Whole = Field(0, ge=0, lt=2**63)
    device: Literal["auto", "cpu", "cuda"] = "auto"
    precision: Literal["float32", "bfloat16"] = "float32"
    threads: Whole | None = Field(None, ge=1, le=1024)
    checkpoints: Whole = Field(10, ge=1, le=10_000)
    report_deals: Whole | None = Field(None, ge=2, le=10**7)

    games: Whole = Field(1024, ge=1, le=2**18)
    rollout: Whole = Field(32, ge=2, le=2**14)
    update_share: Real = Field(1.0, ge=0.01, le=1)
    epochs: Whole = Field(1, ge=1, le=100)
    minibatches: Whole = Field(16, ge=1, le=4096)
    lr: Real = Field(8e-3, gt=0, le=1e30)
    weight_decay: Weight = 0.02
    clip: Weight = Field(0.2, gt=0)
    entropy: Weight = 0.03
    final_entropy: Weight | None = None
    gamma: Real | None = Field(None, gt=0, le=1)
    gae_lambda: Real | None = Field(None, ge=0, le=1)
    value_weight: Weight = 5.0
    max_grad_norm: Weight = Field(0.5, gt=0)

    @property
    def families(self) -> list[RuleFamily]:
        """The rules of ``env``, then each entry of ``also``. Each gets an equal share of the games."""
        merged = [self.env | changes for changes in [{}, *self.also]]
        return [RuleFamily({key: value for key, value in each.items() if key not in _NOT_RULES}) for each in merged]

    @property
    def rules(self) -> Rules:
        """Those of ``env``, under which progress is measured."""
        return Rules.of(**self.families[0].options)

    @property
    def shape(self) -> Shape:
        return Shape(**{name: getattr(self, name) for name in Shape.model_fields})

    @property
    def rival(self) -> str:
        """Whom progress is measured against: the only opponent of a best response, or else the fixed yardstick."""
        first, *others = self.opponents
        return YARDSTICK if others or first in OWN else first

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        if self.families[0].is_drawn:
            raise ValueError("env must be one rule set, to measure progress under; put lists and rules: any in 'also'")
        for family in self.families:
            family.check()
        tables = {seats for family in self.families for seats in _table_sizes(family)}
        if self.games * self.rollout > MAX_ROLLOUT:
            raise ValueError(f"games times rollout is {self.games * self.rollout:,}; the limit is {MAX_ROLLOUT:,}")
        if self.rollout < 2 * (most := max(tables)):
            raise ValueError(f"rollout must be at least {2 * most}, so that each of {most} seats decides twice")
        if self.games * self.rollout < LEAST_MINIBATCH * self.minibatches:
            raise ValueError(f"games times rollout must be at least {LEAST_MINIBATCH} times minibatches")
        if self.games < len(self.families) * len(self.opponents):
            raise ValueError("games must be at least the number of rule sets times the number of opponents")
        if self.network and len(tables) > 1:
            raise ValueError("a network of your own reads observations of one size, so 'also' must keep num_players")
        if self.network and self.draw_reluctance:
            raise ValueError("draw_reluctance is for the built-in network; in your own, lower the bias of action 52")
        return self


def _table_sizes(family: RuleFamily) -> list[int]:
    sizes = family.options.get("num_players", [2, MAX_PLAYERS] if family.options.get("rules") == ANY else 2)
    return sizes if isinstance(sizes, list) else [sizes]


def find_config(name: str | Path) -> Path:
    """A file of that name if there is one, or else the shipped config."""
    if Path(name).is_file():
        return Path(name)
    shipped = {path.name: path for path in _SHIPPED.glob("*.yaml")}
    if path := shipped.get(str(name)) or shipped.get(f"{name}.yaml"):
        return path
    raise unknown("config file", str(name), sorted(shipped))


def read_settings(path: Path) -> dict[str, Any]:
    settings = parse_yaml(read_limited(path, MAX_CONFIG_BYTES), path)
    if not isinstance(settings, dict):
        raise ValueError(f"{path}: expected keys with values, such as 'steps: 1e6'")
    return settings


def overlaid(settings: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    """A key such as ``env.rules`` reaches into that section."""
    settings = settings.copy()
    for key, value in changes.items():
        section, dot, inner = str(key).partition(".")
        if dot and section == "env" and isinstance(settings.get(section) or {}, dict):
            settings[section] = (settings.get(section) or {}) | {inner: value}
        else:
            settings[key] = value
    return settings


def read_config(path: Path, changes: dict[str, Any]) -> Config:
    return validated(Config, overlaid(read_settings(path), changes), path)
