"""The table as plain text, complete enough for a reader who has never seen the game to make a move."""

from crazy8_env.cards import CARD_NAMES, RANKS
from crazy8_env.render import words
from crazy8_env.render.view import View

_TURNS_SHOWN = 60


def describe(view: View) -> str:
    turns = words.turns_in_words(view, _TURNS_SHOWN + 1)
    if len(turns) > _TURNS_SHOWN:
        turns[0] = "..."
    drawn = f", having drawn {view.draws}" if view.draws and view.phase == "play" else ""
    lines = [
        f"Crazy Eights ({view.rules})",
        "Cards are rank and suit: TH is the ten of hearts.",
        *words.rules_in_words(view.rules),
        "",
        f"Hand {view.hand_number} so far:" if view.rules.is_match else "This hand so far:",
        *(f"  {turn}" for turn in turns),
        "",
        f"Players (play goes {'down' if view.direction > 0 else 'up'} this list):",
        *(f"  {_seat_line(view, index)}" for index in range(len(view.seats))),
        "",
        f"Stock: {words.count_of(view.stock_size, 'card')}",
        f"Discards, oldest first: {_names(view.discards)}",
        f"Top card: {CARD_NAMES[view.top]} ({words.suit_in_words(view)})",
    ]
    if view.gains:
        lines.append(f"{words.scoring_in_words(view)}.")
    lines.append(f"{words.status(view)}{drawn}.")
    if view.legal:
        lines.append(f"Legal actions: {words.legal_in_words(view)}")
    return "\n".join(lines)


def _seat_line(view: View, index: int) -> str:
    seat = view.seats[index]
    notes = ["you", *seat.badges] if index == view.viewer else [*seat.badges]
    if view.rules.countdown:
        notes.append(f"{RANKS[seat.wild_rank]} wild")
    who = f"{seat.name} ({', '.join(notes)})" if notes else seat.name
    held = words.count_of(seat.size, "card") + (f": {_names(seat.cards)}" if seat.cards else "")
    return "; ".join([f"{who} holds {held}", *seat.clues])


def _names(cards: list[int]) -> str:
    return " ".join(CARD_NAMES[card] for card in cards)
