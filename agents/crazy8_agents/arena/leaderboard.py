"""A finished leaderboard, and its files."""

import hashlib
import json
import shutil
from collections.abc import Mapping
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field

from crazy8_agents.arena import report
from crazy8_agents.arena.gallery import GAMES_FOLDER, GameLink
from crazy8_env.rules import ENV_VERSION
from crazy8_env.support.files import read_versioned, write_whole

FORMAT, VERSION = "crazy8-leaderboard", 1
FILES = tuple(f"leaderboard.{suffix}" for suffix in ("json", "csv", "md", "html"))
_MAX_BYTES = 2**24


class Leaderboard:
    """``content`` is what ``leaderboard.json`` holds. It prints as tables, and shows itself in a notebook."""

    def __init__(self, content: dict[str, Any]) -> None:
        self.content: dict[str, Any] = {"format": FORMAT, "version": VERSION, "env_version": ENV_VERSION} | content

    @property
    def agents(self) -> list[dict[str, Any]]:
        """A row of figures for each agent, best first."""
        return self.content["agents"]

    @classmethod
    def read(cls, path: str | Path) -> Self:
        """From a leaderboard's folder, or its JSON file."""
        file = Path(path) / FILES[0] if Path(path).is_dir() else Path(path)
        return cls(read_versioned(file, _Saved, _MAX_BYTES).model_dump(exclude_unset=True))

    def write(self, folder: str | Path, games: Mapping[str, list[GameLink]] | None = None) -> None:
        """As JSON, CSV, Markdown and a page that links ``games``. One that is there already goes to ``earlier/``."""
        check_folder(folder := Path(folder))
        forms = report.spreadsheet, report.markdown, partial(report.page, games=games)
        texts = [json.dumps(self.content, indent=1) + "\n", *(form(self.content) for form in forms)]
        folder.mkdir(parents=True, exist_ok=True)
        if (folder / FILES[0]).exists() and (folder / FILES[0]).read_bytes() != texts[0].encode():
            _set_aside(folder)
        for name, text in zip(FILES, texts, strict=True):
            write_whole(folder / name, text)

    def __repr__(self) -> str:
        return report.plain_text(self.content)

    def _repr_html_(self) -> str:
        return report.notebook(self.content)


def check_folder(folder: Path) -> None:
    """Refuse to replace files that no tournament wrote."""
    if folder.exists() and not folder.is_dir():
        raise ValueError(f"{folder} is a file; choose a folder for --out")
    present = [name for name in FILES if (folder / name).exists()]
    if present and not (FILES[0] in present and FORMAT.encode() in (folder / FILES[0]).read_bytes()[:200]):
        raise ValueError(f"{folder / present[0]} was not written by crazy8 and would be replaced; choose another --out")


def _set_aside(folder: Path) -> None:
    file = folder / FILES[0]
    written, digest = datetime.fromtimestamp(file.stat().st_mtime, UTC), hashlib.sha256(file.read_bytes()).hexdigest()
    place = folder / "earlier" / f"{written:%Y-%m-%d_%H%M%S}_{digest[:8]}"
    place.mkdir(parents=True, exist_ok=True)
    for name in FILES:
        if (folder / name).exists():
            shutil.copy2(folder / name, place)
    if (page := place / "leaderboard.html").exists():
        link = f'href="{GAMES_FOLDER}/'
        write_whole(page, page.read_bytes().replace(link.encode(), link.replace('"', '"../../').encode()))


class _Open(BaseModel):
    """What the reports need of a file. The first release wrote fewer keys than this one, and a later may write more."""

    model_config = ConfigDict(extra="allow", allow_inf_nan=False)


class _Means(_Open):
    win_rate: float
    win_rate_ci: list[float] = Field(min_length=2, max_length=2)
    truncated: float = 0
    mean_points: float = 0
    mean_points_ci: list[float] = Field([], min_length=2, max_length=2)


class _Agent(_Means):
    name: str
    rank: int
    rating: float
    rating_ci: list[float] = Field(min_length=2, max_length=2)
    tied_with: list[str]
    mean_points: float
    seconds_per_move: float
    blocked: float
    draws_by_choice: float
    eights_left: float
    forfeits: int
    first_error: str | None
    exploitability: float | None = None
    why_unknown: str | None = None
    against: dict[str, _Means]


class _Rules(_Open):
    num_players: int = Field(ge=2)
    max_steps: int


class _Saved(_Open):
    format: str = FORMAT
    version: int = VERSION
    env_version: int = ENV_VERSION
    title: str
    rules: _Rules
    deals: int
    seed: int
    games: int
    anchor: str | None
    ranked_by: Literal["wins", "points"] = "wins"
    agents: list[_Agent] = Field(min_length=1)
