"""What an attentive player remembers of each seat. It rests on public events alone, and no rule depends on it."""

from crazy8_env.engine.jit.bits import count, of_rank, of_suit, rank_of, suit_of
from crazy8_env.engine.jit.compiler import compiled, inlined
from crazy8_env.engine.legal import wild_rank
from crazy8_env.engine.state import NO_RANK, Seat, State


@inlined
def forget_lacks(seat: Seat) -> None:
    seat.lacks_ranks = seat.lacks_suits = seat.lacks_except = 0


@inlined
def note_no_play(game: State, seat: Seat, forced: bool) -> None:
    """The seat draws or passes. If the rules allowed that only without a playable card, everyone knows it has none."""
    if not game.penalty:
        seat.drew_on[game.suit] = seat.size
    if not forced:
        return
    if seat.lacks_except:
        forget_lacks(seat)
    if game.penalty:
        seat.lacks_ranks |= 1 << game.rules.draw_two_rank
    else:
        seat.lacks_ranks |= 1 << wild_rank(seat) | (not game.top_wild) << rank_of(game.top)
        seat.lacks_suits |= 1 << game.suit


@inlined
def note_play(seat: Seat, card: int) -> None:
    """The card has just left the hand. If it may have been old or newly drawn, assume whichever tells less."""
    for suit in range(4):
        seat.drew_on[suit] = min(max(seat.drew_on[suit] - (suit != suit_of(card)), 0), seat.size)
    seat.lacks_except -= (seat.lacks_ranks >> rank_of(card) | seat.lacks_suits >> suit_of(card)) & 1
    if seat.lacks_except >= seat.size:
        forget_lacks(seat)


@compiled
def lacked_cards(seat: Seat) -> int:
    """The cards of which the seat holds ``lacks_except`` at most."""
    cards = 0
    if seat.lacks_ranks:
        for rank in range(NO_RANK):
            cards |= of_rank(rank) * (seat.lacks_ranks >> rank & 1)
        for suit in range(4):
            cards |= of_suit(suit) * (seat.lacks_suits >> suit & 1)
    return cards


@compiled
def keeps_to_clues(seat: Seat) -> bool:
    lacked = lacked_cards(seat)
    return count(seat.hand.once & lacked) + count(seat.hand.twice & lacked) <= seat.lacks_except
