"""Latency of a running service: from POST to webhook, of queries under that load, and of query commands.

    python benchmarks/live.py DATA [--state DIR]

The store is filled from the streams in DATA, repeated with their letters swapped until there are enough. The load is
articles of reuters87 that were kept out of it, one a request, sent on a fixed schedule whatever the replies do.
"""

import gzip
import json
import time
from collections.abc import Iterator
from itertools import count, islice
from pathlib import Path
from typing import Any

from topicwire import Tracker

FILLERS = ("world", "headlines", "bursts", "incidents", "politics", "timelines", "lookalikes", "reuters87")
HELD_OUT = 12_000
DAYS = 30
CONSONANTS = "bcdfghjklmnpqrstvwxz"
Fields = dict[str, Any]


def stream(data: Path, name: str) -> list[Fields]:
    with gzip.open(data / "streams" / f"{name}.jsonl.gz") as lines:
        return [
            fields
            for fields in map(json.loads, lines)
            if f"{fields.get('title') or ''}{fields.get('body') or ''}".strip()
        ]


def fillers(data: Path) -> Iterator[Fields]:
    for edition in count():
        turned = CONSONANTS[edition:] + CONSONANTS[:edition]
        letters = str.maketrans(CONSONANTS + CONSONANTS.upper(), turned + turned.upper())
        for name in FILLERS:
            for fields in stream(data, name)[: -HELD_OUT if name == "reuters87" else None]:
                text = {key: (fields.get(key) or "").translate(letters) for key in ("title", "body")}
                yield fields | text | {"id": f"{name}-{edition}-{fields['id']}", "url": None}


def fill(data: Path, state: Path, articles: int) -> None:
    start, gap = time.time() - DAYS * 86_400, DAYS * 86_400 / articles
    dated = (fields | {"published": start + nth * gap} for nth, fields in enumerate(islice(fillers(data), articles)))
    with Tracker(state) as tracker:
        while batch := list(islice(dated, 500)):
            tracker.add(batch)
