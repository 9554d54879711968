"""How the time of a whole tournament of users' classes falls with the cores that it is given."""

import tempfile
from pathlib import Path

from crazy8_env.support.cores import usable_cores
from timing import table, whole_command

BOT = """
class Bot:
    def __init__(self, rules):
        pass

    def act(self, observation):
        legal = observation["action_mask"].nonzero()[0].tolist()
        return max(legal, key=lambda action: (action < 52, sum(action % {step} == other % 4 for other in legal)))
"""


def seconds(threads, deals):
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, f"bot{step}.py") for step in (3, 4, 5)]
        for step, file in enumerate(files, 3):
            file.write_text(BOT.format(step=step))
        specs = [f"{file}:Bot" for file in files]
        return whole_command("evaluate", *specs, "--deals", deals, "--threads", threads, "--out", folder)[0]


if __name__ == "__main__":
    seconds(1, 2)  # so that nothing is compiled in the timed runs
    taken = {2**doublings: seconds(2**doublings, 20_000) for doublings in range(usable_cores().bit_length())}
    rows = [(threads, f"{each:.1f}", f"{taken[1] / each:.2f}") for threads, each in taken.items()]
    table("Three classes, 20,000 deals", ["cores", "seconds", "speed-up"], rows)
