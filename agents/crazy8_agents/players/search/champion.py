"""A network that looks ahead before it moves."""

from typing import Any, cast

import numpy as np

from crazy8_agents.players.neural.builtin import FeatureNetwork
from crazy8_agents.players.neural.frozen import FrozenNetwork
from crazy8_agents.players.neural.player import NetworkPlayer, by_action
from crazy8_agents.players.player import Player, Turns, masks_of
from crazy8_agents.players.search import endgame
from crazy8_agents.players.search.agent import MAX_BUDGET
from crazy8_agents.players.search.beliefs import likely_worlds
from crazy8_agents.players.search.lookahead import move_values
from crazy8_env.rules import Rules
from crazy8_env.support.checks import whole_number

_MOVES_A_QUESTION = 150  # asking the network about a position takes as long as this many moves of exact search
_MOST_CANDIDATES = 5
_LEAST_CHANCE = 1e-4  # of a candidate, as a share of the favourite's
_DEPTH, _OPEN_DEPTH = 5, 16  # choices before the critic is asked; more where no hidden card blurs a long line
_TRUST = 0.004  # what one unit of the network's log-probability is worth, on the critic's scale
_CAUTION = 0.5  # standard errors by which a move must beat the network's favourite
_DOUBT = 1.5  # a move stays in the race while it is within this many standard errors of the leader
_FIRST_DEALS, _DEALS_AT_ONCE = 24, 512


class Champion(Player):
    """Exact search rules out what it can, and the network names the moves worth trying.

    They then race in the same imagined deals, drawn from the network's beliefs about the hidden cards.
    """

    games_per_job = 32

    def __init__(self, network: FeatureNetwork, rules: Rules, seed: int | None = None, budget: int = 400_000) -> None:
        super().__init__(rules, seed)
        self.budget = whole_number("budget", budget, 1, MAX_BUDGET)
        self.network, self._intuition = network, NetworkPlayer(network, rules)
        self._frozen = cast(FrozenNetwork, self._intuition.evaluator)  # it plays on a CPU

    @property
    def fingerprint(self) -> str:
        return f"{self.budget} {self._intuition.fingerprint} {super().fingerprint}"

    def preferences(self, observation: Any) -> np.ndarray:
        """What its network thinks of the 59 actions before any search."""
        return self._intuition.preferences(observation)

    def choose(self, turns: Turns) -> np.ndarray:
        log_probs = np.maximum(self._intuition.log_probs(turns), -100)
        chances = by_action(log_probs, turns.legal)
        chances *= masks_of(endgame.candidates(turns, self.budget, chances.argmax(1)))
        ranking = np.argsort(-chances, 1, kind="stable")[:, :_MOST_CANDIDATES]  # [turns, candidates], favourite first
        chances = np.take_along_axis(chances, ranking, 1)
        tried = (chances >= _LEAST_CHANCE * chances[:, :1]).sum(1)
        actions, undecided = ranking[:, 0].copy(), np.flatnonzero(tried > 1)
        # The look-ahead takes the two seats' values to be opposite. In Countdown it plays worse than the network.
        if self.rules.countdown and self.rules.num_players == 2:
            return actions
        for turn, beliefs in zip(undecided, self._frozen.beliefs(turns.games, undecided), strict=True):
            moves, priors = ranking[turn, : tried[turn]], _TRUST * np.log(chances[turn, : tried[turn]])
            actions[turn] = self._race(turns.games[turn : turn + 1], beliefs, moves, priors)
        return actions

    def _race(self, game: np.ndarray, beliefs: np.ndarray, moves: np.ndarray, priors: np.ndarray) -> int:
        """Try the moves in ever more deals, and drop each that falls behind, until one is left or the time is up."""
        depth = _OPEN_DEPTH if endgame.is_open(game) else _DEPTH
        tries_left = self.budget // _MOVES_A_QUESTION // (depth + 1)
        values, leader = np.empty((0, len(moves))), moves[0]  # values is [deals, moves]
        while len(moves) > 1:
            deals = min(max(len(values), _FIRST_DEALS), _DEALS_AT_ONCE, tries_left // len(moves))
            if len(values) + deals < _FIRST_DEALS or not deals:
                break
            tries_left -= deals * len(moves)
            worlds = likely_worlds(game, beliefs, deals, len(moves))
            found = move_values(self._frozen, worlds, np.tile(moves, deals), depth).reshape(deals, len(moves))
            values = np.concatenate([values, found + priors])
            best = _with_errors(values - values[:, :1], -_CAUTION).argmax()
            leader, racing = moves[best], _with_errors(values - values[:, [best]], _DOUBT) > 0
            racing[best] = True
            moves, priors, values = moves[racing], priors[racing], values[:, racing]
        return leader


def _with_errors(gains: np.ndarray, errors: float) -> np.ndarray:
    """Each move's mean gain over the deals, plus that many standard errors."""
    return gains.mean(0) + errors * gains.std(0) / np.sqrt(len(gains))
