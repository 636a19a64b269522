"""Which stored article an arrival is a version of, and whether it is the newer one."""

import re
from hashlib import sha256
from itertools import islice

import msgspec

from state.articles import Article
from state.store import Store

MAX_NAMESAKES = 16  # compared among the articles that share an id or a link
_encode = msgspec.msgpack.Encoder().encode
_WORD = re.compile(r"\w+")


def digest(value: object) -> int:
    return int.from_bytes(sha256(_encode(value)).digest()[:16])


def id_key(given: str | int) -> int:
    return digest(("id", str(given)))


def keys_of(article: Article) -> list[int]:
    """The keys that an article is filed under. It is known by the first: its id, else its link, else its content."""
    keys = [] if article.id is None else [id_key(article.id)]
    if article.url:
        keys.append(digest(("link", article.url)))
    return keys or [digest(("content", article.source, article.title, article.body))]


def file_under(store: Store, keys: list[int], number: int) -> None:
    for key in keys:
        numbers = store.identities.find(key) or []
        if number not in numbers:
            store.identities.put(key, [*numbers[-1000:], number])


def namesakes(store: Store, key: int, source: str, origin: str = "") -> list[int]:
    """The articles under a key, newest first.

    Two sources may use one id; an article without a source fits either. A feed reaches only its own host's articles.
    """
    source = source.casefold()
    entries = map(store.entries.__getitem__, reversed(store.identities.find(key) or ()))
    fitting = (e for e in entries if (not source or e.source.casefold() in ("", source)) and origin in ("", e.origin))
    return [entry.number for entry in islice(fitting, MAX_NAMESAKES)]


def stored_version(store: Store, article: Article, keys: list[int]) -> int:
    """The number of the article that this is a version of, or 0."""
    numbers = namesakes(store, keys[0], article.source, article.origin)
    for number in numbers:
        if _is_same_item(store.articles[number], article):
            return number
    if numbers and (not has_text(article) or article.status != "usable" or article.version or article.updated):
        return numbers[0]
    # A notice that came first may have named the article by its link alone.
    for key in keys[1:]:
        for number in namesakes(store, key, article.source, article.origin):
            if store.entries[number].id is None and store.entries[number].state != "live":
                return number
    return 0


def relinked(store: Store, article: Article, keys: list[int]) -> int:
    """A live article with the same link and much the same text under another id, or 0."""
    for key in keys[1:]:
        for number in namesakes(store, key, article.source, article.origin):
            if store.entries[number].state == "live" and _resembles(store.articles[number], article):
                return number
    return 0


def has_text(article: Article) -> bool:
    return bool(article.title or article.body)


def supersedes(article: Article, stored: Article) -> bool:
    """Whether an arrival replaces what is stored: by version number, else by date, else by coming later.

    >>> supersedes(Article(title="Old", version="9"), Article(title="New", version="10"))
    False
    """
    numbers = _numbers(article.version), _numbers(stored.version)
    if all(numbers) and numbers[0] != numbers[1]:
        return numbers[0] > numbers[1]
    dates = article.updated or article.published, stored.updated or stored.published
    if dates[0] is not None and dates[1] is not None and dates[0] != dates[1]:
        return dates[0] > dates[1]
    if article.status != "usable":
        return True
    # In no known order, an article neither lifts a notice that preceded it nor undoes a numbered revision.
    return has_text(stored) and not (numbers[1] > (1,) and not numbers[0])


def _numbers(version: str) -> tuple[int, ...]:
    return (
        tuple(map(int, version.lstrip("vV").split("."))) if re.fullmatch(r"[vV]?\d{1,18}(\.\d{1,18})*", version) else ()
    )


def _is_same_item(stored: Article, article: Article) -> bool:
    """Some feeds give all their items one id, so the id alone does not settle it."""
    if not has_text(stored):
        return True
    if article.id is not None and article.url and stored.url:
        return article.url == stored.url or _resembles(stored, article)
    return (article.published is not None and article.published == stored.published) or _resembles(stored, article)


def _resembles(one: Article, other: Article) -> bool:
    if one.title and one.title == other.title:
        return True
    words = [set(_WORD.findall(f"{article.title} {article.body[:2000]}".casefold())) for article in (one, other)]
    return 2 * len(words[0] & words[1]) > min(map(len, words))
