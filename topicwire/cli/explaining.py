"""`topicwire explain`."""

import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any

import typer
from rich.table import Column

from state.articles import Article, Reject
from topicwire.cli.grid import fixed, number, print_facts, print_table
from topicwire.cli.options import Columns, Dates, Files, Json
from topicwire.cli.output import BAD_LINES, print_json, report_reject, say
from topicwire.cli.tables import concept
from topicwire.queries.articles import as_time


def explain(
    files: Files,
    state: Annotated[Path | None, typer.Option(hidden=True)] = None,
    json: Json = False,
    columns: Columns = None,
    dates: Dates = None,
) -> None:
    """Show what analysis finds in each article: names, terms, sentences, boilerplate. No store is needed."""
    from stream.archives.files import read_archives
    from stream.archives.layout import Layout
    from stream.workers import analyser
    from topicwire.queries.explaining import evidence

    rejected = False

    def explained() -> Iterator[dict[str, Any]]:
        nonlocal rejected
        for item in read_archives(files, Layout.from_flags(columns or (), dates)):
            if isinstance(item, Reject):
                rejected = True
                report_reject(item)
            elif item.title or item.body:
                yield _fields(item) | analyser().explain(item) | evidence(item)

    if json or not sys.stdout.isatty():
        print_json(explained())
    else:
        for explanation in explained():
            _show(explanation)
    if rejected:
        raise typer.Exit(BAD_LINES)


def _fields(article: Article) -> dict[str, Any]:
    published = None if article.published is None else as_time(article.published)
    return {"id": article.id, "title": article.title, "body": article.body, "published": published}


def _show(found: Mapping[str, Any]) -> None:
    say(f"{found['id'] or ''} {found['title'] or found['body'][:100]}".strip(), "bold")
    mentions = dict.fromkeys(f"{name['text']} ({name['kind']})" for name in found["title_names"] + found["names"])
    print_facts(
        names=", ".join(mentions),
        keywords=", ".join(found["keywords"]),
        terms=", ".join(found["terms"]),
        sentences=len(found["sentences"]),
        boilerplate=" | ".join(found["body"][start:end].strip() for start, end in found["boilerplate"]),
        signature=", ".join(f"{term} {weight:.2f}" for term, weight in list(found["signature"].items())[:10]),
        concepts=found["notice"] or ", ".join(concept(one["name"], one["words"]) for one in found["concepts"]),
        policy=", ".join(f"P{paragraph} S{place}" for paragraph, place in found["policy"]),
    )
    methods = "position", "signature", "concepts", "combined"
    best = sorted(found["evidence"], key=lambda row: -row["combined"])[:5]
    print_table(
        [fixed("place"), *map(number, methods), Column("sentence", ratio=1)],
        (
            (
                f"P{row['paragraph']} S{row['place']}",
                *(f"{row[method]:.2f}" for method in methods),
                " ".join(found["body" if row["paragraph"] else "title"][row["start"] : row["end"]].split()),
            )
            for row in best
        ),
    )
