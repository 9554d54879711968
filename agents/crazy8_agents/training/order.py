"""All that fixes a run: its config, and the live objects that a config can only name."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from crazy8_agents.training import run_folder
from crazy8_agents.training.config import Config, find_config, overlaid, read_settings
from crazy8_env.rules import Rules
from crazy8_env.support.files import validated

DEFAULT_CONFIG = "two_player.yaml"
Source = str | Path | Mapping[str, Any] | None
"""A config file, the name of a shipped one, its settings as a dict, or None for the default."""


@dataclass(frozen=True)
class Order:
    config: Config
    network: type | None = None  # the class that ``config.network`` names, if it was handed over
    agents: dict[str, Any] = field(default_factory=dict)  # live opponents, by their names in ``config.opponents``
    command: str = ""

    @classmethod
    def of(cls, source: Source, changes: Mapping[str, Any], resumed: Path | None = None, command: str = "") -> Order:
        """A run that is ``resumed`` has its own settings, beneath any that are given."""
        settings, origin = {}, "the settings"
        if isinstance(source, Mapping):
            settings = dict(source)
        elif source is not None or resumed is None:
            settings = read_settings(path := find_config(source or DEFAULT_CONFIG))
            origin = str(path)
        saved = {} if resumed is None else run_folder.saved_settings(resumed)
        settings = overlaid(overlaid(saved, settings), dict(changes))
        network, agents = settings.get("network"), dict[str, Any]()
        if network is None or isinstance(network, str):
            network = None
        else:
            from crazy8_agents.players.neural.custom import spec_of

            settings["network"] = spec_of(network)
        if isinstance(opponents := settings.get("opponents"), Mapping):
            settings["opponents"] = {_named(opponent, agents): share for opponent, share in opponents.items()}
        if isinstance(settings.get("start_from"), Path):
            settings["start_from"] = str(settings["start_from"])
        if isinstance(env := settings.get("env"), dict) and isinstance(rules := env.get("rules"), Rules):
            settings["env"] = vars(rules) | {key: value for key, value in env.items() if key != "rules"}
        return cls(validated(Config, settings, origin), network, agents, command)


def name_of(source: Source) -> str:
    """What the folders of a config's runs are called."""
    return "run" if isinstance(source, Mapping) else find_config(source or DEFAULT_CONFIG).stem


def _named(opponent: Any, agents: dict[str, Any]) -> Any:
    """A live agent joins ``agents``, under a name that no spec can have."""
    if not hasattr(opponent, "act"):
        return str(opponent) if isinstance(opponent, Path) else opponent
    name = f"<live agent {len(agents) + 1}: {type(opponent).__name__}>"
    agents[name] = opponent
    return name
