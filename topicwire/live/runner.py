"""The life of `topicwire run`: start, follow the settings, and stop on a signal or when any part dies."""

import asyncio
import gc
import logging
import os
import signal
import socket
import sys
from collections.abc import Callable, Coroutine, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from ipaddress import ip_address
from pathlib import Path
from typing import Any

import uvicorn
from msgspec.structs import asdict

from state.errors import TopicwireError
from state.subscriptions import SubscriptionSpec
from stream import logs
from stream.delivery.receivers import Terminal
from topicwire import owner
from topicwire.api.app import build
from topicwire.live import disk
from topicwire.live.service import Service
from topicwire.live.sources import Sources, resolve
from topicwire.live.subscriptions import configured
from topicwire.settings import Settings, load

RELOADABLE = {"sources", "feeds", "subscriptions", "terminal", "level", "webhooks", "webhook_secret"}
RELOAD_SECONDS = 1.0
GRACE_SECONDS = 10
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Plan:
    """The settings, with all the files that they name read."""

    settings: Settings
    sources: Sources
    subscriptions: list[SubscriptionSpec]
    files: list[Path]

    @classmethod
    def read(cls, config: Path | None, flags: Mapping[str, Any]) -> "Plan":
        settings = load(config, flags)
        sources = resolve(settings)
        watch_lists = [Path(given.watch_list) for given in settings.subscriptions if given.watch_list]
        return cls(settings, sources, configured(settings), [*filter(None, [config]), *sources.lists, *watch_lists])


def run(config: Path | None, flags: Mapping[str, Any], state: Path, terminal: Terminal) -> None:
    """Returns after a clean stop. `state` serves if neither the flags nor the file name a folder."""
    plan = Plan.read(config, flags)
    logs.configure(plan.settings.log_format, plan.settings.log_level)
    sys.setswitchinterval(0.0005)  # a request takes the interpreter from the desk many times over
    gc.set_threshold(5_000, 10, 1_000)  # short pauses matter more here than few

    async def main() -> None:
        with _listen(plan.settings) as listener:
            service = Service(Path(plan.settings.state or state).expanduser(), plan.settings, terminal)
            try:
                await Runner(service, plan, lambda: Plan.read(config, flags)).run(listener)
            finally:
                await service.close()

    asyncio.run(main())
    log.info("Stopped.")


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """Left to the runner, which has more than the server to stop."""
        yield


class Runner:
    def __init__(self, service: Service, plan: Plan, reread: Callable[[], Plan]) -> None:
        self._service = service
        self._plan = plan
        self._reread = reread
        self._tasks: set[asyncio.Task[None]] = set()
        self._sources: dict[str, asyncio.Task[None]] = {}
        self._asked_to_reload = False
        self._failure = ""

    async def run(self, listener: socket.socket) -> None:
        service, loop, url = self._service, asyncio.get_running_loop(), _url_of(listener)
        for number in (signal.SIGTERM, signal.SIGINT):
            loop.add_signal_handler(number, self._stop, number)
        loop.add_signal_handler(signal.SIGHUP, setattr, self, "_asked_to_reload", True)
        server = _Server(
            uvicorn.Config(
                build(service),
                lifespan="off",
                ws="none",
                log_config=None,
                access_log=False,
                server_header=False,
                proxy_headers=False,
                timeout_graceful_shutdown=GRACE_SECONDS,
            )
        )
        with owner.announced(service.state, owner.Owner(url, service.operator_token, os.getpid())):
            await self._configure(self._plan)  # before any article: a new receiver starts at the end of the log
            serving = self._start("the HTTP server", server.serve([listener]))
            self._start("the start", self._begin(url), may_end=True)
            await service.stopping.wait()
            server.should_exit = True
            await asyncio.wait([serving])
            for task in self._tasks:
                task.cancel()
            await asyncio.gather(*self._tasks, return_exceptions=True)
        if self._failure:
            raise TopicwireError(self._failure)

    async def _begin(self, url: str) -> None:
        service = self._service
        log.info("Loading the models (a first run also compiles). Store: %s", service.state)
        await service.warm_up()
        gc.freeze()  # or each full collection would stop everything to walk the models and the window
        self._start("the desk", service.engine.run())
        self._start("delivery", service.delivery.run())
        self._start("the feeds", service.feeds.run())
        least = service.settings.low_disk_mb * 1_000_000
        self._start("the disk watch", disk.watch(service.state, least, service.delivery.tell_operator))
        self._follow(self._plan.sources)
        self._start("the settings watch", self._watch_settings())
        feeds = len(await service.feeds.list())
        service.started = True
        log.info("Ready at %s, with %d %s.", url, feeds, "feed" if feeds == 1 else "feeds", extra={"url": url})

    async def _configure(self, plan: Plan) -> None:
        await self._service.delivery.configure(plan.subscriptions)
        await self._service.feeds.configure(plan.sources.feeds)

    def _follow(self, sources: Sources) -> None:
        for name in self._sources.keys() - sources.tasks.keys():
            self._sources.pop(name).cancel()
        for name, source in sources.tasks.items():
            if name not in self._sources:
                self._sources[name] = self._start(f"the {name}", source(self._service.engine), may_end=True)

    async def _watch_settings(self) -> None:
        applied = earlier = _stamps(self._plan.files)
        while True:
            await asyncio.sleep(RELOAD_SECONDS)
            stamps = _stamps(self._plan.files)
            if self._asked_to_reload or stamps == earlier != applied:  # changed, and no longer being written
                self._asked_to_reload, applied = False, stamps
                await self._reload()
            earlier = stamps

    async def _reload(self) -> None:
        try:
            plan = await asyncio.to_thread(self._reread)
            await self._configure(plan)
        except TopicwireError as error:
            log.error("The new settings are not in use. %s", error)
            return
        self._plan = plan
        self._follow(plan.sources)
        running = asdict(self._service.settings)
        if fixed := [
            key for key, value in asdict(plan.settings).items() if key not in RELOADABLE and value != running[key]
        ]:
            log.warning("A change to %s takes a restart.", ", ".join(fixed))
        log.info("Read the settings again.")

    def _start(self, name: str, work: Coroutine[Any, Any, None], may_end: bool = False) -> asyncio.Task[None]:
        """A part that dies takes the process with it: half a service would lose news in silence."""

        def ended(task: asyncio.Task[None]) -> None:
            self._tasks.discard(task)
            error = None if task.cancelled() else task.exception()
            if error is None and (may_end or self._service.stopping.is_set()):
                return
            cause = str(error) if isinstance(error, TopicwireError) else "The log says why."
            log.critical("Stopping, because %s has failed.", name, exc_info=error)
            self._failure = self._failure or f"Stopped, because {name} has failed. {cause}"
            self._service.stopping.set()

        task = asyncio.create_task(work, name=name)
        self._tasks.add(task)
        task.add_done_callback(ended)
        return task

    def _stop(self, number: signal.Signals) -> None:
        log.info("Stopping on %s.", number.name)
        self._service.stopping.set()
        # A second one ends the process at once, which the store survives.
        asyncio.get_running_loop().remove_signal_handler(number)
        signal.signal(number, signal.SIG_DFL)


def _listen(settings: Settings) -> socket.socket:
    host, port = settings.address
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET, backlog=2048
        )
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else "the name is not known"
        raise TopicwireError(
            f"Cannot listen on {settings.listen}: {cause.lower()}; choose another with --listen."
        ) from None
    # Connections inherit it. asyncio sets it only on its own sockets, and a reply would wait 40 ms for an ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    if ip_address(host).is_unspecified:
        host = "::1" if ":" in host else "127.0.0.1"
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def _stamps(files: list[Path]) -> list[int | None]:
    stamps: list[int | None] = []
    for file in files:
        try:
            stamps.append(file.stat().st_mtime_ns)
        except OSError:
            stamps.append(None)
    return stamps
