"""Each player's worst losses and best win, kept as they are played so that no game has to be played again."""

from collections.abc import Iterable

import numpy as np
from pydantic import BaseModel

from crazy8_agents.runner.runner import Runner

LONGEST = 2000
"""A game of more actions than this is passed over."""

_LOSSES, _WINS = 2, 1


class NotableGame(BaseModel):
    seat: int  # of the player for whom it is notable
    won: bool
    points: int
    deal: int
    occupants: list[int]  # by seat
    seed: int
    actions: str  # their ids, in hexadecimal

    @property
    def player(self) -> int:
        return self.occupants[self.seat]


def notable_in(runner: Runner, deals: range) -> list[NotableGame]:
    """Among finished games that were logged up to `LONGEST`, with each deal's rotations next to one another."""
    seats = len(runner.games) // len(deals)
    occupants, moves = runner.episodes["occupants"][:, :seats], runner.episodes["moves"]  # [games, seats], [games]
    points = runner.episodes["tallies"]["points"][:, :seats].ravel()
    won = (runner.games["winners"][:, None] >> np.arange(seats, dtype=np.int16) & 1).astype(bool).ravel()
    players = np.where(moves[:, None] <= LONGEST, occupants, -1).ravel()

    def game_at(place: int) -> NotableGame:
        row, seat = divmod(place, seats)
        return NotableGame(
            seat=seat,
            won=won.item(place),
            points=points.item(place),
            deal=deals[row // seats],
            occupants=occupants[row].tolist(),
            seed=runner.games["seed"].item(row),
            actions=runner.log[row, : moves[row]].tobytes().hex(),
        )

    found = []
    for player in range(len(runner.players)):
        for is_win, count in ((False, _LOSSES), (True, _WINS)):
            places = np.flatnonzero((players == player) & (won == is_win))
            stakes = points[places] if is_win else -points[places]
            for _ in range(min(count, len(places))):
                found.append(game_at(places.item(highest := stakes.argmax())))
                stakes[highest] = np.iinfo(stakes.dtype).min
    return found


def most_notable(games: Iterable[NotableGame]) -> list[NotableGame]:
    """For each player, its worst losses and then its best win. Of equals, the first is kept."""
    kept, by_points = [], sorted(games, key=lambda game: -game.points if game.won else game.points)
    for player in sorted({game.player for game in by_points}):
        own = [game for game in by_points if game.player == player]
        kept += [game for game in own if not game.won][:_LOSSES] + [game for game in own if game.won][:_WINS]
    return kept
