"""The commands, in the order in which `--help` lists them."""

from typing import Annotated

import typer

from topicwire.cli import editing, feeds, live, reading, subscriptions, tracking

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)

for panel, commands in {
    "Track": (tracking.demo, live.run, tracking.replay, tracking.explain),
    "Read": (
        reading.topics, reading.topic, reading.stories, reading.story, reading.alerts,
        reading.mine, reading.status, reading.export,
    ),
    "Correct": (
        editing.rename, editing.merge, editing.move_story, editing.move_article,
        editing.mute, editing.alias, editing.watch,
    ),
}.items():  # fmt: skip
    for command in commands:
        app.command(rich_help_panel=panel)(command)
app.add_typer(feeds.app, name="feeds", rich_help_panel="Follow")
app.add_typer(subscriptions.app, name="subscriptions", rich_help_panel="Follow")
app.command(rich_help_panel="Follow")(subscriptions.why_not)


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"topicwire {version('topicwire')}")
        raise typer.Exit


@app.callback()
def topicwire(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """Group news into stories and lasting topics, and hear when one is new or has changed. Try `topicwire demo`."""
