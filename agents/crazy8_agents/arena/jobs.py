"""The unit of a tournament's work. Jobs are cut the same way on any machine, so results never depend on who plays."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from crazy8_agents.arena.entrants import Entrant
from crazy8_agents.arena.match import Match
from crazy8_agents.arena.notable import NotableGame
from crazy8_agents.arena.processes import Processes, RemotePlayer
from crazy8_agents.arena.seeding import SeededPlayer, globals_kept
from crazy8_agents.players.external import as_player
from crazy8_agents.players.player import Player
from crazy8_env.engine.state import seed_from
from crazy8_env.opening import Opening
from crazy8_env.replay import MAX_ACTIONS, Replay
from crazy8_env.rules import Rules

_LOG_BYTES = 2**27
_POINTS_A_HAND = 10  # what a player's score gains, at a low guess
_HANDS_AT_ONCE = 32


class RecordedGame(NamedTuple):
    deal: int
    rotation: int
    replay: Replay


class Outcome(NamedTuple):
    by_deal: np.ndarray  # `DEAL` records [deals, entrants]
    totals: np.ndarray  # `TOTALS` records [entrants]
    errors: list[str | None]  # each entrant's first, where it forfeits
    notable: list[NotableGame]


@dataclass(frozen=True)
class Job:
    """Some deals with one lineup, which indexes ``entrants``."""

    rules: Rules
    entrants: Sequence[Entrant]
    lineup: Sequence[int]
    seed: int
    deals: range
    forfeit: bool = False

    def run(self, processes: Processes, stopped: threading.Event, on_callers_thread: bool = False) -> Outcome:
        with ExitStack() as stack:
            match = self._match(stack, processes, stopped, on_callers_thread)
            by_deal, totals, notable = match.play(self.deals)
        totals["seconds"] += [player.seconds if isinstance(player, RemotePlayer) else 0 for player in match.players]
        return Outcome(by_deal, totals, [getattr(player, "first_error", None) for player in match.players], notable)

    def record(self, processes: Processes, wanted: Sequence[int]) -> Iterator[RecordedGame]:
        """The games of the ``wanted`` deals. The whole job is played, since an agent's luck may depend on its batch."""
        seats = self.rules.num_players
        with ExitStack() as stack:
            match = self._match(stack, processes, threading.Event(), True)
            runner = match.run(self.deals, min(_LOG_BYTES // len(self.deals) // seats, MAX_ACTIONS))
        for deal in wanted:
            for rotation in range(seats):
                row = self.deals.index(deal) * seats + rotation
                episode = runner.episodes[row]
                if episode["moves"] > runner.log.shape[1]:
                    raise ValueError(f"deal {deal} is too long to save: {episode['moves']:,} actions")
                names = [self.entrants[occupant].name for occupant in episode["occupants"][:seats]]
                opening = Opening(int(runner.games["seed"][row]), seats - 1)
                actions = runner.log[row, : episode["moves"]].tobytes()
                yield RecordedGame(deal, rotation, Replay.recorded(self.rules, opening, actions, names))

    def _match(
        self, stack: ExitStack, processes: Processes, stopped: threading.Event, on_callers_thread: bool
    ) -> Match:
        def seated(entrant: Entrant) -> Player:
            if entrant.built_in:
                return entrant.agent
            if entrant.recipe and not (on_callers_thread and entrant.may_play_here()):
                return RemotePlayer(stack.enter_context(processes.borrowed(entrant.recipe)))
            stack.enter_context(globals_kept())
            return SeededPlayer(as_player(entrant.agent, self.rules, self.forfeit, entrant.name))

        players = [seated(entrant) for entrant in self.entrants]
        return Match(self.rules, players, self.lineup, seed_from(self.seed, "evaluate"), stopped)


def deals_per_job(rules: Rules, entrants: Sequence[Entrant]) -> int:
    """Baselines play their games out in one compiled call, which nothing can interrupt: long matches get fewer."""
    games = min(entrant.games_per_job for entrant in entrants)
    if rules.is_match and all(entrant.built_in and entrant.agent.strategy >= 0 for entrant in entrants):
        hands = min(rules.num_hands or np.inf, (rules.target_score or np.inf) / _POINTS_A_HAND)
        games = int(games / max(hands / _HANDS_AT_ONCE, 1))
    return max(games // rules.num_players, 1)
