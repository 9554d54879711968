"""Who takes part in a tournament."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from crazy8_agents.arena.host import Recipe, Traits, packed
from crazy8_agents.arena.processes import Processes
from crazy8_agents.arena.seeding import globals_kept, seed_globals
from crazy8_agents.loading.classes import names_a_class
from crazy8_agents.loading.specs import load
from crazy8_agents.players.external import ExternalPlayer, as_player
from crazy8_agents.players.live import rehearse
from crazy8_agents.players.player import Player
from crazy8_env.rules import Rules
from crazy8_env.support.cores import usable_cores
from crazy8_env.support.names import printable

MAX_ENTRANTS = 64


@dataclass(frozen=True)
class Entrant:
    """It has an ``agent`` if it can play in this process, and a ``recipe`` if it can play in one of its own."""

    name: str
    games_per_job: int
    built_in: bool  # it runs no code of a user's, and so can play on any thread
    agent: Any = None
    recipe: Recipe | None = None
    identity: str = ""  # a hash of what the agent is
    identified: bool = False  # whether that changes whenever its moves might
    transferred: bool = False

    def may_play_here(self) -> bool:
        """An agent that has changed itself would play otherwise than its copies, and no limit can stop one here."""
        if self.recipe is None:
            return True
        return self.agent is not None and not self.recipe.time_limit and packed(self.agent) == self.recipe.parcel


def is_built_in(player: Player) -> bool:
    is_ours = type(player).__module__.startswith("crazy8_agents.") and not isinstance(player, ExternalPlayer)
    return is_ours and bool(player.fingerprint)


def named(agents: Mapping[Any, Any] | Iterable[Any]) -> dict[str, Any]:
    """A spec is its own name, and a live agent has its class's. A name that comes twice is numbered."""
    pairs = agents.items() if isinstance(agents, Mapping) else [(_name_of(agent), agent) for agent in agents]
    by_name: dict[str, Any] = {}
    for given, agent in pairs:
        name, number = printable(str(given)), 1
        while name in by_name:
            number += 1
            name = f"{printable(str(given))} ({number})"
        by_name[name] = agent
        if len(by_name) > MAX_ENTRANTS:
            raise ValueError(f"a tournament takes 2 to {MAX_ENTRANTS} agents, not {len(pairs)}")
    return by_name


def enter(
    agents: Mapping[Any, Any] | Iterable[Any],
    rules: Rules,
    processes: Processes | None = None,
    seed: int = 0,
    forfeit: bool = False,
    time_limit: float | None = None,
) -> list[Entrant]:
    """Load every agent and ask each of the users' for a move, before any plays."""
    by_name, processes = named(agents), processes or Processes(most_idle=0)
    recipes = {name: Recipe(name, rules, seed, forfeit, time_limit) for name in by_name}
    classes = [name for name, agent in by_name.items() if isinstance(agent, str) and names_a_class(agent)]
    pool = ThreadPoolExecutor(usable_cores())
    try:
        started = {
            name: pool.submit(_of_class, replace(recipes[name], spec=by_name[name]), processes) for name in classes
        }
        loaded = {
            name: _of_object(agent, recipes[name], processes) for name, agent in by_name.items() if name not in classes
        }
        entrants = [started[name].result() if name in classes else loaded[name] for name in by_name]
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
    copies: Counter[str] = Counter()
    for index, entrant in enumerate(entrants):
        copies[entrant.identity] += 1
        content = f"{entrant.identity} {copies[entrant.identity]}"
        entrants[index] = replace(entrant, identity=hashlib.sha256(content.encode()).hexdigest())
    return entrants


def _name_of(agent: Any) -> str:
    return str(agent) if isinstance(agent, str | Path) else type(agent).__name__


def _of_class(recipe: Recipe, processes: Processes) -> Entrant:
    with processes.borrowed(recipe) as process:
        return _of_user(recipe.name, process.traits, recipe.spec, None, recipe)


def _of_object(agent: Any, recipe: Recipe, processes: Processes) -> Entrant:
    name, rules = recipe.name, recipe.rules
    if isinstance(agent, type):
        raise ValueError(f"give an agent and not its class: {agent.__name__}(rules)")
    agent = load(agent, rules) if isinstance(agent, str | Path) else agent
    player = as_player(agent, rules, name=name)
    if is_built_in(player):
        return Entrant(name, player.games_per_job, True, player, None, player.fingerprint, True, player.transferred)
    parcel = packed(agent)
    if parcel is None and recipe.time_limit:
        raise ValueError(f"{name} cannot be pickled, so it plays in this process, where no time limit can stop it")
    if recipe.time_limit:
        with processes.borrowed(recipe := replace(recipe, parcel=parcel)):
            pass  # it has rehearsed there
    elif not recipe.forfeit:
        with globals_kept():
            seed_globals(recipe.seed)
            rehearse(agent, rules, name)
    return _of_user(name, Traits.of(player), name, agent, replace(recipe, parcel=parcel) if parcel else None)


def _of_user(name: str, traits: Traits, origin: str, agent: Any, recipe: Recipe | None) -> Entrant:
    """Two agents may well declare one fingerprint, such as "1", so where each came from counts too."""
    identity = repr((origin, traits.source, traits.fingerprint))
    return Entrant(
        name, traits.games_per_job, False, agent, recipe, identity, bool(traits.fingerprint), traits.transferred
    )
