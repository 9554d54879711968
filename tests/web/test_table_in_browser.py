"""The live table, clicked through in Chromium."""

import json
import re
from dataclasses import asdict
from pathlib import Path

import pytest
from flask import request

from crazy8_agents.web.room import Room
from crazy8_agents.web.server import create_app
from crazy8_env import Replay, Rules, action_id
from crazy8_env.render.page import frame
from crazy8_env.render.view import View
from helpers import with_other_hidden_cards

CORNER = {"x": 8, "y": 14}  # of a card, which its neighbours leave uncovered


@pytest.fixture
def sit(page, serve):
    def sit_down(rules, *opponents, seed=0, watcher=None):
        room = Room(rules, 0, opponents, seed, Path("games"))
        app = create_app(room)
        if watcher:
            app.after_request(lambda response: watcher(room, response) or response)
        page.add_init_script("localStorage.setItem('pace', 0)")
        page.goto(serve(app))
        awaited(page)
        return room

    return sit_down


def awaited(page, after="none"):
    """Who is awaited, once the state has moved on from the version ``after`` and the agents have played."""
    return page.evaluate(
        """async after => {
            const state = document.body.dataset;
            while (!state.awaited || state.awaited === 'agent' || state.version === after) {
                if (!document.querySelector('#problem').hidden) throw document.querySelector('#problem').innerText;
                await new Promise(resolve => setTimeout(resolve, 2));
            }
            return state.awaited;
        }""",
        after,
    )


def version(page):
    return page.evaluate("document.body.dataset.version")


def click(page, selector):
    before, box = version(page), page.locator(selector).first.bounding_box()
    page.mouse.click(box["x"] + CORNER["x"], box["y"] + CORNER["y"])
    return awaited(page, before)


def press(page, *keys):
    before = version(page)
    for key in keys:
        page.keyboard.press(key)
    return awaited(page, before)


def move(page):
    """Play a card if one fits, and otherwise press the last button that is a move."""
    return click(page, "[data-action] >> nth=-1")


def cards(page, selector):
    return page.locator(f"{selector} [data-card]").evaluate_all("cards => cards.map(card => Number(card.dataset.card))")


def saved():
    return [Replay.load(path) for path in sorted(Path("games").iterdir())]


def test_a_match_to_100_against_champion(page, sit):
    sit(Rules.of(target_score=100), "champion@budget=2000")
    click(page, "[data-key=h]")
    advice = page.locator("#hint .chances li").all_inner_texts()
    assert len(advice) == page.locator("[data-action]").count() and page.locator(".advised").count() == 1

    counted, state = [], "person"
    while state != "nobody":
        state = click(page, "text=Next hand") if state == "deal" else move(page)
        if state != "person":
            counted.append([cards(page, f"[data-seat='{seat}']") for seat in range(2)])
            assert page.locator("#sheet thead th").count() == len(counted) + 2
            assert "scored" in page.inner_text(".message")

    (replay,) = saved()
    end = replay.end().table()
    assert max(end.scores) >= 100 and end.hands_played == len(counted) > 1
    assert [sorted(hand) for hand in counted[-1]] == end.hands
    assert page.locator("#sheet td.total").all_inner_texts() == [str(score) for score in end.scores]
    assert replay.players == ["you", "champion@budget=2000"] and replay.hints == [1]

    page.click("#show-record")
    row = page.locator("#record tbody tr").first.inner_text().split()
    assert " ".join(row).endswith("1 of 1 3% to 100% 1 0" if end.winners == [0] else "0 of 1 0% to 98% 1 0")


def test_a_house_game_of_four_with_a_reload_and_a_review_sends_no_hidden_card(page, sit):
    sent = []

    def note(room, response):
        response.direct_passthrough = False
        sent.append((request.path, response.get_data(as_text=True), room._game._game.copy()))

    sit(Rules.of("house", num_players=4), "long_suit", "rulebook", "greedy", seed=3, watcher=note)
    for _ in range(3):
        move(page)
    click(page, "[data-key=h]")
    before = page.inner_html("main")
    page.reload()
    assert awaited(page) == "person" and page.inner_html("main") == before
    while move(page) != "nobody":
        pass

    during = [(path, body, game) for path, body, game in sent if not game.over]
    assert len(during) > 30 and any(len(frame_of(body).get("events", [])) > 1 for _, body, _ in during)
    for path, body, game in during:
        assert f"{game.opening.seed:x}" not in body.lower() and str(game.opening.seed) not in body
        if path.startswith("/api/"):
            check_nothing_hidden(json.loads(body), game)
        else:
            assert path == "/" or path.endswith((".js", ".css"))

    page.click("text=Review this game")
    page.wait_for_selector("#graph svg")
    assert page.inner_text("#place") == f"move 0 of {len(saved()[0].actions)}"


def frame_of(body):
    return json.loads(body)["frame"] if body.startswith("{") else {}


def check_nothing_hidden(state, game):
    """The frame is the same whatever the hidden cards are, and the rest of the state has no room for one."""
    twin = with_other_hidden_cards(game, 0, 1)
    expected = json.loads(json.dumps(frame(View(twin, 0, state["players"]))))
    shown = state.pop("frame")
    assert shown | {"events": []} == expected
    assert shown["phase"] != "add" or shown["player"] == 0
    public = {event.action for event in game.history()}
    assert {event["action"] for event in shown["events"]} <= public
    assert set(map(action_id, re.findall(r"\b[2-9TJQKA][CDHS]\b", json.dumps(shown)))) <= public
    assert {int(action) for action in (state.pop("hint") or {"chances": []})["chances"]} <= set(shown["legal"])
    assert state.pop("rules")["options"] == asdict(game.rules) and state.pop("sheet") == []
    assert set(state) == {
        "players",
        "seat",
        "awaited",
        "game_id",
        "version",
        "saved_as",
        "save_error",
        "agents",
        "presets",
    }


def test_the_keyboard_is_enough(page, sit):
    sit(Rules.of(max_steps=12), "greedy")
    held = cards(page, ".near")
    press(page, "d")
    assert len(cards(page, ".near")) == len(held) + 1
    while awaited(page) == "person":
        press(page, "ArrowRight", "Enter")
    assert press(page, "Enter") == "person" and len(cards(page, ".near")) == 5 and len(saved()) == 1


def test_rules_seats_and_opponents_are_chosen_on_the_page(page, sit):
    room = sit(Rules.of(), "greedy")
    page.click("#new-game")
    assert {field.get_attribute("name") for field in page.locator("#setup [name]").all()} == set(asdict(Rules()))
    page.select_option("#preset", "tiny")
    page.select_option("#opponents select", "ppo")
    page.click("#setup .primary")
    assert "ppo" in page.wait_for_selector("#setup .error:not(:empty)").inner_text()
    assert "400" in page.faults.pop()

    page.select_option("#preset", "house")
    page.fill("[name=num_players]", "3")
    page.fill("[name=num_hands]", "2")
    page.select_option("#seat", "2")
    page.select_option("#everyone select", "random")
    page.select_option("#opponents select >> nth=1", "rulebook")
    click(page, "#setup .primary")
    state = room.state()
    assert state["rules"]["options"] == asdict(Rules.of("house", num_players=3, num_hands=2))
    assert state["players"] == ["random", "rulebook", "you"]


def test_a_tab_that_is_behind_catches_up_and_makes_no_move(page, sit):
    room = sit(Rules.of(), "greedy")
    other = page.context.new_page()
    other.goto(page.url)
    awaited(other)
    press(other, "d")
    press(page, "d")
    assert room.state()["frame"]["draws"] == 1 and cards(page, ".near") == cards(other, ".near")
    assert "409" in page.faults.pop()


@pytest.mark.parametrize("players", [2, 15])
def test_a_large_hand_and_a_full_table_fit_a_phone_and_a_laptop(page, sit, players):
    room = sit(Rules.of(num_players=players), "greedy")
    for _ in range(25):
        with room.changing(room.state()["version"]) as game:
            game.move(action_id("draw"))
    page.reload()
    awaited(page)
    for width, height in ((390, 844), (1280, 800)):
        page.set_viewport_size({"width": width, "height": height})
        assert page.evaluate("document.documentElement.scrollWidth") == width
        covered = page.locator(".near .card > :is(b, .suit:nth-child(2)), .seat .size").evaluate_all(
            """parts => parts.filter(part => {
                part.scrollIntoView({block: 'center'});
                const {left, top, width, height} = part.getBoundingClientRect();
                return !part.contains(document.elementFromPoint(left + width / 2, top + height / 2));
            }).length"""
        )
        assert covered == 0 and len(cards(page, ".near")) == 30


def test_each_card_is_seen_to_move(page, sit):
    sit(Rules.of(), "greedy")
    page.select_option("#pace", label="Brisk")
    page.evaluate(
        """() => {
            const animate = Element.prototype.animate;
            window.moved = [];
            Element.prototype.animate = function (...how) {
                if (this.closest('.discards')) moved.push(Number(this.dataset.card));
                return animate.apply(this, how);
            };
        }"""
    )
    while len(cards(page, ".discards")) < 3:
        move(page)
    assert page.evaluate("moved") == cards(page, ".discards")[1:]
