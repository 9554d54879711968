"""Time each thing that users call, beside its peer. Prints Markdown. Run it on an otherwise idle machine."""

import argparse
import itertools
import os
import tempfile
import time

import numpy as np

import crazy8_agents
import crazy8_env
import own_code
import peers
from crazy8_agents.arena.entrants import enter
from crazy8_agents.arena.tournament import Tournament
from crazy8_agents.arena.workers import Threads
from crazy8_agents.players.baselines import BASELINES
from crazy8_env import Game, Rules
from environments import aec, batch, collect, games, history, presets, threads, views
from timing import against, in_new_process, rates, table, whole_command


def tournaments():
    def job(rules, deals, cores):
        tournament = Tournament(enter(BASELINES, rules), rules, deals)

        def play():
            results = tournament.play(workers=Threads(cores))
            return sum(totals["moves"] for result in results.values() for totals in result.totals)

        return play

    for players, deals in ((2, 20_000), (5, 1000)):
        rules = Rules.of(num_players=players)
        jobs = {"1 thread": job(rules, deals, 1), "2 threads": job(rules, deals, 2)}
        against(f"Baselines' tournament, {players} players", "OpenSpiel, all C++", peers.openspiel_cpp(players), jobs)


def calls():
    import torch

    torch.set_num_threads(1)
    # What a strong player really faces: each of its decisions in whole games against another.
    player, observations = crazy8_agents.load("ppo"), []
    for seed in range(6):
        game = Game(seed=seed)
        while not game.over:
            observations.append(game.observe(game.player))
            game.step(player.act(observations[-1]))

    def act(name):
        agent = crazy8_agents.load(name, seed=0)
        return lambda: len([agent.act(observation) for observation in observations])

    def render(mode):
        env = crazy8_env.env(num_players=4, render_mode=mode)
        env.reset(seed=0)
        return lambda: env.render() is not None

    jobs = {f"{name}.act": act(name) for name in ("long_suit", "rulebook", "search", "ppo", "champion")}
    jobs |= {f"render, {mode}": render(mode) for mode in ("ansi", "rgb_array")}
    measured = rates(jobs, 3)
    rows = [(name, f"{1e6 / rate:,.1f}", f"{measured['long_suit.act'] / rate:,.1f}") for name, rate in measured.items()]
    table("Single calls", ["", "microseconds", "times long_suit.act"], rows)


def champion_moves(moves=500):
    """The processor time of each of champion's choices, in whole games against ppo."""
    import torch

    torch.set_num_threads(1)

    def row(rules):
        champion, ppo = (crazy8_agents.load(name, rules, seed=0) for name in ("champion", "ppo"))
        times, seeds = [], itertools.count()
        while len(times) < 2 * moves:
            game = Game(rules, next(seeds))
            while not game.over:
                observation, started = game.observe(game.player), time.thread_time()
                action = (ppo if game.player else champion).act(observation)
                if not game.player and len(game.legal_actions()) > 1:
                    times.append(1e3 * (time.thread_time() - started))
                game.step(action)
        warm = times[moves:]
        return rules, *(f"{figure:.1f}" for figure in (np.mean(warm), np.quantile(warm, 0.99), max(warm)))

    contests = [Rules.of(preset, num_players=players) for preset in ("bicycle", "house") for players in (2, 4, 8)]
    rows = map(row, [*contests, Rules(target_score=100)])
    table("champion's choices, in milliseconds", ["", "mean", "99th percentile", "slowest"], rows)


def processes():
    first_step = "import crazy8_env; env = crazy8_env.env(); env.reset(); env.step(52); env.last()"
    big_batch = "import crazy8_env; b = crazy8_env.batch_env(262_144); s = b.reset()"
    big_batch += "\nfor _ in range(99): s = b.step(b.sample_actions())"
    with tempfile.TemporaryDirectory() as folder:
        measured = {
            "import numba and pettingzoo": min(in_new_process("import numba, pettingzoo") for _ in range(7)),
            "first step, warm cache": min(in_new_process(first_step) for _ in range(7)),
            "first step, cold cache": in_new_process(first_step, os.environ | {"NUMBA_CACHE_DIR": folder}),
            "crazy8 --help": min(whole_command("--help") for _ in range(3)),
            "99 steps of 262,144 games": in_new_process(big_batch),
            "crazy8 evaluate": min(whole_command("evaluate", "--out", f"{folder}/{n}") for n in range(2)),
            "two baselines, ten million deals": whole_command(
                "evaluate", "long_suit", "rulebook", "--deals", "1e7", "--out", f"{folder}/big"
            ),
        }
    rows = [(name, f"{seconds:.2f}", f"{peak:.0f}") for name, (seconds, peak) in measured.items()]
    table("Whole processes", ["", "seconds", "peak MB"], rows)


def training():
    import stock

    stock.compare_throughput()


ENVIRONMENTS = aec, batch, threads, presets, history, views, games, collect
AGENTS = tournaments, calls, champion_moves, own_code.networks, own_code.classes
SECTIONS = {section.__name__: section for section in (*ENVIRONMENTS, *AGENTS, processes, training)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", help=f"of {', '.join(SECTIONS)}; all by default")
    for name in parser.parse_args().sections or SECTIONS:
        SECTIONS[name]()
