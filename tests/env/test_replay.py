"""Replays: their files, and what is made of them."""

import json
import re
from pathlib import Path

import pytest
from PIL import Image

import crazy8_env
from crazy8_env import Game, Replay, Rules
from helpers import (
    crazy8,
    hand,
    play,
    played_out,
)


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
        ({"hints": [4]}, "hints must be a whole number from 1 to 3"),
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


def test_a_page_of_a_thousand_moves_at_a_full_table_is_small_and_stands_alone():
    game = played_out(Game(Rules.of("house", num_players=15, num_hands=15), 0), *["greedy"] * 15)
    page = Replay.of(game).page()
    assert len(game.actions) > 1000 and len(page.encode()) < 500_000
    assert "src=" not in page and "@import" not in page and re.findall('href="(.*?)"', page) == ["data:,", ""]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--html", "game.json"], "already exists"),
        (["--analyse", "ppo"], "--analyse needs --html"),
        (["--html", "game.html", "--analyse", "pop"], "unknown agent"),
        (["--html", "game.html", "--seat", 2], "--seat must be"),
    ],
)
def test_a_refused_page_writes_nothing(saved, options, words):
    assert words in crazy8("replay", "game.json", *options, code=1)
    assert list(Path().iterdir()) == [Path("game.json")] and Replay.load("game.json")
