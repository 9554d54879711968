"""Rendering, playing in the terminal, and replays."""

import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from PIL import Image

import crazy8_agents
import crazy8_env
from crazy8_env import Game, Replay, action_id, action_name
from crazy8_env.render import render
from helpers import any_rules, crazy8, hand, legal, mid_game, play, position, seeds, with_other_hidden_cards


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


def moves_of(seed):
    """What long_suit types in seat 0 against greedy."""
    game, typed = Game(seed=seed), []
    agents = [crazy8_agents.load(name) for name in ("long_suit", "greedy")]
    while not game.over:
        action = agents[game.player].act(game.observe(game.player))
        typed += [action_name(action).lower().replace("t", "10", action < 52)] * (game.player == 0)
        game.step(action)
    return game, typed


def test_a_person_plays_a_game_with_slips_and_a_hint_and_saves_it():
    game, typed = moves_of(3)
    absent = action_name(Game(seed=3).table().stock[0])
    script = "\n".join(["zz", absent, "pass", "hint", *typed]) + "\n"
    printed = crazy8("play", "greedy", "--seed", 3, "--save", "game.json", typed=script)
    for words in ("'zz' names no card", f"You do not hold {absent}", "pass only when", "Hint from champion", "Won by"):
        assert words in printed
    *_, end = Replay.load("game.json").positions()
    assert end.table() == game.table()
    assert "already exists" in crazy8("play", "--save", "game.json", code=1)


def test_leaving_early_keeps_the_game_so_far():
    crazy8("play", "random", "greedy", "--rules", "house", "--seed", 0, "--save", "game.json", typed="draw\n")
    assert Replay.load("game.json").players == ["you", "random 1", "greedy 2"]


@pytest.fixture
def saved():
    env = crazy8_env.env(on_illegal="forfeit")
    env.reset(seed=0, options={"deck": list(range(52))[::-1], "dealer": 0})
    for action in (52, 52, 58):
        env.step(action)
    env.replay().save("game.json")
    return env


def test_a_replay_is_stepped_through_or_made_a_gif(saved):
    assert "Forfeited by player_1" in crazy8("replay", "game.json")
    crazy8("replay", "game.json", "--gif", "game.gif", "--seat", 0)
    assert Image.open("game.gif").n_frames == 4
    with pytest.raises(FileExistsError):
        saved.replay().save("game.json")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_replay_saved_by_another_editor_plays_alike(saved, encoding):
    Path("other.json").write_text(Path("game.json").read_text().replace(": 0,", ": 0.0,"), encoding, newline="\r\n")
    *_, end = Replay.load("other.json").positions()
    assert end.table() == saved.table()


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"actions": ["draw", "pass"]}, "action 2: illegal action pass"),
        ({"actions": ["forfeit", "draw"]}, "action 2"),
        ({"version": 2}, "version 2"),
        ({"version": "1"}, "version must be a whole number without quotes"),
        ({"format": "other"}, "no crazy8-replay"),
        ({"seed": 5}, "seed"),
        ({"dealer": 7}, "dealer"),
        ({"rules": {"decks": 3}}, "decks"),
        ({"rules": {"cls": 3}}, "cls"),
        ({"players": ["one"]}, "players"),
        ({"action": []}, "did you mean 'actions'"),
    ],
)
def test_a_bad_replay_names_the_cause(saved, change, words):
    Path("bad.json").write_text(json.dumps(json.loads(Path("game.json").read_text()) | change))
    assert words in crazy8("replay", "bad.json", code=1)


def test_the_shuffles_of_version_0_stay_as_they_are():
    """Replays store a seed. If this changes, so must ENV_VERSION, with a way to read the old ones."""
    game = Game("pagat", seed=0)
    assert [hand(game, seat) for seat in range(2)] == ["2D 3C 5D 6H 7S 9H QH", "2C 2S 4D 8D JC JD AS"]
    for _ in range(40):
        game.step(52 if game.table().stock else game.legal_actions()[0])
    assert play(game, "draw").table().stock == [3, 47]
