"""The example that learns on `collect`."""

import re
import runpy
import sys

import pytest

from helpers import ROOT

EXAMPLE = ROOT / "examples/deep_monte_carlo.py"


def result(monkeypatch, capsys, *arguments):
    """Its win rate against long_suit and the margin of that, in percent."""
    monkeypatch.setattr(sys, "argv", [EXAMPLE.name, *arguments])
    runpy.run_path(str(EXAMPLE))
    return map(float, re.fullmatch(r"([\d.]+)% ± ([\d.]+)% against long_suit\n", capsys.readouterr().out).groups())


def test_a_few_rounds_lift_it_well_above_random_play(monkeypatch, capsys):
    rate, _ = result(monkeypatch, capsys, "5")
    assert rate > 30  # random wins 15%
    assert len(EXAMPLE.read_text(encoding="utf-8").splitlines()) < 80


@pytest.mark.slow
def test_it_beats_long_suit(monkeypatch, capsys):
    rate, margin = result(monkeypatch, capsys)
    assert rate - margin > 50
