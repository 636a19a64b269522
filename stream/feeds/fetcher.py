"""One look at one feed: what is new in it, and the position that it leaves."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from hashlib import sha256
from http.client import responses
from math import inf
from typing import TypeVar

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from state.articles import Article, Reject
from state.errors import TopicwireError
from state.feeds import Condition, Feed, Position
from stream.feeds import discovery, fulltext, health
from stream.feeds.lanes import Lanes
from stream.formats.documents import read_document
from stream.net import urls
from stream.net.client import DeadlineError, Http, RefusedError, Response

ACCEPT = "application/atom+xml, application/rss+xml, application/feed+json, application/xml;q=0.9, */*;q=0.8"
LARGE_DOCUMENT = 500_000
DIGEST_BYTES = 8
DEPARTED_ITEMS = 100  # remembered after they leave the feed, since a stale cache may bring them back
FAILURES_TO_START_OVER = 3
# Parsing holds the interpreter's lock, so more threads would gain nothing; large documents queue apart.
_PARSERS = {False: ThreadPoolExecutor(1, "parse"), True: ThreadPoolExecutor(1, "parse-large")}
Result = TypeVar("Result")


class Harvest(Struct, frozen=True):
    position: Position
    articles: list[Article] = []  # new or changed, oldest first
    rejects: list[Reject] = []


class StatusError(TopicwireError):
    def __init__(self, response: Response, now: float) -> None:
        super().__init__(f"The server answered {response.status} {responses.get(response.status, '')}".strip() + ".")
        self.retry_after = response.retry_after(now)


class Fetcher:
    def __init__(self, http: Http, clock: Callable[[], float], deadline: float, max_bytes: int) -> None:
        self._http = http
        self._clock = clock
        self._deadline = deadline
        self._max_bytes = max_bytes
        self._lanes = Lanes()

    async def fetch(self, feed: Feed, position: Position, condition: Condition, conditional: bool) -> Harvest:
        # A remembered address may die while the one that was given leads somewhere new.
        if position.location and condition.failures and condition.failures % FAILURES_TO_START_OVER == 0:
            position, conditional = replace(position, location=""), False
        validators = {"if-none-match": position.etag, "if-modified-since": position.last_modified}
        validators = {name: value for name, value in validators.items() if value and conditional}
        response = await self._get(feed, position.location or feed.spec.url, validators, condition.hangs)
        position = replace(position, location=response.moved_to or position.location)
        if response.status == 304 and validators:
            return Harvest(position)
        # A feed's own error page may announce another of the site's feeds, which nobody asked for.
        if response.ok and _is_page(response) and (position.first_fetch is None or position.discovered):
            harvest = await self._discover(feed, position, response)
        else:
            harvest = await self._read(feed, position, response)
        if not feed.spec.full_text:
            return harvest
        articles = await fulltext.with_full_text(harvest.articles, self._http, self._lanes, self._deadline)
        return replace(harvest, articles=articles)

    async def _get(
        self, feed: Feed, url: str, validators: dict[str, str], hangs: bool, vouched: bool = True
    ) -> Response:
        """`vouched` is false for a URL from a page that was reached by way of another server."""
        given, target = urls.parse(feed.spec.url), urls.parse(url)
        headers = {"accept": ACCEPT, **validators}
        if vouched and urls.shares_credentials(given, target):
            headers |= urls.basic_auth(given) | feed.spec.headers
        async with self._lanes.turn(target.host, hangs):
            return await self._http.request(
                "GET",
                url,
                trusted=feed.trusted and vouched and urls.endpoint(given) == urls.endpoint(target),
                headers=headers,
                deadline=self._deadline,
                max_bytes=self._max_bytes,
                follow_redirects=True,
            )

    async def _discover(self, feed: Feed, position: Position, page: Response) -> Harvest:
        vouched = page.trusted or urls.shares_credentials(urls.parse(feed.spec.url), urls.parse(page.url))
        cause = ""
        try:
            async with asyncio.timeout(self._deadline):
                for url in await _parse(page, lambda: discovery.candidates(page.content, page.url)):
                    try:
                        response = await self._get(feed, url, {}, False, vouched)
                        found = replace(position, location=response.moved_to or url, discovered=True)
                        return await self._read(feed, found, response)
                    except TopicwireError as error:
                        if isinstance(error, StatusError) and error.retry_after:
                            raise
                        if isinstance(error, RefusedError):
                            cause = f" {error}"
        except TimeoutError:
            raise DeadlineError(f"No feed was found on this site within {self._deadline:g} seconds.") from None
        raise TopicwireError(f"This is a web page, and it leads to no feed that can be read.{cause}")

    async def _read(self, feed: Feed, position: Position, response: Response) -> Harvest:
        now = self._clock()
        if not response.ok:
            raise StatusError(response, now)
        if _is_page(response):
            raise TopicwireError("The server sent a web page in place of the feed.")
        return await _parse(response, lambda: _harvest(feed, position, response, now))


def _is_page(response: Response) -> bool:
    return discovery.is_page(response.content, response.headers.get("content-type", ""))


async def _parse(response: Response, work: Callable[[], Result]) -> Result:
    return await asyncio.get_running_loop().run_in_executor(_PARSERS[len(response.content) > LARGE_DOCUMENT], work)


def _harvest(feed: Feed, before: Position, response: Response, now: float) -> Harvest:
    position = replace(
        before,
        first_fetch=now if before.first_fetch is None else before.first_fetch,
        whole_fetch=now,
        etag=_validator(response, "etag"),
        last_modified=_validator(response, "last-modified"),
        document=sha256(response.content).digest()[:DIGEST_BYTES],
    )
    if position.document == before.document:
        return Harvest(position)
    if not response.content.strip():
        raise TopicwireError("The server sent an empty answer.")
    base = urls.parse(response.url).copy_with(query=None)  # or a relative link could carry a key into an alert
    document = read_document(
        response.content,
        urls.redact(feed.spec.url),
        base_url=str(base),
        content_type=response.headers.get("content-type", ""),
    )
    if document.rejects and not document.articles:
        raise TopicwireError(f"Nothing in the feed can be read: {document.rejects[0].cause.rstrip('.')}.")
    # Feeds put the newest first, which settles the order of items with equal dates or none.
    listed = document.articles[::-1] if document.kind in ("rss", "atom", "jsonfeed") else document.articles
    # The title is part of its articles' identity, and some feeds put a count or a date in theirs.
    title = (before.items and before.title) or document.title[:300]
    if document.title and title != document.title:
        listed = [replace(item, source=title) if item.source == document.title else item for item in listed]
    articles = {_digest(article): article for article in sorted(listed, key=_date)}
    rejects = {_digest((reject.cause, reject.text)): reject for reject in document.rejects}
    known = dict.fromkeys(before.items[at : at + DIGEST_BYTES] for at in range(0, len(before.items), DIGEST_BYTES))
    departed = [key for key in known if key not in articles and key not in rejects][-DEPARTED_ITEMS:]
    position = replace(position, title=title, items=b"".join([*departed, *rejects, *articles]))
    fresh = [_credited(item, base.host) for key, item in articles.items() if key not in known]
    if fresh:
        position = health.with_news(position, fresh, now)
    return Harvest(position, fresh, [reject for key, reject in rejects.items() if key not in known])


def _credited(item: Article, host: str) -> Article:
    """A notice that names no source must reach its article under whichever source that has."""
    is_notice = item.status != "usable" or not (item.title or item.body)
    return item if item.source or is_notice else replace(item, source=host)


def _validator(response: Response, name: str) -> str:
    value: str = response.headers.get(name, "")
    return value if value.isascii() and value.isprintable() and len(value) <= 1_000 else ""


def _digest(item: object) -> bytes:
    return sha256(msgspec.msgpack.encode(item)).digest()[:DIGEST_BYTES]


def _date(article: Article) -> float:
    return max((date for date in (article.published, article.updated) if date is not None), default=inf)
