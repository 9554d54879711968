"""Who takes part in a tournament."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from crazy8_agents.loading.classes import fingerprint
from crazy8_agents.loading.specs import load
from crazy8_env.rules import Rules
from crazy8_env.support.names import printable

MAX_ENTRANTS = 64


@dataclass(frozen=True)
class Entrant:
    name: str
    agent: Any
    identity: str  # a hash of what the agent is, whatever it is called


def enter(specs: Sequence[str], rules: Rules) -> list[Entrant]:
    """Load every agent before any plays. A name that comes twice is numbered."""
    if not 2 <= len(specs) <= MAX_ENTRANTS:
        raise ValueError(f"a tournament takes 2 to {MAX_ENTRANTS} agents, not {len(specs)}")
    entrants: list[Entrant] = []
    copies: Counter[str] = Counter()
    for spec in specs:
        agent = load(spec, rules)
        content = fingerprint(agent)
        copies[content] += 1
        identity = hashlib.sha256(f"{content} {copies[content]}".encode()).hexdigest()
        name, number = printable(spec), 1
        while name in (entrant.name for entrant in entrants):
            number += 1
            name = f"{printable(spec)} ({number})"
        entrants.append(Entrant(name, agent, identity))
    return entrants
