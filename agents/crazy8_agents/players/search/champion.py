"""A network that looks ahead before it moves."""

from typing import Any, cast

import numpy as np

from crazy8_agents.players.neural.builtin import FeatureNetwork
from crazy8_agents.players.neural.frozen import FrozenNetwork
from crazy8_agents.players.neural.player import NetworkPlayer, by_action
from crazy8_agents.players.player import Player, Turns, masks_of
from crazy8_agents.players.search import endgame, tree
from crazy8_agents.players.search.agent import MAX_BUDGET
from crazy8_agents.players.search.beliefs import likely_worlds
from crazy8_agents.players.search.lookahead import move_values
from crazy8_env.rules import Rules
from crazy8_env.support.checks import whole_number

_MOVES_A_QUESTION = 100  # asking the network about a position takes as long as this many simulated moves
_MOVES_A_VISIT = 220  # and the same for the policy and the critic, with the way through the tree
_EXACT_SHARE = 8  # exact search gets one part in so many, because the tree makes more of a long endgame's time
_MOST_CANDIDATES = 5
_LEAST_CHANCE = 1e-4  # of a candidate, as a share of the favourite's
_DEPTH = 5  # choices before the critic is asked
_TRUST = 0.012  # what one unit of the network's log-probability is worth, on the critic's scale
_CAUTION = 0.5  # standard errors by which a move must beat the network's favourite
_DOUBT = 1.5  # a move stays in the race while it is within this many standard errors of the leader
_FIRST_DEALS, _FEWEST_DEALS, _DEALS_AT_ONCE = 24, 8, 512


class Champion(Player):
    """Where all cards are known, exact search rules out what it can, and a tree search picks from the rest.

    Elsewhere the moves that the network finds plausible race in the same imagined deals, drawn from its beliefs.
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
        chances = by_action(np.maximum(self._intuition.log_probs(turns), -100), turns.legal)
        candidates = endgame.candidates(turns, self.budget // _EXACT_SHARE, chances.argmax(1))
        actions = (chances * masks_of(candidates)).argmax(1)
        for turn in np.flatnonzero(np.bitwise_count(candidates) > 1):
            if endgame.is_open(box := turns.games[turn : turn + 1]):
                actions[turn] = tree.best_move(self._frozen, box, candidates[turn], self.budget // _MOVES_A_VISIT)
            else:
                actions[turn] = self._race(box, chances[turn])
        return actions

    def _race(self, box: np.ndarray, chances: np.ndarray) -> int:
        """Try the moves in ever more deals, and drop each that falls behind, until one is left or the time is up."""
        moves = np.argsort(-chances, kind="stable")[:_MOST_CANDIDATES]  # the favourite first
        moves = moves[chances[moves] >= _LEAST_CHANCE * chances.max()]
        if len(moves) == 1:
            return moves[0]
        priors, (beliefs,) = _TRUST * np.log(chances[moves]), self._frozen.beliefs(box, np.arange(1))
        questions_left, questions_a_try = self.budget // _MOVES_A_QUESTION, _DEPTH + 1.0
        values, leader = np.empty((0, len(moves))), moves[0]  # values is [deals, moves]
        while len(moves) > 1:
            affordable = int(questions_left / questions_a_try / len(moves))
            deals = min(max(len(values), _FIRST_DEALS), _DEALS_AT_ONCE, affordable)
            if len(values) + deals < _FIRST_DEALS or deals < _FEWEST_DEALS:
                break
            worlds = likely_worlds(box, beliefs, deals, len(moves))
            found, questions = move_values(self._frozen, worlds, np.tile(moves, deals), _DEPTH)
            questions += deals  # dealing takes about as long as one
            questions_left, questions_a_try = questions_left - questions, questions / len(worlds)
            values = np.concatenate([values, found.reshape(deals, len(moves)) + priors])
            best = _with_errors(values - values[:, :1], -_CAUTION).argmax()
            leader, racing = moves[best], _with_errors(values - values[:, [best]], _DOUBT) > 0
            racing[best] = True
            moves, priors, values = moves[racing], priors[racing], values[:, racing]
        return leader


def _with_errors(gains: np.ndarray, errors: float) -> np.ndarray:
    """Each move's mean gain over the deals, plus that many standard errors."""
    return gains.mean(0) + errors * gains.std(0) / np.sqrt(len(gains))
