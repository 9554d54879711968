"""``crazy8 play``."""

from functools import cache
from itertools import cycle
from pathlib import Path
from typing import Any

from crazy8_agents.cli.common import require_new
from crazy8_agents.console import console
from crazy8_agents.loading.specs import load
from crazy8_env.cards import action_id, action_name
from crazy8_env.engine.state import HAND_ENDED
from crazy8_env.game import Game
from crazy8_env.render import render
from crazy8_env.render.view import View
from crazy8_env.render.words import rules_in_words, why_illegal
from crazy8_env.replay import Replay
from crazy8_env.rules import Rules
from crazy8_env.support.checks import whole_number
from crazy8_env.support.names import printable

_HELP = "Type a card (10h, TH), draw, pass, a suit to call, or last card. Also: hint, rules, quit."


def play(specs: list[str], rules: Rules, seat: int, seed: int | None, save: Path | None) -> None:
    whole_number("--seat", seat, 0, rules.num_players - 1)
    if len(specs) >= rules.num_players:
        raise ValueError(f"{len(specs)} opponents and you do not fit at a table of {rules.num_players}")
    if save:
        require_new(save)
    others = dict(zip((other for other in range(rules.num_players) if other != seat), cycle(specs), strict=False))
    agents = {
        other: load(spec, rules, None if seed is None else (seed + other) % 2**64) for other, spec in others.items()
    }
    names = [f"{others[other]} {other}" if len(others) > 1 else specs[0] for other in others]
    names.insert(seat, "you")

    game = Game(rules, seed)
    console.print(_HELP, style="dim")
    try:
        while not game.over:
            if game.player != seat:
                game.step(agents[game.player].act(game.observe(game.player)))
            elif (action := _ask(game, names)) is not None:
                game.step(action)
            else:
                return
            if game.events & HAND_ENDED and not game.over:
                scores = ", ".join(f"{name} {score}" for name, score in zip(names, game.table().scores, strict=True))
                console.print(printable(f"The hand is over. Scores: {scores}"), style="bold")
        render(game, "human", None, names)
    finally:
        if save:
            Replay.of(game, names).save(save)
            console.print(printable(f"Saved to {save}"))


def _ask(game: Game, names: list[str]) -> int | None:
    """A legal action from the person, or None if they leave."""
    render(game, "human", game.player, names)
    while True:
        try:
            typed = console.input("Your move: ").strip().lower()
        except EOFError:
            return None
        if typed in ("quit", "q", "exit"):
            return None
        if typed in ("hint", "?"):
            name, adviser = _adviser(game.rules)
            console.print(f"Hint from {name}: {action_name(adviser.act(game.observe(game.player)))}")
        elif typed == "rules":
            console.print(" ".join(rules_in_words(game.rules)))
        elif typed in ("", "help"):
            console.print(_HELP)
        else:
            try:
                action = action_id(typed)
            except ValueError as error:
                console.print(f"{error}.", style="yellow")
                continue
            if action in game.legal_actions():
                return action
            console.print(why_illegal(View(game, game.player, names), action), style="yellow")


@cache
def _adviser(rules: Rules) -> tuple[str, Any]:
    name = "champion" if rules.full_deck else "search"
    return name, load(name, rules)
