"""The table in colour, for a person at a terminal."""

from typing import NamedTuple

from rich.console import Console, Group
from rich.panel import Panel
from rich.table import Table
from rich.text import Text

from crazy8_env.cards import RANKS, SUIT_SYMBOLS, SUITS
from crazy8_env.render import words
from crazy8_env.render.view import SeatView, View


class Symbols(NamedTuple):
    suits: str
    card_back: str
    to_act: str
    down: str
    up: str


_UNICODE, _ASCII = Symbols(SUIT_SYMBOLS, "▮", "▶", "↓", "↑"), Symbols(SUITS, "#", ">", "down", "up")


def show(view: View) -> None:
    console = Console(highlight=False)
    symbols = _ASCII if console.options.ascii_only else _UNICODE

    def text(content: str, style: str = "") -> Text:
        return Text(encodable(content, console), style)

    seats = Table.grid(padding=(0, 2))
    seats.add_column(overflow="fold")
    seats.add_column(justify="right", no_wrap=True)
    seats.add_column(overflow="fold")
    for seat in view.seats:
        name = text(f"{symbols.to_act} {seat.name}", "bold yellow") if seat.active else text(f"  {seat.name}")
        lines = [_hand(view, seat, symbols)]
        if notes := seat.badges + seat.clues:
            lines.append(text("; ".join(notes), "dim"))
        seats.add_row(name, str(seat.size), Group(*lines))

    stock = words.count_of(view.stock_size, "card")
    centre = Text.assemble("  ", _card(view.top, symbols), f" {words.suit_in_words(view)}   stock: {stock}")
    if len(view.seats) > 2:
        centre.append(f"   play goes {symbols.down if view.direction > 0 else symbols.up}")
    prompt = text(words.status(view), "bold")
    if view.legal:
        prompt = Text.assemble(prompt, f": {words.legal_in_words(view)}")
    if view.gains:
        prompt = Text.assemble(text(words.scoring_in_words(view)), "\n", prompt)
    recent = text("\n".join(words.turns_in_words(view, len(view.seats))), "dim")
    body = Group(recent, "", seats, "", centre, "", prompt)
    console.print(Panel(body, title=Text(str(view.rules)), border_style="green", width=min(console.width, 100)))


def encodable(text: str, console: Console) -> str:
    """The text with an escape for each character that the console's encoding lacks."""
    return text.encode(console.encoding, "backslashreplace").decode(console.encoding)


def _hand(view: View, seat: SeatView, symbols: Symbols) -> Text:
    """While a seat is to act, the cards that it cannot play are grey."""
    if seat.cards is None:
        return Text(symbols.card_back * seat.size, "blue")
    hand = Text(" ").join(_card(card, symbols, card in view.legal or not seat.active) for card in seat.cards)
    if seat.points:
        hand.append(f"  {words.count_of(seat.points, 'point')}")
    return hand


def _card(card: int, symbols: Symbols, bright: bool = True) -> Text:
    rank, suit = divmod(card, 4)
    ink, paper = "red3" if SUITS[suit] in "DH" else "grey0", "grey100" if bright else "grey62"
    return Text(RANKS[rank] + symbols.suits[suit], f"bold {ink} on {paper}")
