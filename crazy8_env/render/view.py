"""All that a renderer may show. Hidden cards are left out here, so that no renderer can leak them."""

from collections.abc import Sequence
from typing import NamedTuple

from crazy8_env.cards import SUIT_NAMES
from crazy8_env.game import Game
from crazy8_env.support.names import printable


class SeatView(NamedTuple):
    name: str
    size: int
    cards: list[int] | None  # by suit and then rank, if they may be seen
    wild_rank: int
    active: bool
    badges: list[str]
    clues: list[str]


class View:
    """A game as ``seat`` sees it, or with all cards open for None."""

    def __init__(self, game: Game, seat: int | None, names: Sequence[str] = ()) -> None:
        table, rules = game.table(), game.rules
        known = game.layout.unpack(game.observe(0)["observation"])  # only its public fields are read
        self.rules, self.viewer, self.history = rules, seat, game.history()
        self.discards, self.stock_size = table.discards, len(table.stock)
        self.top, self.top_wild, self.suit = table.discards[-1], table.top_wild, table.suit
        self.phase, self.player, self.direction = table.phase, table.player, table.direction
        self.penalty, self.draws, self.hands_played = table.penalty, table.draws, table.hands_played
        self.winners, self.truncated, self.blocked, self.forfeited = (
            table.winners,
            game.truncated,
            game.blocked,
            game.forfeited,
        )
        self.legal = game.legal_actions() if seat in (None, table.player) else []
        self.seats = []
        for index, hand in enumerate(table.hands):
            badges = ["dealer"] * (index == table.dealer) + ["winner"] * (index in table.winners)
            badges += [f"score {table.scores[index]}"] * (rules.is_match or table.scores[index] > 0)
            badges += [f"level {table.levels[index]}"] * rules.countdown
            clues = [
                f"{label} {', '.join(SUIT_NAMES[suit] for suit in suits)}"
                for label, field in (("called", "called"), ("drew or passed on", "drew_on"))
                if len(suits := known[field][index].nonzero()[0])
            ]
            cards = sorted(hand, key=lambda card: (card % 4, card)) if seat in (None, index) else None
            name = printable(names[index])[:40] if names else f"player_{index}"
            active = index == table.player and not game.over
            self.seats.append(SeatView(name, len(hand), cards, table.wild_ranks[index], active, badges, clues))
