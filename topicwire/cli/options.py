"""The options that commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Literal

import typer
from platformdirs import user_data_path

from state.alerts import Level

DEFAULT_STATE = user_data_path("topicwire") / "state"
TABLE_ROWS = 20

State = Annotated[Path, typer.Option(metavar="DIR", envvar="TOPICWIRE_STATE", help="The folder that holds the store.")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON Lines.")]
Limit = Annotated[
    int | None,
    typer.Option("--limit", "-n", min=0, help=f"How many to show; 0 for all. A table has {TABLE_ROWS}, JSON has all."),
]
Files = Annotated[
    list[str],
    typer.Argument(
        metavar="FILE...", help="Archives, feeds or agency files, gzipped or not; folders; - for standard input."
    ),
]
Columns = Annotated[
    list[str] | None,
    typer.Option("--column", metavar="FIELD=NAME", help="The column or key that holds a field; repeatable."),
]
Dates = Annotated[
    Literal["day-first", "month-first"] | None, typer.Option(help="How to read a date such as 03/04/2024.")
]
Webhooks = Annotated[
    list[str] | None, typer.Option("--webhook", metavar="URL", help="Also send the alerts here; repeatable.")
]
LeastLevel = Annotated[
    Level | None, typer.Option(case_sensitive=False, help="The least for the terminal and webhooks; by default major.")
]
TopicId = Annotated[int, typer.Argument(metavar="TOPIC", help="A topic's id.")]
StoryId = Annotated[int, typer.Argument(metavar="STORY", help="A story's id.")]


def list_by_default(app: typer.Typer, show: Callable[[Path, bool], None], help: str) -> None:
    """A group runs `show` if no subcommand is named, and otherwise hands its `--state` and `--json` down."""

    @app.callback(invoke_without_command=True, help=help)
    def shared(context: typer.Context, state: State = DEFAULT_STATE, json: Json = False) -> None:
        if context.invoked_subcommand is None:
            show(state, json)
        else:
            context.default_map = {context.invoked_subcommand: {"state": state, "json": json}}


def rows(limit: int | None, json: bool) -> int | None:
    return (None if json else TABLE_ROWS) if limit is None else limit or None
