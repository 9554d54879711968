"""The table as a picture, of one size for all games so that frames make a video."""

import base64
import html
import io
import math
from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path

from PIL import Image, ImageDraw

from crazy8_env.render.sprites import ASPECT, card_face, font, suit_badge
from crazy8_env.render.view import SeatView, View
from crazy8_env.render.words import count_of, scoring_in_words, status, suit_in_force, suit_in_words, turns_in_words

WIDTH, HEIGHT = 1280, 800
MAX_GIF_ACTIONS = 999
_MARGIN, _GAP, _HEADING = 24, 10, 30
_CHALK, _FADED, _GOLD, _PANEL = "#f4f1e4", "#a9cdb8", "#ffd25e", "#0d4029"
Box = tuple[int, int, int, int]  # left, top, width, height


def paint(view: View) -> Image.Image:
    """The viewer sits at the bottom, and the others follow clockwise."""
    image, players = _felt().copy(), len(view.seats)
    for place, box in enumerate(_seat_boxes(players)):
        _paint_seat(image, view, view.seats[((view.viewer or 0) + place) % players], box)
    _paint_centre(image, view)
    return image


def image_tag(view: View) -> str:
    """The picture as HTML that needs no script, so that it shows in any notebook viewer."""
    png = io.BytesIO()
    paint(view).save(png, "PNG")
    source = f"data:image/png;base64,{base64.b64encode(png.getvalue()).decode()}"
    return f'<img src="{source}" alt="{html.escape(status(view))}" width="{WIDTH * 5 // 8}" style="max-width: 100%">'


def write_gif(views: Sequence[View], path: Path) -> None:
    frames = (paint(view).quantize(method=Image.Quantize.FASTOCTREE) for view in views)
    durations = [3000 if view.hand_over or view is views[-1] else 700 for view in views]
    with path.open("xb") as file:
        next(frames).save(file, "GIF", save_all=True, append_images=frames, duration=durations, loop=0, optimize=False)


@cache
def _felt() -> Image.Image:
    image = Image.new("RGB", (WIDTH, HEIGHT), "#3b2616")
    ImageDraw.Draw(image).rounded_rectangle((8, 8, WIDTH - 9, HEIGHT - 9), 26, "#17603c", "#0a3320", 3)
    return image


@cache
def _seat_boxes(players: int) -> list[Box]:
    """The bottom, up the left side, along the top, and down the right."""
    each_side = 0 if players < 4 else min((players + 1) // 4, 4)
    on_top = players - 1 - 2 * each_side
    inner, top_height, bottom_height, side_width = WIDTH - 2 * _MARGIN, 150 if players < 11 else 120, 170, 330
    side_top = _MARGIN + top_height + _GAP
    side_room = HEIGHT - _MARGIN - bottom_height - side_top

    def strip(start: int, room: int, parts: int, most: int) -> list[tuple[int, int]]:
        size = min((room + _GAP) // max(parts, 1), most)
        return [(start + (room + _GAP - parts * size) // 2 + part * size, size - _GAP) for part in range(parts)]

    side, top = strip(side_top, side_room - _GAP, each_side, 220), strip(_MARGIN, inner, on_top, 900)
    return [
        (_MARGIN, HEIGHT - _MARGIN - bottom_height, inner, bottom_height),
        *((_MARGIN, y, side_width, height) for y, height in reversed(side)),
        *((x, _MARGIN, width, top_height) for x, width in top),
        *((WIDTH - _MARGIN - side_width, y, side_width, height) for y, height in side),
    ]


def _paint_seat(image: Image.Image, view: View, seat: SeatView, box: Box) -> None:
    left, top, width, height = box
    lit = seat.active or "winner" in seat.badges
    ImageDraw.Draw(image).rounded_rectangle(
        (left, top, left + width, top + height), 12, _PANEL, _GOLD if lit else _PANEL, 2
    )
    size = 17 if width > 260 else 14
    used = _write(image, seat.name, left + 10, top + 6, size, _GOLD if lit else _CHALK, width * 0.5, 0)
    held = count_of(seat.points, "point") if seat.points else count_of(seat.size, "card")
    notes = " · ".join([held, *seat.badges])
    _write(image, notes, left + width - 10, top + 9, size - 3, _FADED, width - used - 28, 1)
    cards: Sequence[int | None] = seat.cards or [None] * seat.size
    dimmed = [card is not None and seat.active and card not in view.legal for card in cards]
    _fan(image, cards, dimmed, (left + 8, top + _HEADING, width - 16, height - _HEADING - 8))


def _fan(image: Image.Image, cards: Sequence[int | None], dimmed: list[bool], box: Box) -> None:
    """Overlap the cards in as many rows as makes them largest, with every rank and suit in sight."""
    if not cards:
        return
    left, top, width, height = box
    shown, row_shown = (0.12 if cards[0] is None else 0.48), 0.86  # of a covered card, in card widths

    def card_width(rows: int) -> int:
        across = width / (1 + shown * (math.ceil(len(cards) / rows) - 1))
        return int(min(across, height / (ASPECT + row_shown * (rows - 1)), 88))

    rows = max(range(1, 6), key=card_width)
    size, per_row = card_width(rows), math.ceil(len(cards) / rows)
    pitch = min((width - size) / max(per_row - 1, 1), size * (0.4 if cards[0] is None else 1.06))
    x = left + (width - size - pitch * (per_row - 1)) / 2
    y = top + (height - size * (ASPECT + row_shown * (rows - 1))) / 2
    for index, card in enumerate(cards):
        row, column = divmod(index, per_row)
        _place(image, card_face(card, size, dimmed[index]), x + column * pitch, y + row * size * row_shown)


def _paint_centre(image: Image.Image, view: View) -> None:
    x, y, size, room = WIDTH // 2, 250, 104, 540
    _write(image, str(view.rules), x, y - 48, 15, _FADED, room)
    ImageDraw.Draw(image).rounded_rectangle((x - 210, y, x - 211 + size, y + size * ASPECT), 10, None, _PANEL, 3)
    for layer in range(min(math.ceil(view.stock_size / 6), 5)):
        _place(image, card_face(None, size), x - 210 - 2 * layer, y - 2 * layer)
    under = view.discards[-3:]
    for depth, card in enumerate(under, 1 - len(under)):
        _place(image, card_face(card, size, depth < 0), x - 40 + 12 * depth, y)
    if suit_in_force(view) is not None:
        _place(image, suit_badge(view.suit, 84), x + 116, y + 32)
    labels = {-158: f"stock: {view.stock_size}", 6: f"discards: {len(view.discards)}", 158: suit_in_words(view)}
    for offset, label in labels.items():
        _write(image, label, x + offset, y + 158, 16, _FADED, 150)

    _write(image, status(view), x, y + 200, 24, _GOLD, room)
    lines = [(turn, _CHALK) for turn in turns_in_words(view, 3)]
    if view.gains:
        lines.append((scoring_in_words(view), _GOLD))
    elif len(view.seats) > 2:
        lines.append((f"play goes {'clockwise' if view.direction > 0 else 'anticlockwise'}", _FADED))
    for line, (text, colour) in enumerate(lines):
        _write(image, text, x, y + 244 + 23 * line, 16, colour, room)


def _place(image: Image.Image, sprite: Image.Image, x: float, y: float) -> None:
    image.paste(sprite, (round(x), round(y)), sprite)


def _write(
    image: Image.Image, text: str, x: int, y: int, size: int, colour: str, room: float, align: float = 0.5
) -> int:
    """Write one line, with ``align`` of it left of ``x``. Returns its width."""
    stencil = _stencil(text, size, room)
    image.paste(colour, (round(x - align * stencil.width), y), stencil)
    return stencil.width


@lru_cache(maxsize=512)
def _stencil(text: str, size: int, room: float) -> Image.Image:
    if (length := font(size).getlength(text)) > room:
        text = text[: max(int(len(text) * room / length) - 3, 0)] + "..."
    stencil = Image.new("L", (math.ceil(font(size).getlength(text)) + 1, round(size * 1.4)))
    ImageDraw.Draw(stencil).text((0, 0), text, 255, font(size))
    return stencil
