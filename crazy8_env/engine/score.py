"""Ending a hand or an episode: points, winners and rewards."""

from crazy8_env.cards import CARD_NAMES, RANK_POINTS
from crazy8_env.engine.deal import deal, shuffle_pack
from crazy8_env.engine.jit.bits import count, has
from crazy8_env.engine.jit.compiler import compiled, inlined
from crazy8_env.engine.state import HAND_ENDED, OVER, TERMINATED, Seat, State
from crazy8_env.engine.turns import beside

PACK_POINTS = 4 * sum(RANK_POINTS)
# For each binary digit of a card's points, the cards that have it. Six counts then add up any hand.
_WORTH = tuple(
    sum(1 << card for card in range(len(CARD_NAMES)) if RANK_POINTS[card // 4] >> digit & 1) for digit in range(6)
)


@inlined
def points(cards: int) -> int:
    total = 0
    for digit in range(len(_WORTH)):
        total += count(cards & _WORTH[digit]) << digit
    return total


@inlined
def hand_points(seat: Seat) -> int:
    return points(seat.hand.once) + points(seat.hand.twice)


@compiled
def end_hand(game: State) -> None:
    """Settle the hand, then end the episode or pass the deal to the left."""
    _settle(game)
    game.events |= HAND_ENDED
    game.hands_played += 1
    best = 0
    for index in range(game.rules.num_players):
        best = max(best, game.seats[index].score)
    if game.hands_played < game.rules.num_hands and best < game.rules.target_score:
        game.dealer = beside(game, game.dealer, 1)
        shuffle_pack(game)
        deal(game)
        return
    for index in range(game.rules.num_players):
        game.winners |= (game.seats[index].score == best) << index
    game.events |= TERMINATED
    game.phase = OVER


@inlined
def _settle(game: State) -> None:
    """Whoever holds the fewest points wins the hand, and every other player pays each winner the difference."""
    players = game.rules.num_players
    fewest, winners, total = 2 * PACK_POINTS, 0, 0
    for index in range(players):
        held = hand_points(game.seats[index])
        if held < fewest:
            fewest, winners = held, 0
        winners += held == fewest
        total += held
    for index in range(players):
        seat = game.seats[index]
        excess = hand_points(seat) - fewest
        seat.net_points = -excess * winners if excess else total - fewest * players
        seat.score += max(seat.net_points, 0)


@compiled
def forfeit(game: State) -> None:
    """The player to act loses the episode, and pays out the whole pack's points so that it is never a cheap way out."""
    players = game.rules.num_players
    share = PACK_POINTS * game.rules.decks // (players - 1)
    for index in range(players):
        game.seats[index].net_points = -share * (players - 1) if index == game.player else share
    game.winners = (1 << players) - 1 ^ 1 << game.player
    game.events = HAND_ENDED | TERMINATED
    game.phase = OVER


@inlined
def win_share(game: State, seat: int) -> float:
    """A seat's share of a finished episode's one win. A truncated episode is shared by all."""
    if game.winners == 0:
        return 1 / game.rules.num_players
    return has(game.winners, seat) / count(game.winners)


@inlined
def reward(game: State, seat: int) -> float:
    """A seat's reward for the latest step."""
    if game.rules.point_rewards:
        return game.seats[seat].net_points if game.events & HAND_ENDED else 0.0
    if not game.events & TERMINATED:
        return 0.0
    players, winners = game.rules.num_players, count(game.winners)
    return (players * has(game.winners, seat) / winners - 1) / (players - 1)
