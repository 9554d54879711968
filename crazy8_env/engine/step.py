"""One action, and all that follows from it."""

from crazy8_env.cards import CALL, DRAW, NUM_CARDS, PASS
from crazy8_env.engine.clues import note_no_play, note_play
from crazy8_env.engine.jit.bits import of_rank, rank_of
from crazy8_env.engine.jit.compiler import compiled, inlined
from crazy8_env.engine.legal import may_pass_by_choice, playable, wild_rank
from crazy8_env.engine.piles import can_draw, discard, remove, take
from crazy8_env.engine.score import end_hand, truncate
from crazy8_env.engine.state import ADDING, ANNOUNCING, BLOCKED, CALLING, OVER, PLAYING, Seat, State
from crazy8_env.engine.turns import end_turn


@compiled
def step(game: State, action: int) -> None:
    """Carry out a legal action by the player to act."""
    seat = game.seats[game.player]
    game.events = 0
    game.steps += 1

    if action < NUM_CARDS:
        _play(game, seat, action)
    elif action == DRAW:
        _draw(game, seat)
    elif game.phase == PLAYING:
        _pass(game, seat)
    elif game.phase == ADDING:
        _stop_adding(game, seat)
    elif game.phase == CALLING:
        _call(game, seat, action - CALL)
    else:
        _announce(game, seat, action != PASS)

    if game.reshuffles > game.rules.max_reshuffles and game.phase != OVER:
        _block(game)  # or a player who is behind could draw for ever
    if game.steps >= game.rules.max_steps and game.phase != OVER:
        truncate(game)


@inlined
def _play(game: State, seat: Seat, card: int) -> None:
    remove(seat.hand, card)
    seat.size -= 1
    note_play(seat, card)
    discard(game, card)
    game.top_wild = rank_of(card) == wild_rank(seat)
    game.played += 1
    game.passes = 0

    if seat.size == 0:
        _go_out(game, seat)
    elif game.rules.multi_play and seat.hand.once & of_rank(rank_of(card)):
        game.phase = ADDING
    else:
        _stop_adding(game, seat)


@inlined
def _go_out(game: State, seat: Seat) -> None:
    """An empty hand wins at once. In Countdown it earns the next level and a new hand, until the level is zero."""
    if game.rules.countdown:
        seat.level -= 1
    if game.rules.countdown and seat.level > 0:
        take(game, seat, seat.level)
        _stop_adding(game, seat)
    else:
        end_hand(game)


@inlined
def _stop_adding(game: State, seat: Seat) -> None:
    if game.top_wild:
        game.phase = CALLING
    else:
        _finish_play(game, seat)


@inlined
def _call(game: State, seat: Seat, suit: int) -> None:
    game.suit = suit
    seat.called = 1 << suit
    _finish_play(game, seat)


@inlined
def _finish_play(game: State, seat: Seat) -> None:
    """A dealer who calls a starter eight has played nothing, and has nothing to announce."""
    if game.rules.last_card and seat.size == 1 and game.played:
        game.phase = ANNOUNCING
    else:
        end_turn(game)


@inlined
def _announce(game: State, seat: Seat, spoke: bool) -> None:
    if not spoke:
        take(game, seat, 2)
    end_turn(game)


@inlined
def _draw(game: State, seat: Seat) -> None:
    note_no_play(game, seat, not game.rules.voluntary_draw)
    take(game, seat, max(game.penalty, 1))
    game.draws += 1
    if game.penalty or game.rules.draw_ends_turn:
        game.penalty = 0
        end_turn(game)


@inlined
def _pass(game: State, seat: Seat) -> None:
    """The hand is blocked once everyone in a row has passed with nothing to draw and nothing to play.

    Only the first of them can have passed by choice, at the draw limit, and that player is now up again.
    """
    note_no_play(game, seat, not may_pass_by_choice(game))
    game.passes = 0 if can_draw(game) else game.passes + 1
    end_turn(game)
    first = game.seats[game.player]
    if game.passes >= game.rules.num_players and not first.hand.once & playable(game, first):
        _block(game)


@inlined
def _block(game: State) -> None:
    game.events |= BLOCKED
    end_hand(game)
