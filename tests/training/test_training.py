import json
import shutil
import signal
from pathlib import Path

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from stable_baselines3.common.callbacks import ConvertCallback
from stable_baselines3.common.logger import Logger

import crazy8_agents
from crazy8_agents.players.neural import features
from crazy8_agents.players.neural.checkpoint import Checkpoint
from crazy8_agents.players.neural.player import features_of
from crazy8_agents.runner.runner import TABLE
from crazy8_agents.training import run, run_folder
from crazy8_agents.training.config import Config, assignments
from crazy8_agents.training.ppo.buffer import SeatBuffer
from crazy8_agents.training.ppo.trainer import Trainer
from crazy8_env import Rules
from crazy8_env.engine.state import TERMINATED, TRUNCATED, blank_games
from helpers import TINY, any_rules, crazy8, mid_game


def tiny(**changes):
    return Config(**assignments(TINY) | changes)


def rolled_out(config):
    trainer = run.prepare(config)
    trainer.set_logger(Logger(None, []))
    _, callback = trainer._setup_learn(1, ConvertCallback(None))
    trainer.collect_rollouts(None, callback)
    return trainer


def weights_of(folder):
    return (Checkpoint.open(Path(folder)).folder / "model.safetensors").read_bytes()


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("trained") / "run"
    return folder, crazy8("train", "--out", folder, "--steps", "8e3", *TINY)


@pytest.mark.parametrize(
    ("ending", "expected"),
    [
        # Seat 0 decides at values 0.1, 0.2 and 0.4 and wins; seat 1 decides once, at 0.3, and is never asked again.
        (TERMINATED, [0.1 + 0.5 * (0.2 + 0.5 * 0.6), 0.2 + 0.5 * 0.6, -1.3, 0.6]),
        (TRUNCATED, [0.1 + 0.5 * 0.2, 0.2]),
    ],
)
def test_advantages_run_along_each_seats_own_decisions(ending, expected):
    games, tables, row = blank_games(Rules(), 1), np.zeros(1, TABLE), np.arange(1)
    buffer = SeatBuffer(1, 8, 1, torch.device("cpu"))
    for seat, value in [(0, 0.1), (0, 0.2), (1, 0.3), (0, 0.4)]:
        games["player"] = seat
        buffer.add(games, tables, row, value=np.array([value]))
    games["events"], tables["tallies"]["reward"][0, :2] = ending, [1, -1] if ending == TERMINATED else 0
    buffer.close(games, tables, row)
    buffer.finish(gamma=1.0, gae_lambda=0.5)
    assert buffer.returns - buffer.values == pytest.approx(expected, abs=1e-6)


@settings(max_examples=12)
@given(any_rules)
def test_under_any_rules_the_first_ratio_is_one_and_no_move_is_illegal(rules):
    env = vars(rules) | {"max_steps": 400}
    trainer = rolled_out(tiny(env=env, rollout=30, opponents={"self": 2, "past": 1, "rulebook": 1}))
    batch = next(trainer.buffer.get())
    _, log_prob, _ = trainer.policy.evaluate_actions(batch.observations, batch.actions, batch.action_masks)
    assert torch.allclose(log_prob, batch.old_log_prob, atol=1e-5)
    assert batch.action_masks.gather(1, batch.actions[:, None]).all() and (batch.action_masks.sum(1) > 1).all()


def test_opponents_get_their_shares_and_the_learner_every_seat():
    tables = run.prepare(tiny(env={"num_players": 4}, opponents={"self": 1, "greedy": 3})).tables
    learner = tables.tables["occupants"][:, :4] == 0
    assert learner.all(1).sum() == 16 and learner[16:].sum(0).tolist() == [12] * 4


def test_threads_change_neither_the_features_nor_the_moves():
    def played(threads):
        tables = run.prepare(tiny(games=9000, rollout=4, opponents={"greedy": 1}, threads=threads)).tables
        tables.reset()
        rows = tables.waiting_for(0)
        rows_of_features, legal = features_of(tables.games, rows, torch.device("cpu"), critic=True)
        tables.play(rows, np.log2(legal & -legal).astype(np.int64))
        return rows_of_features[:, : features.MOVES_AT].numpy(), *tables.snapshot().values()

    assert all(map(np.array_equal, played(2), played(1)))


def test_a_reluctant_network_starts_out_seldom_drawing():
    tallies = [rolled_out(tiny(draw_reluctance=odds)).tables.tables["tallies"] for odds in (0, 4)]
    eager, reluctant = (each["chosen_draws"].sum() / each["free_draws"].sum() for each in tallies)
    assert eager > 0.2 and reluctant < 0.05


def test_only_the_critic_reads_hidden_cards():
    trainer = rolled_out(tiny())
    batch = next(trainer.buffer.get())
    blinded = batch.observations.clone()
    blinded[:, features.TABLE_WIDTH : features.MOVES_AT] = 0
    (moves, values), (blind_moves, blind_values) = (
        trainer.network(rows, batch.action_masks) for rows in (batch[0], blinded)
    )
    assert torch.equal(moves, blind_moves) and not torch.equal(values, blind_values)


@given(any_rules)
def test_features_stay_in_their_parts_of_the_row(rules):
    box, rows, legal = (
        mid_game(rules, 0)._box,
        np.full((2, features.ROW_WIDTH + 64), 99, np.int8),
        np.empty(1, np.int64),
    )
    for critic in (False, True):
        features.describe(0, 1, box, np.arange(1), critic, rows[int(critic) :], legal)
    end = features.MOVES_AT + features.MOVE_WIDTH * int(legal[0]).bit_count()
    assert end <= features.ROW_WIDTH and (rows[:, end:] == 99).all()
    assert not rows[0, features.TABLE_WIDTH : features.MOVES_AT].any()
    assert np.array_equal(rows[0, features.MOVES_AT :], rows[1, features.MOVES_AT :])


def test_a_short_run_learns():
    crazy8(
        "train",
        "--out",
        "run",
        "--steps",
        "15e4",
        "games=256",
        "rollout=16",
        "minibatches=8",
        "width=32",
        "report_deals=9",
    )
    (_, first), *_, (_, last) = Checkpoint.open(Path("run")).card.curve
    assert first < 0.4 and last > 0.45  # the first is of 16 games only


def test_a_run_leaves_a_whole_folder_and_reports_on_every_baseline(trained):
    folder, printed = trained
    assert all(name in printed for name in ("random_play", "greedy", "long_suit", "rulebook"))
    assert (folder / "learning_curve.png").read_bytes().startswith(b"\x89PNG")
    assert "torch" in json.loads((folder / "versions.json").read_text())
    assert b"eval/win_rate" in next(folder.glob("tensorboard/events*")).read_bytes()
    newest = run_folder.newest(folder)
    prints = {crazy8_agents.load(str(spec)).fingerprint for spec in (folder, newest, newest / "model.safetensors")}
    assert len(prints) == 1


def test_a_run_never_overwrites_anything(trained):
    before = weights_of(trained[0])
    assert "already holds a run" in crazy8("train", "--out", trained[0], *TINY, code=1)
    assert weights_of(trained[0]) == before
    Path("notes.txt").write_text("mine")
    assert "not empty" in crazy8("train", "--out", ".", "--resume", *TINY, code=1)
    assert list(Path().iterdir()) == [Path("notes.txt")]
    assert [str(run_folder.new_folder("a")) for _ in range(2)] == ["runs/a", "runs/a-2"] and run_folder.latest_folder(
        "a"
    ).name == "a-2"


def test_two_processes_cannot_share_a_run():
    with run_folder.claim(Path("run"), tiny(), False), pytest.raises(ValueError, match="another process"):
        run_folder.claim(Path("run"), tiny(), True).__enter__()


def test_ctrl_c_saves_and_the_resumed_run_ends_like_an_unbroken_one(trained, monkeypatch):
    update = Trainer.train

    def interrupted(trainer):
        update(trainer)
        if trainer.iteration in (2, 5):
            signal.raise_signal(signal.SIGINT)

    monkeypatch.setattr(Trainer, "train", interrupted)
    assert "--resume" in crazy8("train", "--out", "run", "--steps", "8e3", "checkpoints=1", *TINY, code=130)
    assert 2000 < run_folder.steps_saved(Path("run")) < 3000
    crazy8("train", "--out", "run", "--resume", code=130)
    crazy8("train", "--out", "run", "--resume")
    assert weights_of("run") == weights_of(trained[0])
    crazy8("train", "--out", "run", "--resume")
    assert weights_of("run") == weights_of(trained[0])


def test_another_seed_gives_other_weights(trained):
    crazy8("train", "--out", "run", "--steps", "8e3", "--seed", 1, *TINY)
    assert weights_of("run") != weights_of(trained[0])


@pytest.mark.parametrize(
    ("change", "words"), [("env.num_players=3", "other rules"), ("lr=1e-4", "lr=0.008, not 0.0001")]
)
def test_resuming_with_other_settings_is_refused(trained, change, words):
    assert words in crazy8("train", "--out", trained[0], "--resume", change, code=1)


def test_a_diverged_run_stops_and_keeps_its_last_good_checkpoint():
    assert "diverged" in crazy8("train", "--out", "run", "--steps", "1e5", "lr=1e30", *TINY, code=1)
    assert all(weights.isfinite().all() for weights in crazy8_agents.load("run").network.parameters())


@pytest.mark.parametrize(
    ("name", "damage", "words"),
    [
        ("model.safetensors", lambda content: content[:-9], "truncated"),
        ("trainer.safetensors", lambda content: content[:-9], "truncated"),
        ("model.json", lambda content: content[:40], "not valid JSON"),
        ("model.json", lambda content: b'{"model_type": "bert"}', "no crazy8-checkpoint"),
        ("model.json", lambda content: content.replace(b'"version": 1', b'"version": 9'), "version 9"),
        ("model.json", lambda content: content.replace(b'"env_version": 0', b'"env_version": 1'), "env_version 1"),
        ("model.json", lambda content: content.replace(b'"width": 16', b'"width": 32'), "width=32"),
    ],
)
def test_a_damaged_checkpoint_is_refused_with_the_cause(trained, name, damage, words):
    shutil.copytree(trained[0], "run")
    path = run_folder.newest(Path("run")) / name
    path.write_bytes(damage(path.read_bytes()))
    assert words in crazy8("train", "--out", "run", "--resume", code=1)


def test_a_snapshot_with_impossible_games_is_refused():
    trainer = rolled_out(tiny())
    snapshot = trainer.snapshot()
    snapshot["worker/0/games.stock_size"][3] = 120
    with pytest.raises(ValueError, match="game 3"):
        trainer.restore(snapshot)


def test_a_checkpoint_for_other_rules_is_refused_before_play(trained):
    assert "other rules" in crazy8("evaluate", trained[0], "random", "--rules", "house", code=1)
    assert not Path("leaderboard").exists()


def test_exploit_trains_against_the_agent_alone():
    printed = crazy8("exploit", "greedy", "--rules", "house", "--steps", 2000, "--out", "run", *TINY)
    assert "greedy" in printed and "best response" in printed
    assert "opponents:\n  greedy: 1.0\n" in Path("run/config.yaml").read_text()
