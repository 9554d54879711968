"""Printing for people. Users' text stays text."""

from collections.abc import Iterator
from contextlib import contextmanager

from rich import box
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn, TimeRemainingColumn
from rich.table import Table
from rich.text import Text

console = Console(markup=False, highlight=False, emoji=False)
if not console.is_terminal:
    console.width = 200  # a file or a pipe has no edge at which to fold a table


@contextmanager
def progress_bar(shown: bool = True) -> Iterator[Progress]:
    text = TextColumn("{task.description}", markup=False)
    columns = BarColumn(), TaskProgressColumn(), TimeElapsedColumn(), TimeRemainingColumn(), text
    options = {"refresh_per_second": 4, "redirect_stdout": False, "disable": not shown}
    with Progress(*columns, console=Console(stderr=True, quiet=not shown), **options) as progress:  # type: ignore[arg-type]
        yield progress


def text_table(title: str, rows: list[list[str]]) -> Table:
    """The first row holds the headings."""
    table = Table(title=Text(title, style="bold"), title_justify="left", box=box.SIMPLE_HEAD, min_width=len(title))
    for heading in rows[0]:
        named = heading in ("agent", "against", "setting")
        table.add_column(Text(heading), justify="left" if named else "right", overflow="fold")
    for row in rows[1:]:
        table.add_row(*map(Text, row))
    return table
