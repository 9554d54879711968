"""What the player to act may do."""

from crazy8_env.cards import ACE, ANNOUNCE, CALL, DRAW, PASS
from crazy8_env.engine.jit.bits import of_rank, of_suit, rank_of
from crazy8_env.engine.jit.compiler import inlined
from crazy8_env.engine.piles import can_draw
from crazy8_env.engine.state import ADDING, ANNOUNCING, CALLING, PLAYING, Seat, State


@inlined
def wild_rank(seat: Seat) -> int:
    return ACE if seat.level == 1 else max(seat.level - 2, 0)


@inlined
def playable(game: State, seat: Seat) -> int:
    """Every card that this player could lay now, held or not."""
    if game.penalty:
        return of_rank(game.rules.draw_two_rank)
    same_rank = 0 if game.top_wild else of_rank(rank_of(game.top))
    return of_rank(wild_rank(seat)) | of_suit(game.suit) | same_rank


@inlined
def may_pass_by_choice(game: State) -> bool:
    return game.rules.voluntary_draw & (game.draws >= game.rules.draw_limit)


@inlined
def legal_actions(game: State) -> int:
    """The legal actions as a bit set, which is empty once the episode is over."""
    seat = game.seats[game.player]
    if game.phase == PLAYING:
        return _turn_actions(game, seat)
    if game.phase == ADDING:
        return seat.hand.once & of_rank(rank_of(game.top)) | 1 << PASS
    if game.phase == CALLING:
        return ((1 << game.rules.suits) - 1) << CALL
    if game.phase == ANNOUNCING:
        return 1 << ANNOUNCE | 1 << PASS
    return 0


@inlined
def _turn_actions(game: State, seat: Seat) -> int:
    cards = seat.hand.once & playable(game, seat)
    may_decline = (cards == 0) | game.rules.voluntary_draw
    if game.penalty:
        return cards | may_decline << DRAW
    may_draw = may_decline & can_draw(game) & (game.draws < game.rules.draw_limit)
    may_pass = (not may_draw) & ((cards == 0) | may_pass_by_choice(game))
    return cards | may_draw << DRAW | may_pass << PASS
