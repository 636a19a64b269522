"""Stored articles, newest first, by what their agency says of them."""

from collections.abc import Iterator
from datetime import datetime
from math import inf

from msgspec import Struct
from msgspec.structs import astuple

from state.store import Store
from stream import catalogue
from topicwire.queries.articles import as_time, link, seconds
from topicwire.views import ArticleView

LEAST_URGENT = 9


class ArticleFilter(Struct, frozen=True, kw_only=True):
    """An article must meet all that is given. Letter case does not matter."""

    source: str = ""
    slug: str = ""
    language: str = ""
    subject: str = ""
    urgency: int | None = None  # this or more urgent, which is lower
    start: datetime | None = None
    end: datetime | None = None  # not included

    def demands(self) -> list[list[catalogue.Facet]]:
        """One facet of each list is required."""
        texts = {"source": self.source, "slug": self.slug, "language": self.language, "subject": self.subject}
        found: list[list[catalogue.Facet]] = [[(name, text.casefold())] for name, text in texts.items() if text]
        if self.urgency is not None:
            found.append([("urgency", level) for level in range(1, min(self.urgency, LEAST_URGENT) + 1)])
        return found


def articles(store: Store, wanted: ArticleFilter, before: int | None = None) -> Iterator[ArticleView]:
    """In reverse order of arrival, from below the number `before`."""
    start = -inf if wanted.start is None else seconds(wanted.start)
    end = inf if wanted.end is None else seconds(wanted.end)
    last = store.head.entries if before is None else min(before - 1, store.head.entries)
    demands, sheets = wanted.demands(), catalogue.sheets(store, "entries")
    for index in range(last // catalogue.ROWS, -1, -1):
        sheet = sheets.find(index)
        if sheet is None or sheet.latest < start or sheet.earliest >= end:
            continue
        posted = [set().union(*(catalogue.posted(store, facet, index) for facet in some)) for some in demands]
        numbers = set.intersection(*posted) if posted else range(max(sheet.first, 1), sheet.first + catalogue.ROWS)
        for number in sorted(numbers, reverse=True):
            if number > last or not start <= sheet.marks[number - sheet.first] < end:
                continue
            if store.entries[number].state == "live":
                present = set(catalogue.facets(store.articles[number]))  # a later version may have lost one
                if not any(present.isdisjoint(some) for some in demands):
                    yield view(store, number)
                    store.trim()


def view(store: Store, number: int) -> ArticleView:
    article, entry = store.articles[number], store.entries[number]
    return ArticleView(
        *astuple(link(store, number)),
        number=number,
        body=article.body,
        updated=None if article.updated is None else as_time(article.updated),
        version=article.version,
        urgency=article.urgency,
        slug=article.slug,
        language=article.language,
        categories=article.categories,
        role=entry.role,
        genre=entry.genre,
        story=entry.story,
        topic=store.stories[entry.story].topic or None,
    )
