"""``crazy8 evaluate``."""

from pathlib import Path
from typing import Any

from crazy8_agents.arena import evaluation, report
from crazy8_agents.arena.leaderboard import FILES
from crazy8_agents.console import console
from crazy8_agents.loading.settings import parse_yaml
from crazy8_env.rules import Rules
from crazy8_env.support.names import printable


def rank(specs: list[str], rules: Rules, deals: str | None, out: Path | None, **settings: Any) -> None:
    folder = out or Path("leaderboard")
    board = evaluation.evaluate(specs, rules, out=folder, **_given(deals), **settings)
    console.print(report.terminal(board.content))
    console.print(printable(f"Written to {folder}: {', '.join(FILES)}"))


def compare(specs: list[str], rules: Rules, deals: str | None, **settings: Any) -> None:
    verdict, details = str(evaluation.compare(specs, rules, **_given(deals), **settings)).split("\n", 1)
    console.print(verdict, style="bold")
    console.print(details)


def _given(deals: str | None) -> dict[str, Any]:
    return {} if deals is None else {"deals": parse_yaml(deals, "--deals")}
