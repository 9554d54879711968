import os
import subprocess
import sys
from pathlib import Path

import pytest


def python(code):
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "1"}
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True, env=environment)


def test_a_change_two_imports_away_is_never_run_stale():
    package = Path("crazy8_probe")
    package.mkdir()
    header = "from crazy8_env.engine.jit.compiler import compiled, kernel\n"
    (package / "__init__.py").touch()
    (package / "middle.py").write_text(
        f"{header}from crazy8_probe.far import VALUE\n@compiled\ndef value(): return VALUE"
    )
    (package / "top.py").write_text(
        f"{header}from crazy8_probe import middle\n@kernel\ndef top(): return middle.value()"
    )
    runs = []
    for value in (1, 1, 2):
        (package / "far.py").write_text(f"VALUE = {value}")
        run = python("from crazy8_probe.top import top; print(top())")
        runs.append((int(run.stdout), "compiling" in run.stderr))
    assert runs == [(1, True), (1, False), (2, True)]


@pytest.mark.parametrize(
    ("code", "absent"),
    [
        ("from crazy8_agents.cli.main import app; app(['train', '--help'], standalone_mode=False)", {"torch", "numba"}),
        ("import crazy8_env; crazy8_env.env().reset()", {"torch", "crazy8_agents", "PIL", "pydantic"}),
        ("import crazy8_agents.cli.evaluation", {"torch"}),
    ],
)
def test_heavy_libraries_load_only_when_needed(code, absent):
    assert not absent & set(python(f"{code}; import sys; print(*sys.modules)").stdout.split())
