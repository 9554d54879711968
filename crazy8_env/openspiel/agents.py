"""OpenSpiel's policies and bots as agents of the environment, and its agents as OpenSpiel's policies."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pyspiel
from open_spiel.python.policy import Policy

from crazy8_env.cards import NUM_ACTIONS
from crazy8_env.engine.state import ADDING
from crazy8_env.history import checked_history
from crazy8_env.layout import Layout
from crazy8_env.openspiel.game import load_game
from crazy8_env.openspiel.node import Move, Node
from crazy8_env.openspiel.resample import Memory, resample
from crazy8_env.rules import Rules


class _LastTurn(NamedTuple):
    memory: Memory
    hand: Counter[int]
    action: int


class OpenSpielAgent:
    """Plays a policy, a bot, or a list with one for each seat.

    They are shown an OpenSpiel state in which all that the seat has seen is true, and the hidden cards are invented.
    """

    history = 256  # more than can happen between two of a seat's moves

    def __init__(self, player: Any, rules: str | Rules = "bicycle", seed: int | None = 0) -> None:
        self.game, self._rng = load_game(rules), np.random.default_rng(seed)
        self._layout, seats = Layout(self.game.rules), self.game.num_players()
        self._players = list(player) if isinstance(player, Sequence) else [player] * seats
        if len(self._players) != seats:
            raise ValueError(f"give one policy or bot, or one for each of {seats} seats")
        for each in self._players:
            if isinstance(each, pyspiel.ISMCTSBot):
                raise ValueError(
                    "pyspiel.ISMCTSBot crashes on games in Python; use open_spiel.python.algorithms.ismcts"
                )
            if not hasattr(each, "step") and not hasattr(each, "action_probabilities"):
                raise ValueError(f"a {type(each).__name__} is neither an OpenSpiel policy nor a bot")

    def initial_state(self) -> None:
        return None

    def act(self, observation: dict[str, np.ndarray], state: _LastTurn | None) -> tuple[int, _LastTurn]:
        fields = self._layout.unpack(observation["observation"])
        hand = Counter({card: copies for card, copies in enumerate(fields["hand"].tolist()) if copies})
        memory = self._remembered(observation, fields, hand, state)
        action, *others = observation["action_mask"].nonzero()[0].tolist()
        if others:
            action = self._ask(self._players[memory.seat], resample(self.game, memory, self._rng))
        return action, _LastTurn(memory, hand, action)

    def _remembered(
        self, observation: dict[str, np.ndarray], fields: dict[str, np.ndarray], hand: Counter, last: _LastTurn | None
    ) -> Memory:
        seats, latest = len(self._players), observation["observation"].copy()
        events = [(who, action) for who, action, _, _ in observation["history"].tolist() if action >= 0]
        if last is None:
            (_, starter), *events = events
            seat = seats - 1 - int(fields["dealer"].argmax())  # in OpenSpiel's game, the last seat deals
            memory = Memory(seat, tuple(hand.elements()), starter, (), latest)
        else:
            memory, taken = last.memory, hand - (last.hand - Counter([last.action]))
            memory = memory._replace(moves=(*memory.moves, Move(memory.seat, last.action, tuple(taken.elements()))))
            own = [place for place, (who, _) in enumerate(events) if who == 0]
            events = [] if fields["phase"][ADDING] else events[own[-1] + 1 :]
        theirs = (Move((memory.seat + who) % seats, action) for who, action in events)
        return memory._replace(moves=(*memory.moves, *theirs), observation=latest)

    def _ask(self, player: Any, state: Any) -> int:
        if hasattr(player, "step"):
            return int(player.step(state))
        actions, chances = zip(*player.action_probabilities(state).items(), strict=True)
        return int(self._rng.choice(actions, p=np.array(chances, float) / np.sum(chances, dtype=float)))


class AgentPolicy(Policy):
    """An agent's ``probabilities`` or, if it has none, its one answer to ``act``."""

    def __init__(self, game: Any, agent: Any) -> None:
        if hasattr(agent, "initial_state"):
            raise ValueError("an agent that keeps a state cannot be asked about any position, as a policy is")
        super().__init__(game, list(range(game.num_players())))
        self.agent, self._history = agent, checked_history(getattr(agent, "history", None))

    def action_probabilities(self, state: Any, player_id: int | None = None) -> dict[int, float]:
        node, mask = state.node, np.zeros(NUM_ACTIONS, np.int8)
        mask[legal := list(node.legal_actions)] = 1
        observation = {"observation": node.observation(node.player), "action_mask": mask}
        if self._history:
            observation["history"] = _history_of(node, self._history)
        if hasattr(self.agent, "probabilities"):
            chances = np.asarray(self.agent.probabilities(observation), float)
        else:
            chances = np.eye(NUM_ACTIONS)[self.agent.act(observation)]
        return dict(zip(legal, chances[legal].tolist(), strict=True))


def _history_of(node: Node, length: int) -> np.ndarray:
    """As in an observation of the player to act."""
    rows = [(-1, -1, -1, -1)] * length + [(-1, node.deal[-1], 0, 0)]
    for move in (node.before_adding or node).moves[-2 * length :]:
        if move.public:
            rows.append(
                ((move.seat - node.player) % node.rules.num_players, move.action, len(move.cards), move.reshuffled)
            )
    return np.array(rows[-length:], np.int8)
