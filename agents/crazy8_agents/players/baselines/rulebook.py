"""A player that follows all the advice that rule books give."""

from crazy8_agents.players.baselines.simple import held, ranked, suit_length, unranked, wilds_of, without_a_card
from crazy8_env.cards import CALL, DRAW, RANK_POINTS
from crazy8_env.engine.jit.bits import ALL_CARDS, has, lowest, rank_of, suit_of
from crazy8_env.engine.jit.compiler import inlined
from crazy8_env.engine.public import Public
from crazy8_env.engine.state import CALLING, Hand, Seat
from crazy8_env.engine.turns import beside

# What each piece of advice is worth, in card points shed.
_PER_CARD_IN_SUIT = 12
_NEXT_PLAYER_DREW = 10
_LEADER_CALLED = 16
_SWITCH_BY_RANK = 3


@inlined
def leader(game: Public) -> Seat:
    """The opponent with the fewest cards, and of those the soonest to play."""
    best = beside(game, game.player, game.direction)
    for distance in range(2, game.rules.num_players):
        other = beside(game, game.player, distance * game.direction)
        if game.seats[other].size < game.seats[best].size:
            best = other
    return game.seats[best]


@inlined
def _suit_merit(game: Public, hand: Hand, rival: Seat, suit: int) -> int:
    """Stay in a long suit, steer to one that the next player drew on, and move off one that the leader called."""
    follower = game.seats[beside(game, game.player, game.direction)]
    return (
        _PER_CARD_IN_SUIT * suit_length(hand, wilds_of(game.seats[game.player]), suit)
        + _NEXT_PLAYER_DREW * (follower.drew_on[suit] > 0)
        + _LEADER_CALLED * (not has(rival.called, suit))
    )


@inlined
def rulebook(game: Public, hand: Hand, legal: int) -> int:
    seat, rival, best = game.seats[game.player], leader(game), 0
    if game.phase == CALLING:
        for suit in range(4):
            if has(legal, CALL + suit):
                best = max(best, ranked(_suit_merit(game, hand, rival, suit), CALL + suit))
        return unranked(best)
    cards, wilds = legal & ALL_CARDS, wilds_of(seat)
    if not cards:
        return without_a_card(game, hand, legal)

    if rival.size <= 2 and cards & wilds:  # an eight is about to cost 50
        cards &= wilds
    elif cards & ~wilds:
        cards &= ~wilds
    elif held(hand, wilds) == 1 and seat.size > 2 and has(legal, DRAW) and not game.penalty:
        return DRAW  # to save the last eight

    while cards:
        card = lowest(cards)
        merit = _suit_merit(game, hand, rival, suit_of(card)) + RANK_POINTS[rank_of(card)]
        best = max(best, ranked(merit + _SWITCH_BY_RANK * (suit_of(card) != game.suit), card))
        cards &= cards - 1
    return unranked(best)
