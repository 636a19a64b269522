"""The commands that work with Kafka."""

from pathlib import Path
from typing import Annotated

import typer

from topicwire.cli.options import DEFAULT_STATE, Columns, Dates, Json, LeastLevel, Webhooks
from topicwire.cli.output import print_json

Url = Annotated[
    str | None,
    typer.Argument(
        metavar="[kafka://HOST:PORT/TOPIC]", envvar="TOPICWIRE_KAFKA", help="The brokers and the articles topic."
    ),
]
Config = Annotated[
    Path | None, typer.Option(metavar="FILE", envvar="TOPICWIRE_CONFIG", help="A settings file, in TOML.")
]
Folder = Annotated[Path | None, typer.Option(metavar="DIR", envvar="TOPICWIRE_STATE", help="The folder for its state.")]
Desks = Annotated[int | None, typer.Option(min=1, help="How many desks, when the topics are made; by default 1.")]
Partitions = Annotated[int | None, typer.Option(min=1, help="Of the articles topic, when it is made; by default 1.")]


def publish(
    arguments: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="kafka://HOST:PORT/TOPIC SOURCE...", help="Where to, and files, folders, feed URLs or OPML files."
        ),
    ] = None,
    desk: Annotated[str, typer.Option(metavar="KEY", help="The desk's number, or a name that is hashed.")] = "",
    state: Folder = None,
    config: Config = None,
    poll: Annotated[float | None, typer.Option(metavar="SECONDS", help="Between polls; by default 60.")] = None,
    partitions: Partitions = None,
    columns: Columns = None,
    dates: Dates = None,
    json: Json = False,
) -> None:
    """Send articles to Kafka. Files are read once; feeds and folders are followed until stopped."""
    from topicwire.roles import publish

    sources = list(arguments or ())
    url = next((given for given in sources if given.lower().startswith("kafka://")), None)
    if url:
        sources.remove(url)
    flags = {"sources": sources, "state": state and str(state), "poll": poll, "kafka": _given(partitions=partitions)}
    done = publish.publish(url, desk, config, flags | _layout(columns, dates), DEFAULT_STATE)
    if json:
        print_json([done])
    else:
        print(f"Published {done.articles:,} articles to {done.topic}, and {done.rejected:,} rejects.")
    if done.rejected:
        raise typer.Exit(3)


def analyse(
    url: Url = None,
    config: Config = None,
    listen: Annotated[str | None, typer.Option(metavar="HOST:PORT", help="Serve probes and metrics here.")] = None,
    desks: Desks = None,
    partitions: Partitions = None,
    columns: Columns = None,
    dates: Dates = None,
    state: Annotated[Path | None, typer.Option(metavar="DIR", hidden=True)] = None,  # every command takes these two
    json: Annotated[bool, typer.Option("--json", hidden=True)] = False,
) -> None:
    """Read and analyse the articles topic for the trackers. It keeps no state; start as many as it has partitions."""
    from topicwire.roles import analyse

    flags = {"listen": listen, "kafka": _given(desks=desks, partitions=partitions)}
    analyse.analyse(url, config, flags | _layout(columns, dates))


def track(
    url: Url = None,
    state: Folder = None,
    config: Config = None,
    listen: Annotated[
        str | None, typer.Option(metavar="HOST:PORT", help="By default 127.0.0.1:8760. Beyond loopback, set a token.")
    ] = None,
    advertise: Annotated[
        str | None, typer.Option(metavar="URL", help="Where the other trackers reach this one.")
    ] = None,
    desks: Desks = None,
    partitions: Partitions = None,
    adopt: Annotated[
        bool, typer.Option("--adopt", help="Start empty changelogs from the stores in DIR/desks.")
    ] = False,
    webhooks: Webhooks = None,
    level: LeastLevel = None,
    json: Annotated[bool, typer.Option("--json", help="Print the alerts as JSON Lines.")] = False,
) -> None:
    """Share the desks with other trackers: track, deliver, serve the HTTP API, and take over when one fails."""
    from topicwire.roles import track

    flags = {
        "state": state and str(state),
        "listen": listen,
        "webhooks": webhooks,
        "level": level,
        "kafka": _given(desks=desks, partitions=partitions, advertise=advertise, adopt=adopt or None),
    }
    track.track(url, config, flags, DEFAULT_STATE, (lambda event: print_json([event])) if json else None)


def _given(**options: object) -> dict[str, object]:
    return {name: value for name, value in options.items() if value is not None}


def _layout(columns: list[str] | None, dates: str | None) -> dict[str, object]:
    from stream.archives.layout import Layout

    return {"columns": dict(Layout.from_flags(columns or ()).columns), "dates": dates}
