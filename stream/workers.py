"""Analysis ahead of the desk, in this process or in others. The order of the batches is kept."""

import gc
import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from functools import cache
from typing import TYPE_CHECKING

import msgspec

from state.articles import Analysis, Article
from state.errors import TopicwireError
from state.inputs import Arrival

if TYPE_CHECKING:
    from operators.analysis.analyser import Analyser

BATCHES_AHEAD = 3  # for each worker
_analysing = threading.Lock()  # the analyser's vocabulary is shared by all the desks of a process


@cache
def analyser() -> "Analyser":
    from operators.analysis.analyser import Analyser

    return Analyser()


def analyse(article: Article) -> Analysis:
    with _analysing:
        return analyser().analyse(article)


def analyse_all(articles: list[Article]) -> list[Analysis]:
    with _analysing:
        return analyser().analyse_all(articles)


def analysed(batches: Iterable[list[Article]], workers: int) -> Iterator[list[Arrival]]:
    if not workers:
        for batch in batches:
            yield list(map(Arrival, batch, analyse_all(batch))) if batch else []
        return
    # A fork would copy the threads and locks of an open store.
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _follow_parent, gc.get_threshold())
    pending: deque[tuple[list[Article], Future[bytes] | None]] = deque()
    try:
        for batch in batches:
            pending.append((batch, pool.submit(_analyse_packed, msgspec.msgpack.encode(batch)) if batch else None))
            if len(pending) > BATCHES_AHEAD * workers:
                yield _arrivals(*pending.popleft())
        while pending:
            yield _arrivals(*pending.popleft())
    except BrokenExecutor as error:
        raise TopicwireError(
            "An analysis worker died; run the same command again to go on from the last commit."
        ) from error
    finally:
        pool.shutdown(cancel_futures=True)


def _arrivals(batch: list[Article], future: Future[bytes] | None) -> list[Arrival]:
    return list(map(Arrival, batch, msgspec.msgpack.decode(future.result(), type=list[Analysis]))) if future else []


def _analyse_packed(batch: bytes) -> bytes:
    return msgspec.msgpack.encode(analyser().analyse_all(msgspec.msgpack.decode(batch, type=list[Article])))


def _follow_parent(*thresholds: int) -> None:
    """Leave Ctrl-C to the parent, and end when it does, even if it is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.set_threshold(*thresholds)
    parent = multiprocessing.parent_process()
    assert parent is not None

    def watch() -> None:
        parent.join()
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
