"""Cards and suit symbols, drawn large and scaled down for smooth edges. They need no font or image file."""

import math
from collections.abc import Sequence
from functools import lru_cache

from PIL import Image, ImageDraw, ImageFont

from crazy8_env.cards import RANKS

_RED, _BLACK = "#c62828", "#1c1c22"
_SCALE = 4
ASPECT = 1.42


@lru_cache(maxsize=64)
def font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size)


def ink(suit: int) -> str:
    return _RED if suit in (1, 2) else _BLACK


def _heart() -> list[tuple[float, float]]:
    angles = [step * math.tau / 72 for step in range(72)]
    height = (13, -5, -2, -1)
    return [
        (math.sin(t) ** 3 * 0.95, -0.16 - sum(h * math.cos(k * t) for k, h in enumerate(height, 1)) / 15)
        for t in angles
    ]


def _draw_suit(draw: ImageDraw.ImageDraw, suit: int, x: float, y: float, radius: float) -> None:
    stem = [(0, 0.0), (0.1, 0.65), (0.36, 1), (-0.36, 1), (-0.1, 0.65)]
    shapes: list[list[Sequence[tuple[float, float]]]] = [
        [stem],
        [[(0, -1), (0.78, 0), (0, 1), (-0.78, 0)]],
        [_heart()],
        [[(0.95 * u, -0.82 * v - 0.2) for u, v in _heart()], stem],
    ]
    for shape in shapes[suit]:
        draw.polygon([(x + u * radius, y + v * radius) for u, v in shape], fill=ink(suit))
    for u, v, size in ((0, -0.52, 0.45), (-0.5, 0.2, 0.45), (0.5, 0.2, 0.45), (0, 0, 0.25)) * (suit == 0):
        draw.ellipse([c + (w + side * size) * radius for side in (-1, 1) for c, w in ((x, u), (y, v))], fill=ink(suit))


@lru_cache(maxsize=8)
def suit_badge(suit: int, size: int) -> Image.Image:
    image = Image.new("RGBA", (size * _SCALE, size * _SCALE))
    draw, centre = ImageDraw.Draw(image), size * _SCALE / 2
    draw.ellipse((0, 0, image.width - 1, image.height - 1), fill="#fffdf6")
    _draw_suit(draw, suit, centre, centre, centre * 0.6)
    return image.reduce(_SCALE)


@lru_cache(maxsize=1024)
def card_face(card: int | None, width: int, dimmed: bool = False) -> Image.Image:
    """The back of a card for None. Rank and suit lie in the left half, which a fanned hand leaves uncovered."""
    w = width * _SCALE
    h = round(width * ASPECT) * _SCALE
    image = Image.new("RGBA", (w, h))
    draw = ImageDraw.Draw(image)
    draw.rounded_rectangle((0, 0, w - 1, h - 1), w * 0.1, "#c9cdc4" if dimmed else "#fffdf6", "#5c6660", _SCALE)
    if card is None:
        draw.rounded_rectangle((w * 0.09, w * 0.09, w * 0.91, h - w * 0.09), w * 0.05, "#27478f")
        for radius in (0.3, 0.2, 0.1):
            draw.regular_polygon((w / 2, h / 2, w * radius), 4, 45, outline="#8fa9e3", width=max(w // 50, 1))
    else:
        rank, suit = RANKS[card // 4].replace("T", "10"), card % 4
        size = round(w * (0.42 if len(rank) == 1 else 0.36))
        draw.text((w * 0.25, w * 0.27), rank, ink(suit), font(size), "mm", stroke_width=max(w // 90, 1))
        _draw_suit(draw, suit, w * 0.25, w * 0.64, w * 0.15)
        _draw_suit(draw, suit, w * 0.68, h - w * 0.36, w * 0.22)
    return image.reduce(_SCALE)
