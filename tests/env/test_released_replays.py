"""Replays that the first release wrote."""

import json

import pytest

from crazy8_env import Replay
from helpers import ROOT

RELEASED = ROOT / "tests/released"
ENDS = json.loads((RELEASED / "expected.json").read_text())["ends"]


@pytest.mark.parametrize("name", ENDS)
def test_it_plays_to_the_table_that_it_ended_on_and_does_so_again_once_saved(name):
    Replay.load(RELEASED / "replays" / name).save("again.json")
    for path in (RELEASED / "replays" / name, "again.json"):
        *_, game = Replay.load(path).positions()
        assert {key: game.table()[key] for key in ENDS[name]} == ENDS[name]


def test_one_of_them_passes_todays_limit_on_reshuffles():
    *_, game = Replay.load(RELEASED / "replays/many_reshuffles.json").positions()
    assert game.table().reshuffles > 50 and game.rules.max_reshuffles is None and not game.blocked


@pytest.mark.parametrize("path", sorted(RELEASED.glob("board/replays/*.json")), ids=lambda path: path.name)
def test_a_leaderboards_replays_play_to_their_end(path):
    *_, game = Replay.load(path).positions()
    assert game.terminated
