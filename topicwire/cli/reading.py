"""The commands that read a store."""

from collections.abc import Callable, Sequence
from datetime import datetime
from typing import Annotated, Literal, TypeVar

import typer

from state.alerts import Level
from state.errors import TopicwireError
from topicwire.cli import tables
from topicwire.cli.options import DEFAULT_STATE, Json, Limit, State, StoryId, TopicId, rows
from topicwire.cli.output import print_json, write
from topicwire.exports import as_csv
from topicwire.reader import Reader

Row = TypeVar("Row")
OfTopic = Annotated[int | None, typer.Option("--topic", metavar="ID", help="Only those of this topic.")]
About = Annotated[
    str, typer.Option("--concept", metavar="NOUN", help="Only those about this or a kind of it, such as grain.")
]


def topics(state: State = DEFAULT_STATE, json: Json = False, limit: Limit = None, concept: About = "") -> None:
    """List topics, ranked by what matters now."""
    with Reader(state) as reader:
        _show(reader.topics(rows(limit, json), concept=concept), json, tables.topics)


def topic(topic: TopicId, state: State = DEFAULT_STATE, json: Json = False, limit: Limit = None) -> None:
    """Show a topic: its names, its stories in time order, its volume and its relatives."""
    with Reader(state) as reader:
        _show([reader.topic(topic, rows(limit, json))], json, lambda found: tables.topic(found[0]))


def stories(
    state: State = DEFAULT_STATE,
    json: Json = False,
    limit: Limit = None,
    topic: OfTopic = None,
    reports: Annotated[int, typer.Option(min=1, help="Only those with at least this many reports.")] = 1,
    concept: About = "",
) -> None:
    """List stories, the largest and freshest first."""
    with Reader(state) as reader:
        _show(
            reader.stories(rows(limit, json), topic=topic, least_reports=reports, concept=concept), json, tables.stories
        )


def story(story: StoryId, state: State = DEFAULT_STATE, json: Json = False, limit: Limit = None) -> None:
    """Show a story's articles, and why each is in it."""
    with Reader(state) as reader:
        _show([reader.story(story, rows(limit, json))], json, lambda found: tables.story(found[0]))


def alerts(
    state: State = DEFAULT_STATE,
    json: Json = False,
    limit: Limit = None,
    level: Annotated[Level, typer.Option(case_sensitive=False, help="Only this level and above.")] = "minor",
    types: Annotated[
        list[str] | None, typer.Option("--type", help="Only this type, such as topic.new; repeatable.")
    ] = None,
    topic: OfTopic = None,
    after: Annotated[int, typer.Option(min=0, max=2**63, metavar="ID", help="Only those after this alert.")] = 0,
) -> None:
    """Show the latest alerts, oldest first. With --json, the whole log."""
    with Reader(state) as reader:
        found = reader.alerts(after=after, level=level, types=types or (), topic=topic, last=rows(limit, json))
        (print_json if json else tables.alerts)(found)


def mine(
    state: State = DEFAULT_STATE,
    json: Json = False,
    limit: Limit = None,
    start: Annotated[str | None, typer.Option("--from", metavar="DATE", help="The first day or time, in UTC.")] = None,
    end: Annotated[str | None, typer.Option("--to", metavar="DATE", help="The last day or time.")] = None,
    source: Annotated[str, typer.Option(help="Only this source's articles.")] = "",
    query: Annotated[str, typer.Option(help="Only articles that hold all of these words.")] = "",
    support: Annotated[int, typer.Option(min=2, help="The fewest reports in which names must meet.")] = 3,
) -> None:
    """Find the topics of any slice of the store afresh, by batch TopCat. Nothing is changed."""
    first, last = _time(start, "--from", ending=False), _time(end, "--to", ending=True)
    with Reader(state) as reader:
        found = reader.mine(first, last, source=source, query=query, support=support)
    _show(found[: rows(limit, json)], json, tables.mined)


def status(state: State = DEFAULT_STATE, json: Json = False) -> None:
    """Say what the store holds."""
    with Reader(state) as reader:
        _show([reader.status()], json, lambda found: tables.status(found[0]))


def export(
    what: Annotated[Literal["assignments", "rejects"], typer.Argument(help="What to print.")],
    state: State = DEFAULT_STATE,
    json: Annotated[bool, typer.Option("--json", hidden=True)] = True,
    csv: Annotated[bool, typer.Option("--csv", help="Print the assignments as CSV, for a spreadsheet.")] = False,
) -> None:
    """Print JSON Lines: each article's story and topic (assignments), or the lines that were set aside (rejects)."""
    if csv and what != "assignments":
        raise TopicwireError("Only assignments can be exported as CSV.")
    with Reader(state) as reader:
        if csv:
            write(as_csv(reader.assignments()))
        else:
            print_json(reader.assignments() if what == "assignments" else reader.rejects())


def _show(found: Sequence[Row], json: bool, table: Callable[[Sequence[Row]], None]) -> None:
    (print_json if json else table)(found)


def _time(spelled: str | None, option: str, ending: bool) -> datetime | None:
    """A day given as the end counts whole."""
    from operators.clock import DAY
    from stream.archives.dates import parse_time
    from topicwire.queries.articles import as_time

    if spelled is None:
        return None
    try:
        seconds = parse_time(spelled)
    except ValueError as error:
        cause = str(error).partition(";")[0]  # its advice names flags that only readers of files have
        raise TopicwireError(f"{option} {spelled!r} {cause}; write it like 2024-02-01.") from error
    return as_time(seconds + (0 if not ending else 1e-3 if ":" in spelled or seconds % DAY else DAY))
