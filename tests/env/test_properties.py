"""What holds under any allowed options."""

import copy
import pickle

import numpy as np
import pytest
from hypothesis import example, given, settings, strategies

import crazy8_env
from crazy8_env import Game, Replay, Rules
from crazy8_env.engine.kernels import many, single
from crazy8_env.engine.kernels.audit import check_games
from crazy8_env.engine.state import GAME, seed_from
from crazy8_env.rules import FULL_DECK_PRESETS
from helpers import any_rules, hand, ids, mid_game, play, position, same, seeds, some_move, with_other_hidden_cards
from soak import soak


@given(any_rules, seeds)
def test_batches_keep_the_invariants(rules, seed):
    assert soak(rules, seed, games=16, steps=120) >= (rules.max_steps <= 60 and not rules.is_match)


@settings(max_examples=60)
@given(any_rules, seeds)
def test_episodes_end_with_all_cards_there_and_aec_and_batch_agree(rules, seed):
    env, batch, rng = crazy8_env.env(rules), crazy8_env.batch_env(1, rules), np.random.default_rng(seed)
    env.reset(seed=seed)
    step = batch.reset(seed=seed)
    for _ in range(100_000):
        assert same(env.last()[0], {"observation": step.observation[0], "action_mask": step.action_mask[0]})
        assert env.agent_selection == f"player_{step.player[0]}"
        env.step(action := some_move(env.game, rng))
        step = batch.step([action])
        assert np.allclose(step.rewards[0], list(env.rewards.values())) and abs(sum(env.rewards.values())) < 1e-9
        assert (step.terminated[0], step.truncated[0]) == (env.terminations["player_0"], env.truncations["player_0"])
        if env.game.over:
            break
    table = env.table()
    cards = table.stock + table.discards + [card for held in table.hands for card in held]
    assert env.game.over and sorted(cards) == sorted(rules.cards * rules.decks)
    assert env.state_space.contains(env.state())
    assert np.array_equal(step.final_observation[0, 1], env.observe("player_1")["observation"])
    *_, replayed = Replay.model_validate_json(env.replay().model_dump_json()).positions()
    assert replayed.table() == table
    env.reset()
    assert np.array_equal(env.state(), batch.state()[0])


@settings(max_examples=40)
@given(any_rules, seeds)
def test_copies_and_pickles_go_on_identically_and_independently(rules, seed):
    env = crazy8_env.env(rules)
    env.reset(seed=seed)
    env.game = mid_game(rules, seed)
    games = [
        pickle.loads(pickle.dumps(env)).game,
        copy.deepcopy(env).game,
        env.game.copy(),
        copy.copy(env.game),
        env.game,
    ]
    start, ends = env.game.table(), []
    for game in games:
        assert game.table() == start
        rng = np.random.default_rng(seed)
        for _ in range(200):
            if not game.over:
                game.step(some_move(game, rng))
        ends.append((game.table(), game.history()))
    assert ends == ends[:1] * len(games)


def test_a_pickle_goes_on_identically_through_a_reshuffle():
    game = position(["5C", "2C"], "QH", stock="", reshuffle=True)
    twin = pickle.loads(pickle.dumps(game))
    assert play(game, "draw").table() == play(twin, "draw").table()


@given(any_rules, seeds)
def test_the_observation_and_the_state_count_the_cards_on_the_table(rules, seed):
    game = mid_game(rules, seed).as_seen_by(1)
    table, seen = game.table(), game.layout.unpack(game.observe(1)["observation"])
    hands, stock = np.split(game.state()[game.layout.size :], [52 * rules.num_players])
    assert np.array_equal(hands.reshape(-1, 52), [np.bincount(cards, minlength=52) for cards in table.hands])
    assert np.array_equal(stock[stock > 0] * 64 - 1, table.stock)
    assert np.array_equal(seen["hand"], hands[52:104])
    assert np.array_equal(seen["discards"], np.bincount(table.discards, minlength=52))


@given(any_rules, seeds)
def test_hidden_cards_change_no_observation(rules, seed):
    game = mid_game(rules, seed)
    for seat in range(rules.num_players):
        assert same(game.observe(seat), with_other_hidden_cards(game, seat, seed).observe(seat))


@pytest.mark.parametrize(
    ("hands", "moves", "options"),
    [
        (("4H 9C", "4S 9C"), ("draw,pass", "draw,pass"), {"stock": "5C", "draw_limit": 1}),
        (("4H 4S 9C", "4H 6S 9C"), ("4H,pass", "4H"), {"multi_play": True}),
    ],
)
def test_a_card_held_back_leaves_no_trace(hands, moves, options):
    games = [play(position([mine, "2C 3C"], "QH", **options), turn) for mine, turn in zip(hands, moves, strict=True)]
    views = [game.layout.unpack(game.observe(1)["observation"]) for game in games]
    assert same(*({name: field for name, field in view.items() if name != "discards"} for view in views))
    assert games[0].history() == games[1].history()


@given(any_rules, seeds)
def test_a_sampled_game_is_sound_and_agrees_with_the_observation(rules, seed):
    game = mid_game(rules, seed, moves=150)
    for seat in {game.player, seed % rules.num_players}:
        sampled = Game.sample(game.observe(seat), rules, seat, seed)
        check_games(sampled._box)
        assert same(sampled.observe(seat), game.observe(seat)) and sampled.legal_actions()


def test_samples_respect_a_forced_draw_and_are_otherwise_even():
    game = play(position(["4C 5C 6C", "2C"], "QH", stock=None, voluntary_draw=False, draw_ends_turn=True), "draw")
    assert hand(game, 0) == "2D 4C 5C 6C"
    hands = [Game.sample(game.observe(1), game.rules, 1, seed).table().hands[0] for seed in range(1500)]
    playable = {card for card in range(52) if card % 4 == 2} | set(ids("8C 8D 8S QC QD QS"))
    assert max(len(playable.intersection(cards)) for cards in hands) == 1
    counts = np.bincount(np.concatenate(hands), minlength=52)[sorted(set(range(1, 52)) - playable)]
    assert np.abs(counts - counts.mean()).max() < 4 * np.sqrt(counts.mean())


@given(seeds)
def test_a_damaged_observation_is_refused_or_gives_a_sound_game(seed):
    rng, rules = np.random.default_rng(seed), Rules.of("house", num_players=3)
    observation = mid_game(rules, seed).observe(0)["observation"]
    observation[rng.integers(len(observation), size=2)] = rng.choice([0, 1, 2, -1, 1e9, np.nan, np.inf], 2)
    try:
        sampled = Game.sample(observation, rules, 0, seed)
    except ValueError as error:
        assert "observation" in str(error)
    else:
        check_games(sampled._box)


def test_options_never_recompile_and_a_game_is_small():
    for preset in FULL_DECK_PRESETS:
        for players in (2, 9):
            batch = crazy8_env.batch_env(2, preset, num_players=players)
            batch.reset(seed=0)
            batch.step(batch.sample_actions().astype(np.int32))
            mid_game(batch.rules, 0)
    assert len(single.move.signatures) == len(single.start.signatures) == 1
    assert len(many.advance.signatures) <= 2 and len(many.start.signatures) <= 2  # with a history and without
    assert GAME.itemsize < 1024


def test_the_observation_says_what_each_seat_did():
    game = play(position(["8C 4C 5C", "2C", "3C"], "QH", stock="KD KS"), "8C,call spades,draw,draw,KS,pass")
    seen = game.layout.unpack(game.observe(1)["observation"])
    assert seen["hand"].nonzero()[0].tolist() == ids("2C KD")
    assert seen["hand_sizes"].tolist() == [2, 1, 2] and seen["to_act"].tolist() == [0, 0, 1]
    assert seen["called"].tolist() == [[0, 0, 0, 0], [0, 0, 0, 0], [0, 0, 0, 1]]
    assert seen["drew_on"][:, 3].tolist() == [2, 1, 0] and seen["lacks_suits"][:, 3].tolist() == [0, 1, 0]
    assert (seen["passes"], seen["stock_size"], seen["lacks_ranks"][1].nonzero()[0].tolist()) == (1, 0, [6, 11])
    assert game.history() == [(None, 42, 0, False)] + [
        (seat, action, action == 52, False) for seat, action in [(0, 24), (0, 57), (1, 52), (1, 52), (1, 47), (2, 53)]
    ]


@given(strategies.integers(0, 2**64 - 1), strategies.sampled_from(["", "sample", "agent"]))
@example(2**64 - 1, "")
def test_seeds_are_stirred_as_numpy_does_it(seed, purpose):
    sequence = np.random.SeedSequence(seed, spawn_key=tuple(purpose.encode()))
    assert seed_from(seed, purpose) == sequence.generate_state(1, np.uint64)[0]
