"""Archives as a source for the loop."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from itertools import islice

from msgspec import Struct

from operators.admission.identity import digest
from state.articles import Article, Reject
from stream.archives.files import read_archives
from stream.archives.layout import USUAL, Layout
from stream.archives.ordering import in_time_order
from stream.loop import Loop
from stream.search.follower import Follower, trailing
from stream.workers import analysed

BATCH_ARTICLES = 500
BATCH_CHARACTERS = 4_000_000
ARTICLES_PER_WORKER = 1_500  # fewer would not repay its start
MOST_WORKERS = 4  # about as many as one desk keeps busy


class Replayed(Struct):
    """How far a replay has come."""

    total: int  # articles in the input
    read: int = 0
    stored: int = 0  # those that were new to the store; the others were repeats or versions
    alerts: int = 0
    rejected: int = 0  # bad lines


def replay(
    loop: Loop,
    paths: Sequence[str],
    workers: int | None = None,
    batch_size: int = BATCH_ARTICLES,
    on_progress: Callable[[Replayed], object] | None = None,
    on_reject: Callable[[Reject], object] | None = None,
    layout: Layout = USUAL,
) -> Replayed:
    """Track the articles in time order, and index them. The store knows what it has seen, so a rerun resumes."""
    store = loop.store
    with in_time_order(read_archives(paths, layout)) as archive:
        progress = Replayed(archive.total, rejected=archive.rejected)
        rejects = archive.rejects()
        while some := list(islice(rejects, BATCH_ARTICLES)):
            loop.step(some)
            if on_reject:
                for reject in some:
                    on_reject(reject)
        if workers is None:
            workers = min(usable_cores() - 1, archive.total // ARTICLES_PER_WORKER, MOST_WORKERS)
        sizes: deque[int] = deque()
        entries = store.head.entries  # a new store has seen nothing

        def unseen() -> Iterator[list[Article]]:
            for batch in batches(archive.articles(), batch_size):
                sizes.append(len(batch))
                yield [article for article in batch if not entries or store.seen.find(digest(article)) is None]

        follower = Follower(store.folder, lambda query: query(store))
        with closing(analysed(unseen(), workers, loop.desk)) as ahead, trailing(follower) as index:
            for arrivals in ahead:
                if arrivals:
                    progress.alerts += len(loop.step(arrivals))
                    index()
                store.trim()
                progress.read += sizes.popleft()
                progress.stored = store.head.entries - entries
                if on_progress:
                    on_progress(progress)
    return progress


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def batches(articles: Iterable[Article], size: int = BATCH_ARTICLES) -> Iterator[list[Article]]:
    batch: list[Article] = []
    characters = 0
    for article in articles:
        batch.append(article)
        characters += len(article.body)
        if len(batch) >= size or characters >= BATCH_CHARACTERS:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch
