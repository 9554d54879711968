"""Which lineups a tournament plays. Adding an entrant only ever adds lineups."""

from itertools import combinations

Lineup = tuple[int, ...]
"""One entrant's index for each seat, in no particular order."""


def against_field(one: int, field: int, seats: int) -> Lineup:
    return tuple(sorted([one] + [field] * (seats - 1)))


def lineups(entrants: int, seats: int) -> list[Lineup]:
    """Each entrant alone against a field of each other; then each pair and each three, sharing the seats evenly."""
    found = set()
    for one, other in combinations(range(entrants), 2):
        found |= {against_field(one, other, seats), against_field(other, one, seats)}
    for size in range(2, min(seats, 3) + 1):
        for group in combinations(range(entrants), size):
            for extra in combinations(group, seats % size):
                found.add(tuple(sorted(group * (seats // size) + extra)))
    return sorted(found)
