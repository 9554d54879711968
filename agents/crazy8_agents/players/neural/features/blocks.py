"""The named blocks of features, and where a choice of them lies in a row.

A checkpoint names its blocks, so a block never changes: to change features, add a block.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from crazy8_env.support.checks import unknown

ONE = 32  # stands for 1.0
MAX_MOVES = 20  # twelve of the suit, three of the rank, four wilds, and draw or pass
_ALIGNMENT = 16  # each part is padded with zeros to a multiple of this, which matrix products prefer

POSITION, HIDDEN, MOVE = PARTS = ("position", "hidden", "move")
"""What the player to act knows; what only a critic may read; and what is told of each legal action."""


class Block(NamedTuple):
    part: str
    width: int


BLOCKS = {
    "holdings": Block(POSITION, 80),
    "suits": Block(POSITION, 12),
    "clues": Block(POSITION, 92),
    "chances": Block(POSITION, 11),
    "situation": Block(POSITION, 23),
    "standing": Block(POSITION, 5),
    "prospects": Block(POSITION, 58),
    "stakes": Block(POSITION, 19),
    "control": Block(POSITION, 20),
    "next_hand": Block(HIDDEN, 82),
    "other_hands": Block(HIDDEN, 10),
    "table_totals": Block(HIDDEN, 16),
    "kinds": Block(HIDDEN, 20),
    "move_kind": Block(MOVE, 8),
    "move_suit": Block(MOVE, 33),
    "move_height": Block(MOVE, 7),
    "move_replies": Block(MOVE, 16),
}


class Features(Mapping[str, slice]):
    """Each chosen block's slice: of the row or, for a block about moves, of each move's slot.

    A row holds the position, the hidden part, and then a slot for each legal action in order of id.
    """

    def __init__(self, blocks: Sequence[str] = tuple(BLOCKS)) -> None:
        for name in blocks:
            if name not in BLOCKS:
                raise unknown("block of features", name, BLOCKS)
        self._slices: dict[str, slice] = {}
        self.position = slice(0, self._place(blocks, POSITION, 0))
        self.hidden = slice(self.position.stop, self._place(blocks, HIDDEN, self.position.stop))
        self.move_width = self._place(blocks, MOVE, 0)
        self.moves = slice(self.hidden.stop, self.hidden.stop + MAX_MOVES * self.move_width)
        self.row_width = self.moves.stop

    def _place(self, chosen: Sequence[str], part: str, at: int) -> int:
        """Lay out a part's blocks from ``at`` on, and return where the part ends."""
        for name, block in BLOCKS.items():
            if name in chosen and block.part == part:
                self._slices[name] = slice(at, at := at + block.width)
        return at + -at % _ALIGNMENT

    def __getitem__(self, name: str) -> slice:
        return self._slices[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._slices)

    def __len__(self) -> int:
        return len(self._slices)
