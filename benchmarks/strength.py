"""The shipped network alone against a field of each baseline, for every preset and table size that it covers."""

from crazy8_agents.arena.leaderboard import against_each
from crazy8_agents.arena.report import rate_text
from crazy8_agents.players.baselines import BASELINES
from crazy8_env import PRESETS, Rules
from timing import table


def row(preset, players):
    deals = 300_000 if (preset, players) == ("bicycle", 4) else 200 if preset == "countdown" else 2000
    rates = against_each("ppo", list(BASELINES), Rules.of(preset, num_players=players), deals)
    hardest = min(rates, key=rates.get)
    return preset, players, f"{1 / players:.1%}", rate_text(*rates["long_suit"]), hardest, rate_text(*rates[hardest])


if __name__ == "__main__":
    headings = ["preset", "players", "even", "against long_suit", "hardest baseline", "against it"]
    table("Wins of ppo", headings, (row(preset, players) for preset in PRESETS for players in range(2, 6)))
