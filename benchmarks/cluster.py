"""How the time of a whole command falls with the workers of a Ray cluster, at one core each."""

import tempfile

from crazy8_env.support.cores import usable_cores
from nodes import ADDRESS, local_nodes
from timing import table, whole_command

EVALUATE = "evaluate search rulebook --deals 300"
TRAIN = "train --steps 2e6 checkpoints=1 report_deals=2 threads=1"
GRID = "train --steps 1e6 checkpoints=1 report_deals=2 --grid seed=0,1"


def seconds(command):
    with tempfile.TemporaryDirectory() as folder:
        taken, _ = whole_command(*command.split(), "--out", folder)
    return f"{taken:.0f}"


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
