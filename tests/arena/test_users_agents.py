"""Users' agents in a tournament: never stale, kept apart, and stopped with the cause."""

import os
import random
import sys
import threading
import traceback
from pathlib import Path

import numpy as np
import psutil
import pytest
from safetensors.numpy import save_file

import crazy8_agents
from bots import NET, Picks, bot, command, jobs_played, ranked
from crazy8_agents.arena import workers
from crazy8_agents.arena.host import packed
from crazy8_agents.arena.processes import AgentProcess, RemotePlayer
from crazy8_agents.loading.parcels import unpack
from crazy8_agents.players.external import ExternalPlayer
from crazy8_env import Game
from helpers import crazy8


@pytest.fixture(autouse=True)
def no_process_is_left(monkeypatch):
    """Also returns the processes that have been started."""
    started, start = [], AgentProcess.__init__
    monkeypatch.setattr(AgentProcess, "__init__", lambda self, recipe: started.append(self) or start(self, recipe))
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    yield started
    assert not [each for each in started if psutil.pid_exists(each._process.pid)]


def told(error):
    return "".join(traceback.format_exception(error.value))


def edit_within_the_second(path, text):
    """Cached bytecode takes such a file for the old one."""
    earlier = Path(path).stat()
    Path(path).write_text(text)
    os.utime(path, ns=(earlier.st_atime_ns, earlier.st_mtime_ns))


def test_a_class_is_played_anew_whatever_it_reads():
    """Each has a way to change that its file does not show."""
    specs = [
        bot(
            "weights.py",
            "return legal[self.place]",
            "self.place = int(load_file('w.safetensors')['w'][0])",
            "from safetensors.numpy import load_file",
        ),
        bot(
            "imports.py",
            "from late import PLACE as LATE; return legal[min(EARLY, LATE)]",
            top="from early import PLACE as EARLY",
        ),
    ]

    def draws():
        agents = command(*specs, deals=5)
        return [agents[spec]["draws_by_choice"] for spec in specs]

    save_file({"w": np.array([0])}, "w.safetensors")
    for helper in ("early.py", "late.py"):
        Path(helper).write_text("PLACE = +0")
    assert draws() == [0, 0]
    save_file({"w": np.array([-1])}, "w.safetensors")
    edit_within_the_second("late.py", "PLACE = -1")
    assert draws() == [1, 1] and not list(Path("out/results").iterdir())


def test_results_are_reused_only_under_one_declared_fingerprint(monkeypatch):
    played, agent = jobs_played(monkeypatch), Picks()
    for fingerprint, jobs in ((None, 1), ("", 2), ("v1", 3), ("v1", 3), ("v2", 4), (None, 5)):
        agent.fingerprint = fingerprint
        ranked([agent, "greedy"], out="out")
        assert len(played) == jobs


def test_two_folders_keep_their_helpers_seeds_and_working_folder_to_themselves():
    specs = []
    for folder, place in (("v1", 0), ("v2", -1)):
        setup = "os.chdir('/')"
        specs.append(
            bot(f"{folder}/bot.py", "return legal[PLACE]", setup, "from helper import PLACE", "    fingerprint = 1")
        )
        Path(folder, "helper.py").write_text(f"PLACE = {place}")
    agents = command(*specs)
    assert [agents[spec]["draws_by_choice"] for spec in specs] == [0, 1] and Path("out/leaderboard.md").exists()


def test_load_keeps_two_folders_helpers_apart_in_one_process_and_in_parcels(monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    top = "import pickle, picking\nfrom picking.deep import Choice"
    act = "import place_of; return pickle.loads(pickle.dumps(Choice())).place(), picking.PLACE, place_of.PLACE"
    for folder, place in (("v1", 1), ("v2", 2)):
        bot(f"{folder}/bot.py", act, top=top, more="    def early(self): return Choice().place()")
        Path(folder, "place_of.py").write_text(f"PLACE = {place}")
        Path(folder, "picking").mkdir()
        Path(folder, "picking/__init__.py").write_text("from place_of import PLACE")
        deep = "import functools\nfrom . import PLACE\n@functools.cache\ndef get(): return PLACE\n"
        Path(folder, "picking/deep.py").write_text(deep + "class Choice:\n    def place(self): return get()")
        Path(folder, "random.py").write_text("raise ImportError('the standard library comes first')")
    agents = [crazy8_agents.load(f"{folder}/bot.py:Bot") for folder in ("v1", "v2")]
    assert [agent.act(Game().observe(0)) for agent in agents] == [(1, 1, 1), (2, 2, 2)]
    parcels = [packed(agent) for agent in agents]
    for name in [name for name in sys.modules if "picking" in name or "place_of" in name]:
        del sys.modules[name]
    assert [unpack(parcel).early() for parcel in parcels] == [1, 2]


HINTED = """
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import numpy as np
    from crazy8_env import Rules

@dataclass
class Bot:
    rules: Rules

    def act(self, observation: dict[str, np.ndarray]) -> int:
        return self.first(observation["action_mask"])

    def first(self, mask: range[int]) -> Bot:  # some types take parameters only in their stubs
        return mask.argmax()
"""


def test_type_hints_may_name_what_only_a_type_checker_imports():
    Path("hinted.py").write_text(HINTED)
    live = crazy8_agents.load("hinted.py:Bot")
    board = crazy8_agents.evaluate({"live": live, "file": "hinted.py:Bot"}, deals=4, threads=1)
    assert [agent["win_rate"] for agent in board.agents] == [0.5, 0.5]
    assert packed(live) == packed(live) is not None and live.first.__annotate__ is not None


@pytest.mark.parametrize("place", ["top", "setup"])
def test_an_error_in_loading_keeps_its_traceback(place):
    with pytest.raises(ValueError, match="my own") as error:
        crazy8_agents.load(bot(**{place: "raise ValueError('my own')"}))
    assert 'bot.py", line' in told(error) and "raised by bot.py:Bot" in told(error)


@pytest.mark.parametrize(
    ("spec", "cause"),
    [("none.py:Bot", "does not exist"), ("no.such:Bot", "no module named no.such"), ("bot.py:Other", "has no Other")],
)
def test_a_class_that_is_not_there_is_named(spec, cause):
    bot()
    with pytest.raises(ValueError, match=cause):
        crazy8_agents.load(spec)


class Flawed(Picks):
    """Passes its rehearsal, and fails once it holds many cards."""

    fingerprint, fault = None, None

    def act(self, observation):
        if self.fault and observation["action_mask"].sum() > 7:
            raise self.fault
        return super().act(observation)


def test_a_class_that_raises_stops_the_command_with_its_traceback_and_keeps_finished_lineups(monkeypatch):
    spec = bot(act="assert len(legal) < 8, 'too many'; return legal[-1]")
    with pytest.raises(AssertionError, match="too many") as error:
        command("greedy", "random", spec)
    assert 'bot.py", line 12, in act' in told(error) and "raised by bot.py:Bot" in told(error)
    assert not Path("out/leaderboard.json").exists()
    played = jobs_played(monkeypatch)
    command("greedy", "random")
    assert not played


def test_a_live_agents_traceback_names_its_file_from_another_process():
    with pytest.raises(KeyError, match="boom") as error:
        ranked([agent_with(act=fail), "greedy"], time_limit=60)
    assert 'test_users_agents.py", line' in told(error).split("In the agent's own process")[1]


@pytest.mark.parametrize(("place", "jobs_saved"), [(0, 2), (-1, 0)])
def test_an_interrupted_command_is_finished_unless_an_agent_has_changed(place, jobs_saved, monkeypatch):
    monkeypatch.setattr(ExternalPlayer, "games_per_job", 20)  # three jobs a lineup
    agents = {"mine": Picks(), "greedy": "greedy", "flawed": Flawed(-1)}
    agents["flawed"].fault = KeyboardInterrupt
    with pytest.raises(KeyboardInterrupt):
        ranked(agents, deals=30, out="out", threads=1)
    agents["mine"].place, agents["flawed"].fault = place, None
    played = jobs_played(monkeypatch)
    finished = ranked(agents, deals=30, out="out", threads=1)
    assert len(played) == (9 - jobs_saved if jobs_saved else 10) and not list(Path("out/results").iterdir())
    assert finished == ranked(agents, deals=30)


@pytest.mark.parametrize(
    ("fault", "cause"),
    [("os._exit(0)", "bot.py:Bot ended its process, with exit status 0"), ("time.sleep(600)", "no answer in 0.5 s")],
)
def test_a_class_that_exits_or_hangs_is_named(fault, cause):
    spec = bot(act=f"len(legal) < 8 or {fault}; return legal[-1]")
    assert cause in crazy8("evaluate", spec, "greedy", "--deals", 20, "--time-limit", 0.5, code=1)


def test_the_time_limit_is_for_one_call_and_not_for_a_batch_of_them():
    spec = bot(setup="self.slow = 40", act="self.slow -= 1; time.sleep(0.02 * (self.slow > 0)); return legal[0]")
    assert command(spec, "greedy", "--time-limit", 0.5, deals=40)[spec]["forfeits"] == 0


def agent_with(**methods):
    return type("Mine", (), {"act": Picks.act, "place": 0} | methods)()


def fail(*_):
    raise KeyError("\x1b[2Jboom")


@pytest.mark.parametrize(
    ("agent", "cause"),
    [
        (agent_with(act=lambda self: 0), r"Mine.act must take \(observation\)"),
        (agent_with(act=lambda self, seen: "draw!"), "Mine must return an action"),
        (agent_with(act=lambda self, seen: 58), "illegal action"),
        (agent_with(initial_state=lambda self: 0), r"must take \(observation, state\)"),
        (agent_with(initial_state=lambda self: 0, act=lambda self, seen, state: 52), r"must return \(action, state\)"),
        (agent_with(act_batch=lambda self, seen: [0.5]), "whole numbers"),
        (agent_with(act_batch=fail), "boom"),
        (agent_with(history=5000), "history must be"),
        (Picks, "not its class"),
        (3, "no act"),
        (crazy8_agents.load("search", "house"), "was loaded for"),
    ],
)
def test_a_faulty_agent_is_named_before_any_folder_is_made(agent, cause):
    with pytest.raises((ValueError, KeyError), match=cause):
        ranked([agent, "greedy"], out="out")
    assert not Path("out").exists()


@pytest.mark.parametrize(
    ("act", "error"),
    [
        (fail, "KeyError: '\\x1b[2Jboom'"),
        (lambda self, seen: sys.exit(3), "exit with 3"),
        (lambda self, seen: seen["action_mask"].fill(1) or 58, "illegal action last card"),
        (lambda self, seen: None, "not None"),
    ],
)
def test_on_request_a_failing_agent_forfeits(act, error):
    agent = ranked([agent_with(act=act), "greedy"], forfeit=True, deals=10)["Mine"]
    assert (agent["forfeits"], agent["win_rate"]) == (20, 0) and error in agent["first_error"]


def test_forfeits_are_shown_cost_only_the_games_at_fault_and_are_not_kept():
    batched = "    def act_batch(self, seen): return [-2, *seen['action_mask'].argmax(1)[1:]]\n    fingerprint = 1"
    agent = command(spec := bot(more=batched), "greedy", "--forfeit", deals=100)[spec]
    assert 0 < agent["forfeits"] < 100 and "not -2" in agent["first_error"]
    assert f"({agent['forfeits']} forfeits)" in Path("out/leaderboard.md").read_text()
    assert not list(Path("out/results").iterdir())


def test_one_seed_gives_one_result_on_any_number_of_cores(monkeypatch, no_process_is_left):
    """The class draws from the global generators as it is built and as it plays, and from one of its own."""
    monkeypatch.setattr(workers, "_SECONDS_TO_JUDGE", 0)
    monkeypatch.setattr(workers, "_SECONDS_WORTH_SPREADING", 0)
    setup = "self.bias, self.rng = np.random.rand(59), random.Random(0)"
    spec = bot(
        setup=setup, act="return legal[(self.bias[legal] + self.rng.random() * np.random.rand(len(legal))).argmax()]"
    )
    settings = {"deals": 1100, "hand_size": 1, "max_steps": 6}
    alone = ranked([spec, "greedy"], threads=1, **settings)
    assert len(no_process_is_left) == 1
    together, seat = threading.Barrier(2), RemotePlayer.__init__

    def seat_two_at_once(player, process):
        if threading.current_thread() is not threading.main_thread():
            together.wait(600)
        seat(player, process)

    monkeypatch.setattr(RemotePlayer, "__init__", seat_two_at_once)
    assert ranked([spec, "greedy"], threads=2, **settings) == alone and len(no_process_is_left) == 3


class Counts:
    """Its state is how many moves it has made, which the history must bear out."""

    history = 256

    def initial_state(self):
        return {"moves": 0, "unpicklable": threading.Lock()}

    def act(self, observation, state):
        events = observation["history"]
        assert state["moves"] == ((events[:, 0] == 0) & (events[:, 1] >= 0)).sum()
        return random.choice(observation["action_mask"].nonzero()[0][:2]), state | {"moves": state["moves"] + 1}


def test_a_live_agent_with_history_and_state_plays_alike_here_and_in_a_process(no_process_is_left):
    random.seed(5)
    settings = {"num_players": 3, "deals": 5, "threads": 1}
    here = ranked([Counts(), "greedy"], **settings)
    assert not no_process_is_left and random.random() == random.Random(5).random()
    assert ranked([Counts(), "greedy"], time_limit=60, **settings) == here and no_process_is_left


def test_a_notebooks_class_that_wraps_a_built_in_agent_and_writes_to_its_arrays_plays_as_that_agent():
    class Wrapper:
        def __init__(self):
            self.inner, self.seen = crazy8_agents.load("rulebook", "house"), np.zeros(59)

        def act(self, observation):
            self.seen += observation["action_mask"]
            return self.inner.act(observation)

    assert ranked([Wrapper(), "rulebook"], "house")["Wrapper"]["win_rate"] == 0.5


def test_an_unpicklable_agent_plays_on_the_callers_thread():
    agent, threads = agent_with(lock=threading.Lock()), set()
    type(agent).act = lambda self, seen: threads.add(threading.get_ident()) or Picks.act(self, seen)
    assert ranked({"Picks": agent, "greedy": "greedy"}, threads=2)["greedy"] == ranked([Picks(), "greedy"])["greedy"]
    assert threads == {threading.get_ident()}
    with pytest.raises(ValueError, match="cannot be pickled"):
        ranked([agent, "greedy"], time_limit=5)


def test_a_users_own_network_is_user_code_and_its_results_are_not_kept(no_process_is_left):
    Path("net.py").write_text(NET)
    run = crazy8_agents.train(network="net.py:Net", out="run", steps=1, games=8, report_deals=2, progress=False)
    by_spec = ranked({"mine": "run@network=net.py:Net", "greedy": "greedy"}, out="out")
    assert len(no_process_is_left) == 1 and not list(Path("out/results").iterdir())
    assert by_spec["mine"]["against"] == ranked({"mine": run.agent(), "greedy": "greedy"})["mine"]["against"]
