"""The docs' code runs, and their tables say what the code does."""

import re
import shlex
from pathlib import Path

import pytest
import typer.main
import yaml

from crazy8_agents.cli.main import app
from crazy8_agents.players.neural.features.blocks import BLOCKS
from crazy8_agents.training.config import Config
from crazy8_env import layout
from helpers import ROOT, crazy8

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page, language):
    """Each code block with the file name in its title, if it has one."""
    return re.findall(rf'^```{language}(?: title="(.+?)")?\n(.*?)^```', page.read_text(encoding="utf-8"), re.M | re.S)


def commands(page):
    lines = [line for _, code in blocks(page, "sh") for line in code.splitlines()]
    lines = [re.sub(r"^python (train|evaluate)\.py|^crazy8 (\w+)", r"crazy8 \1\2", line) for line in lines]
    return [shlex.split(line, comments=True)[1:] for line in lines if line.startswith("crazy8 ")]


def rows(page, heading):
    table = (ROOT / page).read_text(encoding="utf-8").split(heading)[1].split("\n\n")[0]
    return [[cell.strip(" `") for cell in line.split("|")[1:-1]] for line in table.splitlines()[2:]]


@each_page
def test_a_pages_python_runs_and_its_commands_parse(page):
    names = {}
    for _, code in blocks(page, "python"):
        exec(code, names)
    for name, *arguments in commands(page):
        assert typer.main.get_command(app).commands[name].make_context(name, arguments).params


@each_page
def test_links_lead_somewhere(page):
    for target, _, anchor in (
        link.partition("#") for link in re.findall(r"\]\((?!http)(.+?)\)", page.read_text("utf-8"))
    ):
        assert (linked := page.parent / target if target else page).exists()
        if anchor:
            assert anchor.replace("-", " ") in re.findall(r"^#+ (.+)", linked.read_text("utf-8").lower(), re.M)


def test_the_ten_line_agent_enters_the_leaderboard():
    page = ROOT / "docs/evaluation.md"
    name, code = blocks(page, "python")[0]
    Path(name).write_text(code)
    printed = crazy8(*next(command for command in commands(page) if "my_bot.py:MyBot" in command))
    assert "my_bot.py:MyBot" in printed and "forfeit" not in printed


def test_the_observation_table_is_the_layout():
    expected = [
        [name, f"{width if width > 1 else ''}n" if name in layout.SEAT_FIELDS else str(width), str(unit)]
        for name, (width, unit) in layout.FIELDS.items()
    ]
    assert [row[:3] for row in rows("docs/environment.md", "| field | size |")] == expected
    assert f"`{layout.TABLE_WIDTH} + {layout.SEAT_WIDTH} * n`" in (ROOT / "docs/environment.md").read_text("utf-8")


def test_the_settings_table_is_the_config():
    documented = {key: yaml.safe_load(default) for key, default, _ in rows("docs/training.md", "| key | default |")}
    assert documented == Config().model_dump() | {"features": "all"} and Config().features == list(BLOCKS)


def test_the_features_table_is_the_blocks():
    expected = [[name, part, str(width)] for name, (part, width) in BLOCKS.items()]
    assert [row[:3] for row in rows("docs/features.md", "| block | part |")] == expected
