"""Random play under random options with bounds checks on, auditing every game after every step."""

import argparse
import os
import time

import numpy as np


def random_options(rng):
    """Any allowed set of options, with limits low enough to be reached, and now and then a small deck."""
    from crazy8_env.rule_family import RuleFamily

    fixed = {"max_steps": int(rng.choice([5, 60, 400, 2000])), "max_reshuffles": [0, 2, 50, None][rng.integers(4)]}
    if rng.random() < 0.2:
        ranks = "8" + "".join(rng.permutation(list("2345679TJQKA"))[: rng.integers(2, 12)])
        fixed |= {"ranks": ranks, "suits": int(rng.integers(2, 5))}
    return RuleFamily({"rules": "any", **fixed}).draw(rng)


def soak(rules, seed, games, steps):
    """Returns how many episodes ended."""
    from crazy8_env import batch_env
    from crazy8_env.engine.kernels.audit import check_games

    batch, rng, episodes = batch_env(games, rules, threads=1), np.random.default_rng(seed), 0
    step, high = batch.reset(seed), batch.layout.high()
    for _ in range(steps):
        # Uniform play mostly draws, so half of the games play a card whenever they can.
        actions, eager = batch.sample_actions(), slice(games // 2)
        cards = step.action_mask[eager, :52]
        actions[eager] = np.where(cards.any(1), np.argmax(cards * rng.random(52), 1), actions[eager])
        step = batch.step(actions)
        check_games(batch._games)
        assert step.action_mask.any(1).all(), "the player to act has no legal action"
        assert np.abs(step.rewards.sum(1)).max() < 1e-5, "rewards do not sum to zero"
        assert step.observation.min() >= 0 and (step.observation.max(0) <= high).all(), "outside the space"
        assert batch._games["steps"].max() < rules.max_steps, "a hand outlasted max_steps"
        episodes += len(step.finished)
    return episodes


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=float, default=1e8)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    os.environ["NUMBA_BOUNDSCHECK"] = "1"  # before Numba is imported

    rng, games, steps, started = np.random.default_rng(arguments.seed), 200, 500, time.time()
    sets, episodes = max(round(arguments.steps / games / steps), 1), 0
    for number in range(sets):
        rules = random_options(rng)
        try:
            episodes += soak(rules, number, games, steps)
        except Exception as error:
            error.add_note(f"seed {number}, {rules!r}")
            raise
    seconds = time.time() - started
    print(f"{sets * games * steps:,} sound steps: {sets} option sets, {episodes:,} episodes, {seconds:.0f} s")


if __name__ == "__main__":
    main()
