"""The table as plain text, complete enough for a reader who has never seen the game to make a move."""

from crazy8_env.cards import CARD_NAMES, RANKS
from crazy8_env.render.view import View
from crazy8_env.render.words import count_of, legal_in_words, rules_in_words, status, suit_in_words, turns_in_words

_TURNS_SHOWN = 60


def describe(view: View) -> str:
    def names(cards: list[int]) -> str:
        return " ".join(CARD_NAMES[card] for card in cards)

    lines = [
        f"Crazy Eights ({view.rules})",
        "Cards are rank and suit: TH is the ten of hearts.",
        *rules_in_words(view.rules),
    ]
    turns = turns_in_words(view)
    heading = (
        f"Hand {view.hands_played + (view.phase != 'over' or view.truncated)}" if view.rules.is_match else "This hand"
    )
    lines += [
        "",
        f"{heading} so far:",
        *["  ..."] * (len(turns) > _TURNS_SHOWN),
        *(f"  {t}" for t in turns[-_TURNS_SHOWN:]),
    ]
    lines += ["", f"Players (play goes {'down' if view.direction > 0 else 'up'} this list):"]
    for index, seat in enumerate(view.seats):
        notes = (
            ["you"] * (index == view.viewer) + seat.badges + [f"{RANKS[seat.wild_rank]} wild"] * view.rules.countdown
        )
        held = count_of(seat.size, "card") + (f": {names(seat.cards)}" if seat.cards else "")
        who = f"{seat.name} ({', '.join(notes)})" if notes else seat.name
        lines.append("; ".join([f"  {who} holds {held}", *seat.clues]))
    lines += [
        "",
        f"Stock: {count_of(view.stock_size, 'card')}",
        f"Discards, oldest first: {names(view.discards)}",
        f"Top card: {CARD_NAMES[view.top]} ({suit_in_words(view)})",
        status(view) + f", having drawn {view.draws}" * (view.draws > 0 and view.phase == "play") + ".",
    ]
    return "\n".join(lines + [f"Legal actions: {legal_in_words(view)}"] * bool(view.legal))
