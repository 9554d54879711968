"""Time each thing that users call, beside its peer. Prints Markdown. Run it on an otherwise idle machine."""

import argparse
import os
import tempfile

import gymnasium
import numpy as np

import crazy8_agents
import crazy8_env
import peers
from crazy8_agents.arena.entrants import enter
from crazy8_agents.arena.tournament import Tournament
from crazy8_agents.arena.workers import Threads
from crazy8_agents.players.baselines import BASELINES
from crazy8_env import Game, Rules
from timing import in_new_process, number, rates, table, whole_command


def against(title, peer_name, peer, jobs, unit="decisions/s"):
    measured = rates({peer_name: peer} | jobs)
    rows = [(name, number(rate), f"{rate / measured[peer_name]:.2f}x") for name, rate in measured.items()]
    table(title, ["", unit, "ratio"], rows)


def batch_job(games, threads=1, **options):
    batch = crazy8_env.batch_env(games, threads=threads, **options)
    kept = [batch.reset(seed=0)]

    def job():
        kept[0] = batch.step(batch.sample_actions())  # held until the next step, as a caller would
        return games

    for _ in range(60):  # until the games are at all stages
        job()
    return job


def aec():
    jobs = {
        "OpenSpiel, observations left as lists": peers.openspiel_python(arrays=False),
        "the same, dealing without chance_outcomes": peers.openspiel_python(arrays=False, weighted=False),
        "Shimmy": peers.shimmy(),
        "crazy8": peers.aec_loop(crazy8_env.env()),
    }
    jobs["crazy8, OpenSpiel's rules"] = peers.aec_loop(crazy8_env.env(hand_size=7, draw_limit=5))
    against("AEC loop, 2 players", "OpenSpiel, Python API", peers.openspiel_python(), jobs)
    for players in (5, 15):
        jobs = {"crazy8": peers.aec_loop(crazy8_env.env(num_players=players))}
        against(f"AEC loop, {players} players", "OpenSpiel, Python API", peers.openspiel_python(players), jobs)


def batch():
    jobs = {f"{games:,} games": batch_job(games) for games in (1, 16, 256, 1024, 4096, 16_384, 65_536, 262_144)}
    jobs |= {f"{games:,} games, 2 threads": batch_job(games, 2) for games in (16_384, 262_144)}
    against("Batch step by size, 2 players", "OpenSpiel, all C++", peers.openspiel_cpp(), jobs)


def presets():
    for players in (2, 5, 15):
        seated = [name for name in crazy8_env.PRESETS if players <= 10 or name != "countdown"]
        jobs = {name: batch_job(1024, rules=name, num_players=players) for name in seated}
        against(
            f"Batch step of 1,024 games, {players} players", "OpenSpiel, all C++", peers.openspiel_cpp(players), jobs
        )


def tournaments():
    def job(rules, deals, threads):
        tournament = Tournament(enter(BASELINES, rules), rules, deals)

        def play():
            results = tournament.play(workers=Threads(threads))
            return sum(totals["moves"] for result in results.values() for totals in result.totals)

        return play

    for players, deals in ((2, 20_000), (5, 1000)):
        rules = Rules.of(num_players=players)
        jobs = {"1 thread": job(rules, deals, 1), "2 threads": job(rules, deals, 2)}
        against(f"Baselines' tournament, {players} players", "OpenSpiel, all C++", peers.openspiel_cpp(players), jobs)


def views():
    from stable_baselines3.common.vec_env import DummyVecEnv

    from crazy8_agents.sb3 import CrazyEightsVecEnv

    env = gymnasium.make("crazy8_agents:CrazyEights-v0")
    env.reset(seed=0)

    def single():
        if any(env.step(env.unwrapped.action_masks().argmax())[2:4]):
            env.reset()
        return 1

    def vector(games):
        envs = gymnasium.make_vec("crazy8_agents:CrazyEights-v0", games)
        envs.reset(seed=0)
        return lambda: len(envs.step(envs.action_masks().argmax(1))[0])

    def sb3(envs):
        envs.reset()
        return lambda: len(envs.step(np.stack(envs.env_method("action_masks")).argmax(1))[0])

    jobs = {"Gymnasium": single, **{f"Gymnasium vector of {games:,}": vector(games) for games in (16, 1024)}}
    jobs["SB3 DummyVecEnv of 16"] = sb3(DummyVecEnv([lambda: gymnasium.make("crazy8_agents:CrazyEights-v0")] * 16))
    jobs |= {f"SB3 VecEnv of {games:,}": sb3(CrazyEightsVecEnv(games)) for games in (16, 1024)}
    against("The learner's steps against rulebook", "OpenSpiel, Python API", peers.openspiel_python(), jobs)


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

    game, state = Game(seed=0), peers.mid_game_state()
    jobs = {f"{name}.act": act(name) for name in ("long_suit", "rulebook", "search", "ppo", "champion")}
    jobs |= {f"render, {mode}": render(mode) for mode in ("ansi", "rgb_array")}
    jobs |= {"Game.copy": lambda: game.copy() is not None, "OpenSpiel's clone": lambda: state.clone() is not None}
    jobs["Game.sample"] = lambda: Game.sample(observations[20], game.rules, seed=0) is not None
    table("Single calls", ["", "microseconds"], [(name, f"{1e6 / rate:,.1f}") for name, rate in rates(jobs, 3).items()])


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
    floor = measured["import numba and pettingzoo"][0]
    rows = [
        (name, f"{seconds:.2f}", f"{seconds / floor:.2f}x", f"{peak:.0f}") for name, (seconds, peak) in measured.items()
    ]
    table("Whole processes", ["", "seconds", "ratio", "peak MB"], rows)


def training():
    import stock

    stock.compare_throughput()


SECTIONS = {
    section.__name__: section for section in (aec, batch, presets, tournaments, views, calls, processes, training)
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", help=f"of {', '.join(SECTIONS)}; all by default")
    for name in parser.parse_args().sections or SECTIONS:
        SECTIONS[name]()
