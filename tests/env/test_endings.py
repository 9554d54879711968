"""How a hand that nobody goes out of comes to an end, and who wins it."""

import numpy as np
import pytest

import crazy8_env
from crazy8_env import Game, Rules
from crazy8_env.rules import FULL_DECK_PRESETS
from helpers import play, position


def with_an_empty_stock(hands, rules="pagat", reshuffles=0, **options):
    game = position(hands, "QH", stock="", rules=rules, **options)
    return Game.from_table(**game.table() | {"reshuffles": reshuffles}, rules=game.rules, seed=0)


@pytest.mark.parametrize(("earlier", "blocked"), [(49, False), (50, True)])
def test_the_reshuffle_that_exceeds_the_limit_blocks_the_hand(earlier, blocked):
    game = play(with_an_empty_stock(["KS KC", "2C"], reshuffles=earlier), "draw")
    assert (game.blocked, game.terminated, game.rewards) == (blocked, blocked, [-1, 1] if blocked else [0, 0])
    assert len(game.table().hands[0]) == 3  # the draw is completed first


def test_no_limit_never_blocks_and_a_limit_of_zero_blocks_at_the_first():
    assert not play(with_an_empty_stock(["KS", "2C"], reshuffles=10**6, max_reshuffles=None), "draw").over
    assert play(with_an_empty_stock(["KS", "2C"], max_reshuffles=0), "draw").blocked


def test_silence_on_the_last_card_can_exceed_the_limit():
    assert play(with_an_empty_stock(["5H KS", "2C"], "house", max_reshuffles=0), "5H,pass").blocked


def test_each_hand_of_a_match_counts_its_own_reshuffles():
    game = play(with_an_empty_stock(["KS KC", "2C"], reshuffles=50, num_hands=2), "draw")
    assert (game.blocked, game.over, game.table().reshuffles, game.table().hands_played) == (True, False, 0, 1)


def test_a_block_at_the_last_step_is_an_ending_and_no_truncation():
    game = play(with_an_empty_stock(["KS KC", "2C"], max_reshuffles=0, max_steps=1), "draw")
    assert (game.terminated, game.truncated) == (True, False)


@pytest.mark.parametrize(
    ("levels", "winners"), [([3, 4, 4], [0]), ([4, 4, 4], [1, 2]), ([4, 4, 5], [1]), ([4, 5, 5], [0])]
)
def test_blocked_countdown_goes_to_the_lowest_level_and_then_the_fewest_points(levels, winners):
    game = play(with_an_empty_stock(["KS KC", "2C", "2D"], "countdown", levels=levels, max_reshuffles=0), "draw")
    assert game.blocked and game.table().winners == winners
    assert np.flatnonzero(np.array(game.rewards) > 0).tolist() == winners


def test_a_new_countdown_hand_can_exceed_the_limit_but_the_last_level_needs_none():
    game = play(with_an_empty_stock(["5H", "2C"], "countdown", levels=[4, 4], max_reshuffles=0), "5H")
    assert (game.blocked, game.table().levels, game.rewards) == (True, [3, 4], [1, -1])
    game = play(with_an_empty_stock(["5H", "2C"], "countdown", levels=[1, 1], max_reshuffles=0), "5H")
    assert (game.blocked, game.rewards) == (False, [1, -1])


@pytest.mark.parametrize("reward", ["win", "points"])
def test_a_truncated_game_is_judged_as_if_blocked_but_pays_nothing(reward):
    game = play(position(["4C", "TS", "9S"], "QH", stock="KC 2C", max_steps=1, reward=reward), "draw")
    assert (game.truncated, game.table().winners, game.net_points) == (True, [2], [-5, -1, 6])
    assert game.rewards == [0, 0, 0] == game.table().scores


@pytest.mark.parametrize(("score", "winners"), [(3, [1]), (4, [0, 1]), (5, [0])])
def test_a_truncated_match_goes_to_the_highest_score_with_this_hand_counted(score, winners):
    table = position(["4C", "TS"], "QH", stock="KC 2C").table() | {"scores": [score, 0]}
    game = Game.from_table(**table, rules=Rules(max_steps=1, target_score=100))
    assert play(game, "draw").table().winners == winners


def test_truncated_countdown_goes_to_the_lowest_level():
    assert play(
        position(["KC", "2S"], "QH", rules="countdown", levels=[7, 8], max_steps=1), "draw"
    ).table().winners == [0]


@pytest.mark.parametrize("preset", FULL_DECK_PRESETS)
def test_games_end_although_one_seat_draws_whenever_it_may(preset):
    batch = crazy8_env.batch_env(64, preset)
    step, endings = batch.reset(seed=0), np.zeros(64, int)
    for _ in range(batch.rules.max_steps):
        draws = (step.player == 0) & (step.action_mask[:, 52] == 1)
        step = batch.step(np.where(draws, 52, step.action_mask.argmax(1)))
        endings += step.terminated
        assert not step.truncated.any()
        if endings.all():
            break
    assert endings.all()
