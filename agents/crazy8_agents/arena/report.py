"""The leaderboard as a terminal table, JSON, CSV, Markdown and a page. Names are text in all of them."""

import csv
import io
import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import jinja2
from rich.console import Group
from rich.text import Text

from crazy8_agents.arena.leaderboard import FORMAT, Board
from crazy8_agents.console import text_table
from crazy8_env.support.files import write_whole
from crazy8_env.support.names import as_cell

FILES = tuple(f"leaderboard.{suffix}" for suffix in ("json", "csv", "md", "html"))


class Column(NamedTuple):
    title: str
    key: str  # what it sorts by
    show: Callable[[dict[str, Any]], str]


def rate_text(rate: float, low: float, high: float) -> str:
    return f"{rate:.1%} ({100 * low:.1f} to {100 * high:.1f})"


def _rating(agent: dict[str, Any]) -> str:
    low, high = map(round, agent["rating_ci"])
    return f"{round(agent['rating'])} ({low} to {high})"


def _duration(seconds: float) -> str:
    scale, unit = next((step for step in ((1, "s"), (1e-3, "ms"), (1e-6, "µs")) if seconds >= step[0]), (1e-9, "ns"))
    return f"{seconds / scale:.{int(seconds < 10 * scale)}f} {unit}"


def _name(agent: dict[str, Any]) -> str:
    return agent["name"] + (f" ({agent['forfeits']:,} forfeits)" if agent["forfeits"] else "")


NAME = Column("agent", "name", _name)
STANDING = (
    Column("rank", "rank", lambda agent: f"{agent['rank']}{'=' if agent['tied_with'] else ''}"),
    NAME,
    Column("wins (95%)", "win_rate", lambda agent: rate_text(agent["win_rate"], *agent["win_rate_ci"])),
    Column("rating (95%)", "rating", _rating),
    Column("points", "mean_points", lambda agent: f"{agent['mean_points']:+.1f}"),
)
HABITS = (
    Column("time a move", "seconds_per_move", lambda agent: _duration(agent["seconds_per_move"])),
    Column("blocked", "blocked", lambda agent: f"{agent['blocked']:.1%}"),
    Column("truncated", "truncated", lambda agent: f"{agent['truncated']:.1%}"),
    Column("draws by choice", "draws_by_choice", lambda agent: f"{agent['draws_by_choice']:.1%}"),
    Column("eights left", "eights_left", lambda agent: f"{agent['eights_left']:.3f}"),
)


def _setting(board: Board) -> str:
    even = 1 / board["rules"]["num_players"]
    return (
        f"{board['deals']:,} duplicate deals a table, {board['games']:,} games, seed {board['seed']}, "
        f"environment v{board['env_version']}. An even share is {even:.1%}. "
        f"Ratings put {board['anchor'] or 'the mean'} at 0."
    )


def _matrix_title(board: Board) -> str:
    field = "against the column" if board["rules"]["num_players"] == 2 else "alone against a field of the column"
    return f"Wins of the row {field}"


def _notes(board: Board) -> list[str]:
    notes, earlier = [], set()
    for agent in board["agents"]:
        earlier.add(agent["name"])
        if tied := [name for name in agent["tied_with"] if name not in earlier]:
            notes.append(f"{agent['name']} cannot be told apart from {', '.join(tied)}.")
        if agent["forfeits"]:
            notes.append(f"{agent['name']} forfeited {agent['forfeits']:,} games, first with {agent['first_error']}")
    return notes


def _grids(board: Board) -> list[tuple[str, list[list[str]]]]:
    """Each table's title and its rows, headings first."""
    agents = board["agents"]

    def grid(columns: tuple[Column, ...]) -> list[list[str]]:
        return [[column.title for column in columns], *([column.show(agent) for column in columns] for agent in agents)]

    names = [agent["name"] for agent in agents]
    matrix = [
        [agent["name"], *(f"{agent['against'][n]['win_rate']:.1%}" if n in agent["against"] else "" for n in names)]
        for agent in agents
    ]
    return [
        (board["title"], grid(STANDING)),
        (_matrix_title(board), [[NAME.title, *names], *matrix]),
        ("Habits", grid((NAME, *HABITS))),
    ]


def terminal(board: Board) -> Group:
    return Group(*(text_table(*grid) for grid in _grids(board)), *map(Text, [*_notes(board), _setting(board)]))


def markdown(board: Board) -> str:
    def escaped(text: str) -> str:
        # An underscore inside a word has no meaning in Markdown. "://", "www." and "@" would make a link.
        return re.sub(r"[\\`*\[\]<>|&!~#$@]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.", r"\\\g<0>", text)

    parts = []
    for title, rows in _grids(board):
        lines = ["| " + " | ".join(map(escaped, row)) + " |" for row in rows]
        lines.insert(1, "|" + "|".join("---" if heading == NAME.title else "--:" for heading in rows[0]) + "|")
        parts += [f"**{escaped(title)}**", "\n".join(lines)]
    return "\n\n".join([*parts, *(f"Note: {escaped(note)}" for note in _notes(board)), escaped(_setting(board))]) + "\n"


def spreadsheet(board: Board) -> str:
    rows = []
    for agent in board["agents"]:
        row = {}
        for key, value in agent.items():
            if key.endswith("_ci"):
                row[f"{key[:-3]}_low"], row[f"{key[:-3]}_high"] = value
            elif key != "against":
                row[key] = as_cell(", ".join(value) if key == "tied_with" else value)
        rows.append(row)
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]), quoting=csv.QUOTE_NONNUMERIC)
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def page(board: Board) -> str:
    source = Path(__file__).with_name("page.html.jinja").read_text(encoding="utf-8")
    template = jinja2.Template(source, autoescape=True, undefined=jinja2.StrictUndefined)
    texts = {"setting": _setting(board), "notes": _notes(board), "matrix_title": _matrix_title(board)}
    return template.render(board=board, columns=STANDING + HABITS, rate_text=rate_text, rating_text=_rating, **texts)


def check_folder(folder: Path) -> None:
    """Refuse to replace files that no tournament wrote."""
    present = [name for name in FILES if (folder / name).exists()]
    if present and not (FILES[0] in present and FORMAT.encode() in (folder / FILES[0]).read_bytes()[:200]):
        raise ValueError(f"{folder / present[0]} was not written by crazy8 and would be replaced; choose another --out")


def write(board: Board, folder: Path) -> None:
    contents = json.dumps(board, indent=1) + "\n", spreadsheet(board), markdown(board), page(board)
    for name, content in zip(FILES, contents, strict=True):
        write_whole(folder / name, content)
