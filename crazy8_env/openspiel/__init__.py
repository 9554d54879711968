"""One hand of the game for OpenSpiel's algorithms. Importing this registers ``crazy8`` with ``pyspiel``."""

from crazy8_env.openspiel.agents import AgentPolicy, OpenSpielAgent
from crazy8_env.openspiel.game import load_game

__all__ = ["AgentPolicy", "OpenSpielAgent", "load_game"]
