"""The parts from which the commands' tables are made."""

from collections.abc import Iterable, Sequence
from datetime import datetime

from rich import box
from rich.table import Column, Table
from rich.text import Text

from topicwire.cli.output import console, text


def print_table(columns: list[Column], rows: Iterable[Sequence[object]], if_empty: str = "") -> None:
    table = Table(*columns, box=box.SIMPLE_HEAD, expand=True, pad_edge=False, show_edge=False, collapse_padding=True)
    for row in rows:
        table.add_row(*(cell if isinstance(cell, Text) else text("" if cell is None else cell) for cell in row))
    console().print(table if table.row_count else if_empty)


def print_facts(**facts: object) -> None:
    grid = Table.grid(Column(style="dim", no_wrap=True), Column(overflow="fold"), padding=(0, 2))
    for name, value in facts.items():
        if value:
            grid.add_row(name.replace("_", " "), text(value))
    console().print(grid, "")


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
