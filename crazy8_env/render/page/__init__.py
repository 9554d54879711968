"""The table as a web page. ``table.js`` draws a `frame`, both for a live game and for the replay viewer here."""

import base64
import gzip
import html
import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from string import Template
from typing import Any

from crazy8_env.cards import ACTION_NAMES
from crazy8_env.render import words
from crazy8_env.render.view import View
from crazy8_env.rules import Rules

ASSETS = Path(__file__).parent
MAX_PAGE_ACTIONS = 20_000
_TURNS_SHOWN = 30
_DISCARDS_SHOWN = 8  # the most that one turn can add


def frame(view: View, previous: View | None = None) -> dict[str, Any]:
    """A view as JSON, with its words and the events that led to it from ``previous``."""
    same_hand = previous is not None and previous.hand_number == view.hand_number
    since = len(previous.history) if previous and same_hand else len(view.history)
    plain = {name: value for name, value in vars(view).items() if name not in ("rules", "history")}
    return plain | {
        "seats": [seat._asdict() for seat in view.seats],
        "discards": view.discards[-_DISCARDS_SHOWN:],
        "discard_size": len(view.discards),
        "suit": words.suit_in_force(view),
        "dealt": previous is not None and not same_hand,
        "events": [event._asdict() for event in view.history[since:]],
        "turns": [turn._asdict() for turn in words.latest_turns(view, _TURNS_SHOWN)],
        "words": {
            "status": words.status(view),
            "task": words.task_in_words(view),
            "suit": words.suit_in_words(view),
            "fit": words.fit_in_words(view),
            "scoring": words.scoring_in_words(view),
        },
    }


def rules_for_page(rules: Rules) -> dict[str, Any]:
    return {
        "name": str(rules),
        "is_match": rules.is_match,
        "options": asdict(rules),
        "words": words.rules_in_words(rules),
        "action_names": ACTION_NAMES,
    }


def replay_page(
    views: Iterable[tuple[int, View]],
    actions: Sequence[int],
    hints: Sequence[int],
    analysis: Mapping[str, Any] | None,
    seat: int | None,
) -> str:
    """The viewer for these open views, each of which comes with the number of actions made before it."""
    frames, sheet, previous = [], [], None
    for number, view in views:
        frames.append(frame(view, previous) | {"number": number})
        if view.gains:
            sheet.append(view.gains)
        previous = view
    game = {
        "rules": rules_for_page(view.rules),
        "frames": frames,
        "sheet": sheet,
        "actions": list(actions),
        "hints": hints,
        "analysis": analysis,
        "seat": seat,
    }
    # Frames differ little, so they shrink fiftyfold. In base 64, no name in them can be read as markup.
    packed = gzip.compress(json.dumps(game, separators=(",", ":")).encode(), compresslevel=6, mtime=0)
    return Template(_read("replay.html")).substitute(
        style=_read("table.css") + _read("replay.css"),
        script=_read("table.js") + _read("graph.js") + _read("replay.js"),
        game=base64.b64encode(packed).decode(),
    )


def in_iframe(page: str) -> str:
    """A whole page as a part of another, such as a notebook, which its style and script cannot reach."""
    style = "width: 100%; height: 720px; border: 0"
    return f'<iframe srcdoc="{html.escape(page)}" sandbox="allow-scripts" style="{style}"></iframe>'


def _read(name: str) -> str:
    return (ASSETS / name).read_text(encoding="utf-8")
