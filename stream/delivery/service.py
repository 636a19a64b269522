"""Subscriptions and their delivery, as the command line and the HTTP API use them."""

import asyncio
import builtins
import logging
import re
from collections.abc import Sequence
from functools import partial
from itertools import islice
from typing import NamedTuple, get_args
from uuid import uuid4

import msgspec
from msgspec.structs import replace

from operators.admission.identity import digest
from operators.lin.beats import beat_name, roll
from operators.subscriptions.interest import Interest
from operators.subscriptions.pacing import Pace
from operators.subscriptions.subscribers import subscriptions
from state.errors import NotFoundError, TopicwireError
from state.inputs import Input, Subscribe, Unsubscribe
from state.store import Store
from state.subscriptions import (
    DEFAULT,
    Cursor,
    ReceiverState,
    Subscription,
    SubscriptionSpec,
    SubscriptionView,
    Trial,
    Verdict,
)
from stream.delivery import history
from stream.delivery.addresses import Receivers, address_of
from stream.delivery.atom import atom_feed
from stream.delivery.courier import Courier, cursors
from stream.delivery.fleet import Fleet
from stream.delivery.messages import Event, Render, own_event, rendered
from stream.delivery.receivers import Receiver, Terminal, Undelivered
from stream.engine import Engine
from stream.net.client import Http

ATOM_ENTRIES = 50
ATOM_SEARCHED = 10_000  # the latest alerts
log = logging.getLogger(__name__)


class _Checked(NamedTuple):
    subscription: Subscription
    interest: Interest
    receivers: Sequence[Receiver]


class Delivery:
    """Only sending needs `run`. `terminal` is a callback for each event, or a stream for lines of text."""

    def __init__(self, engine: Engine, http: Http, render: Render, terminal: Terminal = None) -> None:
        self._engine, self._render = engine, render
        self._receivers = Receivers(http, terminal, engine.clock)
        self._fleet = Fleet(engine, render, self.tell_operator)
        self._subscriptions: dict[str, Subscription] = {}
        self._interests: dict[str, Interest] = {}
        self._loaded = False

    async def run(self) -> None:
        """Deliver until cancelled, then save the cursors."""
        await self._load()
        await self._fleet.run()

    async def add(self, spec: SubscriptionSpec, trusted: bool) -> SubscriptionView:
        await self._load()
        checked = await self._check(spec, trusted, configured=False)
        await self._engine.read(lambda store: [store.topic(topic).number for topic in spec.topics])
        beats = await self._engine.read(lambda store: set(roll(store)))
        if unknown := [beat for beat in spec.beats if beat_name(beat) not in beats]:
            raise NotFoundError(f"There is no beat {unknown[0]!r}.")
        async with self._fleet.writing:
            if spec.name in self._subscriptions:
                raise TopicwireError(f"There is already a subscription {spec.name!r}; remove it first.")
            await self._change([checked], [])
        return self._view(spec.name)

    async def remove(self, name: str) -> None:
        if (await self._find(name))[0].configured:
            raise TopicwireError(f"The subscription {name!r} comes from the flags or settings; remove it there.")
        async with self._fleet.writing:
            await self._change([], [name])

    async def configure(self, specs: Sequence[SubscriptionSpec]) -> None:
        """Make these the operator's subscriptions, all or none. A receiver that stays keeps its cursor."""
        await self._load()
        names = [spec.name for spec in specs]
        if twice := [name for name in names if names.count(name) > 1]:
            raise TopicwireError(f"Two subscriptions are named {twice[0]!r}.")
        checked = [await self._check(spec, trusted=True, configured=True) for spec in specs]
        async with self._fleet.writing:
            gone = [name for name, one in self._subscriptions.items() if one.configured and name not in names]
            await self._change(checked, gone)

    async def resume(self, name: str) -> None:
        """Enable its receivers again, and retry at once."""
        await self._find(name)
        for courier in self._fleet.of(name):
            courier.resume()
        await self._fleet.save()

    async def list(self) -> builtins.list[SubscriptionView]:
        await self._load()
        await self._fleet.catch_up()
        return [self._view(name) for name in sorted(self._subscriptions)]

    async def preview(self, spec: SubscriptionSpec, limit: int = 20) -> history.Preview:
        """What it would have been sent lately. Nothing is stored."""
        return await history.preview(self._engine, self._render, await asyncio.to_thread(Interest, spec), limit)

    async def why_not(self, article: str | int, name: str, source: str = "") -> Verdict:
        subscription, interest = await self._find(name)
        couriers = self._fleet.of(name)
        await self._fleet.catch_up()

        def judge(store: Store) -> tuple[Verdict, str, builtins.list[Courier]]:
            entry = history.entry_of(store, article, source)
            untold = [courier for courier in couriers if not courier.was_told(store, entry.number)]
            return history.why_not(store, entry, subscription, interest), entry.state, untold

        verdict, state, untold = await self._engine.read(judge)
        if verdict.alert is None or not verdict.delivered:
            return verdict
        for courier in couriers:
            if any(number == verdict.alert for number, _ in courier.waiting):
                view = courier.view()
                reason = courier.decision().reason if view.state == "held" else view.state.replace("ok", "queued")
                detail = f"Alert {verdict.alert} waits for {view.to}. {view.detail}".strip()
                return Verdict(False, reason, detail, verdict.alert)
        if untold and state != "live":
            return Verdict(False, state, history.REASONS[state], verdict.alert)
        return verdict

    async def send_test(self, name: str) -> builtins.list[Trial]:
        """One attempt at each receiver, whatever its hours. One that takes it is resumed."""
        await self._find(name)
        if not (couriers := self._fleet.of(name)):
            raise TopicwireError(f"The subscription {name!r} has no receiver.")
        event = own_event("test", f"test-{uuid4().hex}", self._engine.clock(), f"A test of the subscription {name}")

        async def attempt(courier: Courier) -> Trial:
            try:
                if courier.receiver is None:
                    raise Undelivered("Its address is in the settings, which have not been read.")
                await courier.receiver.send(event)
            except (Undelivered, TopicwireError) as failure:
                return Trial(courier.address.label, False, str(failure))
            courier.resume()
            return Trial(courier.address.label, True, "It was taken.")

        trials = await asyncio.gather(*map(attempt, couriers))
        await self._fleet.save()
        return trials

    async def tell_operator(self, message: str) -> None:
        """Through the subscriptions marked `operator`, else the default one. It neither waits nor needs the disk."""
        await self._load()
        log.info("For the operator: %s", message)
        names = [name for name, one in self._subscriptions.items() if one.spec.operator] or [DEFAULT]
        couriers = [courier for name in names for courier in self._fleet.of(name) if not courier.cursor.disabled]
        for courier in {courier.address.key: courier for courier in couriers}.values():
            courier.note(message)

    async def following(self, name: str, after: int) -> tuple[builtins.list[Event], int]:
        """Its part of the next stretch of the log, and the number of the last alert looked at."""
        subscription, interest = await self._find(name)

        def read(store: Store) -> tuple[builtins.list[Event], int]:
            alerts = [*islice(store.alerts.scan(max(after, 0) + 1), history.STEP)]
            wanted = [alert for alert in alerts if history.is_for(store, alert, subscription, interest)]
            events = [rendered(self._render, store, alert) for alert in wanted]
            store.trim()
            return events, alerts[-1].number if alerts else after

        return await self._engine.read(read)

    async def atom(self, name: str, url: str) -> bytes:
        """Its latest alerts as a feed whose own address is `url`."""
        return atom_feed(f"topicwire: {name}", url, await self.latest(name, ATOM_ENTRIES, ATOM_SEARCHED, ATOM_SEARCHED))

    async def latest(self, name: str, most: int, searched: int, reread: int) -> builtins.list[Event]:
        """Its alerts among the log's last so many, newest first.

        Those from before it was made must be judged now. If that takes reading their articles, only `reread` are.
        """
        subscription, interest = await self._find(name)

        def wanted(start: int, store: Store) -> builtins.list[int]:
            alerts = islice(store.alerts.scan(start, backwards=True), min(history.STEP, start - earliest))
            numbers = [alert.number for alert in alerts if history.is_for(store, alert, subscription, interest)]
            store.trim()
            return numbers

        end = await self._engine.read(lambda store: store.head.alerts)
        found: builtins.list[int] = []
        earliest = max(end - searched, subscription.since - reread if interest.reads_articles else 0, 0)
        for start in range(end, earliest, -history.STEP):
            found += await self._engine.read(partial(wanted, start))
            if len(found) >= most:
                break
        return await self._engine.read(
            lambda store: [rendered(self._render, store, store.alerts[number]) for number in found[:most]]
        )

    async def _check(self, spec: SubscriptionSpec, trusted: bool, configured: bool) -> _Checked:
        if not re.fullmatch(r"\w[\w .-]{0,63}", spec.name):
            raise TopicwireError("A subscription's name is up to 64 letters, digits, spaces, dots and hyphens.")
        try:
            Pace(spec)
            interest = await asyncio.to_thread(Interest, spec)
            addresses = [*dict.fromkeys(map(address_of, spec.to))]
            receivers = [self._receivers.at(address.url, spec.secret, trusted) for address in addresses]
            for receiver in receivers:
                await receiver.check()
        except TopicwireError as error:
            raise TopicwireError(f"Subscription {spec.name}: {error}") from None
        if configured:
            spec, addresses = replace(spec, secret=""), [replace(address, url="") for address in addresses]
        return _Checked(Subscription(replace(spec, to=()), (*addresses,), trusted, configured), interest, receivers)

    async def _change(self, checked: Sequence[_Checked], removed: Sequence[str]) -> None:
        """One commit. New cursors start where the log ends in it."""
        fleet = self._fleet
        end, articles = await self._engine.read(lambda store: (store.head.alerts, store.head.entries))
        records = []
        for subscription, *_ in checked:
            old = self._subscriptions.get(subscription.spec.name)
            since = (old.since, old.since_article) if old else (end, articles)
            records.append(replace(subscription, since=since[0], since_article=since[1]))
        keys = {digest((one.spec.name, address.key)) for one in records for address in one.addresses}
        names = [*removed, *(one.spec.name for one in records)]
        leaving = [courier for name in names for courier in fleet.of(name) if courier.key not in keys]
        started: dict[int, int] = dict.fromkeys(keys - fleet.couriers.keys(), 0)

        def move_cursors(store: Store) -> None:
            for courier in leaving:
                cursors(store).remove(courier.key)
            for key in started:
                started[key] = store.head.alerts
                cursors(store).put(key, Cursor(store.head.alerts, store.head.alerts))

        inputs: builtins.list[Input] = [Unsubscribe(name) for name in removed]
        inputs += [Subscribe(one) for one in records if one != self._subscriptions.get(one.spec.name)]
        if inputs:
            await self._engine.apply(inputs, move_cursors)
        for courier in leaving:
            fleet.dismiss(courier)
        for name in removed:
            self._subscriptions.pop(name, None)
            self._interests.pop(name, None)
        for record, (_, interest, receivers) in zip(records, checked, strict=True):
            spec = record.spec
            self._subscriptions[spec.name], self._interests[spec.name] = record, interest
            for address, receiver in zip(record.addresses, receivers, strict=True):
                if (key := digest((spec.name, address.key))) in started:
                    fleet.enlist(Courier(fleet.depot, spec, address, receiver, Cursor(started[key], started[key])))
                else:
                    fleet.couriers[key].follow(spec, receiver)

    async def _load(self) -> None:
        def read(store: Store) -> builtins.list[tuple[Subscription, builtins.list[Cursor]]]:
            return [
                (one, [replace(cursors(store)[digest((one.spec.name, address.key))]) for address in one.addresses])
                for one in subscriptions(store).scan()
            ]

        if self._loaded:
            return
        stored = await self._engine.read(read)
        if self._loaded:  # by another caller meanwhile
            return
        self._loaded = True
        for one, positions in stored:
            self._subscriptions[one.spec.name] = one
            for address, cursor in zip(one.addresses, positions, strict=True):
                receiver = self._receivers.at(address.url, one.spec.secret, one.trusted) if address.url else None
                self._fleet.enlist(Courier(self._fleet.depot, one.spec, address, receiver, cursor))

    async def _find(self, name: str) -> tuple[Subscription, Interest]:
        await self._load()
        if (subscription := self._subscriptions.get(name)) is None:
            raise NotFoundError(f"There is no subscription {name!r}.")
        if name not in self._interests:
            self._interests[name] = Interest(subscription.spec)
        return subscription, self._interests[name]

    def _view(self, name: str) -> SubscriptionView:
        subscription = self._subscriptions[name]
        receivers = [courier.view() for courier in self._fleet.of(name)]
        settings = msgspec.to_builtins(replace(subscription.spec, secret="", watch=()))
        del settings["name"]
        return SubscriptionView(
            name=name,
            state=max((one.state for one in receivers), key=get_args(ReceiverState).index, default="ok"),
            backlog=max((one.backlog for one in receivers), default=0),
            configured=subscription.configured,
            watched=len(subscription.spec.watch),
            settings=settings,
            receivers=receivers,
        )
