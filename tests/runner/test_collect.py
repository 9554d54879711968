from dataclasses import fields

import numpy as np
import pytest
from hypothesis import given, settings

from crazy8_agents import collect, load
from crazy8_agents.runner.seating import deal_seeds
from crazy8_env import Game, Rules
from crazy8_env.engine.state import seed_from
from crazy8_env.opening import Opening
from helpers import any_rules, same, seeds


def alike(first, second):
    return all(np.array_equal(getattr(first, field.name), getattr(second, field.name)) for field in fields(first))


@settings(max_examples=30)
@given(any_rules, seeds)
def test_the_rows_are_what_each_seat_saw_did_and_was_paid(rules, seed):
    rules = Rules.of(rules, max_steps=min(rules.max_steps, 100), num_hands=3 if rules.is_match else None)
    data = collect(["random_play", "greedy"], rules, games=3, seed=seed, history=5)
    assert np.array_equal(np.lexsort([data.seat, data.game]), np.arange(len(data)))
    rewards, seats = np.zeros(len(data)), range(rules.num_players)
    for number, deal in enumerate(deal_seeds(seed_from(seed, "collect"), range(3))):
        game = Game.opened(rules, Opening(int(deal), rules.num_players - 1))
        rows = [np.flatnonzero((data.game == number) & (data.seat == seat)) for seat in seats]
        made, outcomes = [0 for _ in seats], np.zeros(len(seats))
        while not game.over:
            row = rows[game.player][made[game.player]]
            made[game.player] += 1
            seen = game.observe(game.player, 5)
            assert same(seen, {key: getattr(data, key)[row] for key in seen})
            game.step(data.action[row])
            outcomes += game.rewards
            for seat in np.flatnonzero(made):
                rewards[rows[seat][made[seat] - 1]] += game.rewards[seat]
        for seat in np.flatnonzero(made):
            assert data.last[rows[seat]].tolist() == [False] * (made[seat] - 1) + [True]
            assert np.allclose(data.outcome[rows[seat]], outcomes[seat])
        assert (
            sum(made) == (data.game == number).sum() and (data.truncated[data.game == number] == game.truncated).all()
        )
    assert np.allclose(data.reward, rewards)


def test_each_row_is_the_move_of_the_agent_that_it_names_and_seats_rotate():
    names = ["long_suit", "greedy", "rulebook"]
    data = collect([names[0], load(names[1], Rules.of(num_players=3)), names[2]], games=30, seed=0, num_players=3)
    for index, name in enumerate(names):
        mine = data.agent == index
        moves = load(name, Rules.of(num_players=3)).act_batch(data.observation[mine])
        assert np.array_equal(moves, data.action[mine])
        assert np.bincount(data.seat[mine & data.last]).tolist() == [10, 10, 10]
    assert data.history is None and len(np.unique(data.observation[data.last], axis=0)) == 90


def test_one_agent_plays_all_seats():
    data = collect("random", games=4, seed=0, num_players=3)
    assert set(data.agent) == {0} and set(data.seat) == {0, 1, 2}


def test_results_follow_the_seed_and_not_the_threads_or_the_number_of_games():
    one, two = (collect(["random_play", "rulebook"], "house", 1100, 1, history=3, threads=n) for n in (1, 2))
    assert alike(one, two) and one.game[-1] == 1099
    few, other = (collect(["random_play", "rulebook"], "house", 5, seed) for seed in (1, 2))
    assert np.array_equal(few.observation, one.observation[: len(few)]) and not alike(few, other)


def test_an_agent_with_a_state_and_a_history_is_given_what_the_rows_hold():
    class Recorder:
        history = 4

        def __init__(self):
            self.episodes = []

        def initial_state(self):
            self.episodes.append([])
            return self.episodes[-1]

        def act(self, observation, seen):
            seen.append(observation["observation"].tobytes() + observation["history"].tobytes())
            return observation["action_mask"].argmax(), seen

    data = collect(agent := Recorder(), "house", games=6, seed=0, history=4)
    rows = [vector.tobytes() + events.tobytes() for vector, events in zip(data.observation, data.history, strict=True)]
    episodes = np.split(np.array(rows, object), np.flatnonzero(data.last)[:-1] + 1)
    assert sorted(agent.episodes) == sorted(map(list, episodes))


def test_truncated_games_are_marked_and_pay_nothing():
    data = collect("long_suit", games=50, seed=0, max_steps=20)
    assert 0 < data.truncated.mean() < 1 and not data.outcome[data.truncated].any()
    assert f"50 games, {len(set(data.game[data.truncated]))} of them truncated" in repr(data)


def test_too_many_games_are_refused_before_any_agent_moves():
    class Unasked:
        def act(self, observation):
            raise AssertionError

    with pytest.raises(ValueError, match=r"1,000,000,000 games need about [\d,.]+ GB.*fewer than"):
        collect(Unasked(), games=1e9)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"games": 0}, "games must be"),
        ({"games": 2.5}, "games must be"),
        ({"agents": []}, "number of agents"),
        ({"agents": "long_siut"}, "did you mean 'long_suit'"),
        ({"history": 2000}, "history"),
        ({"num_player": 3}, "did you mean 'num_players'"),
        ({"target_score": 10**6}, "more than 524,288 actions"),
    ],
)
def test_bad_arguments_are_named(arguments, words):
    with pytest.raises(ValueError, match=words):
        collect(**{"agents": "long_suit", "games": 1} | arguments)
