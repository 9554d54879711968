"""A network that looks ahead before it moves."""

import numpy as np
import torch

from crazy8_agents.baselines import Baseline
from crazy8_agents.player import ASK_FOR_CHOICES
from crazy8_agents.ppo.agent import NetworkPlayer
from crazy8_agents.ppo.features import MAX_MOVES
from crazy8_agents.ppo.network import Network
from crazy8_agents.search import endgame
from crazy8_agents.tables import Tables
from crazy8_env.cards import NUM_ACTIONS
from crazy8_env.checks import whole_number
from crazy8_env.engine.compiler import kernel
from crazy8_env.engine.dice import branch
from crazy8_env.engine.imagine import imagine
from crazy8_env.engine.state import GAME
from crazy8_env.rules import Rules

_ME, _EQUAL, _ORDINARY = range(3)


class Champion(NetworkPlayer):
    games_per_job = 16
    nodes = 100_000
    depth = 8
    doubt = 0.03
    prior = 0.01
    ordinary = 0  # of 4
    most = 3
    sampled = False

    def __init__(self, network: Network, rules: Rules, seed: int | None = None, budget: int = 64) -> None:
        super().__init__(network, rules, seed)
        self.budget = whole_number("budget", budget, 0, 10_000)

    def choose(self, games: np.ndarray, rows: np.ndarray, dice: np.ndarray) -> np.ndarray:
        log_probs, legal = self.policy(games, rows)
        sound = np.empty(len(rows), np.int64)
        endgame.narrow(games, rows, self.nodes, endgame.workspace(self.nodes), sound)
        actions = np.argsort(~legal[:, None] >> np.arange(NUM_ACTIONS) & 1, 1, kind="stable")[:, :MAX_MOVES]
        merit = np.where(sound[:, None] >> actions & 1, log_probs, -np.inf)
        merit -= merit.max(1, keepdims=True)

        tried = (merit > np.log(self.doubt)) & (np.argsort(np.argsort(-merit, 1), 1) < self.most)
        game, slot = np.nonzero(tried & (tried.sum(1, keepdims=True) > 1))
        merit = np.where(tried, self.prior * merit, -np.inf)
        if len(game) and self.budget:
            merit[game, slot] += self._try_out(games, rows[game], dice, actions[game, slot])
        dice["rng"][rows] += 1
        return actions[np.arange(len(rows)), merit.argmax(1)]

    def _try_out(self, games: np.ndarray, rows: np.ndarray, dice: np.ndarray, actions: np.ndarray) -> np.ndarray:
        network = NetworkPlayer(self.network, self.rules, sample=self.sampled)
        players = [ASK_FOR_CHOICES, network, Baseline("rulebook", self.rules)]
        tables = Tables(np.empty(len(rows) * self.budget, GAME), players)
        _imagine_deals(games, rows, dice, tables.games, tables.dice)
        everywhere, me = np.arange(len(tables.games)), tables.games["player"].copy()
        tables.tables["occupants"] = np.where(everywhere % self.budget % 4 < self.ordinary, _ORDINARY, _EQUAL)[:, None]
        tables.tables["occupants"][everywhere, me] = _ME
        tables.play(everywhere, np.repeat(actions, self.budget))
        tables.players[_ME] = network
        for _ in range(self.depth):
            if not tables.ask_players():
                break
        worth = tables.tables["tallies"]["reward"][everywhere, me]
        going = np.flatnonzero(tables.waiting >= 0)
        if len(going):
            with torch.inference_mode():
                values = self.network.values(self.features(tables.games, going, True)[0]).cpu().numpy()
            worth[going] += np.where(tables.games["player"][going] == me[going], values, -values)
        return worth.reshape(-1, self.budget).mean(1)


@kernel
def _imagine_deals(games: np.ndarray, rows: np.ndarray, dice: np.ndarray, deals: np.ndarray, luck: np.ndarray) -> None:
    """Equally many for each row. A row that comes again gets the same deals, so that its actions are compared fairly."""
    each = len(deals) // len(rows)
    for index in range(len(deals)):
        row = rows[index // each]
        deals[index] = games[row]
        deals[index].rules.point_rewards = False  # the network values wins
        luck[index].rng = branch(dice[row].rng, index % each)
        imagine(deals[index], games[row].player, luck[index])
