import csv
import html
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings
from markdown_it import MarkdownIt

from crazy8_agents.arena import report, results
from crazy8_agents.arena.entrants import enter
from crazy8_agents.arena.schedule import lineups
from crazy8_agents.arena.tournament import Tournament
from crazy8_agents.arena.workers import Job
from crazy8_agents.players.baselines import BASELINES
from crazy8_env import PRESETS, Replay, Rules
from helpers import any_rules, crazy8

BOT = """
import numpy as np

class Bot:
    def __init__(self, rules):
        {setup}

    def act(self, observation):
        legal = observation["action_mask"].nonzero()[0]
        {act}
"""


def bot(path="bot.py", act="return legal[0]", setup="pass", more=""):
    Path(path).parent.mkdir(exist_ok=True)
    Path(path).write_text(BOT.format(act=act, setup=setup) + more)
    return f"{path}:Bot"


def evaluate(*arguments, out="out", deals=60):
    """The agents of the leaderboard by name, without their timings."""
    crazy8("evaluate", *arguments, "--deals", deals, "--out", out)
    agents = json.loads(Path(out, "leaderboard.json").read_text())["agents"]
    return {agent["name"]: agent | {"seconds_per_move": None} for agent in agents}


@pytest.fixture
def played(monkeypatch):
    """The jobs that have been run."""
    jobs, run = [], Job.run
    monkeypatch.setattr(Job, "run", lambda job: jobs.append(job) or run(job))
    return jobs


def test_the_baselines_are_ranked_best_first():
    agents = evaluate(deals=3000)
    assert list(agents)[2:] == ["greedy", "random_play", "random"]
    assert (agents["random_play"]["rating"], agents["long_suit"]["draws_by_choice"]) == (0, 0)
    assert (
        agents["random"]["draws_by_choice"] > 0.2
        and agents["greedy"]["eights_left"] < agents["long_suit"]["eights_left"]
    )
    assert sum(agent["win_rate"] for agent in agents.values()) == pytest.approx(2.5)
    assert sum(agent["mean_points"] for agent in agents.values()) == pytest.approx(0)
    for agent in agents.values():
        assert agent["win_rate_ci"][0] < agent["win_rate"] < agent["win_rate_ci"][1]
        assert agent["rating_ci"][0] <= agent["rating"] <= agent["rating_ci"][1]


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize("players", [2, 3])
def test_an_agent_against_itself_is_even_and_shown_so(preset, players):
    agents = evaluate("random_play", "random_play", "--rules", preset, "--players", players)
    assert [agent["win_rate"] for agent in agents.values()] == pytest.approx([1 / players] * 2)
    assert agents["random_play"]["tied_with"] == ["random_play (2)"] and agents["random_play (2)"]["rank"] == 1


@settings(max_examples=30)
@given(any_rules)
def test_under_any_rules_each_game_has_one_win_and_no_baseline_forfeits(rules):
    tournament = Tournament(enter(BASELINES, rules), rules, 3)
    (result,) = tournament.play([tuple(sorted(seat % 5 for seat in range(rules.num_players)))]).values()
    assert sum(map(sum, result.wins)) == pytest.approx(3 * rules.num_players)
    assert not any(totals["forfeits"] for totals in result.totals)


@pytest.mark.parametrize("seats", range(2, 8))
def test_tables_are_fair_and_only_grow(seats):
    tables = lineups(4, seats)
    assert set(lineups(3, seats)) < set(tables) and all(len(table) == seats for table in tables)
    assert len({sum(table.count(agent) for table in tables) for agent in range(4)}) == 1
    assert max(len(set(table)) for table in tables) == min(seats, 3)


def test_results_depend_on_neither_threads_nor_the_order_of_entry():
    specs = ["random", "ppo@sample=true", "search@budget=50", bot(act="return np.random.choice(legal)")]
    first, second = evaluate(*specs, "--threads", 1, out="a", deals=150), evaluate(*specs[::-1], out="b", deals=150)
    for name, agent in first.items():
        assert agent["against"] == second[name]["against"] and agent["rating"] == pytest.approx(
            second[name]["rating"], abs=0.01
        )


def test_a_users_class_plays_just_as_the_compiled_player_that_it_wraps():
    setup = "import crazy8_agents; self.inner = crazy8_agents.load('rulebook', rules)"
    batched = "\n    def act_batch(self, observations):\n        return self.inner.act_batch(observations)\n"
    specs = bot("a.py", "return self.inner.act(observation)", setup), bot("b.py", "raise KeyError", setup, batched)
    agents = evaluate("rulebook", *specs, "--rules", "house", "--players", 3, deals=20)
    assert [agent["win_rate"] for agent in agents.values()] == pytest.approx([1 / 3] * 3)


def test_adding_an_agent_plays_only_its_games(played):
    evaluate("greedy", "random")
    grown = evaluate("long_suit", "random", "greedy")
    assert len(played) == 3 and grown == evaluate("long_suit", "random", "greedy", out="fresh")


@pytest.mark.parametrize(
    "change",
    [
        lambda patch: bot(act="return legal[-1]", setup="open('weights.txt').read()", more="import helper_of_bot"),
        lambda patch: Path("weights.txt").write_text("2"),
        lambda patch: Path("helper_of_bot.py").write_text("X = 22"),
        lambda patch: patch.setattr(results, "ENV_VERSION", 1),
    ],
)
def test_what_has_changed_is_played_again(change, played, monkeypatch, request):
    request.addfinalizer(lambda: sys.modules.pop("helper_of_bot"))
    monkeypatch.syspath_prepend(Path.cwd())
    Path("weights.txt").write_text("1")
    Path("helper_of_bot.py").write_text("X = 1")
    spec = bot(setup="open('weights.txt').read()", more="import helper_of_bot")
    evaluate(spec, "greedy", deals=5)
    evaluate(spec, "greedy", deals=5)
    assert len(played) == 1
    change(monkeypatch)
    evaluate(spec, "greedy", deals=5)
    assert len(played) == 2


def test_other_rules_and_seeds_are_never_mixed(played):
    for arguments in ([], ["--seed", 1], ["--set", "draw_limit=3"], ["--rules", "match_to_100.yaml"], []):
        evaluate("greedy", "random", *arguments, deals=5)
    assert len(played) == 4


def test_ctrl_c_loses_no_finished_table(monkeypatch, played):
    run = Job.run

    def interrupted(job):
        if len(played) == 2:
            raise KeyboardInterrupt
        return run(job)

    monkeypatch.setattr(Job, "run", interrupted)
    crazy8("evaluate", "greedy", "random", "long_suit", "--deals", 60, "--threads", 1, "--out", "out", code=130)
    monkeypatch.setattr(Job, "run", run)
    evaluate("greedy", "random", "long_suit")
    assert len(played) == 3


@pytest.mark.parametrize(
    ("act", "error"),
    [
        ("raise RuntimeError('\\x1b[2Jboom')", "RuntimeError: \\x1b[2Jboom"),
        ("raise SystemExit(3)", "SystemExit: 3"),
        ("observation['action_mask'][:] = 1; return 58", "illegal action last card"),
        ("return None", "not None"),
    ],
)
def test_a_failing_agent_forfeits_and_the_tournament_goes_on(act, error):
    spec = bot(act=act)
    agent = evaluate(spec, "greedy", deals=10)[spec]
    assert (agent["forfeits"], agent["win_rate"]) == (20, 0) and error in agent["first_error"]
    assert f"{spec} (20 forfeits)" in crazy8("evaluate", spec, "greedy", "--deals", 10, "--out", "out")


def test_a_batched_agent_forfeits_only_the_games_at_fault():
    batched = (
        "\n    def act_batch(self, observations):\n        return [-2, *observations['action_mask'].argmax(1)[1:]]\n"
    )
    agent = evaluate(spec := bot(more=batched), "greedy", deals=100)[spec]
    assert 0 < agent["forfeits"] < 100 and "not -2" in agent["first_error"]


def test_two_files_of_one_name_stay_apart():
    agents = evaluate(bot("a/bot.py"), bot("b/bot.py", "return legal[-1]"))
    assert agents["a/bot.py:Bot"]["win_rate"] > 0.6


NASTY = "=1+1 <img src=x onerror=alert(1)> [b]|*x*\x1b[31m.py"


def test_names_stay_text_everywhere():
    spec = bot(NASTY)
    printed, name = crazy8("evaluate", spec, "greedy", "--deals", 5), spec.replace("\x1b", "\\x1b")
    assert name in printed and "\x1b" not in printed
    with Path("leaderboard/leaderboard.csv").open(newline="") as file:
        assert f"'{name}" in [row["name"] for row in csv.DictReader(file)]
    rendered = MarkdownIt("commonmark").enable("table").render(Path("leaderboard/leaderboard.md").read_text())
    for page in (rendered, Path("leaderboard/leaderboard.html").read_text()):
        assert f">{html.escape(name)}<" in page and "<img" not in page


def test_foreign_files_are_not_replaced():
    Path("leaderboard.md").write_text("mine")
    assert "would be replaced" in crazy8("evaluate", "--out", ".", code=1)
    assert list(Path().iterdir()) == [Path("leaderboard.md")]


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium on the PATH")
def test_the_page_sorts_in_a_browser_and_needs_no_other_file():
    evaluate()
    page = report.page(json.loads(Path("out/leaderboard.json").read_text()))
    assert not re.search(r"src=|href=|url\(|@import", page)

    def names_after_clicking(column):
        click = f"<script>document.querySelectorAll('th button')[{column}].click()</script>"
        Path("page.html").write_text(page.replace("</body>", click + "</body>"), encoding="utf-8")
        quiet = "headless disable-gpu disable-quic no-first-run disable-background-networking disable-component-update"
        flags = [
            f"--{flag}" for flag in [*quiet.split(), "disable-sync", "dump-dom", f"user-data-dir={Path.cwd()}/profile"]
        ]
        command = ["chromium", *flags, *["--no-sandbox"] * (os.geteuid() == 0), Path("page.html").resolve().as_uri()]
        dom = subprocess.run(command, capture_output=True, text=True, timeout=120, check=True).stdout
        return re.findall(r'<td data-value="(\w+)" class="name"', dom)

    assert names_after_clicking(1) == sorted(BASELINES)
    assert names_after_clicking(3)[0] == "random"


@pytest.mark.parametrize(
    ("arguments", "verdict"),
    [
        (["random", "greedy"], "greedy is better than random."),
        (["long_suit", "random_play", "--players", 4], "long_suit is better than random_play."),
        (["greedy", "greedy"], "are even"),
        (["long_suit", "rulebook", "--deals", 3], "Undecided"),
    ],
)
def test_the_sequential_test_gives_a_verdict(arguments, verdict):
    assert verdict in crazy8("evaluate", "--sequential", *arguments)


def test_saved_replays_are_the_games_that_were_scored():
    agents = evaluate("random", "greedy", "--replay", 0, "--replay", 1, "--replay", 2, deals=3)
    wins = 0
    for path in Path("out/replays").iterdir():
        *_, end = (replay := Replay.load(path)).positions()
        wins += (end.rewards[replay.players.index("greedy")] + 1) / 2
        assert end.terminated and end.rules == Rules()
    assert wins / 6 == agents["greedy"]["win_rate"]
