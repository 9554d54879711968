"""The games that the leaderboard's page links."""

import base64
import gzip
import json
import re
from pathlib import Path

import pytest

import crazy8_agents
from bots import Picks
from crazy8_env import Replay


def links(page="out/leaderboard.html"):
    """By agent, the path and the words of each link."""
    table = Path(page).read_text("utf-8").split('id="games"')[1].split("</table>")[0]
    rows = re.findall(r'class="name">(.*?)</th>(.*?)</tr>', table, re.S)
    return {name: re.findall(r'<a href="(.*?)">(.*?)</a>', cells) for name, cells in rows}


def result_of(name, path):
    replay = Replay.load(path)
    seat, end = replay.players.index(name), replay.end()
    return seat in end.table().winners, end.net_points[seat]


def test_each_agent_links_its_two_worst_losses_and_its_best_win(monkeypatch):
    monkeypatch.setattr("crazy8_agents.players.baselines.Baseline.games_per_job", 8)
    settings = {"deals": 10, "out": "out", "progress": False}
    crazy8_agents.evaluate(["random", "greedy", "long_suit"], replay=range(10), **settings)
    linked = links()
    assert set(linked) == {"random", "greedy", "long_suit"}
    for name, own in linked.items():
        played = [path for path in Path("out/replays").iterdir() if name in Replay.load(path).players]
        results = sorted(result_of(name, path) for path in played)
        assert len(results) == 40 and all(Path("out", path).exists() for path, _ in own)
        assert [result_of(name, Path("out", path).with_suffix(".json")) for path, _ in own] == [
            *results[:2],
            results[-1],
        ]
        assert own[0][1].startswith(f"lost {-results[0][1]} points")

    crazy8_agents.evaluate(["long_suit", "random", "greedy"], **settings)  # from the kept results
    assert {name: [words for _, words in own] for name, own in links().items()} == {
        name: [words for _, words in own] for name, own in linked.items()
    }


def test_an_earlier_leaderboard_keeps_its_links():
    for seed in (0, 1):
        crazy8_agents.evaluate(["random", "greedy"], deals=5, seed=seed, out="out", progress=False)
    (earlier,) = Path("out/earlier").iterdir()
    paths = [earlier / path for own in links(earlier / "leaderboard.html").values() for path, _ in own]
    assert len(paths) >= 3 and all(path.exists() for path in paths)


@pytest.mark.parametrize(("agent", "analyst"), [("search@budget=10", "mine"), (Picks(), "rulebook")])
def test_in_a_large_tournament_the_games_of_all_but_baselines_are_analysed(agent, analyst, monkeypatch):
    monkeypatch.setattr("crazy8_agents.arena.gallery._WORTH_ANALYSING", 10)
    crazy8_agents.evaluate({"mine": agent, "greedy": "greedy"}, deals=5, out="out", progress=False)

    def analysis(name):
        page = Path("out", links()[name][0][0]).read_text("utf-8")
        return json.loads(gzip.decompress(base64.b64decode(re.search('id="game".*?>(.*?)<', page)[1])))["analysis"]

    assert analysis("mine")["agent"] == analyst and analysis("greedy") is None
