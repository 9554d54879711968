"""The sections of `speed.py` on the environments, `Game` and `collect`."""

import gymnasium
import numpy as np

import crazy8_agents
import crazy8_env
import peers
from crazy8_env import Game
from crazy8_env.rules import FULL_DECK_PRESETS
from timing import against, number, rates, table

ID = "crazy8_agents:CrazyEights-v0"


def batch_job(games, threads=1, **options):
    batch = crazy8_env.batch_env(games, threads=threads, **options)
    kept = [batch.reset(seed=0)]

    def job():
        kept[0] = batch.step(batch.sample_actions())  # held until the next step, as a caller would
        return games

    for _ in range(60):  # until the games are at all stages
        job()
    return job


def single_job(**options):
    env = gymnasium.make(ID, **options)
    env.reset(seed=0)

    def job():
        if any(env.step(env.unwrapped.action_masks().argmax())[2:4]):
            env.reset()
        return 1

    return job


def vector_job(games, **options):
    """A step that only deals a finished game again is no decision, and is not counted."""
    envs = gymnasium.make_vec(ID, games, **options)
    envs.reset(seed=0)
    deals_next_step = envs.metadata["autoreset_mode"] is gymnasium.vector.AutoresetMode.NEXT_STEP

    def job():
        _, _, terminated, _, _ = envs.step(envs.action_masks().argmax(1))
        return games - np.count_nonzero(terminated) if deals_next_step else games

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
    against("Batch step by size, 2 players", "OpenSpiel, all C++", peers.openspiel_cpp(), jobs)


def threads():
    rows = []
    for games in (2048, 4096, 8192, 16_384, 262_144):
        one, two = rates({count: batch_job(games, count) for count in (1, 2)}).values()
        rows.append((f"{games:,}", number(one), number(two), f"{two / one:.2f}x"))
    table("A batch step's second thread", ["games", "1 thread", "2 threads", "ratio"], rows)


def presets():
    for players in (2, 5, 15):
        seated = [name for name in FULL_DECK_PRESETS if players <= 10 or name != "countdown"]
        jobs = {name: batch_job(1024, rules=name, num_players=players) for name in seated}
        against(
            f"Batch step of 1,024 games, {players} players", "OpenSpiel, all C++", peers.openspiel_cpp(players), jobs
        )


def history():
    forms = {
        "AEC": lambda length: peers.aec_loop(crazy8_env.env(history=length)),
        "Gymnasium": lambda length: single_job(history=length),
        "Gymnasium vector of 1,024": lambda length: vector_job(1024, history=length),
        "batch of 16": lambda length: batch_job(16, history=length),
        "batch of 1,024": lambda length: batch_job(1024, history=length),
        "batch of 16,384": lambda length: batch_job(16_384, history=length),
    }
    rows = []
    for name, job in forms.items():
        plain, *others = rates({length: job(length) for length in (None, 8, 64, 1024)}).values()
        rows.append((name, *(f"{plain / rate:.2f}x" for rate in others)))
    table("A step's time with a history, against one without", ["", "history=8", "history=64", "history=1024"], rows)


def views():
    from sb3_contrib.common.maskable.utils import get_action_masks
    from stable_baselines3.common.vec_env import DummyVecEnv

    from crazy8_agents.sb3 import CrazyEightsVecEnv

    def sb3(envs, masks_of=get_action_masks):
        envs.reset()
        return lambda: len(envs.step(masks_of(envs).argmax(1))[0])

    def sb3_alone(masks):
        def job():
            np.stack(list(masks))
            return len([{"action_mask": mask, "illegal_action": False, "TimeLimit.truncated": False} for mask in masks])

        return job

    jobs = {"Gymnasium": single_job(), **{f"Gymnasium vector of {games:,}": vector_job(games) for games in (16, 1024)}}
    jobs["the same, dealing in the same step"] = vector_job(1024, autoreset_mode="SameStep")
    jobs["SB3 DummyVecEnv of 16"] = sb3(DummyVecEnv([lambda: gymnasium.make(ID)] * 16))
    jobs |= {f"SB3 VecEnv of {games:,}": sb3(CrazyEightsVecEnv(games)) for games in (16, 1024)}
    jobs["the same, without SB3's stacking of masks"] = sb3(CrazyEightsVecEnv(1024), CrazyEightsVecEnv.action_masks)
    jobs["no games: only the dicts and masks that SB3 asks for"] = sb3_alone(np.zeros((1024, 59), np.int8))
    against("The learner's steps against rulebook", "OpenSpiel, Python API", peers.openspiel_python(), jobs)


def games():
    game, state, agent = Game(seed=0), peers.mid_game_state(), crazy8_agents.load("long_suit")
    for _ in range(20):
        game.step(game.legal_actions()[-1])
    seen, position = game.observe(game.player), game.table()

    def information_state_after_a_move():
        twin = game.copy()
        twin.step(twin.legal_actions()[0])
        return twin.information_state(0)

    calls = {
        "OpenSpiel's clone": state.clone,
        "Game.copy": game.copy,
        "long_suit.act": lambda: agent.act(seen),
        "Game.sample": lambda: Game.sample(seen, game.rules, seed=0),
        "Game.from_table": lambda: Game.from_table(**position),
        "Game.information_state": lambda: game.information_state(0),
        "the same, after a copy and a move": information_state_after_a_move,
    }
    measured = rates({name: lambda call=call: len([call() for _ in range(100)]) for name, call in calls.items()})
    table("Calls on one game", ["", "microseconds"], [(name, f"{1e6 / rate:,.2f}") for name, rate in measured.items()])


def collect():
    def job(games, agents=("long_suit", "rulebook"), threads=1, **options):
        return lambda: len(crazy8_agents.collect(agents, games=games, seed=0, threads=threads, **options))

    jobs = {f"{games:,} games": job(games) for games in (10, 100, 1000, 10_000, 30_000)}
    jobs["10,000 games, 2 threads"] = job(10_000, threads=2)
    jobs["10,000 games, history=64"] = job(10_000, history=64)
    jobs["1,000 games of ppo"] = job(1000, [crazy8_agents.load("ppo")])
    against("collect, of long_suit and rulebook", "batch step of 1,024 games", batch_job(1024), jobs)
