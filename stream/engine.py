"""A live desk for asynchronous callers. One thread owns the store, so a query never sees half a commit."""

import asyncio
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from state.articles import Article
from state.inputs import Arrival, Input
from state.store import Store
from stream.loop import Loop
from stream.workers import analyser

Result = TypeVar("Result")
Alongside = Callable[[Store], object] | None


class Engine:
    def __init__(self, loop: Loop, clock: Callable[[], float] = time.time) -> None:
        self.clock = clock
        self._loop = loop
        self._thread = ThreadPoolExecutor(1, "desk")
        self._last_alert = loop.store.head.alerts
        self._committed = asyncio.Condition()

    async def add(self, articles: Sequence[Article], *, quiet: bool = False, alongside: Alongside = None) -> range:
        """Stamp, analyse, track and commit. Returns the numbers of the alerts raised."""
        received = self.clock()

        def arrivals() -> list[Input]:
            analyses = analyser().analyse_all(articles)
            return [Arrival(*pair, received, quiet) for pair in zip(articles, analyses, strict=True)]

        return await self.apply(await self._run(arrivals) if articles else [], alongside)

    async def apply(self, inputs: Sequence[Input] = (), alongside: Alongside = None) -> range:
        """One commit, of all of it or none."""
        alerts = await self._run(lambda: self._loop.step(inputs, alongside))
        async with self._committed:
            self._last_alert = max(self._last_alert, alerts.stop - 1)
            self._committed.notify_all()
        return alerts

    async def read(self, query: Callable[[Store], Result]) -> Result:
        """Run a query between commits. It must be short, and return nothing that reads the store later."""
        return await self._run(lambda: query(self._loop.store))

    async def alerts_past(self, number: int) -> int:
        """Wait until the log goes past an alert. Returns the number of its last."""
        async with self._committed:
            await self._committed.wait_for(lambda: self._last_alert > number)
            return self._last_alert

    def close(self) -> None:
        self._thread.shutdown()

    async def _run(self, work: Callable[[], Result]) -> Result:
        return await asyncio.get_running_loop().run_in_executor(self._thread, work)
