from pathlib import Path

import pytest

import crazy8_env
from crazy8_agents.loading.settings import assignments
from crazy8_agents.training.config import find_config, read_config
from helpers import ROOT, crazy8

CLEAN = "env:\n  rules: house\n  draw_two_rank: '2'\nlr: 0.0003\nsteps: 10000000\n"


def read(content, **overrides):
    Path("my.yaml").write_bytes(content if isinstance(content, bytes) else content.encode())
    config = read_config(Path("my.yaml"), overrides)
    return config.rules, config.model_dump(exclude={"env"})


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("house", "House"),
        CLEAN.replace(" ", "\N{NO-BREAK SPACE}"),
        CLEAN.replace("0.0003", "3e-4"),
        CLEAN.replace("10000000", "10_000_000"),
        CLEAN.replace("10000000", "1e7"),
        CLEAN.replace("10000000", "010000000"),
        CLEAN.replace("'2'", "2\n  max_steps: 1e4"),
    ],
)
def test_configs_as_people_write_them(content):
    assert read(content) == read(CLEAN)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (CLEAN + "lr: 1\n", "line 6: the key 'lr' appears twice"),
        ("env:\n\trules: house\n", "line 2: a tab"),
        ("stpes: 5", "unknown key 'stpes'; did you mean 'steps'"),
        ("env: {num_player: 3}", "did you mean 'num_players'"),
        ("steps: many", "steps: input should be a valid integer"),
        ("steps: 1.5", "steps: "),
        ("seed: yes", "seed: expected a number"),
        ("lr: .nan", "lr: "),
        ("clip: 1e300", "clip: input should be less than"),
        ("env: {num_players: [2, 3]}", "put lists"),
        ("also: [{num_players: [2, 99]}]", "num_players must be"),
        ("also: [{reward: []}]", "no value"),
        ("features: [holdings, move_kynd]", "did you mean 'move_kind'"),
        ("network: none.py:Net", "none.py does not exist"),
        ("env: house", "env: "),
        ("games: 1e9", "games: input should be less than or equal to 262144"),
        ("games: 200000", "the limit is 4,194,304"),
        ("opponents: {longsuit: 1}", "did you mean 'long_suit'"),
        ("lr: !!python/object/apply:os.getcwd []", "line 1"),
        ("a: &a [1]\nb: *a", "aliases"),
        ("", "expected keys"),
        ("#" * 70_000, "limit of 64 KB"),
        ("[" * 5000, "my.yaml"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_config_gets_one_line_that_names_the_cause(content, words):
    Path("my.yaml").write_text(content)
    printed = crazy8("train", "--config", "my.yaml", code=1)
    assert words in printed and printed.count("\n") == 1 and not Path("runs").exists()


def test_the_command_line_overrides_the_file():
    rules, settings = read(CLEAN, **assignments(["env.num_players=4", "env.skip_rank=none", "lr=1e-2"]))
    assert (rules.num_players, rules.skip_rank, settings["lr"]) == (4, None, 0.01)


def test_a_config_ships_for_each_preset():
    rules = {path.stem: read_config(find_config(path.name), {}).rules for path in ROOT.glob("configs/*.yaml")}
    assert all(rules[preset] == crazy8_env.Rules.of(preset) for preset in crazy8_env.PRESETS)
    assert rules["two_player"] == crazy8_env.env().rules and rules["match_to_100"].target_score == 100
