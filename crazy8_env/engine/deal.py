"""Starting an episode, and each hand in it."""

from typing import Any

from crazy8_env.cards import EIGHT
from crazy8_env.engine.clues import forget_lacks
from crazy8_env.engine.jit.bits import rank_of
from crazy8_env.engine.jit.compiler import compiled, inlined
from crazy8_env.engine.jit.rng import branch, shuffle
from crazy8_env.engine.piles import add, clear, discard, lay_out, turn_up
from crazy8_env.engine.state import CALLING, State
from crazy8_env.engine.turns import beside, end_turn
from crazy8_env.rules import FIRST_LEVEL


@compiled
def new_episode(game: State, seed: Any) -> None:
    """Shuffle and deal, with the last seat as dealer."""
    open_episode(game, seed)
    deal(game)


@inlined
def next_seed(game: State) -> Any:
    """The seed of the episode that follows this one."""
    return branch(game.seed, -1)


@compiled
def open_episode(game: State, seed: Any) -> None:
    """All that comes before the first deal."""
    game.seed = seed
    game.hands_played = game.winners = game.events = 0
    game.dealer = game.rules.num_players - 1
    for index in range(game.rules.num_players):
        game.seats[index].score = game.seats[index].net_points = 0
    shuffle_pack(game)


@compiled
def shuffle_pack(game: State) -> None:
    """Each hand has a seed of its own, so that earlier play cannot change a duplicate match's later deals."""
    game.rng = branch(game.seed, game.hands_played)
    game.stock_size = 0
    for _ in range(game.rules.decks):
        game.stock_size = lay_out(game.rules.deck, game.stock, game.stock_size)
    shuffle(game, game.stock, game.stock_size)


@compiled
def deal(game: State) -> None:
    """Deal from the full stock, one card at a time from the dealer's left, and turn the starter."""
    _clear_table(game)
    seat = game.dealer
    for _ in range(game.rules.num_players * game.rules.hand_size):
        seat = beside(game, seat, 1)
        add(game.seats[seat].hand, turn_up(game))

    starter, buried = turn_up(game), 0
    while rank_of(starter) == EIGHT and not game.rules.dealer_calls:
        buried += 1
        in_a_loop = buried > game.rules.suits * game.rules.decks  # a small stock's top half may be all eights
        _bury(game, starter, game.stock_size if in_a_loop else game.stock_size // 2)
        starter = turn_up(game)
    discard(game, starter)

    game.player = game.dealer
    game.top_wild = rank_of(starter) == EIGHT
    if game.top_wild:
        game.phase = CALLING
    else:
        game.played = 1  # as if by the dealer
        end_turn(game)


@inlined
def _clear_table(game: State) -> None:
    game.steps = game.reshuffles = game.penalty = game.draws = game.played = game.passes = game.discard_size = 0
    game.direction = 1
    clear(game.discarded)
    for index in range(game.rules.num_players):
        seat = game.seats[index]
        clear(seat.hand)
        forget_lacks(seat)
        seat.size, seat.level, seat.called = game.rules.hand_size, FIRST_LEVEL, 0
        for suit in range(4):
            seat.drew_on[suit] = 0


@inlined
def _bury(game: State, card: int, depth: int) -> None:
    """Slip the card into the stock, under that many others."""
    place = game.stock_size - depth
    for index in range(game.stock_size, place, -1):
        game.stock[index] = game.stock[index - 1]
    game.stock[place] = card
    game.stock_size += 1
