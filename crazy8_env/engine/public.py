"""A game with no names for its hidden parts. Code that is handed one and reads them does not compile."""

from typing import Any

import numba
import numpy as np
from numba.extending import intrinsic

from crazy8_env.engine.state import GAME, SEAT
from crazy8_env.rules import MAX_PLAYERS

type Public = Any
"""A `PUBLIC_GAME` record."""


def _without(kind: np.dtype, hidden: tuple[str, ...], **changed: Any) -> np.dtype:
    """A record type that lies over the same bytes."""
    fields: Any = kind.fields
    names = [name for name in fields if name not in hidden]
    formats, offsets = zip(*(fields[name] for name in names), strict=True)
    formats = tuple(changed.get(name, format_) for name, format_ in zip(names, formats, strict=True))
    return np.dtype({"names": names, "formats": formats, "offsets": offsets, "itemsize": kind.itemsize}, align=True)


PUBLIC_SEAT = _without(SEAT, ("hand", "net_points"))
PUBLIC_GAME = _without(
    GAME, ("rng", "seed", "steps", "reshuffles", "events", "stock", "discards"), seats=(PUBLIC_SEAT, MAX_PLAYERS)
)


@intrinsic
def public(_typing: Any, game: Any) -> Any:
    """The same game as a `PUBLIC_GAME`, at no cost."""
    return numba.from_dtype(PUBLIC_GAME)(game), lambda context, builder, signature, args: args[0]
