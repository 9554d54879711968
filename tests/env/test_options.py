import dataclasses

import numpy as np
import pytest

import crazy8_env
from crazy8_env import Rules, action_id, action_name


@pytest.mark.parametrize(
    ("preset", "players", "hand_size", "decks"),
    [
        ("bicycle", 2, 5, 1),
        ("bicycle", 7, 5, 1),
        ("bicycle", 8, 5, 2),
        ("traditional", 2, 7, 1),
        ("traditional", 3, 5, 2),
        ("pagat", 2, 7, 1),
        ("house", 4, 5, 1),
        ("countdown", 4, 8, 1),
        ("countdown", 5, 8, 2),
    ],
)
def test_presets_size_the_deal(preset, players, hand_size, decks):
    rules = Rules.of(preset, num_players=players)
    assert (rules.hand_size, rules.decks) == (hand_size, decks)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"num_players": 9, "decks": 1}, "num_players=9 and hand_size=5 .* decks=1"),
        ({"hand_size": 44}, "hand_size=44"),
        ({"skip_rank": "Q", "reverse_rank": "q"}, "skip_rank and reverse_rank"),
        ({"draw_two_rank": 8}, "draw_two_rank cannot be 8"),
        ({"rules": "pagat", "draw_limit": 3}, "draw_limit .* draw_ends_turn"),
        ({"rules": "countdown", "reshuffle": False}, "countdown needs reshuffle"),
        ({"rules": "countdown", "target_score": 100}, "countdown needs target_score"),
        ({"rules": "countdown", "num_hands": 2}, "countdown needs num_hands"),
        ({"rules": "countdown", "reward": "points"}, "countdown needs reward"),
        ({"rules": "countdown", "hand_size": 5}, "countdown needs hand_size"),
        ({"num_players": 1}, "num_players must be .* 2 to 15"),
        ({"num_players": 2.5}, "num_players"),
        ({"decks": True}, "decks"),
        ({"reshuffle": "false"}, "reshuffle must be true or false"),
        ({"skip_rank": "23"}, "skip_rank"),
        ({"num_player": 3}, "did you mean 'num_players'"),
        ({"rules": "bicylce"}, "did you mean 'bicycle'"),
        ({"reward": "point"}, "did you mean 'points'"),
        ({"on_illegal": "ignore"}, "on_illegal"),
    ],
)
def test_refusals_name_the_options_at_fault(options, words):
    for make in (crazy8_env.env, lambda **options: crazy8_env.batch_env(4, **options)):
        with pytest.raises(ValueError, match=words):
            make(**options)


def test_options_override_presets_and_other_rules():
    house = Rules.of("House", last_card=False, skip_rank=10, num_players=np.int64(3))
    assert (house.last_card, house.multi_play, house.skip_rank) == (False, True, "T")
    assert str(house) == "house, 3 players, skip_rank=T, last_card=False"
    assert crazy8_env.env(house, reward="points").rules == dataclasses.replace(house, reward="points")
    with pytest.raises(dataclasses.FrozenInstanceError):
        house.decks = 2


def test_actions_convert_to_and_from_names():
    assert [action_id(action_name(action)) for action in range(59)] == list(range(59))
    assert [action_id(name) for name in ("10h", "TH", "t♥", " 10 ♥️ ")] == [34] * 4
    assert [action_name(action) for action in (0, 51, 56)] == ["2C", "AS", "call hearts"]
    with pytest.raises(ValueError, match="'1H' names no card"):
        action_id("1H")
