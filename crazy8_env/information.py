"""All that one seat has seen in an episode, as text: its information state, with perfect recall."""

from collections import Counter
from typing import NamedTuple

from crazy8_env.cards import ACTION_NAMES, CARD_NAMES, FORFEIT, NUM_CARDS
from crazy8_env.engine.history import NO_EVENT
from crazy8_env.engine.kernels import single
from crazy8_env.engine.state import BLOCKED, ENDED, HAND_ENDED, TERMINATED
from crazy8_env.history import event_of
from crazy8_env.opening import card_names
from crazy8_env.table import read_hand, read_table


class Recollection(NamedTuple):
    """What a seat has seen of the first ``followed`` actions. It never changes, so copies of a game can share it."""

    text: str
    followed: int
    position: bytes


def first_recollection(origin: bytes, seat: int, dealt: bool) -> Recollection:
    """A game that was not ``dealt`` starts in the middle, so the seat is told all that it can see there."""
    record = bytearray(origin)
    line = _deal_line(record, seat) if dealt else _position_line(record, seat)
    return Recollection(f"seat {seat}\n{line}", 0, origin)


def recall(earlier: Recollection, seat: int, actions: bytearray) -> Recollection:
    """Bring a recollection up to the end of ``actions``."""
    record, lines = bytearray(earlier.position), [earlier.text]
    for action in actions[earlier.followed :]:
        lines += _lines_for(action, record, seat)
    return Recollection("\n".join(lines), len(actions), bytes(record))


def _lines_for(action: int, record: bytearray, seat: int) -> list[str]:
    """Make the action in the record, and say what the seat sees of it."""
    actor, _ = single.turn_of(record)
    if action == FORFEIT:
        single.give_up(record)
        return [f"{actor} forfeit", _result_line(record, seat)]
    kept = read_hand(record, seat) if actor == seat else []
    if actor == seat and action < NUM_CARDS:
        kept.remove(action)
    packed = single.move_to_event(record, action)
    _, events = single.turn_of(record)
    dealt_again = events & HAND_ENDED and not events & ENDED
    line = f"{actor} {ACTION_NAMES[action]}"
    if packed != NO_EVENT and not dealt_again:
        event = event_of(packed)
        if event.reshuffled:
            line += ", reshuffles"
        if event.taken and actor == seat:
            line += f", takes {card_names((Counter(read_hand(record, seat)) - Counter(kept)).elements())}"
        elif event.taken:
            line += f", takes {event.taken}"

    lines = [line] if packed != NO_EVENT or actor == seat else []  # others do not see a pass that only stops adding
    if events & (HAND_ENDED | ENDED):
        lines.append(_result_line(record, seat))
    if dealt_again:
        lines.append(_deal_line(record, seat))
    return lines


def _deal_line(record: bytearray, seat: int) -> str:
    table = read_table(record)
    return f"{table.dealer} deals {card_names(table.hands[seat])}, turns {CARD_NAMES[table.discards[-1]]}"


def _position_line(record: bytearray, seat: int) -> str:
    table = read_table(record)
    hands, discards = table.pop("hands"), table.pop("discards")
    del table["stock"]
    cards = f"holds {card_names(hands[seat])}, top {CARD_NAMES[discards[-1]]}, on {card_names(sorted(discards[:-1]))}"
    facts = {"hand_sizes": [len(hand) for hand in hands]} | table
    return ", ".join([cards, *(f"{name} {value}" for name, value in facts.items())])


def _result_line(record: bytearray, seat: int) -> str:
    (_, events), table = single.turn_of(record), read_table(record)
    if not events & HAND_ENDED:
        return "truncated"
    line = f"{'blocked' if events & BLOCKED else 'ended'}, scores {table.scores}"
    if events & TERMINATED:
        line += f", winners {table.winners}"
    return f"{line}, reward {single.reward_of(record, seat):g}"
