"""The leaderboard for a terminal and a notebook, and as CSV, Markdown and a page. Names are text in all of them."""

import csv
import io
import re
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import jinja2
from rich.console import Console, Group
from rich.text import Text

from crazy8_agents.console import text_table
from crazy8_env.support.names import as_csv, printable

Board = dict[str, Any]
"""The content of ``leaderboard.json``."""
Figures = dict[str, Any]
"""An agent's row of it, or that agent's figures against one other."""

_NOTEBOOK = """
{%- for title, rows in grids %}<p><b>{{ title }}</b></p>
<table><thead><tr>{% for cell in rows[0] %}<th>{{ cell }}</th>{% endfor %}</tr></thead><tbody>
{% for row in rows[1:] %}<tr>{% for cell in row %}<td>{{ cell }}</td>{% endfor %}</tr>
{% endfor %}</tbody></table>
{% endfor %}{% for note in notes %}<p>{{ note }}</p>{% endfor %}"""


class Column(NamedTuple):
    title: str
    key: str  # what it sorts by
    show: Callable[[Figures], str]


def rate_text(rate: float, low: float, high: float) -> str:
    return f"{rate:.1%} ({100 * low:.1f} to {100 * high:.1f})"


def with_truncated(text: str, share: float | None) -> str:
    """However few games were cut short, it shows."""
    if not share:
        return text
    return f"{text}, {f'{share:.1%}' if share >= 0.001 else 'under 0.1%'} truncated"


def transfer_note(name: str) -> str:
    return f"{name} plays under rules that it was not trained for."


def forfeit_note(name: str, games: int, first_error: str) -> str:
    return f"{name} forfeited {games:,} games, first with {printable(first_error)}"


def _wins(figures: Figures) -> str:
    return with_truncated(rate_text(figures["win_rate"], *figures["win_rate_ci"]), figures.get("truncated"))


def _estimate(figures: Figures, key: str, form: str) -> str:
    interval = " ({:{form}} to {:{form}})".format(*figures[f"{key}_ci"], form=form) if f"{key}_ci" in figures else ""
    return f"{figures[key]:{form}}{interval}"


def _points(figures: Figures) -> str:
    return _estimate(figures, "mean_points", "+z.1f")


def _duration(seconds: float) -> str:
    scale, unit = next((step for step in ((1, "s"), (1e-3, "ms"), (1e-6, "µs")) if seconds >= step[0]), (1e-9, "ns"))
    return f"{seconds / scale:.{int(seconds < 10 * scale)}f} {unit}"


def _name(agent: Figures) -> str:
    transferred = " (transferred)" if agent.get("transferred") else ""
    return agent["name"] + transferred + (f" ({agent['forfeits']:,} forfeits)" if agent["forfeits"] else "")


def _by_points(board: Board) -> bool:
    return board.get("ranked_by") == "points"


def _rating(board: Board) -> Column:
    form = "+z.1f" if _by_points(board) else "z.0f"
    return Column("rating (95%)", "rating", lambda agent: _estimate(agent, "rating", form))


def _standing(board: Board) -> tuple[Column, ...]:
    """What the ranks follow comes first."""
    rank = Column("rank", "rank", lambda agent: f"{agent['rank']}{'=' if agent['tied_with'] else ''}")
    wins, points = Column("wins (95%)", "win_rate", _wins), Column("points (95%)", "mean_points", _points)
    figures = (points, _rating(board), wins) if _by_points(board) else (wins, _rating(board), points)
    exact = [Column("exploitability", "exploitability", _exact)] if "exploitability" in board["agents"][0] else []
    return (rank, NAME, *figures, *exact)


def _exact(agent: Figures) -> str:
    return "unknown" if agent.get("exploitability") is None else f"{agent['exploitability']:z.4f}"


NAME = Column("agent", "name", _name)
HABITS = (
    Column("time a move", "seconds_per_move", lambda agent: _duration(agent["seconds_per_move"])),
    Column("blocked", "blocked", lambda agent: f"{agent['blocked']:.1%}"),
    Column("draws by choice", "draws_by_choice", lambda agent: f"{agent['draws_by_choice']:.1%}"),
    Column("eights left", "eights_left", lambda agent: f"{agent['eights_left']:.3f}"),
)


def _setting(board: Board) -> str:
    even = 1 / board["rules"]["num_players"]
    return (
        f"{board['deals']:,} duplicate deals a lineup, {board['games']:,} games, seed {board['seed']}, "
        f"environment v{board['env_version']}. An even share is {even:.1%}. "
        f"Ratings {'are in points a game, and ' if _by_points(board) else ''}put {board['anchor'] or 'the mean'} at 0."
    )


def _matrix_title(board: Board) -> str:
    field = "against the column" if board["rules"]["num_players"] == 2 else "alone against a field of the column"
    return f"{'Points' if _by_points(board) else 'Wins'} of the row {field}"


def _matrix_cell(board: Board, figures: Figures) -> str:
    text = f"{figures['mean_points']:+z.1f}" if _by_points(board) else f"{figures['win_rate']:.1%}"
    return with_truncated(text, figures.get("truncated"))


def _lead(board: Board, figures: Figures) -> float:
    """How far ahead or behind a cell of the matrix is, from -1 to 1."""
    if _by_points(board):
        most = max(abs(each["mean_points"]) for agent in board["agents"] for each in agent["against"].values())
        return figures["mean_points"] / (most or 1)
    return min(figures["win_rate"] * board["rules"]["num_players"] - 1, 1)


def _notes(board: Board) -> list[str]:
    notes, earlier = [], set()
    for agent in board["agents"]:
        earlier.add(agent["name"])
        if tied := [name for name in agent["tied_with"] if name not in earlier]:
            notes.append(f"{agent['name']} cannot be told apart from {', '.join(tied)}.")
        if agent["forfeits"]:
            notes.append(forfeit_note(agent["name"], agent["forfeits"], agent["first_error"] or ""))
        if agent.get("why_unknown"):
            notes.append(f"{agent['name']} has no exploitability: {printable(agent['why_unknown'])}.")
        if agent.get("transferred"):
            notes.append(transfer_note(agent["name"]))
    if any(agent.get("truncated") for agent in board["agents"]):
        judged = "is judged as if blocked there" if "ranked_by" in board else "is shared by all"  # in older files
        notes.append(f"A truncated game did not end within max_steps={board['rules']['max_steps']}, and {judged}.")
    return notes


def _grids(board: Board) -> list[tuple[str, list[list[str]]]]:
    """Each table's title and its rows, headings first."""
    agents = board["agents"]

    def grid(columns: tuple[Column, ...]) -> list[list[str]]:
        return [[column.title for column in columns], *([column.show(agent) for column in columns] for agent in agents)]

    names = [agent["name"] for agent in agents]
    matrix = [
        [agent["name"], *(_matrix_cell(board, agent["against"][n]) if n in agent["against"] else "" for n in names)]
        for agent in agents
    ]
    return [
        (board["title"], grid(_standing(board))),
        (_matrix_title(board), [[NAME.title, *names], *matrix]),
        ("Habits", grid((NAME, *HABITS))),
    ]


def terminal(board: Board) -> Group:
    tables = [
        text_table(printable(title), [list(map(printable, row)) for row in rows]) for title, rows in _grids(board)
    ]
    return Group(*tables, *(Text(printable(line)) for line in [*_notes(board), _setting(board)]))


def plain_text(board: Board) -> str:
    Console(file=(text := io.StringIO()), width=200, color_system=None, force_jupyter=False).print(terminal(board))
    return "\n".join(line.rstrip() for line in text.getvalue().splitlines())


def notebook(board: Board) -> str:
    """Bare tables, which take the notebook's style. The classes keep MathJax from reading a name as a formula."""
    tables = jinja2.Template(_NOTEBOOK, autoescape=True).render(
        grids=_grids(board), notes=[*_notes(board), _setting(board)]
    )
    return f'<div class="tex2jax_ignore mathjax_ignore">{tables}</div>'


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
                row[key] = ", ".join(value) if key == "tied_with" else value
        rows.append(row)
    return as_csv(rows, quoting=csv.QUOTE_NONNUMERIC)


def page(board: Board, games: Mapping[str, Sequence[Any]] | None = None) -> str:
    source = Path(__file__).with_name("page.html.jinja").read_text(encoding="utf-8")
    template = jinja2.Template(source, autoescape=True, undefined=jinja2.StrictUndefined)
    return template.render(
        board=board,
        games=games,
        setting=_setting(board),
        notes=_notes(board),
        standing=_standing(board),
        habits=(NAME, *HABITS),
        rating_text=_rating(board).show,
        matrix_title=_matrix_title(board),
        cell_text=partial(_matrix_cell, board),
        cell_detail=_points if _by_points(board) else _wins,
        lead_of=partial(_lead, board),
    )
