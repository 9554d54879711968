"""A network that looks ahead before it moves."""

from typing import Any

import numpy as np

from crazy8_agents.players.neural.builtin import FeatureNetwork
from crazy8_agents.players.neural.player import NetworkPlayer, by_action
from crazy8_agents.players.player import Player, Turns, masks_of
from crazy8_agents.players.search import endgame
from crazy8_agents.players.search.agent import MAX_BUDGET
from crazy8_agents.players.search.beliefs import likely_worlds
from crazy8_agents.players.search.lookahead import move_values
from crazy8_env.rules import Rules
from crazy8_env.support.checks import whole_number

_MOVES_A_QUESTION = 200  # asking the network about a position takes as long as this many moves of exact search
_MOST_CANDIDATES = 4
_LEAST_CHANCE = 1e-3  # of a candidate, as a share of the favourite's
_DEPTH, _OPEN_DEPTH = 4, 16
_TRUST = 0.003  # what one unit of the network's log-probability is worth, on the critic's scale
_CAUTION = 0.5  # standard errors by which a move must beat the favourite
_DEALS_AT_ONCE = 512


class Champion(Player):
    """Exact search rules out what it can, and the network names the moves worth trying.

    Each is then tried in the same imagined deals, drawn from the network's beliefs about the hidden cards.
    """

    games_per_job = 32

    def __init__(self, network: FeatureNetwork, rules: Rules, seed: int | None = None, budget: int = 400_000) -> None:
        super().__init__(rules, seed)
        self.budget = whole_number("budget", budget, 1, MAX_BUDGET)
        self.network, self._intuition = network, NetworkPlayer(network, rules)
        self._frozen = network.frozen()

    @property
    def fingerprint(self) -> str:
        return f"{self.budget} {self._intuition.fingerprint} {super().fingerprint}"

    def preferences(self, observation: Any) -> np.ndarray:
        """What its network thinks of the 59 actions before any search."""
        return self._intuition.preferences(observation)

    def choose(self, turns: Turns) -> np.ndarray:
        log_probs = np.maximum(self._intuition.log_probs(turns), -100)
        chances = by_action(log_probs, turns.legal) * masks_of(endgame.candidates(turns, self.budget))
        ranking = np.argsort(-chances, 1, kind="stable")[:, :_MOST_CANDIDATES]  # [turns, candidates], favourite first
        chances = np.take_along_axis(chances, ranking, 1)
        tried = (chances >= _LEAST_CHANCE * chances[:, :1]).sum(1)
        deals = self.budget // _MOVES_A_QUESTION // ((_DEPTH + 1) * tried)
        actions, undecided = ranking[:, 0].copy(), np.flatnonzero((tried > 1) & (deals > 1))
        if not len(undecided):
            return actions
        beliefs = self._frozen.beliefs(turns.games, undecided)
        for turn, belief in zip(undecided, beliefs, strict=True):
            moves = ranking[turn, : tried[turn]]
            gains = self._gains(turns.games[turn : turn + 1], belief, moves, deals[turn])
            actions[turn] = moves[np.argmax(gains + _TRUST * np.log(chances[turn, : len(moves)]))]
        return actions

    def _gains(self, game: np.ndarray, beliefs: np.ndarray, moves: np.ndarray, deals: int) -> np.ndarray:
        """How much better than the first each move seems, less a margin for luck."""
        depth, values = _DEPTH, []
        if endgame.is_open(game):  # there is only one deal, so the time goes into depth
            depth, deals = min(deals, _OPEN_DEPTH), 1
        for done in range(0, deals, _DEALS_AT_ONCE):
            size = min(deals - done, _DEALS_AT_ONCE)
            worlds = likely_worlds(game, beliefs, size, len(moves))
            values.append(move_values(self._frozen, worlds, np.tile(moves, size), depth).reshape(size, len(moves)))
        by_deal = np.concatenate(values)
        gains = by_deal - by_deal[:, :1]
        return gains.mean(0) - _CAUTION * gains.std(0) / np.sqrt(deals)
