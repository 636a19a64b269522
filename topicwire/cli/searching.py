"""The commands that search a store, and that label articles by example."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Annotated

import typer
from rich.text import Text

from state.articles import Article, Reject
from state.errors import TopicwireError
from stream.search.follower import Progress
from topicwire.cli.access import running
from topicwire.cli.options import DEFAULT_STATE, Columns, Dates, Files, Json, Limit, State, rows
from topicwire.cli.output import BAD_LINES, complain, console, print_json, report_reject, say, text
from topicwire.cli.reading import _time
from topicwire.reader import Reader
from topicwire.results import Marks, Results, SearchOptions

MARKED = "bold yellow"
QUICKLY_INDEXED = 2_000  # articles


def search(
    query: Annotated[
        list[str] | None,
        typer.Argument(metavar="QUERY", help='Words, "phrases", names and noun groups; OR; -word after a lone --.'),
    ] = None,
    state: State = DEFAULT_STATE,
    json: Json = False,
    limit: Limit = None,
    name: Annotated[str, typer.Option(help="Only articles that hold this name or an alias of it.")] = "",
    source: Annotated[str, typer.Option(help="Only this source's articles.")] = "",
    start: Annotated[str | None, typer.Option("--from", metavar="DATE", help="The first day or time, in UTC.")] = None,
    end: Annotated[str | None, typer.Option("--to", metavar="DATE", help="The last day or time.")] = None,
    latest: Annotated[bool, typer.Option("--latest", help="The latest first, in place of the best.")] = False,
    synonyms: Annotated[bool, typer.Option("--synonyms", help="Use them even if the words are found.")] = False,
) -> None:
    """Find articles, grouped by topic and story. With --json, a line for each topic, and for each story without one."""
    words, most = " ".join(query or ()), rows(limit, json)
    first, last = _time(start, "--from", ending=False), _time(end, "--to", ending=True)
    options = SearchOptions(name=name, source=source, start=first, end=last, latest=latest, synonyms=synonyms)
    if client := running(state):
        with client:
            results = client.search(words, most, **options)
    else:
        with Reader(state) as reader, _indexing() as on_progress:
            results = reader.search(words, most, on_progress=on_progress, **options)
    if json:
        print_json(results.topics)
    else:
        _show(results)
    for note in results.notes:
        complain(note) if json else say(note, "dim")


def classify(
    files: Files,
    examples: Annotated[list[str], typer.Option(metavar="FILE", help="Labelled articles; repeatable.")],
    label: Annotated[str, typer.Option(metavar="NAME", help="The column or key of their labels.")] = "",
    state: Annotated[str, typer.Option(hidden=True)] = "",
    json: Json = False,
    columns: Columns = None,
    dates: Dates = None,
) -> None:
    """Give each article the label of the examples whose nouns fit it best. No store is needed.

    The labels are the examples' categories, unless --label names another column.
    """
    from stream.archives.files import read_archives
    from stream.archives.layout import Layout
    from topicwire.storygraph import StoryGraph

    rejected = False

    def articles(items: Iterable[Article | Reject]) -> Iterator[Article]:
        nonlocal rejected
        for item in items:
            if isinstance(item, Reject):
                rejected = True
                report_reject(item)
            elif item.title or item.body:
                yield item

    wanted = read_archives(files, Layout.from_flags(columns or (), dates))
    layout = Layout.from_flags([*(columns or ()), *([f"categories={label}"] if label else [])], dates)
    labelled = [article for article in articles(read_archives(examples, layout)) if article.categories]
    if not labelled:
        raise TopicwireError(f"No example has a label under {label or 'categories'!r}; name the column with --label.")
    graph = StoryGraph()
    graph.add(labelled)
    if json:
        print_json(graph.classify(articles(wanted)))
    else:
        for fit in graph.classify(articles(wanted)):
            verdict = text(f"{fit.label} {fit.share:.0%}" if fit.label else "no fit", "bold")
            line = [verdict, text(fit.title or fit.id), text(", ".join(fit.nouns), "dim")]
            console().print(Text("  ").join(line), soft_wrap=True)
    if graph.note:
        complain(graph.note)
    if rejected:
        raise typer.Exit(BAD_LINES)


@contextmanager
def _indexing() -> Iterator[Progress]:
    """A line that counts up on a terminal, and is written once anywhere else."""
    terminal, shown = console(stderr=True), ""

    def show(done: int, total: int) -> None:
        nonlocal shown
        if total > QUICKLY_INDEXED and terminal.is_terminal:
            shown = f"Indexing for search: {done:,} of {total:,} articles"
            print(f"\r{shown}", end="", file=terminal.file, flush=True)
        elif total > QUICKLY_INDEXED and not shown:
            complain(shown := f"Indexing {total:,} articles for search.")

    try:
        yield show
    finally:
        if shown and terminal.is_terminal:
            print("\r" + " " * len(shown), end="\r", file=terminal.file, flush=True)


def _show(results: Results) -> None:
    for topic in results.topics:
        say(f"Topic {topic.id}: {topic.label}" if topic.id else "No topic", "bold cyan")
        for story in topic.stories:
            reports = "1 report" if story.reports == 1 else f"{story.reports} reports"
            _indented(2, text(f"Story {story.id}: {story.title} ({reports})", "cyan"))
            for hit in story.articles:
                facts = hit.published and f"{hit.published:%Y-%m-%d %H:%M}", hit.source, hit.id
                about = ", ".join(str(fact) for fact in facts if fact is not None)
                _indented(4, _marked(hit.title, hit.title_marks) + text(f"  {about}", "dim"))
                if hit.excerpt and hit.excerpt != hit.title:
                    _indented(6, _marked(hit.excerpt, hit.excerpt_marks))
        say("")
    shown = len(results.hits)
    if shown < results.total:
        say(f"{shown} of {results.total:,} articles; --limit shows more.")
    else:
        say({0: "No article matches.", 1: "1 article."}.get(shown, f"{shown:,} articles."))


def _indented(depth: int, line: Text) -> None:
    for row in line.wrap(console(), max(console().width - depth, 1)):
        row.rstrip()
        console().print(Text.assemble(" " * depth, row), soft_wrap=True)


def _marked(shown: str, marks: Marks) -> Text:
    """Where there is no colour, a match stands between asterisks."""
    pieces, done, star = [], 0, "" if console().color_system else "*"
    for start, end in marks:
        pieces += [text(shown[done:start]), text(star + shown[start:end] + star, MARKED)]
        done = end
    return Text.assemble(*pieces, text(shown[done:]))
