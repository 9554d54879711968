"""Do the intervals and the sequential test keep their promises? How many games do duplicate deals save?"""

from crazy8_env import Rules
from simulation import CLOSE, FIGURES, LOPSIDED, coverage, edges_of, played, population, verdicts
from timing import table


def games_saved(one, field, rules, deals=20_000):
    """The share of games that duplicate deals save, for the same width of interval as independent games."""
    wins = played(one, field, rules, deals)["wins"][:, 0]
    rate = wins.mean() / rules.num_players
    return 1 - wins.var() / (rules.num_players * rate * (1 - rate))


def coverage_rows(populations):
    for label, every_deal in populations.items():
        for deals in (2, 5, 30, 200, 2000):
            yield label, f"{deals:,}", *(f"{share:.1%}" for share in coverage(every_deal, deals, 1000, 100).values())


def verdict_rows(every_deal):
    for reward, true_edges, form in (
        ("win", (0, 0.01, 0.03, 0.1), "{:.0%} of wins"),
        ("points", (0, 1, 3), "{} points"),
    ):
        for edge in true_edges:
            shares, deals = verdicts(edges_of(every_deal, reward), reward, edge, 400)
            yield form.format(edge), *(f"{shares[name]:.1%}" for name in ("better", "even", "worse")), f"{deals:,.0f}"


if __name__ == "__main__":
    populations = {"close": population(CLOSE, 200_000), "lopsided": population(LOPSIDED, 200_000)}
    table("Coverage of 95% intervals", ["agents", "deals", *FIGURES], coverage_rows(populations))
    headings = ["true edge", "better", "even", "worse", "mean deals"]
    table("The sequential test", headings, verdict_rows(populations["close"]))
    rows = [
        (f"{one} against long_suit", *(f"{games_saved(one, 'long_suit', Rules(num_players=n)):.0%}" for n in (2, 4)))
        for one in ("rulebook", "greedy", "random_play", "ppo")
    ]
    table("Games saved by duplicate deals", ["", "2 players", "4 players"], rows)
