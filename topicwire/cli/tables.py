"""Topics, stories and alerts for people to read."""

from collections.abc import Iterable, Sequence

from msgspec.structs import asdict
from rich.table import Column
from rich.text import Text

from topicwire import views
from topicwire.cli.grid import day, fixed, lines, minute, number, print_facts, print_table
from topicwire.cli.output import console, say, text

LEVEL_STYLES = {"major": "bold red", "notable": "yellow", "minor": "dim"}
BARS = "▁▂▃▄▅▆▇█"


def topics(rows: Sequence[views.TopicSummary]) -> None:
    print_table(
        [
            number("id"),
            Column("topic", ratio=1),
            number("reports"),
            number("stories"),
            fixed("state"),
            fixed("last"),
        ],
        (
            (
                t.id,
                lines(text(t.label, "bold"), text(t.headline)),
                t.reports,
                t.story_count,
                "muted" if t.muted else t.state,
                day(t.last),
            )
            for t in rows
        ),
        "No topics yet. One forms when several reports share their names.",
    )


def topic(detail: views.TopicDetail) -> None:
    say(f"Topic {detail.id}: {detail.label}", "bold")
    days, busiest = list(detail.per_day.items())[-40:], max(detail.per_day.values())
    bars = "".join(BARS[(len(BARS) * count - 1) // busiest] for _, count in days)
    print_facts(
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
    print_table(
        [
            number("id"),
            fixed("first"),
            Column("story", ratio=1),
            number("reports"),
            number("sources"),
            number("topic"),
        ],
        ((s.id, minute(s.first), s.title + " (routine)" * s.routine, s.reports, s.sources, s.topic) for s in rows),
        "No stories.",
    )


def story(detail: views.StoryDetail) -> None:
    say(f"Story {detail.id}: {detail.title}", "bold")
    print_facts(
        names=", ".join(detail.names), reports=detail.reports, topic=detail.topic, routine="yes" * detail.routine
    )
    _meaning(detail)
    print_table(
        [
            fixed("published"),
            Column("id", overflow="fold"),
            Column("article", ratio=2),
            Column("why it is here", ratio=1),
        ],
        (
            (
                minute(a.published),
                a.id,
                lines(text(a.title), text(" ".join(filter(None, (a.source, a.url))), "dim")),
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
    print_table(
        [number("id"), fixed("time"), fixed("alert"), Column("what happened", ratio=1)],
        ((alert.id, minute(alert.time), _kind(alert), _happened(alert.data)) for alert in rows),
        "No alerts.",
    )


def mined(rows: Sequence[views.MinedTopic]) -> None:
    print_table(
        [number("no."), Column("topic", ratio=1), Column("items", ratio=1), number("reports"), number("parent")],
        (
            (
                t.number,
                lines(text(t.label, "bold"), *(text(a.title) for a in t.articles[:1])),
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
    print_facts(**facts | {"models": models, "clock": found.clock and f"{minute(found.clock)} UTC"})


def _meaning(detail: views.TopicDetail | views.StoryDetail) -> None:
    print_facts(concepts=detail.notice or ", ".join(concept(one.name, one.words) for one in detail.concepts))
    for quote in detail.summary:
        article = quote.article
        credit = filter(None, (article.source, article.published and day(article.published), article.id))
        console().print(text("• ") + text(quote.text) + text(f" ({', '.join(map(str, credit))})", "dim"))


def concept(name: str, words: Sequence[str]) -> str:
    others = [word.replace("_", " ") for word in words[:3] if word.replace("_", " ") != name]
    return f"{name} ({', '.join(others)})" if others else name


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
    return lines(text(alert.type.removeprefix("topicwire."), LEVEL_STYLES[alert.data.level]), about)


def _happened(data: views.AlertData) -> Text:
    changes = [f"{mark} {', '.join(items)}" for mark, items in (("+", data.added), ("-", data.dropped)) if items]
    headline = [text(article.title) for article in data.articles[:1] if article.title != data.title]
    headline = [text(data.sentence.text)] if data.sentence else headline
    return lines(text(data.title, "bold"), *headline, text(" ".join([data.reason, *changes]), "dim"))


def _links(links: list[views.TopicLink]) -> str:
    return "; ".join(f"{link.id} {link.label}" for link in links)
