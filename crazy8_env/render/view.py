"""The one description of a position, from which the text, the terminal, the picture and the page are all made.

Hidden cards are left out here, so that no renderer can leak them.
"""

from collections.abc import Sequence
from typing import NamedTuple

from crazy8_env.cards import RANK_POINTS, SUIT_NAMES
from crazy8_env.engine.state import HAND_ENDED
from crazy8_env.render.viewable import Viewable
from crazy8_env.support.names import printable

_LONGEST_NAME = 40
_CLUES = {"called": "called", "drew_on": "drew or passed on"}


class SeatView(NamedTuple):
    name: str
    size: int
    cards: list[int] | None  # by suit and then rank, if they may be seen
    points: int | None  # in those cards, once the hand has ended
    score: int
    wild_rank: int
    active: bool
    badges: list[str]
    clues: list[str]


class View:
    """A game as ``seat`` sees it, or with all cards open for None. A hand that has ended lies open to everyone.

    ``between_hands`` says that ``game`` is an `as_last_hand` copy of a match that goes on.
    """

    def __init__(
        self, game: Viewable, seat: int | None, names: Sequence[str] = (), between_hands: bool = False
    ) -> None:
        if seat is not None:
            game = game.as_seen_by(seat)
        table, rules = game.table(), game.rules
        self.rules, self.viewer, self.history = rules, seat, game.history()
        self.discards, self.stock_size = table.discards, len(table.stock)
        self.top, self.top_wild, self.suit = table.discards[-1], table.top_wild, table.suit
        self.phase, self.player, self.direction = table.phase, table.player, table.direction
        self.penalty, self.draws = table.penalty, table.draws
        self.legal = game.legal_actions() if seat in (None, table.player) else []

        self.hand_over, self.between_hands = game.over, between_hands
        self.truncated, self.blocked, self.forfeited = game.truncated, game.blocked, game.forfeited
        self.counted = game.terminated and not game.forfeited  # whether the hand was scored
        self.hand_number = table.hands_played + (not self.counted)
        self.winners = [] if between_hands else table.winners
        self.gains = {}  # what each winner of the hand scored
        if self.counted and not rules.countdown:
            self.gains = {index: points for index, points in enumerate(game.net_points) if points >= 0}

        known = game.layout.unpack(game.observe(0)["observation"])  # only its public fields are read
        self.seats = []
        for index, name in enumerate(seat_names(names, rules.num_players)):
            hand, score = table.hands[index], table.scores[index]
            shown = game.over or seat in (None, index)
            badges = {
                "dealer": index == table.dealer,
                "winner": index in self.winners,
                f"score {score}": rules.is_match or score > 0,
                f"level {table.levels[index]}": rules.countdown,
            }
            clues = [
                f"{label} {', '.join(SUIT_NAMES[suit] for suit in suits)}"
                for field, label in _CLUES.items()
                if len(suits := known[field][index].nonzero()[0]) and not game.over
            ]
            seat_view = SeatView(
                name=name,
                size=len(hand),
                cards=sorted(hand, key=lambda card: (card % 4, card)) if shown else None,
                points=sum(RANK_POINTS[card // 4] for card in hand) if game.over else None,
                score=score,
                wild_rank=table.wild_ranks[index],
                active=index == table.player and not game.over,
                badges=[badge for badge, applies in badges.items() if applies],
                clues=clues,
            )
            self.seats.append(seat_view)


def seat_names(names: Sequence[str], players: int) -> list[str]:
    """Names that are short, harmless and different from each other."""
    if not names:
        return [f"player_{seat}" for seat in range(players)]
    short = [printable(name[:_LONGEST_NAME])[:_LONGEST_NAME] for name in names]
    return [f"{name} {seat}" if short.count(name) > 1 else name for seat, name in enumerate(short)]


def watch(game: Viewable, action: int, seat: int | None, names: Sequence[str] = ()) -> list[View]:
    """Make the action, and return what ``seat`` sees come of it.

    That is nothing while another seat is still adding cards. When a match goes on to its next hand it is two views,
    the old hand's end and the new deal, for the engine does both in one step.
    """
    before = game.copy()
    game.repeat(action)
    if game.events & HAND_ENDED and not game.over:
        ending = before.as_last_hand()
        ending.repeat(action)
        return [View(ending, seat, names, between_hands=True), View(game, seat, names)]
    if seat is not None and game.as_seen_by(seat) is not game:
        return []
    return [View(game, seat, names)]
