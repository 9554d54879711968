"""What a tournament's figures mean."""

import signal
import threading
import time
from pathlib import Path

import pytest
from hypothesis import given, settings

import crazy8_agents
from bots import Picks, command, jobs_played, ranked
from crazy8_agents.arena import results
from crazy8_agents.arena.entrants import enter
from crazy8_agents.arena.schedule import lineups
from crazy8_agents.arena.score import score
from crazy8_agents.arena.tournament import Tournament
from crazy8_agents.arena.workers import Threads
from crazy8_agents.loading.specs import load_player
from crazy8_agents.players.baselines import BASELINES
from crazy8_env import Replay, Rules
from crazy8_env.cards import DRAW
from crazy8_env.rules import FULL_DECK_PRESETS
from helpers import any_rules, crazy8


def test_the_baselines_are_ranked_best_first():
    agents = command(deals=3000)
    assert list(agents)[2:] == ["greedy", "random_play", "random"]
    assert (agents["random_play"]["rating"], agents["long_suit"]["draws_by_choice"]) == (0, 0)
    assert agents["random"]["draws_by_choice"] > 0.2
    assert agents["greedy"]["eights_left"] < agents["long_suit"]["eights_left"]
    assert sum(agent["win_rate"] for agent in agents.values()) == pytest.approx(2.5)
    assert sum(agent["mean_points"] for agent in agents.values()) == pytest.approx(0)
    for agent in agents.values():
        for figure in ("win_rate", "rating", "mean_points"):
            assert agent[f"{figure}_ci"][0] <= agent[figure] <= agent[f"{figure}_ci"][1]


def test_python_gives_the_commands_figures_and_writes_nothing():
    from_python = ranked(["greedy", "random"], "house", num_players=3, deals=2e1, seed=4)
    assert not list(Path().iterdir())
    assert from_python == command("greedy", "random", "--rules", "house", "--players", 3, "--seed", 4)


def test_agents_are_named_by_key_spec_or_class_and_a_lone_one_meets_the_baselines():
    assert set(ranked({"mine": Picks(), "yardstick": "long_suit"})) == {"mine", "yardstick"}
    assert set(ranked([Picks(), Picks(-1), crazy8_agents.load("greedy")])) == {"Picks", "Picks (2)", "Baseline"}
    assert set(ranked(Picks())) == {"Picks", *BASELINES}


@pytest.mark.parametrize("preset", FULL_DECK_PRESETS)
@pytest.mark.parametrize("players", [2, 3])
def test_an_agent_against_itself_is_even_and_shown_so(preset, players):
    agents = ranked(["random_play", "random_play"], preset, num_players=players)
    assert [agent["win_rate"] for agent in agents.values()] == pytest.approx([1 / players] * 2)
    assert agents["random_play"]["tied_with"] == ["random_play (2)"] and agents["random_play (2)"]["rank"] == 1


@settings(max_examples=30)
@given(any_rules)
def test_under_any_rules_each_game_has_one_win_and_no_baseline_forfeits(rules):
    lineup = tuple(sorted(seat % 5 for seat in range(rules.num_players)))
    result = Tournament(enter(BASELINES, rules), rules, 3).play(Threads(1), [lineup])[lineup]
    assert sum(map(sum, result.wins)) == pytest.approx(3 * rules.num_players)
    assert sum(map(sum, result.points)) == 0 and not any(totals["forfeits"] for totals in result.totals)


@pytest.mark.parametrize("seats", range(2, 8))
def test_lineups_are_fair_and_only_grow(seats):
    found = lineups(4, seats)
    assert set(lineups(3, seats)) < set(found) and all(len(lineup) == seats for lineup in found)
    assert len({sum(lineup.count(agent) for lineup in found) for agent in range(4)}) == 1
    assert max(len(set(lineup)) for lineup in found) == min(seats, 3)


def test_results_depend_on_neither_threads_nor_the_order_of_entry():
    specs = ["random", "ppo@sample=true", "search@budget=50"]
    first, second = ranked(specs, threads=1, deals=50), ranked(specs[::-1], threads=2, deals=50)
    for name, agent in first.items():
        assert agent["against"] == second[name]["against"]
        assert agent["rating"] == pytest.approx(second[name]["rating"], abs=0.01)


class OnlyDraws:
    def act(self, observation):
        return DRAW if observation["action_mask"][DRAW] else observation["action_mask"].nonzero()[0][-1]


@pytest.mark.parametrize("preset", FULL_DECK_PRESETS)
def test_an_agent_that_only_draws_loses(preset):
    agent = ranked([OnlyDraws(), "rulebook"], preset, deals=100)["OnlyDraws"]
    assert agent["win_rate"] < 0.05 and agent["truncated"] == 0


def test_under_a_reward_of_points_ranks_ratings_and_the_test_follow_points():
    specs = ["ppo-1@transfer=true", "rulebook"]
    by_wins, by_points = ranked(specs, deals=2000), ranked(specs, deals=2000, reward="points")
    assert list(by_wins) == specs and list(by_points) == specs[::-1]
    best, worst = by_points.values()
    assert best["win_rate_ci"][1] < 0.5 and best["mean_points_ci"][0] > 0 and (best["rank"], worst["rank"]) == (1, 2)
    assert best["rating"] - worst["rating"] == pytest.approx(best["mean_points"])
    assert crazy8_agents.compare(specs, progress=False).verdict == "better"
    assert crazy8_agents.compare(specs, reward="points", progress=False).verdict == "worse"


def test_two_deals_rank_nobody_and_a_perfect_score_keeps_its_doubt():
    for agent in command("greedy", "random_play", "--seed", 1, deals=2).values():
        assert agent["rank"] == 1 and agent["tied_with"] and agent["rating_ci"][0] <= 0 <= agent["rating_ci"][1]
    perfect = ranked(["rulebook", OnlyDraws()], "pagat", deals=30)["rulebook"]
    assert perfect["win_rate"] == 1 and perfect["win_rate_ci"] == pytest.approx([0.025 ** (1 / 30), 1])
    assert perfect["rating_ci"][1] - perfect["rating_ci"][0] > 200 and not perfect["tied_with"]


def test_adding_an_agent_plays_only_its_games(monkeypatch):
    played = jobs_played(monkeypatch)
    command("greedy", "random")
    grown = command("long_suit", "random", "greedy")
    assert len(played) == 3 and grown == command("long_suit", "random", "greedy", out="fresh")


def test_other_rules_seeds_and_engines_are_never_mixed(monkeypatch):
    played = jobs_played(monkeypatch)
    for arguments in ([], ["--seed", 1], ["--set", "draw_limit=3"], ["--rules", "match_to_100.yaml"], []):
        command("greedy", "random", *arguments, deals=5)
    monkeypatch.setattr(results, "source_digest", lambda module: "another")
    command("greedy", "random", deals=5)
    assert len(played) == 5


@pytest.mark.parametrize(
    ("arguments", "verdict"),
    [
        (["random", "greedy"], "greedy is better than random."),
        (["long_suit", "random_play", "--players", 4], "long_suit is better than random_play."),
        (["greedy", "greedy"], "are even, to within 1 points of win rate"),
        (["greedy", "greedy", "--set", "reward=points", "--margin", 2], "are even, to within 2 points a game"),
        (["greedy", "random", "--set", "reward=points", "--set", "target_score=100"], "greedy is better"),
        (["long_suit", "rulebook", "--deals", 3], "Undecided"),
        (["ppo", "random", "--set", "max_steps=5"], "No verdict: most games did not end within max_steps=5"),
        (["greedy", "random_play", "--set", "max_steps=80"], "% truncated"),
    ],
)
def test_the_sequential_test_gives_a_verdict(arguments, verdict):
    assert verdict in crazy8("evaluate", "--sequential", *arguments)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--sequential", "--replay", 1], "cannot go with --out or --replay"),
        (["--sequential", "--out", "q"], "cannot go with --out or --replay"),
        (["--sequential", "greedy"], "exactly two agents, not 3"),
        (["--sequential", "--margin", 0.5], "at most 0.1"),
        (["--alpha", 0.1], "belong to --sequential"),
        (["--threads", 1, "--ray", "127.0.0.1:1"], "cannot go with --ray"),
        (["--time-limit", 0], "time limit must be above 0"),
        (["--replay", 5, "--deals", 5], "--replay must be"),
        (["--deals", 1], "deals must be"),
        (["gredy"], "did you mean 'greedy'"),
        (["greedy"] * 63, "2 to 64 agents, not 65"),
    ],
)
def test_no_option_is_ignored_and_a_refusal_makes_no_folder(arguments, cause):
    assert cause in crazy8("evaluate", "long_suit", "random", *arguments, code=1)
    assert not list(Path().iterdir())


def test_saved_replays_are_the_games_that_were_scored():
    agents = command("random", "greedy", "--replay", 0, "--replay", 1, "--replay", 2, deals=3)
    wins = 0
    for path in Path("out/replays").iterdir():
        *_, end = (replay := Replay.load(path)).positions()
        wins += (end.rewards[replay.players.index("greedy")] + 1) / 2
        assert end.terminated and end.rules == Rules()
    assert wins / 6 == agents["greedy"]["win_rate"]


def test_a_score_is_the_leaderboards_figure_with_its_intervals():
    rules = Rules.of(num_players=3)
    result = score(load_player("greedy", rules), load_player(Picks(), rules), rules, 40)
    figures = ranked(["greedy", Picks()], rules, deals=40)["greedy"]["against"]["Picks"]
    assert [result.win_rate_low, result.win_rate_high] == pytest.approx(figures["win_rate_ci"])
    assert [result.mean_points_low, result.mean_points_high] == pytest.approx(figures["mean_points_ci"])
    assert result.mean_points_low < result.mean_points < result.mean_points_high


@pytest.mark.parametrize("one", ["greedy", "ppo-1@transfer=true"])
def test_ctrl_c_ends_a_score_of_endless_matches_and_leaves_no_thread_playing(one):
    rules = Rules.of(target_score=10**6)
    players = load_player(one, rules), load_player("long_suit", rules)
    score(*(load_player(spec, Rules()) for spec in (one, "long_suit")), Rules(), 2)  # so that nothing is compiled later
    earlier = set(threading.enumerate())
    threading.Timer(0.2, signal.pthread_kill, [threading.get_ident(), signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        score(*players, rules, 10**5, threads=2)
    deadline = time.monotonic() + 30  # playing one job to its end would take many minutes
    for thread in set(threading.enumerate()) - earlier:
        thread.join(deadline - time.monotonic())
        assert not thread.is_alive()
