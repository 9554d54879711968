"""``crazy8 play``."""

import signal
import threading
import webbrowser
from pathlib import Path

from crazy8_agents.analysis.advice import Hint
from crazy8_agents.cli.common import require_new
from crazy8_agents.console import console
from crazy8_agents.play.live_game import LiveGame
from crazy8_env.cards import action_id, action_name
from crazy8_env.render.terminal import encodable, show
from crazy8_env.render.words import rules_in_words
from crazy8_env.rules import Rules
from crazy8_env.support.names import printable

_HELP = "Type a card (10h, TH), draw, pass, a suit to call, or last card. Also: hint, rules, quit."
_PORT = 8008
_FOLDER = Path("games")


def play(specs: list[str], rules: Rules, seat: int, seed: int | None, save: Path | None) -> None:
    if save:
        require_new(save)
    game = LiveGame(rules, seat, specs, seed)
    _say(_HELP, "dim")
    try:
        while game.awaited != "nobody":
            if game.awaited != "agent":
                show(game.view)
            if game.awaited != "person":
                game.advance()
            elif not _take_turn(game):
                return
        show(game.view)
    finally:
        if save:
            game.replay().save(save)
            _say(f"Saved to {save}")


def _take_turn(game: LiveGame) -> bool:
    """Ask until the person makes a legal move. Returns False if they leave instead."""
    while True:
        try:
            typed = console.input("Your move: ").strip().lower()
        except EOFError:
            return False
        if typed in ("quit", "q", "exit"):
            return False
        if typed in ("hint", "?"):
            _say(_hint_in_words(game.hint()))
        elif typed == "rules":
            _say(" ".join(rules_in_words(game.view.rules)))
        elif typed in ("", "help"):
            _say(_HELP)
        else:
            try:
                game.move(action_id(typed))
                return True
            except ValueError as error:
                _say(str(error), "yellow")


def _hint_in_words(hint: Hint) -> str:
    advice = f"Hint from {hint.adviser}: {action_name(hint.action)}"
    if not hint.chances:
        return advice
    likeliest_first = sorted(hint.chances.items(), key=lambda item: -item[1])
    chances = ", ".join(f"{action_name(action)} {chance:.0%}" for action, chance in likeliest_first)
    return f"{advice} (its network, before any search: {chances})"


def play_in_browser(
    specs: list[str], rules: Rules, seat: int, seed: int | None, folder: Path | None, port: int | None, no_browser: bool
) -> None:
    try:
        from crazy8_agents.web.server import bind, create_app, create_server
    except ModuleNotFoundError as error:
        raise ValueError(f"--web needs {error.name}: in the project's folder, run pip install '.[web]'") from None
    from crazy8_agents.web.room import Room

    with bind(_PORT if port is None else port) as listener:
        room = Room(rules, seat, specs, seed, folder or _FOLDER)
        server = create_server(create_app(room), listener)
        address = "http://{}:{}/".format(*listener.getsockname())
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        try:
            _say(f"The table is at {address} and saves its games in {room.saved_games.folder}. Ctrl-C closes it.")
            if not no_browser:  # in a thread, because a text browser does not return until it is closed
                threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
            server.run()
        finally:
            room.save()


def _say(text: str, style: str | None = None) -> None:
    console.print(encodable(printable(text), console), style=style)
