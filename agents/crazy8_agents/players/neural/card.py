"""``model.json``: what a checkpoint says of the tensors beside it, and where a run keeps its checkpoints."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, model_validator

from crazy8_agents.players.neural.shape import Shape
from crazy8_env.rules import ENV_VERSION
from crazy8_env.support.files import read_versioned

CARD, WEIGHTS, TRAINER = "model.json", "model.safetensors", "trainer.safetensors"
FIRST_FEATURES = [
    *("holdings", "suits", "clues", "chances", "situation", "standing", "prospects"),
    *("next_hand", "other_hands", "move_kind", "move_suit", "move_height"),
]
"""The blocks that a checkpoint of version 1 reads."""
_MAX_BYTES = 4 * 2**20


class CurvePoint(BaseModel):
    """How the network did at one moment of its run. Version 1 kept only the first two fields."""

    steps: int
    win_rate: float
    win_rate_low: float | None = None
    win_rate_high: float | None = None
    mean_points: float | None = None
    mean_points_low: float | None = None
    mean_points_high: float | None = None
    truncated: float | None = None
    deals: int | None = None
    exploitability: float | None = None


class Card(BaseModel):
    """The architecture is either the built-in one, with its ``shape`` and features, or a user's ``network``."""

    format: str = "crazy8-checkpoint"
    version: int = 2
    env_version: int = ENV_VERSION
    steps: int
    shape: Shape | None = None
    network: str | None = None  # only ever printed: a checkpoint imports nothing
    rule_sets: list[dict[str, Any]]  # each the options of a `RuleFamily`
    command: str
    curve: list[CurvePoint]
    sha256: dict[str, str] = {}
    first_layout: bool = False  # whether its tensors are laid out as version 1 had them

    @classmethod
    def read(cls, folder: Path) -> Self:
        return read_versioned(folder / CARD, cls, _MAX_BYTES, [_from_version_1])

    @model_validator(mode="after")
    def _has_one_architecture(self) -> Self:
        if (self.shape is None) == (self.network is None):
            raise ValueError("it must have either a shape or a network")
        return self


def _from_version_1(card: dict[str, Any]) -> dict[str, Any]:
    try:
        shape = card["shape"] | {"features": FIRST_FEATURES}
        curve = [{"steps": steps, "win_rate": win_rate} for steps, win_rate in card["curve"]]
    except KeyError, TypeError, ValueError:
        return card  # whose fault is then named as any other card's would be
    return card | {"shape": shape, "curve": curve, "first_layout": True}


def checkpoint_folder(run: Path, steps: int) -> Path:
    return run / "checkpoints" / f"step_{steps:013}"


def checkpoints_of(run: Path) -> list[Path]:
    """Oldest first."""
    return sorted(run.glob("checkpoints/step_" + "[0-9]" * 13))


def newest(run: Path) -> Path | None:
    return max(checkpoints_of(run), default=None)


@contextmanager
def naming_the_one_before(folder: Path | None) -> Iterator[None]:
    """Where a run's newest checkpoint turns out damaged, say how to go on from the one before it."""
    try:
        yield
    except ValueError as error:
        saved = checkpoints_of(folder.parent.parent) if folder else []
        if len(saved) < 2 or folder != saved[-1]:
            raise
        raise ValueError(f"{error}. Move {folder} away to go back to {saved[-2]}") from None
