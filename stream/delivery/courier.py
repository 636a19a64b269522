"""One receiver's way through the log: in order, at least once, and at its own pace."""

import asyncio
import contextlib
import logging
from collections import deque
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import islice

from msgspec.structs import replace

from operators.admission.identity import digest
from operators.subscriptions.pacing import Decision, Pace
from state.alerts import NOTICES
from state.errors import TopicwireError
from state.store import Store
from state.subscriptions import Address, Cursor, ReceiverState, ReceiverView, SubscriptionSpec
from state.table import Table
from stream.delivery.messages import Event, Render, digest_of, own_event, rendered
from stream.delivery.receivers import Receiver, Undelivered
from stream.engine import Engine

FIRST_RETRY_SECONDS = 0.5
LONGEST_RETRY_SECONDS = 300.0
FAILURES_BEFORE_TELLING = 10  # about four minutes
LONGEST_SLEEP_SECONDS = 30.0  # timers stand still while a machine is suspended
MOST_AT_ONCE = 200  # alerts rendered in one read, or folded into one digest
MOST_NOTES = 50
log = logging.getLogger(__name__)


def cursors(store: Store) -> Table[Cursor]:
    return store.shelf("cursors", Cursor)


@dataclass
class Depot:
    """What all couriers share."""

    engine: Engine
    render: Render
    tell_operator: Callable[[str], Awaitable[None]]
    save: Callable[[], Awaitable[None]]
    unsaved: asyncio.Event = field(default_factory=asyncio.Event)
    sorted_to: int = 0  # couriers have been handed their alerts up to here
    last_notice: int = 0  # among those

    def is_current(self, rendered_at: int) -> bool:
        """Whether what was rendered when the log ended there is known to show nothing withdrawn since."""
        return self.last_notice <= rendered_at and max(self.sorted_to, rendered_at) >= self.engine.last_alert


class Courier:
    def __init__(
        self, depot: Depot, spec: SubscriptionSpec, address: Address, receiver: Receiver | None, cursor: Cursor
    ) -> None:
        self.depot, self.name, self.address, self.cursor = depot, spec.name, address, cursor
        self.key = digest((spec.name, address.key))
        self.seen = cursor.alert  # all that is for it up to here is in `waiting`
        self.waiting: deque[tuple[int, float]] = deque()  # alerts, and when they came
        self.wake = asyncio.Event()
        self.changed = False
        self._told: set[int] = set()  # articles sent since the last save
        self._saving: list[int] = []
        self._trouble = ""
        self._failures = 0  # in a row
        self._retry_at = 0.0
        self._streak = 4
        self.follow(spec, receiver)

    def follow(self, spec: SubscriptionSpec, receiver: Receiver | None) -> None:
        """There is no receiver while the settings that hold its URL have not been read."""
        self.receiver = receiver
        self.pace = Pace(spec, receiver.usual_limit if receiver else 0)
        self.wake.set()

    def note(self, message: str) -> None:
        if all(message != waiting for _, waiting in self.cursor.notes):
            self.cursor.notes = [*self.cursor.notes[1 - MOST_NOTES :], (self.depot.engine.clock(), message)]
            self._touch()
            self.wake.set()

    def resume(self) -> None:
        self.cursor.disabled, self.cursor.not_before = False, 0.0
        self._trouble, self._failures, self._retry_at = "", 0, 0.0
        self._touch()
        self.wake.set()

    def was_told(self, store: Store, article: int) -> bool:
        return article in self._told or store.shelf("told", bool).find(self._told_key(article)) is not None

    def saving(self) -> Callable[[Store], None]:
        """What writes its state as of now. Call `saved` once that is committed."""
        cursor = replace(self.cursor, alert=self.waiting[0][0] - 1 if self.waiting else self.seen)
        self.cursor.alert, self.changed = cursor.alert, False
        told = self._saving = list(self._told)

        def write(store: Store) -> None:
            cursors(store).put(self.key, cursor)
            for article in told:
                store.shelf("told", bool).put(self._told_key(article), True)

        return write

    def saved(self) -> None:
        self._told.difference_update(self._saving)

    def decision(self) -> Decision:
        return self.pace.decide(self.depot.engine.clock(), self.waiting[0][1], len(self.waiting), self.cursor.sent)

    def view(self) -> ReceiverView:
        cursor = self.cursor
        state: ReceiverState = "ok"
        detail = self._trouble
        if cursor.disabled:
            state, detail = "disabled", "It answered that it is gone; its alerts wait until it is resumed."
        elif self._trouble:
            state = "failing"
        elif self.waiting and (decision := self.decision()).until:
            until = datetime.fromtimestamp(decision.until, self.pace.zone)
            state, detail = "held", f"Held until {until:%Y-%m-%d %H:%M:%S %Z} ({decision.reason})."
        last = None if cursor.last_sent is None else datetime.fromtimestamp(cursor.last_sent, UTC)
        backlog = len(self.waiting)
        return ReceiverView(self.address.label, state, detail, backlog, cursor.delivered, cursor.failures, last)

    async def run(self) -> None:
        while True:
            self.wake.clear()
            try:
                pause = await self._step()
            except Undelivered as failure:
                await self._failed(failure)
            except Exception as error:  # whatever goes wrong with one receiver must not end the others
                cause = str(error) if isinstance(error, TopicwireError) else f"{type(error).__name__} was raised."
                await self._failed(Undelivered(cause))
            else:
                if pause != 0:
                    with contextlib.suppress(TimeoutError):
                        async with asyncio.timeout(pause and min(pause, LONGEST_SLEEP_SECONDS)):
                            await self.wake.wait()

    async def _step(self) -> float | None:
        """Send what may go now. Returns the seconds until more may, or None if that takes a wake."""
        cursor, now = self.cursor, self.depot.engine.clock()
        if cursor.disabled or self.receiver is None or not (cursor.notes or self.waiting):
            return None
        if (pause := max(cursor.not_before - now, self._retry_at - asyncio.get_running_loop().time())) > 0:
            return pause
        if not self.depot.engine.standing.may_deliver():
            return FIRST_RETRY_SECONDS
        if cursor.notes:
            moment, message = note = cursor.notes[0]
            await self._send(own_event("operator", f"operator-{digest(note):032x}", moment, message), [])
            cursor.notes = [other for other in cursor.notes if other != note]
            return 0
        decision = self.decision()
        if decision.until:
            return decision.until - now
        if decision.reason == "fold" or cursor.folded >= self.waiting[0][0]:
            await self._send_digest()
        else:
            await self._send_singly()
        return 0

    async def _send_singly(self) -> None:
        """A read waits its turn at the desk, so one renders twice as many as the last could be used for."""
        numbers = [number for number, _ in islice(self.waiting, min(max(2 * self._streak, 1), MOST_AT_ONCE))]
        rendered_at, events = await self.depot.engine.read(lambda store: self._render(store, numbers))
        usual, self._streak = self._streak, 0
        for number in numbers:
            if number in events:
                await self._send(*events[number])
                self._count()
            self.waiting.popleft()
            self._streak += 1
            self._touch()
            if not (self.waiting and self.depot.is_current(rendered_at) and self.decision().reason == "send"):
                break
        self._streak = max(self._streak, usual * 7 // 8, 4)

    async def _send_digest(self) -> None:
        cursor, engine = self.cursor, self.depot.engine
        numbers = [number for number, _ in islice(self.waiting, MOST_AT_ONCE)]
        if cursor.folded < numbers[0]:
            cursor.folded = numbers[-1]
            self._touch()
            await self.depot.save()
        numbers = [number for number in numbers if number <= cursor.folded]
        _, events = await engine.read(lambda store: self._render(store, numbers))
        if events:
            alerts = [event for event, _ in events.values()]
            id = f"digest-{numbers[0]}-{numbers[-1]}-{digest(self.name) >> 96:08x}"
            shown = [article for _, articles in events.values() for article in articles]
            await self._send(digest_of(alerts, id, self.waiting[len(numbers) - 1][1], self.name), shown)
            self._count()
        for _ in numbers:
            self.waiting.popleft()
        self._touch()

    def _render(self, store: Store, numbers: list[int]) -> tuple[int, dict[int, tuple[Event, list[int]]]]:
        """The log's end, and the alerts that still have something to tell this receiver, with their articles."""
        events: dict[int, tuple[Event, list[int]]] = {}
        shown: set[int] = set()
        for alert in map(store.alerts.__getitem__, numbers):
            articles = [number for number in alert.articles if store.entries[number].state == "live"]
            if alert.type in NOTICES and not any(one in shown or self.was_told(store, one) for one in alert.former):
                continue
            if articles or alert.type == "article.retracted":
                events[alert.number] = rendered(self.depot.render, store, alert), articles
                shown.update(articles)
        store.trim()
        return store.head.alerts, events

    async def _send(self, event: Event, articles: list[int]) -> None:
        assert self.receiver is not None
        standing = self.depot.engine.standing
        if not standing.may_deliver():
            raise Undelivered("This worker may have lost its desk.")
        doubtful = True  # as when we are stopped in the middle
        try:
            await self.receiver.send(event | {"source": standing.source})
        except Undelivered as failure:
            doubtful = failure.doubtful
            raise
        finally:
            self._told.update(articles if doubtful else ())
            self._touch()
        self._trouble, self._failures = "", 0
        self.cursor.delivered += 1
        self.cursor.last_sent = self.depot.engine.clock()

    def _count(self) -> None:
        if self.pace.limit:
            self.cursor.sent = [*self.cursor.sent, self.depot.engine.clock()][-self.pace.limit :]

    async def _failed(self, failure: Undelivered) -> None:
        cursor, who = self.cursor, f"The receiver {self.address.label} of the subscription {self.name}"
        if str(failure) != self._trouble:
            log.warning("%s failed. %s", who, failure)
        pause = min(FIRST_RETRY_SECONDS * 2 ** min(self._failures, 20), LONGEST_RETRY_SECONDS)
        self._retry_at = asyncio.get_running_loop().time() + pause
        self._trouble = str(failure)
        self._failures += 1
        cursor.failures += 1
        cursor.not_before, cursor.disabled = self.depot.engine.clock() + failure.wait, failure.gone
        self._touch()
        if failure.gone:
            await self.depot.tell_operator(f"{who} is disabled. {failure}")
        elif self._failures == FAILURES_BEFORE_TELLING:
            await self.depot.tell_operator(f"{who} keeps failing. {failure}")

    def _touch(self) -> None:
        self.changed = True
        self.depot.unsaved.set()

    def _told_key(self, article: int) -> int:
        return digest((self.name, self.address.key, self.cursor.since, article))
