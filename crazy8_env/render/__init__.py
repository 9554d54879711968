"""Showing a game to people: as plain text, as a coloured table in the terminal, or as a picture."""

from collections.abc import Sequence

import numpy as np

from crazy8_env.game import Game

RENDER_MODES = ("ansi", "human", "rgb_array")


def render(game: Game, mode: str, seat: int | None, names: Sequence[str] = ()) -> str | np.ndarray | None:
    """The game as ``seat`` sees it, or with all cards open for None. Each mode loads its libraries when first used."""
    from crazy8_env.render.view import View

    view = View(game, seat, names)
    if mode == "ansi":
        from crazy8_env.render.text import describe

        return describe(view)
    if mode == "rgb_array":
        from crazy8_env.render.picture import paint

        return np.array(paint(view))
    from crazy8_env.render.terminal import show

    show(view)
    return None
