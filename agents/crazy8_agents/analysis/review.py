"""A saved game through an agent's eyes: its view of each move, each seat's chances, and the moves that cost most.

A move's cost is how much more often the best other move wins, when both are played out by `Outlook`. The best of many
noisy estimates looks better than it is, so the worst moves are measured again on new playouts, and only that second
figure is reported.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from crazy8_agents.analysis.advice import move_chances
from crazy8_agents.players.baselines import Baseline
from crazy8_agents.players.external import ExternalPlayer, as_player
from crazy8_agents.players.live import Seat
from crazy8_agents.players.player import Player
from crazy8_agents.runner.outlook import Outlook
from crazy8_env.game import Game
from crazy8_env.render.page import MAX_PAGE_ACTIONS
from crazy8_env.replay import Replay

_MARKS = 5
_SUSPECTS = 12  # moves that are measured again
_LEAST_COST = 0.02
_CLEAR = 3.0  # standard errors. A harmless suspect passes once in 700 times
_NINETY_FIVE = 1.96
_POSITIONS_AT_ONCE = 64

Progress = Callable[[float], None]


class Suspect(NamedTuple):
    cost: float
    position: int  # the index of the one before the move
    better: int


def review(
    replay: Replay, agent: Any, name: str, progress: Progress = lambda share: None, effort: float = 1.0
) -> dict[str, Any]:
    """The analysis that `Replay.page` shows. ``effort`` scales the number of moves that the playouts make."""
    replay.check_length(MAX_PAGE_ACTIONS, "a page")
    rules = replay.game_rules
    positions = [game.copy() for game in replay.positions()]
    player, player_name = _playout_player(as_player(agent, rules, name=name), name)
    outlook = Outlook(rules, player)
    playouts = effort * _affordable_moves(player) / (outlook.moves_a_hand / 2)  # for each of the three passes

    chances, per_position = [], _share_out(playouts, len(positions), 16, 1024)
    noise = 0.0
    for part in _parts(len(positions), lambda share: progress(share / 3)):
        shares = outlook.win_shares(positions[part], per_position)
        chances += shares.mean(1, dtype=float).round(3).tolist()
        noise = max(noise, shares.std(1, ddof=1).max() / np.sqrt(per_position))
    suspects = _suspects(outlook, positions, playouts, lambda share: progress((1 + share) / 3))
    costly = _confirmed(outlook, positions, suspects, playouts)
    progress(1.0)
    return {
        "agent": name,
        "by_network": hasattr(agent, "preferences"),
        "move_chances": _move_chances(replay, agent, name),
        "playout_agent": player_name,
        "playouts": per_position,
        "margin": float(_NINETY_FIVE * noise),
        "win_chances": chances,
        "costly": costly,
    }


def _move_chances(replay: Replay, agent: Any, name: str) -> list[dict[int, float]]:
    """By position. An agent that gives no chances is asked for its move, which then has them all."""
    seats = [Seat(agent, replay.game_rules, name) for _ in range(replay.game_rules.num_players)]
    found = []
    for game in replay.positions():
        if game.over:
            break
        seat = seats[game.player]
        chances = None if seat.player.stateful else move_chances(agent, game)
        if chances is None:
            chances = dict.fromkeys(game.legal_actions(), 0.0) | {seat.act(game): 1.0}
        found.append(chances)
    return found


def _playout_player(player: Player, name: str) -> tuple[Player, str]:
    """A search is far too slow for playouts. A network samples, or with no stock left they would all be one game."""
    if hasattr(player, "network"):
        from crazy8_agents.players.neural.player import NetworkPlayer

        return NetworkPlayer(player.network, player.rules, sample=True), f"The network of {name}"
    if hasattr(player, "budget"):
        return Baseline("rulebook", player.rules), "rulebook"
    return player, name


def _affordable_moves(player: Player) -> int:
    """What takes this kind of player a second or two."""
    if player.strategy >= 0:
        return 6_000_000
    return 100_000 if isinstance(player, ExternalPlayer) else 400_000


def _share_out(playouts: float, among: int, least: int, most: int) -> int:
    return int(np.clip(playouts / max(among, 1), least, most))


def _parts(count: int, progress: Progress) -> Iterator[slice]:
    for first in range(0, count, _POSITIONS_AT_ONCE):
        progress(first / count)
        yield slice(first, first + _POSITIONS_AT_ONCE)


def _suspects(outlook: Outlook, positions: Sequence[Game], playouts: float, progress: Progress) -> list[Suspect]:
    """The moves that look worst, when every legal move at every decision is played out a few times."""
    made = positions[-1].actions
    decisions = [(index, positions[index].legal_actions()) for index in range(len(made))]
    decisions = [(index, legal) for index, legal in decisions if len(legal) > 1 and made[index] in legal]
    per_move = _share_out(playouts, sum(len(legal) for _, legal in decisions), 8, 512)
    suspects = []
    for part in _parts(len(decisions), progress):
        tries = [(index, action) for index, legal in decisions[part] for action in legal]
        wins = dict(zip(tries, _movers_wins(outlook, positions, tries, per_move).mean(1), strict=True))
        for index, legal in decisions[part]:
            best, better = max((wins[index, action], action) for action in legal if action != made[index])
            suspects.append(Suspect(best - wins[index, made[index]], index, better))
    return [suspect for suspect in sorted(suspects, reverse=True)[:_SUSPECTS] if suspect.cost > 0]


def _confirmed(
    outlook: Outlook, positions: Sequence[Game], suspects: list[Suspect], playouts: float
) -> list[dict[str, Any]]:
    """Those whose cost on new playouts stands clear of the noise, worst first."""
    made = positions[-1].actions
    tries = [(index, action) for _, index, better in suspects for action in (better, made[index])]
    per_move = _share_out(playouts, len(tries), 64, 2048)
    wins = _movers_wins(outlook, positions, tries, per_move)
    costly = []
    for (_, index, better), losses in zip(suspects, wins[::2] - wins[1::2], strict=True):
        cost, error = float(losses.mean()), float(losses.std(ddof=1) / np.sqrt(per_move))
        if cost >= max(_CLEAR * error, _LEAST_COST):
            move = {"number": index + 1, "seat": positions[index].player, "better": better}
            costly.append(move | {"cost": cost, "margin": _NINETY_FIVE * error})
    return sorted(costly, key=lambda move: -move["cost"])[:_MARKS]


def _movers_wins(
    outlook: Outlook, positions: Sequence[Game], tries: list[tuple[int, int]], playouts: int
) -> np.ndarray:
    """``[tries, playouts]``: the share of the win for whoever makes each (position's index, action)."""
    games = [positions[index] for index, _ in tries]
    shares = outlook.win_shares(games, playouts, [action for _, action in tries])
    return shares[np.arange(len(games)), :, np.array([game.player for game in games], int)]
