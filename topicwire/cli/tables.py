"""Query results for people to read."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from typing import Any

from msgspec.structs import asdict
from rich import box
from rich.table import Column, Table
from rich.text import Text

from state.feeds import FeedView
from state.subscriptions import ReceiverView, SubscriptionView
from topicwire import views
from topicwire.cli.output import console, say, text

LEVEL_STYLES = {"major": "bold red", "notable": "yellow", "minor": "dim"}
BARS = "▁▂▃▄▅▆▇█"


def topics(rows: Sequence[views.TopicSummary]) -> None:
    _print(
        [
            _number("id"),
            Column("topic", ratio=1),
            _number("reports"),
            _number("stories"),
            _fixed("state"),
            _fixed("last"),
        ],
        (
            (
                t.id,
                _lines(text(t.label, "bold"), text(t.headline)),
                t.reports,
                t.story_count,
                "muted" if t.muted else t.state,
                _day(t.last),
            )
            for t in rows
        ),
        "No topics yet. One forms when several reports share their names.",
    )


def topic(detail: views.TopicDetail) -> None:
    say(f"Topic {detail.id}: {detail.label}", "bold")
    days, busiest = list(detail.per_day.items())[-40:], max(detail.per_day.values())
    bars = "".join(BARS[(len(BARS) * count - 1) // busiest] for _, count in days)
    _facts(
        state=detail.state + ", muted" * detail.muted,
        headline=detail.headline,
        names=", ".join(detail.names),
        keywords=", ".join(detail.keywords),
        itemsets="; ".join(" + ".join(itemset) for itemset in detail.itemsets[:4]),
        reports=f"{detail.reports} in {detail.story_count} stories",
        active_days=f"{days[0][0]} {bars} {days[-1][0]} (at most {busiest} a day)",
        sources=", ".join(f"{source} {count}" for source, count in list(detail.per_source.items())[:8]),
        parents=_links(detail.parents),
        children=_links(detail.children),
        related=_links(detail.related),
        merged_from=", ".join(map(str, detail.merged_from)),
        split_from=detail.split_from,
    )
    _meaning(detail)
    stories(detail.stories)
    if detail.story_count > len(detail.stories):
        say(f"These are the latest {len(detail.stories)} stories; --limit 0 shows all.", "dim")


def stories(rows: Sequence[views.StorySummary]) -> None:
    _print(
        [
            _number("id"),
            _fixed("first"),
            Column("story", ratio=1),
            _number("reports"),
            _number("sources"),
            _number("topic"),
        ],
        ((s.id, _minute(s.first), s.title + " (routine)" * s.routine, s.reports, s.sources, s.topic) for s in rows),
        "No stories.",
    )


def story(detail: views.StoryDetail) -> None:
    say(f"Story {detail.id}: {detail.title}", "bold")
    _facts(names=", ".join(detail.names), reports=detail.reports, topic=detail.topic, routine="yes" * detail.routine)
    _meaning(detail)
    _print(
        [
            _fixed("published"),
            Column("id", overflow="fold"),
            Column("article", ratio=2),
            Column("why it is here", ratio=1),
        ],
        (
            (
                _minute(a.published),
                a.id,
                _lines(text(a.title), text(" ".join(filter(None, (a.source, a.url))), "dim")),
                _why(a),
            )
            for a in detail.articles
        ),
    )
    if detail.article_count > len(detail.articles):
        say(
            f"These are the latest {len(detail.articles)} of {detail.article_count:,} articles; --limit 0 shows all.",
            "dim",
        )


def alerts(rows: Iterable[views.Alert]) -> None:
    _print(
        [_number("id"), _fixed("time"), _fixed("alert"), Column("what happened", ratio=1)],
        ((alert.id, _minute(alert.time), _kind(alert), _happened(alert.data)) for alert in rows),
        "No alerts.",
    )


def mined(rows: Sequence[views.MinedTopic]) -> None:
    _print(
        [_number("no."), Column("topic", ratio=1), Column("items", ratio=1), _number("reports"), _number("parent")],
        (
            (
                t.number,
                _lines(text(t.label, "bold"), *(text(a.title) for a in t.articles[:1])),
                ", ".join(t.items),
                t.reports,
                t.parent,
            )
            for t in rows
        ),
        "No topics in this slice: no set of names is frequent enough.",
    )


def status(found: views.Status) -> None:
    facts = {name: f"{value:,}" if isinstance(value, int) else value for name, value in asdict(found).items()}
    models = ", ".join(f"{model} {version}" for model, version in found.models.items())
    _facts(**facts | {"models": models, "clock": found.clock and f"{_minute(found.clock)} UTC"})


def feeds(rows: Sequence[FeedView]) -> None:
    _print(
        [
            _number("id"),
            Column("feed", ratio=1, overflow="fold"),
            _fixed("health"),
            _number("articles"),
            _fixed("last news"),
            _fixed("last poll"),
        ],
        (
            (
                f.id,
                _lines(text(f.name, "bold"), text(f.url), text(f.error, "red")),
                f.health,
                f.articles,
                _minute(f.last_article),
                _minute(f.last_attempt),
            )
            for f in rows
        ),
        "No feeds. `topicwire feeds add URL` follows one.",
    )


def subscriptions(rows: Sequence[SubscriptionView]) -> None:
    _print(
        [
            _fixed("name"),
            Column("follows", ratio=1),
            Column("receivers", ratio=1, overflow="fold"),
            _fixed("state"),
            _number("waiting"),
        ],
        ((s.name, _follows(s), _lines(*map(_receiver, s.receivers)), s.state, s.backlog) for s in rows),
        "No subscriptions. `topicwire subscriptions add --help` says how to make one.",
    )


def preview(found: views.Preview) -> None:
    alerts(found.alerts)
    say(f"It would have had {found.total:,} alerts from the last {found.articles:,} articles ({found.days:g} days).")


def explanation(found: Mapping[str, Any]) -> None:
    say(f"{found['id'] or ''} {found['title'] or found['body'][:100]}".strip(), "bold")
    mentions = dict.fromkeys(f"{name['text']} ({name['kind']})" for name in found["title_names"] + found["names"])
    _facts(
        names=", ".join(mentions),
        keywords=", ".join(found["keywords"]),
        terms=", ".join(found["terms"]),
        sentences=len(found["sentences"]),
        boilerplate=" | ".join(found["body"][start:end].strip() for start, end in found["boilerplate"]),
        signature=", ".join(f"{term} {weight:.2f}" for term, weight in list(found["signature"].items())[:10]),
        concepts=found["notice"] or ", ".join(_concept(one["name"], one["words"]) for one in found["concepts"]),
        policy=", ".join(f"P{paragraph} S{place}" for paragraph, place in found["policy"]),
    )
    methods = "position", "signature", "concepts", "combined"
    best = sorted(found["evidence"], key=lambda row: -row["combined"])[:5]
    _print(
        [_fixed("place"), *map(_number, methods), Column("sentence", ratio=1)],
        (
            (
                f"P{row['paragraph']} S{row['place']}",
                *(f"{row[method]:.2f}" for method in methods),
                " ".join(found["body" if row["paragraph"] else "title"][row["start"] : row["end"]].split()),
            )
            for row in best
        ),
    )


def _meaning(detail: views.TopicDetail | views.StoryDetail) -> None:
    _facts(concepts=detail.notice or ", ".join(_concept(one.name, one.words) for one in detail.concepts))
    for quote in detail.summary:
        article = quote.article
        credit = filter(None, (article.source, article.published and _day(article.published), article.id))
        console().print(text("• ") + text(quote.text) + text(f" ({', '.join(map(str, credit))})", "dim"))


def _concept(name: str, words: Sequence[str]) -> str:
    others = [word.replace("_", " ") for word in words[:3] if word.replace("_", " ") != name]
    return f"{name} ({', '.join(others)})" if others else name


def _follows(subscription: SubscriptionView) -> str:
    given = subscription.settings | ({"watched names": subscription.watched} if subscription.watched else {})
    parts = [
        f"{key} {', '.join(map(str, value)) if isinstance(value, list) else value}" for key, value in given.items()
    ]
    return "; ".join(parts) or "major alerts"


def _receiver(receiver: ReceiverView) -> Text:
    return text(f"{receiver.to} ({receiver.delivered:,} sent) {receiver.detail}".strip())


def _why(member: views.Member) -> str:
    if member.role != "original":
        return f"a {member.role}" + (f" of {member.copy_of}" if member.copy_of is not None else "")
    if member.confidence:
        return f"joined at {member.confidence:.0%}" + (
            f", like {member.most_like}" if member.most_like is not None else ""
        )
    return "a first report"


def _kind(alert: views.Alert) -> Text:
    level = "muted" if alert.data.muted else alert.data.level
    about = text(f"{level}, {alert.subject.replace('/', ' ')}", "dim")
    return _lines(text(alert.type.removeprefix("topicwire."), LEVEL_STYLES[alert.data.level]), about)


def _happened(data: views.AlertData) -> Text:
    changes = [f"{mark} {', '.join(items)}" for mark, items in (("+", data.added), ("-", data.dropped)) if items]
    headline = [text(article.title) for article in data.articles[:1] if article.title != data.title]
    headline = [text(data.sentence.text)] if data.sentence else headline
    return _lines(text(data.title, "bold"), *headline, text(" ".join([data.reason, *changes]), "dim"))


def _print(columns: list[Column], rows: Iterable[Sequence[object]], if_empty: str = "") -> None:
    table = Table(*columns, box=box.SIMPLE_HEAD, expand=True, pad_edge=False, show_edge=False, collapse_padding=True)
    for row in rows:
        table.add_row(*(cell if isinstance(cell, Text) else text("" if cell is None else cell) for cell in row))
    console().print(table if table.row_count else if_empty)


def _facts(**facts: object) -> None:
    grid = Table.grid(Column(style="dim", no_wrap=True), Column(overflow="fold"), padding=(0, 2))
    for name, value in facts.items():
        if value:
            grid.add_row(name.replace("_", " "), text(value))
    console().print(grid, "")


def _lines(*lines: Text) -> Text:
    return Text("\n").join(line for line in lines if line)


def _links(links: list[views.TopicLink]) -> str:
    return "; ".join(f"{link.id} {link.label}" for link in links)


def _number(header: str) -> Column:
    return Column(header, justify="right", no_wrap=True)


def _fixed(header: str) -> Column:
    return Column(header, no_wrap=True)


def _day(time: datetime) -> str:
    return time.date().isoformat()


def _minute(time: datetime | None) -> str:
    return f"{time:%Y-%m-%d %H:%M}" if time else ""
