"""Ending a hand or an episode: points, winners and rewards."""

from crazy8_env.cards import CARD_NAMES, RANK_POINTS
from crazy8_env.engine.deal import deal, shuffle_pack
from crazy8_env.engine.jit.bits import count, has, lowest
from crazy8_env.engine.jit.compiler import compiled, inlined
from crazy8_env.engine.state import HAND_ENDED, NO_LIMIT, OVER, TERMINATED, TRUNCATED, Seat, State
from crazy8_env.engine.turns import beside

PACK_POINTS = 4 * sum(RANK_POINTS)
_MORE_THAN_ANY_HAND = 2 * PACK_POINTS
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
    leaders, best = _settle(game)
    for index in range(game.rules.num_players):
        game.seats[index].score += max(game.seats[index].net_points, 0)
    game.events |= HAND_ENDED
    game.hands_played += 1
    if game.hands_played < game.rules.num_hands and best < game.rules.target_score:
        game.dealer = beside(game, game.dealer, 1)
        shuffle_pack(game)
        deal(game)
    else:
        game.winners = leaders
        game.events |= TERMINATED
        game.phase = OVER


@compiled
def truncate(game: State) -> None:
    """Stop the episode with no reward. Its winners and points are those of a hand blocked here."""
    game.winners, _ = _settle(game)
    game.events |= TRUNCATED
    game.phase = OVER


@compiled
def _settle(game: State) -> tuple[int, int]:
    """Every other player pays each of the hand's winners the difference between their hands.

    Returns who would win if the episode ended with that, and the highest score.
    """
    winners = _hand_winners(game)
    fewest, collected = hand_points(game.seats[lowest(winners)]), 0
    for index in range(game.rules.num_players):
        owed = max(hand_points(game.seats[index]) - fewest, 0)  # in Countdown a loser may hold fewer points
        game.seats[index].net_points = -owed * count(winners)
        collected += owed
    leaders, best = 0, 0
    for index in range(game.rules.num_players):
        seat = game.seats[index]
        if has(winners, index):
            seat.net_points = collected
        score = seat.score + max(seat.net_points, 0)
        if score > best:
            leaders, best = 0, score
        leaders |= (score == best) << index
    return winners if game.rules.countdown else leaders, best


@inlined
def _hand_winners(game: State) -> int:
    """The seats at the lowest level that hold the fewest points there. Whoever went out holds none."""
    winners, least = 0, NO_LIMIT
    for index in range(game.rules.num_players):
        seat = game.seats[index]
        burden = seat.level * _MORE_THAN_ANY_HAND + hand_points(seat)
        if burden < least:
            winners, least = 0, burden
        winners |= (burden == least) << index
    return winners


@compiled
def forfeit(game: State) -> None:
    """The player to act loses the episode, and pays out the whole pack's points so that it is never a cheap way out."""
    players = game.rules.num_players
    share = points(game.rules.deck) * game.rules.decks // (players - 1)
    game.winners = 0
    for index in range(players):
        game.seats[index].net_points = -share * (players - 1) if index == game.player else share
        game.winners |= (index != game.player) << index
    game.events = HAND_ENDED | TERMINATED
    game.phase = OVER


@inlined
def win_share(game: State, seat: int) -> float:
    """A seat's share of a finished episode's one win."""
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
