"""Keeps the search index in step with the store."""

import logging
from collections.abc import Callable
from functools import partial
from itertools import zip_longest
from pathlib import Path
from typing import Protocol, TypeVar

from operators.storygraph.terms import TERMS_VERSION, terms_of
from state import search_stamps
from state.errors import TopicwireError
from state.search_index import DamagedError, Row, SearchIndex
from state.search_stamps import HIDDEN, ROWS
from state.store import Store

Result = TypeVar("Result")
Progress = Callable[[int, int], object]  # articles done, and in all
FOLDER = "search"
READ_AT_ONCE = 64  # a live desk's commit waits meanwhile
SHEETS_A_COMMIT = 20
LONGEST_SOURCE = 1000
log = logging.getLogger(__name__)


class Ask(Protocol):
    """Runs a query on the store's last commit."""

    def __call__(self, query: Callable[[Store], Result], /) -> Result: ...


def source_key(source: str) -> str:
    return source.casefold().encode(errors="replace").decode()[:LONGEST_SOURCE]


class Follower:
    """For one thread at a time."""

    def __init__(self, state: Path, ask: Ask) -> None:
        self.index = SearchIndex(state / FOLDER, TERMS_VERSION)
        self._folder = state / FOLDER
        self._ask = ask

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

    def _attempt(self, work: Callable[[], Result], on_progress: Progress | None, afresh: bool) -> Result:
        if afresh or self.index.sums != self._ask(search_stamps.cursor):
            with self.index.locked(afresh):
                self._catch_up(on_progress)
        return work()

    def _catch_up(self, on_progress: Progress | None) -> None:
        had, wanted = self.index.sums or [], self._ask(search_stamps.cursor)
        if had == wanted:
            return
        sums = [old or 0 for old, _ in zip_longest(had, wanted)][: len(wanted)]
        behind = [sheet for sheet, (old, new) in enumerate(zip(sums, wanted, strict=True)) if old != new]
        due = {sheet: self._differences(sheet) for sheet in behind}
        done, total = 0, sum(len(fresh) for _, fresh, _ in due.values())
        for nth, (sheet, (gone, fresh, checksum)) in enumerate(due.items(), 1):
            self.index.write(gone, ())
            numbers, sums[sheet] = list(fresh), checksum
            for start in range(0, len(numbers), READ_AT_ONCE):
                some = numbers[start : start + READ_AT_ONCE]
                rows = self._ask(partial(_rows, some))
                if [row.stamp for row in rows] != [fresh[number] for number in some]:
                    sums[sheet] = 0  # it changed meanwhile, so it is compared again
                self.index.write((), map(_analysed, rows))
                done += len(some)
                if on_progress:
                    on_progress(done, total)
            if nth % SHEETS_A_COMMIT == 0 and nth < len(due):
                self.index.commit(sums)
        self.index.commit(sums)

    def _differences(self, sheet: int) -> tuple[list[int], dict[int, int], int]:
        """The articles to drop, those to add with their stamps, and the sheet's checksum."""
        stamps, checksum = self._ask(
            lambda store: (search_stamps.sheet(store, sheet), search_stamps.cursor(store)[sheet])
        )
        wanted = {number: stamp for number, stamp in enumerate(stamps, sheet * ROWS) if stamp}
        held = self.index.stamps(sheet * ROWS, (sheet + 1) * ROWS - 1)
        # What lies past this store's end stays: a reader of an older commit must not undo a newer one's work.
        gone = [number for number, stamp in held.items() if wanted.get(number, stamp) != stamp]
        return gone, {n: stamp for n, stamp in wanted.items() if stamp not in (HIDDEN, held.get(n))}, checksum


def _rows(numbers: list[int], store: Store) -> list[Row]:
    rows = []
    for number in numbers:
        if (stamp := search_stamps.stamp(store, number)) != HIDDEN:
            entry, article = store.entries[number], store.articles[number]
            rows.append(Row(number, stamp, entry.moment, source_key(entry.source), article.title, article.body))
    store.trim()
    return rows


def _analysed(row: Row) -> Row:
    return row._replace(title=" ".join(terms_of(row.title)), body=" ".join(terms_of(row.body)))
