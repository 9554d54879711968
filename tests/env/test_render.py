"""What the text, the terminal and the picture show."""

import numpy as np
import pytest
from hypothesis import given, settings

from crazy8_env import Game, Rules, action_id
from crazy8_env.render import render
from helpers import (
    any_rules,
    dealt,
    legal,
    mid_game,
    play,
    position,
    seeds,
    with_other_hidden_cards,
)


@settings(max_examples=25)
@given(any_rules, seeds)
def test_a_seats_view_shows_nothing_hidden(rules, seed):
    game = mid_game(rules, seed)
    twin = with_other_hidden_cards(game, seat := seed % rules.num_players, seed)
    for mode in ("ansi", "rgb_array"):
        assert np.array_equal(render(game, mode, seat), render(twin, mode, seat))


@settings(max_examples=15)
@given(any_rules, seeds)
def test_the_open_view_shows_every_hand_and_the_legal_actions(rules, seed):
    game = mid_game(rules, seed)
    text = render(game, "ansi", None)
    held = [line.split(": ")[1].split(";")[0].split() for line in text.splitlines() if " holds " in line]
    assert [sorted(map(action_id, names)) for names in held] == game.table().hands
    assert text.endswith(f"Legal actions: {legal(game)}")
    assert render(game, "rgb_array", None).shape == (800, 1280, 3)


def test_the_text_view_tells_the_rules_and_the_story():
    game = play(position(["8C 2S 5C", "3C 4C"], "QH", stock="KD KC", rules="house"), "8C,call spades,draw,2S,last card")
    text = render(game, "ansi", 1)
    story = ["player_0: played 8C, called spades", "player_1: drew 1", "player_0: played 2S, announced last card"]
    for words in [
        *story,
        "Each 2 makes",
        "holds 3 cards: 3C 4C KD",
        "player_1 to stack a 2 or take 2",
        "actions: draw",
    ]:
        assert words in text
    assert "5C" not in text


@pytest.mark.parametrize("mode", ["ansi", "rgb_array", "human"])
def test_others_see_a_turns_cards_only_once_the_adding_stops(mode, capsys):
    def seen(game, seat):
        return (
            np.asarray(render(game, mode, seat)).tobytes()
            if mode != "human"
            else render(game, mode, seat) or capsys.readouterr().out
        )

    game, without_a_second_five = (dealt([f"5C {other} 9S", "3C 4C KD"], "KC", "house") for other in ("5D", "6D"))
    before, own = seen(game, 1), seen(game, 0)
    play(game, "5C")
    assert seen(game, 1) == before and seen(game, 0) != own
    assert seen(play(game, "pass"), 1) == seen(play(without_a_second_five, "5C"), 1) != before


def test_a_small_deck_and_the_limit_on_reshuffles_are_put_in_words():
    text = render(Game("tiny", deck=["6C", "7C", "6D", "7D", "8C", "8D"]), "ansi", 1)
    assert "The pack has 6 cards: 6, 7, 8 in clubs, diamonds." in text
    assert text.endswith("Legal actions: call clubs, call diamonds")
    assert "After more than 50 reshuffles, play stops" in render(Game("pagat"), "ansi", 0)
    assert "more than" not in render(Game(Rules.of("pagat", max_reshuffles=None)), "ansi", 0)


@pytest.mark.parametrize(
    ("game", "words"),
    [
        (lambda: play(position(["5C", "KD 8H"], "9C"), "5C"), "player_0 went out and scored 60.\nWon by player_0."),
        (
            lambda: play(position(["5D", "5H", "KD"], "9C", stock=""), "pass,pass,pass"),
            "player_0 and player_1 held the fewest points and scored 5 each.\nBlocked. Won by player_0 and player_1.",
        ),
        (lambda: play(position(["5C 9D", "2D"], "9C", max_steps=1), "5C"), "step limit, with player_1 ahead."),
    ],
)
def test_the_end_of_a_game_says_who_won_and_why(game, words):
    assert render(game(), "ansi", 0).endswith(words)
