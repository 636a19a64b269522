"""The commands that keep running."""

from pathlib import Path
from typing import Annotated

import typer

from topicwire.cli.options import DEFAULT_STATE, Columns, Dates, LeastLevel, Webhooks
from topicwire.cli.output import print_json

Folder = Annotated[
    Path | None, typer.Option(metavar="DIR", envvar="TOPICWIRE_STATE", help="The folder that holds the store.")
]
Config = Annotated[
    Path | None, typer.Option(metavar="FILE", envvar="TOPICWIRE_CONFIG", help="A settings file, in TOML.")
]
Listen = Annotated[
    str | None, typer.Option(metavar="HOST:PORT", help="By default 127.0.0.1:8760. Beyond loopback, set a token.")
]


def run(
    sources: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[SOURCE...]",
            help="Feed URLs, sites, OPML files, drop folders, files, kafka://HOST:PORT/TOPIC, well-known.",
        ),
    ] = None,
    state: Folder = None,
    config: Config = None,
    listen: Listen = None,
    poll: Annotated[
        float | None, typer.Option(metavar="SECONDS", help="Between polls of a feed; by default 60.")
    ] = None,
    webhooks: Webhooks = None,
    level: LeastLevel = None,
    allow_private: Annotated[
        bool, typer.Option("--allow-private", help="Let URLs from feeds and the API reach private addresses.")
    ] = False,
    columns: Columns = None,
    dates: Dates = None,
    json: Annotated[bool, typer.Option("--json", help="Print the alerts as JSON Lines.")] = False,
) -> None:
    """Follow news as it comes, deliver alerts, and serve the HTTP API, until stopped."""
    from stream.archives.layout import Layout
    from topicwire.live import runner

    flags = {
        "sources": sources,
        "state": state and str(state),
        "listen": listen,
        "poll": poll,
        "webhooks": webhooks,
        "level": level,
        "allow_private": allow_private or None,
        "columns": dict(Layout.from_flags(columns or ()).columns),
        "dates": dates,
    }
    runner.run(config, flags, DEFAULT_STATE, (lambda event: print_json([event])) if json else None)


def serve(state: Folder = None, config: Config = None, listen: Listen = None) -> None:
    """Serve the dashboard and the HTTP API over a finished store. It polls nothing and delivers nothing."""
    from topicwire.live import finished

    finished.serve(config, {"state": state and str(state), "listen": listen}, DEFAULT_STATE)
