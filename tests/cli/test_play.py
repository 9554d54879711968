"""Playing in the terminal."""

from pathlib import Path

import pytest
from typer.testing import CliRunner

import crazy8_agents
from crazy8_agents.cli.main import app
from crazy8_env import Game, Replay, Rules, action_name
from helpers import (
    crazy8,
)


def moves_of(seed, rules="bicycle"):
    """What long_suit types in seat 0 against greedy."""
    game, typed = Game(rules, seed), []
    agents = [crazy8_agents.load(name, rules) for name in ("long_suit", "greedy")]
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
    assert Replay.load("game.json").end().table() == game.table() and Replay.load("game.json").hints == [1]
    assert "already exists" in crazy8("play", "--save", "game.json", code=1)


def test_leaving_early_keeps_the_game_so_far():
    crazy8("play", "random", "greedy", "--rules", "house", "--seed", 0, "--save", "game.json", typed="draw\n")
    assert Replay.load("game.json").players == ["you", "random", "greedy"]


def test_each_hand_of_a_match_is_shown_to_its_end():
    """Hands are dealt alike however long the match is, so shorter matches tell how each one ends."""
    _, typed = moves_of(0, Rules.of(num_hands=3))
    printed = crazy8("play", "greedy", "--seed", 0, "--set", "num_hands=3", typed="\n".join(typed) + "\n")
    panels, scores = printed.split("╭"), [0, 0]
    for hands in (1, 2):
        game, _ = moves_of(0, Rules.of(num_hands=hands))
        table, (panel,) = game.table(), [panel for panel in panels if f"Hand {hands} is over" in panel]
        winner = table.hands.index([])
        name, points = ["you", "greedy"][winner], table.scores[winner] - scores[winner]
        assert f"{name} went out and scored {points}" in panel and f"{points} point" in panel
        assert f"played {action_name(game.actions[-1])}" in panel
        for card in table.hands[1 - winner]:
            assert action_name(card)[0] + "♣♦♥♠"[card % 4] in panel
        scores = table.scores


@pytest.mark.parametrize("encoding", ["cp1252", "ascii"])
def test_a_terminal_that_lacks_the_suits_plays_too(encoding):
    Path("бот.py").write_text(
        "class Bot:\n    def __init__(self, rules): pass\n"
        "    def act(self, seen): return seen['action_mask'].argmax()\n"
    )
    arguments = ["play", "бот.py:Bot", "--players", "3", "--seed", "0", "--seat", "2", "--save", "игра.json"]
    result = CliRunner(encoding).invoke(app, arguments, "draw\nquit\n", catch_exceptions=False)
    assert result.exit_code == 0 and "> you" in result.output and r"\u0431\u043e\u0442.py:Bot 0" in result.output
    assert action_name(Game(Rules.of(num_players=3), 0).table().hands[2][0]) in result.output
    assert Replay.load("игра.json").actions[-1] == "draw"


def test_an_agent_that_cannot_play_the_rules_says_so():
    assert "ppo" in crazy8("play", "ppo", "--rules", "tiny", code=1)
    assert "need --web" in crazy8("play", "--port", 8000, code=1)
