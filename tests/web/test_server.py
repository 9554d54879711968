"""What the server answers and refuses, without a browser."""

import json
import re
import socket
import subprocess
import sys
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from pathlib import Path

import pytest
from hypothesis import given, settings
from scipy.stats import binomtest

from crazy8_agents.web.room import Room
from crazy8_agents.web.saved_games import SavedGames
from crazy8_agents.web.server import create_app
from crazy8_env import Game, Replay, Rules
from helpers import any_rules, crazy8, played_out, seeds

DRAW, PASS = 52, 53


def client_for(rules=None, opponents=("greedy",), seed=0, folder="games"):
    return create_app(Room(rules or Rules(), 0, opponents, seed, Path(folder))).test_client()


def state_of(client):
    return client.get("/api/state").json


def change(client, name, **body):
    return client.post(f"/api/{name}", json={"version": state_of(client)["version"], **body})


def deal(client, **changes):
    table = {"after": state_of(client)["game_id"], "options": asdict(Rules()), "seat": 0, "opponents": ["random"]}
    return client.post("/api/deal", json=table | changes)


def play_to_the_end(client, limit=10_000):
    states = [state_of(client)]
    while (state := states[-1])["awaited"] != "nobody" and len(states) < limit:
        move = {"action": state["frame"]["legal"][0]} if state["awaited"] == "person" else {}
        states.append(
            client.post("/api/move" if move else "/api/advance", json={"version": state["version"], **move}).json
        )
    return states


@settings(max_examples=12)
@given(any_rules, seeds)
def test_under_any_rules_only_ones_own_cards_show_until_a_hand_ends(rules, seed):
    for state in play_to_the_end(client_for(rules, ["random_play"], seed), limit=120):
        frame = state["frame"]
        assert [seat["cards"] is not None for seat in frame["seats"][1:]] == [frame["hand_over"]] * (
            rules.num_players - 1
        )
        assert frame["phase"] != "add" or frame["player"] == 0
        assert bool(frame["legal"]) == (state["awaited"] == "person")
        if not rules.countdown:
            totals = [sum(gains.get(str(seat), 0) for gains in state["sheet"]) for seat in range(rules.num_players)]
            assert totals == [seat["score"] for seat in frame["seats"]]


@pytest.mark.parametrize(
    ("name", "body", "status", "words"),
    [
        ("move", {"action": PASS}, 400, "pass only when"),
        ("move", {"action": 59}, 400, "action: input should be less than 59"),
        ("move", {"action": True}, 400, "action: input should be a valid integer"),
        ("move", {"action": "52"}, 400, "action: input should be a valid integer"),
        ("move", {}, 400, "action is missing"),
        ("move", {"action": DRAW, "seat": 1}, 400, "unknown key 'seat'"),
        ("move", {"action": DRAW, "version": "old"}, 409, "moved on"),
        ("advance", {}, 400, "it is your turn"),
        ("resign", {}, 404, "not found"),
    ],
)
def test_a_bad_request_is_explained_and_changes_nothing(name, body, status, words):
    client = client_for()
    before = state_of(client)
    response = change(client, name, **body)
    assert response.status_code == status and words in response.json["error"]
    assert state_of(client) == before


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"opponents": ["bot.py:Bot"]}, "unknown agent"),
        ({"opponents": ["search@budget=1e9"]}, "unknown agent"),
        ({"opponents": []}, "opponents"),
        ({"opponents": ["random", "random"]}, "do not fit"),
        ({"opponents": ["champion"], "options": asdict(Rules.of("tiny"))}, "champion"),
        ({"seat": 2}, "seat must be"),
        ({"options": {"decks": 3}}, "decks must be"),
        ({"options": {"rules": ["house"]}}, "unknown preset"),
        ({"after": "another"}, "Another game"),
    ],
)
def test_a_bad_deal_keeps_the_game_and_loads_no_code(changes, words):
    Path("bot.py").write_text("open('loaded', 'w')")
    client = client_for()
    before = change(client, "move", action=DRAW).json
    assert words in deal(client, **changes).json["error"]
    assert state_of(client) == before and not Path("loaded").exists() and not list(Path("games").iterdir())


@pytest.mark.parametrize(
    ("request_parts", "status"),
    [
        ({"headers": {"Host": "elsewhere.invalid"}}, 400),
        ({"headers": {"Origin": "http://elsewhere.invalid"}}, 403),
        ({"headers": {"Origin": "http://localhost:1"}}, 403),
        ({"headers": {"Origin": "null"}}, 403),
        ({"content_type": "text/plain"}, 415),
        ({"data": "{"}, 400),
        ({"data": "[]"}, 400),
        ({"data": "[" * 30_000}, 400),
    ],
)
def test_another_site_and_a_malformed_body_are_refused(request_parts, status):
    client = client_for()
    before = state_of(client)
    move = {"data": json.dumps({"version": before["version"], "action": DRAW}), "content_type": "application/json"}
    response = client.post("/api/move", **move | request_parts)
    assert response.status_code == status and response.json["error"] and state_of(client) == before
    if "headers" in request_parts:
        assert {client.get(path, **request_parts).status_code for path in ("/", "/api/state")} == {status}
    assert client.post("/api/move", **move, headers={"Origin": "http://localhost"}).status_code == 200


def test_of_one_request_sent_many_times_at_once_one_gets_through():
    client = client_for()
    body = {"version": state_of(client)["version"], "action": DRAW}
    with ThreadPoolExecutor(8) as pool:
        statuses = pool.map(
            lambda _: client.application.test_client().post("/api/move", json=body).status_code, range(8)
        )
    assert sorted(statuses) == [200] + [409] * 7 and state_of(client)["frame"]["draws"] == 1


@pytest.mark.parametrize("failure", ["raise ValueError(observation)", "return 58"])
def test_an_agent_named_on_the_command_line_may_be_picked_and_its_failure_loses_and_tells_nothing(failure):
    Path("bot.py").write_text(
        "import os\n"
        "class Bot:\n"
        "    def __init__(self, rules): pass\n"
        "    def act(self, observation):\n"
        f"        if os.path.exists('broken'): {failure}\n"
        "        return observation['action_mask'].argmax()\n"
    )
    client = client_for(opponents=["bot.py:Bot"])
    before = deal(client, opponents=["bot.py:Bot"], seat=1).json
    Path("broken").touch()
    failed = change(client, "advance")
    assert (
        failed.json == {"error": "That failed. The terminal that runs the table says why."}
        and state_of(client) == before
    )
    Path("broken").unlink()
    assert play_to_the_end(client)[-1]["saved_as"]


def test_games_are_saved_once_and_reviewed_only_when_they_are_done_with():
    client = client_for(Rules.of("mini"), seed=1)
    assert deal(client, options=asdict(Rules.of("mini"))).status_code == 200 and not list(Path("games").iterdir())
    assert change(client, "hint").json["hint"]["adviser"] == "search"
    name = play_to_the_end(client)[-1]["saved_as"]
    assert "game is over" in change(client, "move", action=DRAW).json["error"]
    assert "<title>" in client.get(f"/games/{name}.html").text and client.get("/games/other.html").status_code == 404

    deal(client)
    change(client, "move", action=DRAW)
    deal(client)
    finished, left = (Replay.load(path) for path in sorted(Path("games").iterdir(), key=lambda path: path.stem))
    assert finished.end().over and finished.hints == [1] and left.actions == ["draw"]
    assert [(row["games"], row["left"]) for row in client.get("/api/record").json["rows"]] == [(0, 1), (1, 0)]


def test_a_game_that_cannot_be_saved_says_so():
    client = client_for()
    Path("games").rmdir()
    assert "could not be saved in games" in play_to_the_end(client)[-1]["save_error"]


def test_the_record_is_read_back_from_the_replays():
    games = [played_out(Game(seed=seed), "long_suit", "random") for seed in range(20)]
    folder = SavedGames(Path("games"))
    for game in games:
        folder.add(Replay.of(game, ["you", "random"]))
    Path("games/notes.json").write_text("{}")
    (row,) = SavedGames(Path("games")).record()["rows"]
    wins = sum(game.table().winners == [0] for game in games)
    assert (row["opponents"], row["games"], row["wins"]) == ("random", 20, wins) and 10 < wins < 20
    assert row["interval"] == pytest.approx(tuple(binomtest(wins, 20).proportion_ci()))


def test_a_port_in_use_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        printed = crazy8("play", "--web", "--no-browser", "--port", port, code=1)
    assert f"port {port}: Address already in use" in printed and not Path("games").exists()


def test_the_command_listens_on_loopback_and_saves_the_game_when_it_is_stopped():
    command = [sys.executable, "-c", "from crazy8_agents.cli.main import app; app()"]
    options = ["play", "greedy", "--web", "--no-browser", "--port", "0", "--save", "mine"]
    with subprocess.Popen([*command, *options], stdout=subprocess.PIPE, text=True) as process:
        try:
            (address,) = re.findall(r"http://127\.0\.0\.1:\d+/", process.stdout.readline())
            fetch = urllib.request.build_opener(urllib.request.ProxyHandler({})).open
            move = json.dumps({"version": json.load(fetch(f"{address}api/state"))["version"], "action": DRAW})
            fetch(urllib.request.Request(f"{address}api/move", move.encode(), {"Content-Type": "application/json"}))
        finally:
            process.terminate()
    assert process.returncode == 0
    assert [Replay.load(path).actions for path in Path("mine").iterdir()] == [["draw"]]
