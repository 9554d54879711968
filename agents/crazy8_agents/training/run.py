"""A training run as users hold it."""

import base64
import html
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from crazy8_agents.loading.specs import load
from crazy8_agents.players.neural.card import Card, newest
from crazy8_agents.training import run_folder
from crazy8_agents.training.config import Config
from crazy8_agents.training.results import Results
from crazy8_agents.training.run_folder import RESULTS
from crazy8_env.rules import Rules


@dataclass(frozen=True, init=False)
class Run:
    """Everything is read from the folder, so ``Run("runs/two_player")`` opens an earlier one."""

    folder: Path
    network: type | str | None  # a user's own, which only the user can name

    def __init__(self, folder: str | Path, network: type | str | None = None) -> None:
        run_folder.require_run(Path(folder))
        vars(self).update(folder=Path(folder), network=network)

    @property
    def config(self) -> Config:
        return run_folder.saved_config(self.folder)

    @property
    def curve(self) -> list[dict[str, Any]]:
        """The rows of ``curve.csv``."""
        latest = newest(self.folder)
        return [point.model_dump() for point in Card.read(latest).curve] if latest else []

    @property
    def results(self) -> dict[str, Any] | None:
        """The content of ``results.json``, or None until the run has ended."""
        return Results.read(self.folder).model_dump() if (self.folder / RESULTS).exists() else None

    def agent(self, rules: str | Rules | None = None, seed: int | None = None, **options: Any) -> Any:
        """The newest checkpoint as an agent, under the run's own rules by default. ``options`` are those of `load`."""
        own = {"network": self.network} if self.network else {}
        return load(self.folder, rules or self.config.rules, seed, **own | options)

    def _repr_html_(self) -> str:
        from crazy8_agents.training.figures import run_figure

        rows = Results.read(self.folder).rows() if self.results else []
        return notebook_view(str(self.folder), run_figure(self.curve, self.config), rows)


def notebook_view(title: str, picture: bytes, rows: list[list[str]]) -> str:
    lines = []
    for number, row in enumerate(rows):
        tag = "td" if number else "th"
        lines.append("<tr>" + "".join(f"<{tag}>{html.escape(cell)}</{tag}>" for cell in row) + "</tr>")
    image = f'<img alt="learning curve" width="600" src="data:image/png;base64,{base64.b64encode(picture).decode()}">'
    return f"<div><p><b>{html.escape(title)}</b></p>{image}<table>{''.join(lines)}</table></div>"
