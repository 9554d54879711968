"""``crazy8 replay``."""

import sys
from pathlib import Path
from typing import Any

from crazy8_agents.cli.common import require_new
from crazy8_agents.console import console, progress_bar
from crazy8_env.render.picture import MAX_GIF_ACTIONS, write_gif
from crazy8_env.render.terminal import encodable, show
from crazy8_env.replay import Replay
from crazy8_env.support.checks import whole_number
from crazy8_env.support.files import write_whole
from crazy8_env.support.names import printable


def replay(path: Path, seat: int | None, gif: Path | None, html: Path | None, analyst: str | None) -> None:
    if analyst is not None and not html:
        raise ValueError("--analyse needs --html")
    saved = Replay.load(path)
    if seat is not None:
        whole_number("--seat", seat, 0, saved.game_rules.num_players - 1)
    outputs = [output for output in (gif, html) if output]
    for output in outputs:
        require_new(output)
    if gif:
        saved.check_length(MAX_GIF_ACTIONS, "a GIF")
    if html:
        write_whole(html, saved.page(None if analyst is None else _analysis(saved, analyst), seat))
    if gif:
        write_gif([view for _, view in saved.views(seat)], gif)
    for output in outputs:
        console.print(encodable(printable(f"Saved to {output}"), console))
    if not outputs:
        _step_through(saved, seat)


def _analysis(saved: Replay, analyst: str) -> dict[str, Any]:
    from crazy8_agents.analysis.review import review
    from crazy8_agents.loading.specs import load

    agent = load(analyst, saved.game_rules, 0)
    with progress_bar() as progress:
        task = progress.add_task("analysing", total=1)
        return review(saved, agent, analyst, lambda share: progress.update(task, completed=share))


def _step_through(saved: Replay, seat: int | None) -> None:
    for number, view in saved.views(seat):
        show(view)
        if number < len(saved.actions) and sys.stdin.isatty():
            try:
                typed = console.input(f"{number}/{len(saved.actions)}. Enter for the next, q to quit: ")
            except EOFError:
                return
            if typed.strip().lower() == "q":
                return
