"""What a seat can recall: the public history, as events and as arrays, and its information state."""

import numpy as np
import pytest
from hypothesis import given, settings, strategies

import crazy8_env
from crazy8_env import Game, Rules, action_name
from helpers import any_rules, dealt, deck_for, history_rows, play, position, same, seeds, some_move


@settings(max_examples=60)
@given(any_rules, seeds, strategies.sampled_from([1, 7, 64]))
def test_history_arrays_equal_the_events_in_the_aec_and_batch_forms(rules, seed, length):
    rules = Rules.of(rules, max_steps=min(rules.max_steps, 80))
    env, batch = crazy8_env.env(rules, history=length), crazy8_env.batch_env(1, rules, history=length)
    env.reset(seed=seed)
    step, rng = batch.reset(seed=seed), np.random.default_rng(seed)
    for _ in range(150):
        seen, game = env.last()[0], env.game
        assert np.array_equal(seen["history"], history_rows(game, game.player, length))
        assert np.array_equal(step.history[0], seen["history"]) and seen in env.observation_space("player_0")
        env.step(action := some_move(game, rng))
        step = batch.step([action])
        if game.over:
            expected = [history_rows(game, seat, length) for seat in range(rules.num_players)]
            assert np.array_equal(step.final_history[0], expected)
            assert np.array_equal([env.observe(agent)["history"] for agent in env.agents], expected)
            env.reset()


def test_a_row_counts_seats_from_the_observer():
    game = play(position(["2H 9C 9D", "5S 6S", "3C"], "7H", rules="house"), "2H,draw")
    rows = [[-1, -1, -1, -1], [-1, 22, 0, 0], [1, 2, 0, 0], [2, 52, 2, 0]]
    assert game.observe(2, history=4)["history"].tolist() == rows


@pytest.mark.parametrize("length", [-1, 1025, 2.0, True, "8"])
def test_a_wrong_length_is_refused(length):
    for make in (crazy8_env.env, lambda history: crazy8_env.batch_env(2, history=history)):
        with pytest.raises(ValueError, match="history must be a whole number from 0 to 1,024"):
            make(history=length)


def all_known_to(game, seat):
    seen = game.observe(seat, history=32)
    return [array.tolist() for array in seen.values()], game.information_state(seat), game.history()


def test_others_see_a_turns_cards_only_once_it_has_stopped_adding():
    holds_two, holds_one = (dealt([mine, "2C 3C 4C"], "7H", "house") for mine in ("5H 5S 9C", "5H 6S 9C"))
    before = all_known_to(holds_two, 1)
    assert all_known_to(play(holds_two, "5H"), 1) == before
    assert holds_two.information_state(0).endswith("\n0 5H") and holds_two.as_seen_by(1).table().phase == "play"
    assert all_known_to(play(holds_two, "pass"), 1) == all_known_to(play(holds_one, "5H"), 1)
    assert holds_two.information_state(0).endswith("\n0 5H\n0 pass")


@given(any_rules, seeds)
def test_swapping_two_cards_that_a_seat_never_saw_changes_nothing_that_it_knows(rules, seed):
    """The same moves are made from two decks, for as long as both allow them."""
    rng = np.random.default_rng(seed)
    deck, seat = rng.permutation(rules.cards * rules.decks), int(rng.integers(rules.num_players))
    other_deck = deck.copy()
    other_deck[[0, -1]] = swapped = deck[[-1, 0]]
    games = [Game(rules, seed, cards) for cards in (deck, other_deck)]
    for _ in range(30):
        if any(game.over or table.hands_played or table.reshuffles for game in games for table in [game.table()]):
            return
        if any(set(swapped) & {*table.hands[seat], *table.discards} for table in map(Game.table, games)):
            return
        if games[0].table().phase != games[1].table().phase:
            return
        assert all_known_to(games[0], seat) == all_known_to(games[1], seat)
        if (action := some_move(games[0], rng)) not in games[1].legal_actions():
            return
        for game in games:
            game.step(action)


@settings(max_examples=40)
@given(any_rules, seeds)
def test_an_information_state_forgets_nothing_and_is_the_same_whenever_it_is_asked_for(rules, seed):
    game, rng, seat = Game(rules, seed), np.random.default_rng(seed), seed % rules.num_players
    unasked, earlier = game.copy(), game.information_state(seat)
    while not game.over and len(game.actions) < 120:
        actor, seen = game.player, game.observe(seat)
        game.step(action := some_move(game, rng))
        unasked.step(action)
        latest = game.copy().information_state(seat) if action % 2 else game.information_state(seat)
        assert latest.startswith(earlier + f"\n{seat} {action_name(action)}" * (actor == seat))
        assert latest != earlier or same(game.observe(seat), seen)
        earlier = latest
    assert unasked.information_state(seat) == earlier


def test_an_information_state_names_own_cards_alone_and_runs_through_a_match():
    game = Game(Rules(hand_size=1, num_hands=2, reward="points"), 0, deck_for(["4C", "9D"], "QH 4H 4S"))
    play(game, "draw,4H,draw,4S,4C")
    first, second = (game.information_state(seat).splitlines() for seat in (0, 1))
    assert first[:4] == ["seat 0", "1 deals 4C, turns QH", "0 draw, takes 4H", "0 4H"]
    assert second[:4] == ["seat 1", "1 deals 9D, turns QH", "0 draw, takes 1", "0 4H"]
    assert first[4:8] == ["1 draw, takes 1", "1 4S", "0 4C", "ended, scores [9, 0], reward 9"]
    assert second[4] == "1 draw, takes 4S" and second[8].startswith(f"0 deals {action_name(game.table().hands[1][0])},")


def test_an_information_state_that_starts_in_the_middle_shows_no_hidden_card():
    first, second = (position(["4H 9C", theirs], "QH") for theirs in ("2C 3C", "KS AS"))
    assert first.information_state(0) == second.information_state(0)
    assert first.information_state(1) != second.information_state(1)
    first.forfeit()
    assert first.information_state(1).endswith("0 forfeit\nended, scores [0, 0], winners [1], reward 1")
