"""The games that the leaderboard's page links: each as a replay, and as a page that steps through it."""

import hashlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from crazy8_agents.analysis.review import review
from crazy8_agents.arena.entrants import Entrant
from crazy8_agents.arena.notable import NotableGame, most_notable
from crazy8_agents.arena.results import LineupResult
from crazy8_agents.arena.schedule import Lineup
from crazy8_agents.arena.tournament import Tournament
from crazy8_agents.players.baselines import Baseline
from crazy8_env.opening import Opening
from crazy8_env.replay import Replay
from crazy8_env.rules import Rules
from crazy8_env.support.files import write_whole

GAMES_FOLDER = "games"
_WORTH_ANALYSING = 80_000  # games of one agent, beside which the analysis of three takes little time
_EFFORT = 0.05


class GameLink(NamedTuple):
    path: str  # of the page, from the leaderboard's folder
    won: bool
    points: int
    deal: int
    opponents: list[str]


def write_games(
    tournament: Tournament, results: Mapping[Lineup, LineupResult], folder: Path
) -> dict[str, list[GameLink]]:
    """Write each entrant's most notable games, and return their links by its name."""
    entrants, rules = tournament.entrants, tournament.rules
    games, played = [], [0] * len(entrants)
    for lineup, result in results.items():
        members = tournament.members(lineup)
        for game in result.notable:
            games.append(game.model_copy(update={"occupants": [members[place] for place in game.occupants]}))
        for member in lineup:
            played[member] += tournament.deals * rules.num_players

    (folder / GAMES_FOLDER).mkdir(exist_ok=True)
    links: dict[str, list[GameLink]] = {entrant.name: [] for entrant in entrants}
    for game in most_notable(games):
        entrant, names = entrants[game.player], [entrants[occupant].name for occupant in game.occupants]
        analyst = _analyst(entrant, rules) if played[game.player] >= _WORTH_ANALYSING else None
        path = _write(game, rules, names, analyst, folder)
        opponents = list(dict.fromkeys(names[: game.seat] + names[game.seat + 1 :]))
        links[entrant.name].append(GameLink(path, game.won, game.points, game.deal, opponents))
    return links


def _analyst(entrant: Entrant, rules: Rules) -> tuple[Any, str] | None:
    """Nobody for a baseline, whose whole tournament is quicker than that. A user's own code is not run for it."""
    if not entrant.built_in:
        return Baseline("rulebook", rules, 0), "rulebook"
    return None if isinstance(entrant.agent, Baseline) else (entrant.agent, entrant.name)


def _write(game: NotableGame, rules: Rules, names: list[str], analyst: tuple[Any, str] | None, folder: Path) -> str:
    """A file's name holds a hash of what it shows, so one of that name is this game already."""
    replay = Replay.recorded(rules, Opening(game.seed, rules.num_players - 1), bytes.fromhex(game.actions), names)
    shown = f"{replay.model_dump_json()} {analyst and analyst[1]}"
    path = f"{GAMES_FOLDER}/deal{game.deal}_{hashlib.sha256(shown.encode()).hexdigest()[:10]}.html"
    if not (saved := (folder / path).with_suffix(".json")).exists():
        replay.save(saved)
    if not (folder / path).exists():
        write_whole(folder / path, replay.page(review(replay, *analyst, effort=_EFFORT) if analyst else None))
    return path
