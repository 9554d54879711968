"""How strong the shipped agents are. Prints Markdown. None of these deals or rule sets was trained or tuned on."""

import argparse

import numpy as np

import crazy8_agents
from crazy8_agents.arena.score import score
from crazy8_agents.players.baselines import BASELINES
from crazy8_env import Rules
from crazy8_env.rule_family import RuleFamily
from crazy8_env.rules import FULL_DECK_PRESETS
from release import checked_out
from timing import table


def played(agent, field, rules, deals):
    return score(crazy8_agents.load(agent, rules), crazy8_agents.load(field, rules), rules, deals)


def figure(result, rules):
    """What the rules reward, and its 95% interval."""
    if rules.reward == "points":
        return result.mean_points, result.mean_points_low, result.mean_points_high
    return result.win_rate, result.win_rate_low, result.win_rate_high


def text(result, rules):
    mean, low, high = figure(result, rules)
    truncated = f", {result.truncated:.2%} truncated" if result.truncated else ""
    if rules.reward == "points":
        return f"{mean:+.1f} ({low:+.1f} to {high:+.1f}){truncated}"
    return f"{mean:.1%} ({100 * low:.1f} to {100 * high:.1f}){truncated}"


def _headline(agent, long_suit, ppo_1, points, matches):
    """On these numbers of deals."""
    contests = {
        "hands against long_suit": ("long_suit", Rules(), long_suit),
        "hands against ppo-1": ("ppo-1", Rules(), ppo_1),
        "points a hand against rulebook": ("rulebook", Rules(reward="points"), points),
        "matches to 100 against rulebook": ("rulebook", Rules(target_score=100), matches),
    }
    rows = (
        (name, f"{size:,}", text(played(agent, field, rules, size), rules))
        for name, (field, rules, size) in contests.items()
    )
    table(f"{agent}, two players, bicycle", ["", "deals", agent], rows)


def ppo():
    _headline("ppo", 40_000, 20_000, 40_000, 10_000)


def champion():
    _headline("champion", 2500, 600, 1500, 1000)


def four_players():
    """Against `tables`, the first release's network for three players or more, which comes from git's history."""
    rules = Rules(num_players=4)
    with checked_out() as release:
        tables = release / "agents/crazy8_agents/ppo/weights/tables"
        sizes = {"ppo": 100_000, "champion": 6000}
        rows = (
            (agent, f"{deals:,}", text(played(agent, tables, rules, deals), rules)) for agent, deals in sizes.items()
        )
        table("Alone against three of the release's tables", ["", "deals", "wins"], rows)


def presets():
    def row(preset):
        deals = 400 if preset == "countdown" else 4000
        tables = [Rules.of(preset, num_players=players) for players in (2, 3, 4, 6)]
        assert not any(played("ppo", "ppo", rules, deals // 4).truncated for rules in tables)
        return preset, *(text(played("ppo", "long_suit", rules, deals), rules) for rules in tables)

    table("ppo alone against long_suit", ["", "2 players", "3", "4", "6"], map(row, FULL_DECK_PRESETS))


def _champion_against_ppo(players, sizes):
    def row(preset, deals):
        rules = Rules.of(preset, num_players=players)
        return preset, f"{deals:,}", text(played("champion", "ppo", rules, deals), rules)

    rows = map(row, FULL_DECK_PRESETS, sizes, strict=True)
    table(f"champion alone against ppo, {players} players", ["", "deals", "wins"], rows)


def champion_of_two():
    _champion_against_ppo(2, (100, 100, 700, 100, 400))


def champion_of_four():
    _champion_against_ppo(4, (7000, 3000, 5000, 4000, 800))


def random_rules(count=50, moves=600_000):
    """Against whichever baseline ppo does worst against. Each contest gets about that many moves."""
    rng, rows = np.random.default_rng(2027), []
    for _ in range(count):
        rules = RuleFamily({"rules": "any"}).draw(rng)
        even = 0 if rules.reward == "points" else 1 / rules.num_players
        deals = min(max(8 * moves // played("ppo", "rulebook", rules, 8).moves, 20), 20_000)
        results = {name: played("ppo", name, rules, deals) for name in BASELINES[1:]}
        hardest = min(results, key=lambda name: figure(results[name], rules))
        _, low, high = figure(results[hardest], rules)
        verdict = "ahead" if low > even else "behind" if high < even else "not told apart"
        rows.append((rules, f"{deals:,}", hardest, text(results[hardest], rules), verdict))
    table("ppo under random rules", ["rules", "deals", "hardest baseline", "ppo", ""], rows)
    verdicts = [verdict for *_, verdict in rows]
    print(*(f"\n{verdict}: {verdicts.count(verdict)}" for verdict in ("ahead", "not told apart", "behind")))


ALL = ppo, champion, four_players, presets, champion_of_two, champion_of_four, random_rules
SECTIONS = {section.__name__: section for section in ALL}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", help=f"of {', '.join(SECTIONS)}; all by default")
    for name in parser.parse_args().sections or SECTIONS:
        SECTIONS[name]()
