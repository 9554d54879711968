"""How the time of a command falls with the workers of a Ray cluster, at one core each."""

import tempfile
from pathlib import Path

from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from crazy8_env.support.cores import usable_cores
from nodes import ADDRESS, local_nodes
from timing import number, table, whole_command

EVALUATE = "evaluate search rulebook --deals 150"
TRAIN = "train --config two_player.yaml --steps 2e6 checkpoints=1 report_deals=2 threads=1"


def seconds(command, folder):
    return whole_command(*command.split(), "--out", folder)[0]


def training_rate(folder):
    """Decisions a second between a run's first and last updates, which leaves out its start-up."""
    logs = EventAccumulator(str(Path(folder, "tensorboard")))
    _, first, *_, last = logs.Reload().Scalars("train/loss")
    return (last.step - first.step) / (last.wall_time - first.wall_time)


def row(workers):
    with local_nodes(workers), tempfile.TemporaryDirectory() as folder:
        evaluating = seconds(f"{EVALUATE} --ray {ADDRESS}", f"{folder}/board")
        training = seconds(f"{TRAIN} --workers {workers} --ray {ADDRESS}", f"{folder}/run")
        return workers, f"{evaluating:.0f}", f"{training:.0f}", number(training_rate(f"{folder}/run"))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as trial:  # so that nothing is compiled in the timed runs
        seconds("evaluate search rulebook --deals 2", f"{trial}/board")
        seconds(f"{TRAIN} --steps 1", f"{trial}/run")
    rows = [row(2**doublings) for doublings in range(usable_cores().bit_length())]
    table("By workers", ["workers", "evaluate, seconds", "one shared run, seconds", "its decisions/s"], rows)
