"""The replay viewer, opened from a file in Chromium."""

import re
from pathlib import Path

import pytest

from crazy8_env import Game, Replay, Rules, action_id
from helpers import crazy8, dealt, play, played_out

MARKUP = ["</script><img src=x onerror=alert(1)>", "$style <b>&amp;"]


def cards(page, selector):
    found = page.locator(f"{selector} [data-card]").evaluate_all("cards => cards.map(card => card.dataset.card)")
    return sorted(map(int, found))


def open_page(page, replay, *options):
    replay.save("game.json")
    crazy8("replay", "game.json", "--html", "game.html", *options)
    page.goto(Path("game.html").resolve().as_uri())
    page.wait_for_selector(".seat")


def test_an_analysed_replay_is_stepped_scrubbed_and_seen_from_a_seat(page):
    replay = Replay.of(played_out(Game(seed=2), "random", "long_suit"), MARKUP, hints=[1])
    open_page(page, replay, "--analyse", "ppo")
    assert page.locator(".seat .name").all_text_contents() == MARKUP[::-1] and not page.locator("img").count()
    assert "after a hint" in page.inner_text("#decision")

    positions = [game.copy() for game in replay.positions()]
    for game in positions[:12]:
        assert [cards(page, f"[data-seat='{seat}']") for seat in range(2)] == game.table().hands
        shares = [int(share) for share in re.findall(r"(?<!<)\b(\d+)%$", page.inner_text("#decision"), re.M)]
        assert len(game.legal_actions()) == 1 or sum(shares) == pytest.approx(100, abs=4)
        page.keyboard.press("ArrowRight")

    page.locator("#scrubber").fill("7")
    page.select_option("#viewer", "1")
    assert cards(page, ".near") == positions[7].table().hands[1] and cards(page, ".others") == []

    assert page.locator("#graph .chance").count() == 2
    assert page.locator("#graph .mark").count() == page.locator("#costly li").count() > 0
    page.select_option("#viewer", "")
    page.locator("#costly button").first.click()
    assert re.search(r"wins \d+% more", page.inner_text("#decision"))

    page.keyboard.press("End")
    (winner,) = positions[-1].table().winners
    assert page.inner_text(f"[data-seat='{winner}'] .chance") == "100%"


def test_a_seat_does_not_see_cards_that_another_is_still_adding(page):
    game = play(dealt(["5C 5D 9S", "3C 4C KD"], "QC 7H", "house", skip_rank=None), "5C,pass")
    open_page(page, Replay.of(game), "--seat", 1)
    page.keyboard.press("ArrowRight")
    assert cards(page, ".discards") == [action_id("QC")] and "add" not in page.inner_text(".felt")
    page.keyboard.press("ArrowRight")
    assert cards(page, ".discards") == [action_id("5C"), action_id("QC")]


def test_a_replay_and_a_game_show_themselves_in_a_notebook(page):
    game = played_out(Game(Rules.of(num_hands=2), seed=1), "greedy", "rulebook")
    Path("notebook.html").write_text(Replay.of(game)._repr_html_() + game._repr_html_(), encoding="utf-8")
    page.goto(Path("notebook.html").resolve().as_uri())
    viewer = page.frame_locator("iframe")
    viewer.locator(".seat").first.wait_for()
    viewer.locator("[data-key=End]").click()
    assert viewer.locator("#sheet td.total").all_inner_texts() == [str(score) for score in game.table().scores]
    assert page.locator("img").evaluate("image => image.naturalWidth") == 1280
