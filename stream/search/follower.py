"""Keeps the search index in step with the store."""

import logging
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from operators.storygraph.terms import TERMS_VERSION
from state import search_stamps
from state.errors import TopicwireError
from state.search_index import DamagedError, SearchIndex
from stream.search.update import Ask, Update
from stream.search.update import Progress as Progress

if TYPE_CHECKING:
    from operators.storygraph.bulk import BulkTerms

Result = TypeVar("Result")
FOLDER = "search"
LONGEST_HOLD = 10.0  # seconds for which a replay keeps other processes' searches waiting
log = logging.getLogger(__name__)


class Follower:
    """For one thread at a time."""

    def __init__(self, state: Path, ask: Ask) -> None:
        self.index = SearchIndex(state / FOLDER, TERMS_VERSION)
        self._folder = state / FOLDER
        self._ask = ask
        self.known_terms: Mapping[str, str] = {}  # of the texts that are likely to be indexed next

    def current(self, work: Callable[[], Result], on_progress: Progress | None = None) -> Result:
        """Catch up, then do some work with the index. If it proves to be damaged, build it again."""
        try:
            return self._attempt(work, on_progress, afresh=False)
        except DamagedError as error:
            log.info("Rebuilding the search index: %s", error)
        try:
            return self._attempt(work, on_progress, afresh=True)
        except DamagedError as error:
            raise TopicwireError(f"The search index in {self._folder} cannot be built: {error}.") from error

    def update(self) -> Update:
        """The index must be locked."""
        return Update(self.index, self._ask, self._spaced)

    def _attempt(self, work: Callable[[], Result], on_progress: Progress | None, afresh: bool) -> Result:
        if afresh or self.index.sums != self._ask(search_stamps.cursor):
            with self.index.locked(afresh):
                self._catch_up(on_progress)
        return work()

    def _catch_up(self, on_progress: Progress | None) -> None:
        update = self.update()
        update.write(on_progress)
        update.commit()

    def _spaced(self, texts: list[str]) -> list[str]:
        try:
            return [self.known_terms[text] for text in texts]
        except KeyError:
            return self._terms.spaced(texts)

    @cached_property
    def _terms(self) -> "BulkTerms":
        from operators.storygraph.bulk import BulkTerms  # numba is slow to import, and most searches index nothing

        return BulkTerms()


@contextmanager
def trailing(follower: Follower) -> Iterator[Callable[[Mapping[str, str]], None]]:
    """Gives a function to call after each commit to the store, with any terms known. It leaves the index complete."""
    trail = _Trail(follower)
    try:
        yield trail.follow
        trail.follow({}, last=True)
    finally:
        with suppress(DamagedError, TopicwireError):
            trail.lock.close()


class _Trail:
    """Keeps the index locked from call to call, so that tantivy's own thread indexes while the desk goes on."""

    def __init__(self, follower: Follower) -> None:
        self.lock = ExitStack()
        self._follower = follower
        self._update: Update | None = None
        self._until = 0.0
        self._given_up = False

    def follow(self, terms: Mapping[str, str], last: bool = False) -> None:
        """News matters more than its index, which the next search can complete."""
        if self._given_up:
            return
        self._follower.known_terms = terms
        try:
            try:
                self._write(last)
            except DamagedError:
                self._follower.current(lambda: None)
        except TopicwireError as error:
            log.warning("%s Tracking goes on without it.", error)
            self._given_up = True

    def _write(self, last: bool) -> None:
        update, self._update = self._update, None
        with self.lock as lock:
            if update is None:
                lock.enter_context(self._follower.index.locked())
                update, self._until = self._follower.update(), time.monotonic() + LONGEST_HOLD
            update.write()
            if last or time.monotonic() > self._until:
                update.commit()
            else:
                self._update, self.lock = update, lock.pop_all()
