"""Showing a game to people: as plain text, as a coloured table in the terminal, as a picture, or as a web page."""

from collections.abc import Sequence

import numpy as np

from crazy8_env.render.view import View
from crazy8_env.render.viewable import Viewable

RENDER_MODES = ("ansi", "human", "rgb_array")


def render(game: Viewable, mode: str, seat: int | None, names: Sequence[str] = ()) -> str | np.ndarray | None:
    """The game as ``seat`` sees it, or with all cards open for None. Each mode loads its libraries when first used."""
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
