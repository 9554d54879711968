"""``crazy8 replay``."""

import sys
from pathlib import Path

from crazy8_agents.cli.common import require_new
from crazy8_agents.console import console
from crazy8_env.render import render
from crazy8_env.replay import Replay
from crazy8_env.rules import Rules
from crazy8_env.support.checks import whole_number
from crazy8_env.support.names import printable


def replay(path: Path, seat: int | None, gif: Path | None) -> None:
    saved = Replay.load(path)
    if seat is not None:
        whole_number("--seat", seat, 0, Rules.of(**saved.rules).num_players - 1)
    if gif:
        from crazy8_env.render.picture import write_gif

        require_new(gif)
        write_gif(saved, seat, gif)
        console.print(printable(f"Saved to {gif}"))
        return
    for number, game in enumerate(saved.positions()):
        render(game, "human", seat, saved.players)
        if number < len(saved.actions) and sys.stdin.isatty():
            try:
                if (
                    console.input(f"{number}/{len(saved.actions)}. Enter for the next, q to quit: ").strip().lower()
                    == "q"
                ):
                    return
            except EOFError:
                return
