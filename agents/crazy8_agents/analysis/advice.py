"""What an agent would do in a player's place, from that player's view alone."""

from functools import cached_property
from typing import Any, NamedTuple

from crazy8_agents.loading.specs import load
from crazy8_agents.players.live import Seat
from crazy8_env.game import Game
from crazy8_env.rules import Rules


class Hint(NamedTuple):
    adviser: str
    action: int
    chances: dict[int, float] | None  # of each legal action, if the adviser has a network


class Adviser:
    """The strongest built-in agent that plays these rules. It is loaded when it is first asked."""

    def __init__(self, rules: Rules) -> None:
        self.name = "champion" if rules.full_deck else "search"
        self._rules = rules

    @cached_property
    def agent(self) -> Any:
        return load(self.name, self._rules, 0)

    def hint(self, game: Game) -> Hint:
        return Hint(self.name, Seat(self.agent, self._rules).act(game), move_chances(self.agent, game))


def move_chances(agent: Any, game: Game) -> dict[int, float] | None:
    """How likely the agent is to make each legal move: by its network if it has one. None if it does not say."""
    ask = getattr(agent, "preferences", None) or getattr(agent, "probabilities", None)
    if ask is None:
        return None
    chances = ask(game.observe(game.player, getattr(agent, "history", None)))
    return {action: round(float(chances[action]), 4) for action in game.legal_actions()}
