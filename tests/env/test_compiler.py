import os
import subprocess
import sys
from pathlib import Path

import pytest


def python(code, **environment):
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "1"} | environment
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True, env=environment)


@pytest.fixture
def package():
    """A kernel that multiplies by a constant two imports away."""
    package = Path("crazy8_probe")
    package.mkdir()
    header = "from crazy8_env.engine.jit.compiler import compiled, kernel\n"
    (package / "__init__.py").touch()
    (package / "middle.py").write_text(
        f"{header}from crazy8_probe.far import VALUE\n@compiled\ndef value(): return VALUE"
    )
    (package / "top.py").write_text(
        f"{header}from crazy8_probe import middle\n@kernel\ndef top(times): return times * middle.value()"
    )
    return package


def run_with(package, value, before=""):
    """What the kernel returns, and whether it had to be compiled."""
    (package / "far.py").write_text(f"VALUE = {value}")
    run = python(f"{before}\nfrom crazy8_probe.top import top; print(top(1))", NUMBA_CACHE_DIR="")
    return int(run.stdout), "compiling" in run.stderr


def test_stale_code_never_runs_and_a_failed_write_only_costs_a_compile(package):
    small_files_only = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (3000, 3000))"
    assert run_with(package, 1) == (1, True)
    assert run_with(package, 2, small_files_only) == (2, True)
    assert run_with(package, 2) == (2, True)
    assert run_with(package, 2) == (2, False)
    (code,) = package.glob("__pycache__/*")  # the code of the first value is gone
    code.write_bytes(code.read_bytes()[:100])
    assert run_with(package, 2) == (2, True)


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
