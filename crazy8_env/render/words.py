"""Rules, events and positions in plain English."""

from itertools import groupby

from crazy8_env.cards import ANNOUNCE, CALL, CARD_NAMES, DRAW, NUM_CARDS, PASS, RANKS, SUIT_NAMES, action_name
from crazy8_env.history import Event
from crazy8_env.render.view import View
from crazy8_env.rules import Rules


def count_of(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


def rules_in_words(rules: Rules) -> list[str]:
    """Enough to play by."""
    wild = "Your level's rank is wild for you (level 1 is the ace)" if rules.countdown else "Eights are wild"
    when = "even if you could play" if rules.voluntary_draw else "only if you cannot play"
    limit = f" (up to {rules.draw_limit} a turn)" if rules.draw_limit else ""
    ends = [f"at {rules.target_score} points"] * bool(rules.target_score)
    ends += [f"after {count_of(rules.num_hands or 0, 'hand')}"] * bool(rules.num_hands)
    sentences = {
        f"Be the first to empty your hand. The pack has {NUM_CARDS * rules.decks} cards.": True,
        "Play a card of the current suit or of the top card's rank.": True,
        f"{wild}: play one at any time and call a suit, after which only that suit or a wild may follow.": True,
        f"You may draw {when}; {'that ends your turn' if rules.draw_ends_turn else f'you then go on{limit}'}.": True,
        "Pass only when you cannot draw.": True,
        "When the stock runs out, the discards are shuffled into a new one.": rules.reshuffle,
        "When the stock is gone and nobody can play, the hand with the fewest points wins.": not rules.reshuffle,
        f"Each {rules.skip_rank} skips the next player.": rules.skip_rank,
        f"Each {rules.reverse_rank} reverses the direction of play.": rules.reverse_rank,
        f"Each {rules.draw_two_rank} makes the next player draw two or stack another on it.": rules.draw_two_rank,
        "After a card you may add more of its rank.": rules.multi_play,
        "Announce your last card, or take two.": rules.last_card,
        "Going out drops you a level, with a new hand of that size; level 0 wins.": rules.countdown,
        "Points: 8 is 50; T, J, Q and K are 10; A is 1; others their number.": True,
        f"A hand's winner scores the others' points. The highest score wins {' or '.join(ends)}.": rules.is_match,
    }
    return [sentence for sentence, applies in sentences.items() if applies]


def turns_in_words(view: View) -> list[str]:
    """The hand's history, one line for each run of actions by one player."""
    lines = []
    for seat, events in groupby(view.history, lambda event: event.seat):
        if seat is None:
            lines.append(f"starter: {CARD_NAMES[next(events).action]}")
        else:
            deeds = [deed for _, run in groupby(events, lambda event: event.action == DRAW) for deed in _deeds([*run])]
            lines.append(f"{view.seats[seat].name}: {', '.join(deeds)}")
    return lines


def _deeds(events: list[Event]) -> list[str]:
    if events[0].action == DRAW:
        events = [Event(None, DRAW, sum(event.taken for event in events), any(event.reshuffled for event in events))]
    deeds = []
    for _, action, taken, reshuffled in events:
        if action == DRAW:
            deed = f"drew {taken}"
        elif action < NUM_CARDS:
            deed = f"played {CARD_NAMES[action]}" + f" and took a new hand of {taken}" * (taken > 0)
        elif action == PASS:
            deed = f"stayed silent and took {taken}" if taken else "passed"
        else:
            deed = "announced last card" if action == ANNOUNCE else f"called {SUIT_NAMES[action - CALL]}"
        deeds.append(deed + " (reshuffling)" * reshuffled)
    return deeds


def status(view: View) -> str:
    """What the table is waiting for, or how the game ended."""
    name = view.seats[view.player].name
    if view.truncated:
        return "Stopped at the step limit"
    if view.phase == "over":
        cause = f"Forfeited by {name}. " if view.forfeited else "Blocked. " * view.blocked
        return f"{cause}Won by {' and '.join(view.seats[seat].name for seat in view.winners)}"
    tasks = {
        "play": f"stack a {view.rules.draw_two_rank} or take {view.penalty}" if view.penalty else "play",
        "add": f"add another {RANKS[view.top // 4]} or pass",
        "call": "call a suit",
        "announce": "announce the last card",
    }
    return f"{name} to {tasks[view.phase]}"


def suit_in_words(view: View) -> str:
    if view.phase == "call" or (view.top_wild and view.phase in ("add", "over")):
        return "no suit called"
    return SUIT_NAMES[view.suit] + " called" * view.top_wild


def legal_in_words(view: View) -> str:
    return ", ".join(map(action_name, view.legal))


def why_illegal(view: View, action: int) -> str:
    """Explain to the player to act why this action is not among the legal ones."""
    seat = view.seats[view.player]
    if action < NUM_CARDS and action not in (seat.cards or []):
        reason = f"You do not hold {CARD_NAMES[action]}"
    elif view.phase != "play" or view.penalty:
        reason = f"Not now: it is for {status(view)}"
    elif action < NUM_CARDS:
        rank = "" if view.top_wild else f", any {RANKS[view.top // 4]}"
        needed = f"{SUIT_NAMES[view.suit]}{rank} or a wild {RANKS[seat.wild_rank]}"
        reason = f"{CARD_NAMES[action]} does not fit: you need {needed}"
    elif action == DRAW:
        reason = "You cannot draw now"
    elif action == PASS:
        reason = "You may pass only when you can neither play nor draw"
    else:
        reason = "There is nothing to announce" if action == ANNOUNCE else "A suit is called only after a wild card"
    return f"{reason}. Choose from: {legal_in_words(view)}."
