"""How a leaderboard is shown, written and read."""

import csv
import html
import json
import os
import re
import runpy
import shutil
import subprocess
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

import crazy8_agents
from bots import Picks, command
from crazy8_agents import Leaderboard
from crazy8_agents.players.baselines import BASELINES
from helpers import ROOT, crazy8

RELEASED = ROOT / "tests/released/board"
NASTY = "=1+1 <img src=x onerror=alert(1)> [b]|*x*\x1b[31m"


def written(agents, **settings):
    """The leaderboard, and its text in each form."""
    board = crazy8_agents.evaluate(agents, out="out", progress=False, **{"deals": 20} | settings)
    forms = {suffix: Path(f"out/leaderboard.{suffix}").read_text("utf-8") for suffix in ("md", "html")}
    return board, forms | {"text": str(board), "notebook": board._repr_html_()}


def csv_rows():
    with Path("out/leaderboard.csv").open(newline="") as file:
        return list(csv.DictReader(file))


def test_names_stay_text_everywhere():
    (_, forms), name = written({NASTY: Picks(), "greedy": "greedy"}), NASTY.replace("\x1b", "\\x1b")
    assert name in forms["text"] and "\x1b" not in forms["text"]
    assert f"'{name}" in [row["name"] for row in csv_rows()]
    for page in (MarkdownIt("commonmark").enable("table").render(forms["md"]), forms["html"], forms["notebook"]):
        assert f">{html.escape(name)}<" in page and "<img" not in page


def test_truncated_games_show_beside_every_win_rate_and_only_where_there_are_some():
    board, forms = written(["greedy", "random_play"], max_steps=40)
    best = board.agents[0]
    (figures,) = best["against"].values()
    assert 0 < best["truncated"] == figures["truncated"] == float(csv_rows()[0]["truncated"]) < 1
    for text in forms.values():
        assert f"), {best['truncated']:.1%} truncated" in text  # in the standings
        assert f"{figures['win_rate']:.1%}, {best['truncated']:.1%} truncated" in text.replace(
            "<small>", ", "
        )  # in the matrix
    assert not any("truncated" in text for text in written(["greedy", "random_play"])[1].values())


def test_an_agent_under_rules_that_it_was_not_trained_for_is_marked():
    board, forms = written({"old": "ppo-1@transfer=true", "greedy": "greedy"}, rules="pagat")
    assert {agent["name"]: agent["transferred"] for agent in board.agents} == {"old": True, "greedy": False}
    assert all("old (transferred)" in text for text in forms.values())


@pytest.mark.parametrize("reward", ["win", "points"])
def test_what_is_written_reads_back(reward):
    board, forms = written(["greedy", "random_play"], reward=reward)
    assert board.agents == json.loads(Path("out/leaderboard.json").read_text())["agents"]
    assert Leaderboard.read("out").content == board.content and str(Leaderboard.read("out")) == forms["text"]


def test_a_released_leaderboard_opens_whole():
    board = Leaderboard.read(RELEASED)
    assert board.content == json.loads((RELEASED / "leaderboard.json").read_text())
    assert "67.5% (54.7 to 80.0)" in str(board) and "62 (16 to 116)" in board._repr_html_()
    board.write("copy")
    assert Leaderboard.read("copy/leaderboard.json").content == board.content


def test_evaluating_into_a_released_folder_loses_nothing():
    shutil.copytree(RELEASED, "out")
    agents = command("long_suit", "greedy", "--replay", 0)
    for old in Leaderboard.read(RELEASED).agents:  # the seeds still mean the same games
        assert [agents[old["name"]][key] for key in ("win_rate", "mean_points")] == [
            old["win_rate"],
            old["mean_points"],
        ]
    (earlier,) = Path("out/earlier").iterdir()
    for file in (file for file in RELEASED.rglob("*") if file.is_file()):
        place = earlier if file.parent == RELEASED else Path("out", file.parent.name)
        assert (place / file.name).read_bytes() == file.read_bytes()


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"rank": 1', '"rank": "x"', "agents.0.rank"),
        ('"version": 1', '"version": 9', "has version 9"),
        ("{", "", "JSON"),
    ],
)
def test_a_damaged_leaderboard_is_refused_with_the_cause(old, new, cause):
    Path("board.json").write_text((RELEASED / "leaderboard.json").read_text().replace(old, new, 1))
    with pytest.raises(ValueError, match=cause):
        Leaderboard.read("board.json")


def test_foreign_files_are_not_replaced():
    Path("leaderboard.md").write_text("mine")
    assert "would be replaced" in crazy8("evaluate", "--out", ".", code=1)
    assert list(Path().iterdir()) == [Path("leaderboard.md")]


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium on the PATH")
def test_the_page_sorts_in_a_browser_fits_a_laptop_and_needs_no_other_file():
    page = written([], max_steps=60)[1]["html"]
    assert not re.search(r"src=|href=(?!.games/)|url\(|@import", page)
    script = """<script>
        const orders = [1, 3].map(column => {
            document.querySelectorAll("th button")[column].click();
            return [...document.querySelectorAll("#standings td.name")].map(cell => cell.dataset.value);
        });
        const cut = [...document.querySelectorAll("section")].filter(part => part.scrollWidth > part.clientWidth);
        document.title = JSON.stringify([...orders, cut.length]);
    </script>"""
    Path("page.html").write_text(page.replace("</body>", script + "</body>"), encoding="utf-8")
    quiet = "headless disable-gpu disable-quic no-first-run disable-background-networking disable-component-update"
    flags = [*quiet.split(), "disable-sync", "dump-dom", "window-size=1024,768", f"user-data-dir={Path.cwd()}/profile"]
    flags += ["no-sandbox"] if os.geteuid() == 0 else []
    browser = ["chromium", *(f"--{flag}" for flag in flags), Path("page.html").resolve().as_uri()]
    dom = subprocess.run(browser, capture_output=True, text=True, timeout=120, check=True).stdout
    by_name, by_rating, cut_off = json.loads(re.search("<title>(.*)</title>", dom)[1])
    assert (by_name, by_rating[0], cut_off) == (sorted(BASELINES), "random", 0)


def test_the_recurrent_example_is_short_and_its_agent_beats_random_play():
    example = ROOT / "examples/recurrent_agent.py"
    board = runpy.run_path(str(example), run_name="__main__")["board"]
    agent = next(agent for agent in board.agents if agent["name"] == "recurrent")
    assert agent["against"]["random_play"]["win_rate_ci"][0] > 0.5 and len(example.read_text().splitlines()) < 80
