"""Timing jobs in turns, so that a machine's slow moments fall on all of them alike."""

import statistics
import subprocess
import sys
import time


def rates(jobs, rounds=5, seconds=0.15):
    """The median rate of each job. A job returns how many things it has just done."""
    samples = {name: [] for name in jobs}
    for job in jobs.values():
        job()
    for _ in range(rounds):
        for name, job in jobs.items():
            done, started = 0, time.perf_counter()
            while (elapsed := time.perf_counter() - started) < seconds:
                done += job()
            samples[name].append(done / elapsed)
    return {name: statistics.median(values) for name, values in samples.items()}


def against(title, peer_name, peer, jobs, unit="decisions/s"):
    measured = rates({peer_name: peer} | jobs)
    rows = [(name, number(rate), f"{rate / measured[peer_name]:.2f}x") for name, rate in measured.items()]
    table(title, ["", unit, "ratio"], rows)


def in_new_process(code, environment=None):
    """The seconds and the peak megabytes that a new Python takes to run this code."""
    peak = "\nprint(next(line.split()[1] for line in open('/proc/self/status') if line.startswith('VmHWM')))"
    started = time.perf_counter()
    run = subprocess.run(
        [sys.executable, "-c", code + peak], capture_output=True, text=True, check=True, env=environment
    )
    return time.perf_counter() - started, int(run.stdout.split()[-1]) / 1024


def whole_command(*arguments):
    """The same for a `crazy8` command."""
    words = [str(argument) for argument in arguments]
    return in_new_process(f"from crazy8_agents.cli.main import app; app({words}, standalone_mode=False)")


def table(title, headings, rows):
    print(f"\n### {title}\n\n| {' | '.join(headings)} |\n|---|{'--:|' * (len(headings) - 1)}")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)


def number(rate):
    return f"{rate / 1e6:.1f} M" if rate >= 1e6 else f"{rate / 1e3:.0f} k" if rate >= 1e4 else f"{rate:,.0f}"
