"""Analysis ahead of the desk, in this process or in others. The order of the batches is kept."""

import gc
import logging
import multiprocessing
import signal
import socket
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from functools import cache
from itertools import cycle
from typing import TYPE_CHECKING

import msgspec

from state.articles import Analysis, Article
from state.inputs import Arrival

if TYPE_CHECKING:
    from operators.analysis.analyser import Analyser

BATCHES_AHEAD = 3  # for each worker
_analysing = threading.Lock()  # the analyser's vocabulary is shared by all the desks of a process
_decode_analyses = msgspec.msgpack.Decoder(list[Analysis]).decode
log = logging.getLogger(__name__)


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


def analysed(
    batches: Iterable[list[Article]], workers: int, meanwhile: Callable[[], object] = lambda: None
) -> Generator[list[Arrival], None, None]:
    """`meanwhile` is called before each wait for a worker."""
    pending: deque[tuple[list[Article], Future[bytes | None] | None]] = deque()

    def oldest() -> list[Arrival]:
        batch, answer = pending.popleft()
        if answer:
            meanwhile()
            if packed := answer.result():
                return list(map(Arrival, batch, _decode_analyses(packed)))
        return list(map(Arrival, batch, analyse_all(batch))) if batch else []

    with ExitStack() as stack:
        turns = cycle(stack.enter_context(closing(_Worker())) for _ in range(workers))  # each starts at its first turn
        for batch in batches:
            pending.append((batch, next(turns).ask(batch) if workers and batch else None))
            if len(pending) > BATCHES_AHEAD * workers:
                yield oldest()
        while pending:
            yield oldest()


class _Worker:
    """A process that analyses batches in turn, and a thread that waits for it."""

    def __init__(self) -> None:
        self._line, far_end = socket.socketpair()
        # A fork would copy the threads and locks of an open store.
        self._process = multiprocessing.get_context("spawn").Process(
            target=_serve, args=(far_end, gc.get_threshold()), daemon=True
        )
        with far_end:
            self._process.start()
        self._thread = ThreadPoolExecutor(1, "analysis")
        self._ended = False

    def ask(self, batch: list[Article]) -> Future[bytes | None]:
        """The packed analyses, or None once the process has died."""
        return self._thread.submit(self._exchange, msgspec.msgpack.encode(batch))

    def close(self) -> None:
        self._ended = True
        self._process.kill()
        self._process.join()
        self._thread.shutdown(cancel_futures=True)
        self._line.close()

    def _exchange(self, batch: bytes) -> bytes | None:
        with suppress(OSError, EOFError):
            _send(self._line, batch)
            return _receive(self._line)
        if not self._ended:
            self._ended = True
            log.warning("An analysis worker died, so the main process does its share.")
        return None


def _serve(line: socket.socket, thresholds: tuple[int, int, int]) -> None:
    """Leave Ctrl-C to the parent, and end when it does, even if it is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.set_threshold(*thresholds)
    decode = msgspec.msgpack.Decoder(list[Article]).decode
    with suppress(ConnectionError, EOFError):
        while True:
            _send(line, msgspec.msgpack.encode(analyse_all(decode(_receive(line)))))


def _send(line: socket.socket, message: bytes) -> None:
    line.sendall(len(message).to_bytes(8) + message)


def _receive(line: socket.socket) -> bytes:
    return _read(line, int.from_bytes(_read(line, 8)))


def _read(line: socket.socket, size: int) -> bytes:
    """In one call, unless a signal cuts it short: after each, the thread must wait for the busy interpreter."""
    data = b""
    while len(data) < size:
        if not (more := line.recv(size - len(data), socket.MSG_WAITALL)):
            raise EOFError
        data += more
    return data
