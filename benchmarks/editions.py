"""As much distinct news as a benchmark wants, made from the real streams.

The streams are interleaved, each in its own order, and then repeated. Every edition after the first respells the
rarer words and numbers in a way of its own. So it tells of other people and places, and its stories keep their sizes,
while common words and famous names stay as common as in real news.
"""

import json
import random
import re
import tempfile
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import count, islice
from pathlib import Path
from typing import Any

from measuring import command
from scoring import Data

MIXED = ("reuters87", "world", "headlines", "bursts", "incidents", "politics", "timelines", "lookalikes")
DAY = 86_400
COMMON_WORDS = 600
RESPELT_LETTERS = 3  # the first, so that inflections still share a stem
OUTLETS = 997
ALPHABETS = (b"aeiou", b"bcdfghjklmnpqrstvwxz", b"123456789")
MARK = bytes(byte | 128 for byte in range(256))
TOKEN = re.compile(rb"(\\u....|\\.|[A-Za-z0-9]+)")
Fields = dict[str, Any]


def texts(data: Data, stream: str) -> list[Fields]:
    """A stream without its repeated and empty texts."""
    unique = {article.body or article.title: article for article in data.articles(stream)}
    return [{"id": one.id, "title": one.title, "body": one.body} for text, one in unique.items() if text.strip()]


class Editions:
    def __init__(self, data: Data, streams: Sequence[str] = MIXED, period: int | None = None) -> None:
        """With a `period`, a whole number of editions fits into so many articles."""
        placed = [
            (nth / len(some), fields)
            for some in (texts(data, name) for name in streams)
            for nth, fields in enumerate(some)
        ]
        placed.sort(key=lambda pair: pair[0])
        if period:
            del placed[period // -(-period // len(placed)) :]
        self._marked = _marked([fields for _, fields in placed])

    def __iter__(self) -> Iterator[Fields]:
        return self.starting(0)

    def starting(self, first_edition: int) -> Iterator[Fields]:
        """Undated articles without end. An id is the edition and the article's place in it."""
        outlets = count()
        for edition in count(first_edition):
            spelling = _spelling(edition)
            for nth, marked in enumerate(self._marked):
                title, body = json.loads(marked.translate(spelling))
                source = f"Outlet {next(outlets) % OUTLETS}"
                yield {"id": f"{edition}-{nth}", "title": title, "body": body, "source": source}


def dated(articles: Iterable[Fields], total: int, per_day: float) -> Iterator[Fields]:
    """The first `total`, evenly spaced up to now."""
    gap = DAY / per_day
    start = time.time() - total * gap
    return (fields | {"published": round(start + nth * gap, 3)} for nth, fields in enumerate(islice(articles, total)))


def write(articles: Iterable[Fields], path: Path) -> Path:
    with path.open("w") as file:
        file.writelines(json.dumps(fields) + "\n" for fields in articles)
    return path


def fill(data: Data, state: Path, total: int, streams: Sequence[str] = MIXED) -> None:
    """A store of the last 30 days, unless it is there already."""
    if not state.exists():
        with tempfile.TemporaryDirectory() as folder:
            articles = dated(Editions(data, streams, total), total, total / 30)
            command("replay", write(articles, Path(folder, "archive.jsonl")), "--state", state)


def _marked(articles: list[Fields]) -> list[bytes]:
    """Each as ASCII JSON, with the high bit set in the letters to respell: an edition is then one `translate`."""
    lines = [json.dumps([fields["title"], fields["body"]]).encode() for fields in articles]
    counts = Counter(token for line in lines[::4] for token in set(TOKEN.findall(line.lower())))
    common = {token for token, _ in counts.most_common(COMMON_WORDS)}

    class Marks(dict[bytes, bytes]):
        def __missing__(self, token: bytes) -> bytes:
            stays = not token.isalnum() or token.lower() in common
            self[token] = token if stays else token[:RESPELT_LETTERS].translate(MARK) + token[RESPELT_LETTERS:]
            return self[token]

    mark = Marks().__getitem__
    return [b"".join(map(mark, TOKEN.split(line))) for line in lines]


def _spelling(edition: int) -> bytes:
    chance = random.Random(edition)
    plain = b"".join(ALPHABETS)
    turned = b"".join(bytes(chance.sample(letters, len(letters))) for letters in ALPHABETS) if edition else plain
    return bytes(range(128)) + bytes.maketrans(plain + plain.upper(), turned + turned.upper())[:128]
