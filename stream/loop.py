"""The one loop: apply a batch of inputs, commit, and only then let anyone know."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from state.inputs import Input
from state.store import Store
from stream.workers import analyse

if TYPE_CHECKING:
    from operators.desk import Desk


class Loop:
    def __init__(self, store: Store) -> None:
        self.store = store
        self._desk: Desk | None = None

    def step(self, inputs: Iterable[Input], alongside: Callable[[Store], object] | None = None) -> range:
        """Apply all of the inputs or none. Returns the numbers of the alerts that they raised.

        `alongside` writes to shelves in the same commit: a source's position, say.
        """
        before = self.store.head.alerts
        try:
            if self._desk is None:
                from operators.desk import Desk  # numba is slow to import, and queries do without it

                self._desk = Desk(self.store, analyse)
            for event in inputs:
                self._desk.apply(event)
            if alongside:
                alongside(self.store)
            self.store.commit()
        except BaseException:
            # Memory is now ahead of the store, and would make the next commit a lie.
            self._desk = None
            self.store.load()
            raise
        return range(before + 1, self.store.head.alerts + 1)
