"""Layouts for the terminal: tables, lists of entries, and facts."""

from collections.abc import Iterable, Sequence
from datetime import datetime

from rich import box
from rich.console import RenderableType
from rich.table import Column, Table
from rich.text import Text

from topicwire.cli.output import console, text


def print_table(columns: list[Column], rows: Iterable[Sequence[object]], if_empty: str = "") -> None:
    table = Table(*columns, box=box.SIMPLE_HEAD, expand=True, pad_edge=False, show_edge=False, collapse_padding=True)
    for row in rows:
        table.add_row(*(cell if isinstance(cell, Text) else text("" if cell is None else cell) for cell in row))
    _print(table if table.row_count else if_empty)


def print_entries(entries: Iterable[tuple[object, Iterable[Text]]], if_empty: str = "") -> None:
    """Each is a key, such as an id, and the lines that stand beside it. Long text reads better so than in a table."""
    listed = [(str(key), filter(None, own)) for key, own in entries]
    width = max((len(key) for key, _ in listed), default=0)
    for key, own in listed:
        for nth, line in enumerate(own):
            print_indented(line, width + 2, "" if nth else key.rjust(width))
    if not listed:
        _print(if_empty)


def print_indented(line: Text, depth: int, key: str = "") -> None:
    for nth, row in enumerate(line.wrap(console(), max(console().width - depth, 1), overflow="fold")):
        row.rstrip()
        console().print(Text.assemble(("" if nth else key).ljust(depth), row), soft_wrap=True)


def print_facts(**facts: object) -> None:
    grid = Table.grid(Column(style="dim", no_wrap=True), Column(overflow="fold"), padding=(0, 2))
    for name, value in facts.items():
        if value:
            grid.add_row(name.replace("_", " "), text(value))
    _print(grid)


def lines(*some: Text) -> Text:
    return Text("\n").join(line for line in some if line)


def number(header: str) -> Column:
    return Column(header, justify="right", no_wrap=True)


def fixed(header: str) -> Column:
    return Column(header, no_wrap=True)


def day(time: datetime) -> str:
    return time.date().isoformat()


def minute(time: datetime | None) -> str:
    return f"{time:%Y-%m-%d %H:%M}" if time else ""


def _print(renderable: RenderableType) -> None:
    """Without the spaces with which rich fills each line."""
    with console().capture() as captured:
        console().print(renderable)
    console().file.writelines(line.rstrip(" ") + "\n" for line in captured.get().splitlines())
    console().file.flush()
