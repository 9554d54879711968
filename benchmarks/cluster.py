"""How the time of a whole command falls with the workers of a Ray cluster, at one core each."""

import subprocess
import tempfile
import time

from crazy8_env.threads import usable_cores
from nodes import ADDRESS, BIN, local_nodes
from timing import table

EVALUATE = "evaluate search rulebook --deals 300"
TRAIN = "train --steps 2e6 checkpoints=1 report_deals=2 threads=1"
GRID = "train --steps 1e6 checkpoints=1 report_deals=2 --grid seed=0,1"


def seconds(command):
    with tempfile.TemporaryDirectory() as folder:
        started = time.perf_counter()
        subprocess.run([BIN / "crazy8", *command.split(), "--out", folder], check=True, stdout=subprocess.DEVNULL)
        return f"{time.perf_counter() - started:.0f}"


def row(workers):
    with local_nodes(workers):
        commands = EVALUATE, f"{TRAIN} --workers {workers}", GRID
        return workers, *(seconds(f"{command} --ray {ADDRESS}") for command in commands)


if __name__ == "__main__":
    seconds("evaluate search rulebook --deals 2")  # so that nothing is compiled in the timed runs
    seconds(f"{TRAIN} --steps 1")
    rows = [("one core, no Ray", seconds(f"{EVALUATE} --threads 1"), seconds(TRAIN), "")]
    rows += [row(2**doublings) for doublings in range(usable_cores().bit_length())]
    table("Seconds by workers", ["workers", "evaluate", "one shared run", "two runs"], rows)
