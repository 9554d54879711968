"""Rules, events and positions in plain English."""

from itertools import groupby, islice
from typing import NamedTuple

from crazy8_env.cards import ANNOUNCE, CALL, CARD_NAMES, DRAW, NUM_CARDS, PASS, RANKS, SUIT_NAMES, action_name
from crazy8_env.history import Event
from crazy8_env.render.view import View
from crazy8_env.rules import Rules


class Turn(NamedTuple):
    """A run of actions by one player."""

    seat: int | None  # None for the starter
    deeds: str


def count_of(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


def rules_in_words(rules: Rules) -> list[str]:
    """Enough to play by."""
    wild = "Your level's rank is wild for you (level 1 is the ace)" if rules.countdown else "Eights are wild"
    when = "even if you could play" if rules.voluntary_draw else "only if you cannot play"
    limit = f" (up to {rules.draw_limit} a turn)" if rules.draw_limit else ""
    sentences = {
        f"Be the first to empty your hand. {_pack_in_words(rules)}": True,
        "Play a card of the current suit or of the top card's rank.": True,
        f"{wild}: play one at any time and call a suit, after which only that suit or a wild may follow.": True,
        f"You may draw {when}; {'that ends your turn' if rules.draw_ends_turn else f'you then go on{limit}'}.": True,
        "Pass only when you cannot draw.": True,
        "When the stock runs out, the discards are shuffled into a new one.": rules.reshuffle,
        _blocking_in_words(rules): not rules.reshuffle or rules.max_reshuffles is not None,
        f"Each {rules.skip_rank} skips the next player.": rules.skip_rank,
        f"Each {rules.reverse_rank} reverses the direction of play.": rules.reverse_rank,
        f"Each {rules.draw_two_rank} makes the next player draw two or stack another on it.": rules.draw_two_rank,
        "After a card you may add more of its rank.": rules.multi_play,
        "Announce your last card, or take two.": rules.last_card,
        "Going out drops you a level, with a new hand of that size; level 0 wins.": rules.countdown,
        "Points: 8 is 50; T, J, Q and K are 10; A is 1; others their number.": True,
        f"A hand's winner scores the others' points. The highest score wins {_match_end(rules)}.": rules.is_match,
    }
    return [sentence for sentence, applies in sentences.items() if applies]


def _pack_in_words(rules: Rules) -> str:
    size = f"The pack has {len(rules.cards) * rules.decks} cards"
    if rules.full_deck:
        return f"{size}."
    return f"{size}: {', '.join(rules.ranks)} in {', '.join(SUIT_NAMES[: rules.suits])}."


def _blocking_in_words(rules: Rules) -> str:
    winner = (
        "the lowest level wins, then the fewest points" if rules.countdown else "the hand with the fewest points wins"
    )
    if rules.reshuffle:
        return f"After more than {count_of(rules.max_reshuffles or 0, 'reshuffle')}, play stops and {winner}."
    return f"When the stock is gone and nobody can play, {winner}."


def _match_end(rules: Rules) -> str:
    ends = []
    if rules.target_score:
        ends.append(f"at {rules.target_score} points")
    if rules.num_hands:
        ends.append(f"after {count_of(rules.num_hands, 'hand')}")
    return " or ".join(ends)


def latest_turns(view: View, count: int) -> list[Turn]:
    """The hand's last ``count`` turns, oldest first."""
    turns = []
    for seat, backwards in islice(groupby(reversed(view.history), lambda event: event.seat), count):
        events = list(backwards)[::-1]
        turns.append(Turn(seat, CARD_NAMES[events[0].action] if seat is None else ", ".join(_deeds(events))))
    return turns[::-1]


def turns_in_words(view: View, count: int) -> list[str]:
    """The same, each as a line that starts with the player's name."""
    return [
        f"{'starter' if seat is None else view.seats[seat].name}: {deeds}" for seat, deeds in latest_turns(view, count)
    ]


def _deeds(events: list[Event]) -> list[str]:
    """One phrase for each event, but one for all the draws in a row."""
    deeds = []
    for drawing, group in groupby(events, lambda event: event.action == DRAW):
        run = list(group)
        if drawing:
            taken, reshuffled = sum(event.taken for event in run), any(event.reshuffled for event in run)
            run = [run[0]._replace(taken=taken, reshuffled=reshuffled)]
        deeds += [_deed(event) + (" (reshuffling)" if event.reshuffled else "") for event in run]
    return deeds


def _deed(event: Event) -> str:
    action, taken = event.action, event.taken
    if action == DRAW:
        return f"drew {taken}"
    if action < NUM_CARDS:
        return f"played {CARD_NAMES[action]}" + (f" and took a new hand of {taken}" if taken else "")
    if action == PASS:
        return f"stayed silent and took {taken}" if taken else "passed"
    return "announced last card" if action == ANNOUNCE else f"called {SUIT_NAMES[action - CALL]}"


def status(view: View) -> str:
    """What the table is waiting for, or how the game ended."""
    name = view.seats[view.player].name
    if not view.hand_over:
        return f"{name} to {task_in_words(view)}"
    if view.between_hands:
        return f"Hand {view.hand_number} is over"
    winners = " and ".join(view.seats[seat].name for seat in view.winners)
    if view.truncated:
        return f"Stopped at the step limit, with {winners} ahead"
    if view.forfeited:
        return f"Forfeited by {name}. Won by {winners}"
    return f"Blocked. Won by {winners}" if view.blocked else f"Won by {winners}"


def task_in_words(view: View) -> str:
    """What the player to act must decide."""
    tasks = {
        "play": f"stack a {view.rules.draw_two_rank} or take {view.penalty}" if view.penalty else "play",
        "add": f"add another {RANKS[view.top // 4]} or pass",
        "call": "call a suit",
        "announce": "announce the last card",
    }
    return tasks.get(view.phase, "")


def scoring_in_words(view: View) -> str:
    """Who took the hand that has just ended, and for how much. Empty while there is nothing to count."""
    if not view.gains:
        return ""
    names = " and ".join(view.seats[seat].name for seat in view.gains)
    feat = "held the fewest points" if view.blocked else "went out"
    each = " each" if len(view.gains) > 1 else ""
    return f"{names} {feat} and scored {max(view.gains.values())}{each}"


def suit_in_force(view: View) -> int | None:
    """None while a wild card waits for its call."""
    return None if view.phase == "call" or (view.top_wild and view.phase in ("add", "over")) else view.suit


def suit_in_words(view: View) -> str:
    if suit_in_force(view) is None:
        return "no suit called"
    return f"{SUIT_NAMES[view.suit]} called" if view.top_wild else SUIT_NAMES[view.suit]


def legal_in_words(view: View) -> str:
    return ", ".join(map(action_name, view.legal))


def fit_in_words(view: View) -> str:
    """The cards that the player to act may play on the top card, while no penalty is pending."""
    rank = "" if view.top_wild else f", any {RANKS[view.top // 4]}"
    return f"{SUIT_NAMES[view.suit]}{rank} or a wild {RANKS[view.seats[view.player].wild_rank]}"


def why_illegal(view: View, action: int) -> str:
    """Explain to the player to act why this action is not among the legal ones."""
    if action < NUM_CARDS and action not in (view.seats[view.player].cards or []):
        reason = f"You do not hold {CARD_NAMES[action]}"
    elif view.phase == "call" and CALL <= action < ANNOUNCE:
        reason = f"This pack has no {SUIT_NAMES[action - CALL]}"
    elif view.phase != "play" or view.penalty:
        reason = f"Not now: you are to {task_in_words(view)}"
    elif action < NUM_CARDS:
        reason = f"{CARD_NAMES[action]} does not fit: you need {fit_in_words(view)}"
    elif action == DRAW:
        reason = "You cannot draw now"
    elif action == PASS:
        reason = "You may pass only when you can neither play nor draw"
    else:
        reason = "There is nothing to announce" if action == ANNOUNCE else "A suit is called only after a wild card"
    return f"{reason}. Choose from: {legal_in_words(view)}."
