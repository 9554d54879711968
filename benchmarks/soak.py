"""Random play under random options with bounds checks on, auditing every game after every step."""

import argparse
import os
import time

import numpy as np


def random_options(rng):
    """Any allowed set of options."""
    from crazy8_env import Rules

    def sometimes(value):
        return value if rng.random() < 0.3 else None

    while True:
        flags = ("voluntary_draw", "draw_ends_turn", "reshuffle", "last_card", "multi_play")
        options = {name: bool(rng.integers(2)) for name in flags}
        ranks = rng.permutation(list("2345679TJQKA"))
        for name, rank in zip(("skip_rank", "reverse_rank", "draw_two_rank"), ranks, strict=False):
            options[name] = str(rank) if rng.integers(2) else None
        options |= {
            "num_players": int(rng.choice([2, 2, 3, 4, rng.integers(2, 16)])),
            "hand_size": int(rng.choice([1, 2, 5, 7, rng.integers(1, 44)])),
            "decks": int(rng.integers(1, 3)),
            "starter_eight": str(rng.choice(["bury", "dealer_calls"])),
            "draw_limit": sometimes(int(rng.integers(1, 6))),
            "target_score": sometimes(int(rng.integers(1, 150))),
            "num_hands": sometimes(int(rng.integers(1, 4))),
            "max_steps": int(rng.choice([5, 60, 400, 2000])),
            "reward": str(rng.choice(["win", "points"])),
        }
        if rng.random() < 0.15:
            options |= {"countdown": True, "reshuffle": True, "hand_size": 8, "reward": "win"}
            options |= {"target_score": None, "num_hands": None}
        try:
            return Rules(**options)
        except ValueError:
            continue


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
