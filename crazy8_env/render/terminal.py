"""The table in colour, for a person at a terminal."""

from rich.console import Console, Group
from rich.panel import Panel
from rich.table import Table
from rich.text import Text

from crazy8_env.cards import RANKS, SUIT_SYMBOLS
from crazy8_env.render.view import SeatView, View
from crazy8_env.render.words import count_of, legal_in_words, status, suit_in_words, turns_in_words


def show(view: View) -> None:
    seats = Table.grid(padding=(0, 2))
    seats.add_column(overflow="fold")
    seats.add_column(justify="right", no_wrap=True)
    for seat in view.seats:
        name = Text(f"{'▶' if seat.active else ' '} {seat.name}", "bold yellow" if seat.active else "")
        notes = [Text("; ".join(seat.badges + seat.clues), "dim")] * bool(seat.badges or seat.clues)
        seats.add_row(name, Text(str(seat.size)), Group(_hand(view, seat), *notes))

    direction = f"   play goes {'↓' if view.direction > 0 else '↑'}" * (len(view.seats) > 2)
    centre = Text.assemble(
        "  ", _card(view.top), f" {suit_in_words(view)}   stock: ", count_of(view.stock_size, "card")
    )
    recent = Text("\n".join(turns_in_words(view)[-len(view.seats) :]), "dim")
    prompt = Text.assemble((status(view), "bold"), f": {legal_in_words(view)}" * bool(view.legal))
    body = Group(recent, "", seats, "", centre + direction, "", prompt)
    console = Console(highlight=False)
    console.print(Panel(body, title=Text(str(view.rules)), border_style="green", width=min(console.width, 100)))


def _hand(view: View, seat: SeatView) -> Text:
    """While a seat is to act, the cards that it cannot play are grey."""
    if seat.cards is None:
        return Text("▮" * seat.size, "blue", overflow="fold")
    return Text(" ").join(_card(card, card in view.legal or not seat.active) for card in seat.cards)


def _card(card: int, bright: bool = True) -> Text:
    ink, paper = "red3" if card % 4 in (1, 2) else "grey0", "grey100" if bright else "grey62"
    return Text(RANKS[card // 4] + SUIT_SYMBOLS[card % 4], f"bold {ink} on {paper}")
