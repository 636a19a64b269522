"""Latency of a running service: from POST to webhook, of queries under that load, and of query commands.

    python benchmarks/live.py DATA [--filled DIR]

The store is filled from the streams in DATA, repeated with their letters swapped until there are enough. The load is
articles of reuters87 that were kept out of it, one a request, sent on a fixed schedule whatever the replies do.
Latencies count from the scheduled time. The webhook takes every alert, and a match for every so many articles.
"""

import argparse
import asyncio
import gc
import gzip
import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from itertools import count, cycle, islice
from pathlib import Path
from typing import Any

from topicwire import Client, SubscriptionSpec, Tracker, owner

FILLERS = ("world", "headlines", "bursts", "incidents", "politics", "timelines", "lookalikes", "reuters87")
HELD_OUT = 12_000
DAYS = 30
CONSONANTS = "bcdfghjklmnpqrstvwxz"
COMMANDS = ("status", "topics", "stories", "alerts", "topic {topic}", "story {story}", "feeds", "subscriptions")
TOPICWIRE = [sys.executable, "-m", "topicwire"]
Fields = dict[str, Any]


def stream(data: Path, name: str) -> list[Fields]:
    with gzip.open(data / "streams" / f"{name}.jsonl.gz") as lines:
        return [
            fields
            for fields in map(json.loads, lines)
            if f"{fields.get('title') or ''}{fields.get('body') or ''}".strip()
        ]


def fillers(data: Path) -> Iterator[Fields]:
    for edition in count():
        turned = CONSONANTS[edition:] + CONSONANTS[:edition]
        letters = str.maketrans(CONSONANTS + CONSONANTS.upper(), turned + turned.upper())
        for name in FILLERS:
            for fields in stream(data, name)[: -HELD_OUT if name == "reuters87" else None]:
                text = {key: (fields.get(key) or "").translate(letters) for key in ("title", "body")}
                yield fields | text | {"id": f"{name}-{edition}-{fields['id']}", "url": None}


def fill(data: Path, state: Path, articles: int) -> None:
    start, gap = time.time() - DAYS * 86_400, DAYS * 86_400 / articles
    dated = (fields | {"published": start + nth * gap} for nth, fields in enumerate(islice(fillers(data), articles)))
    with Tracker(state) as tracker:
        while batch := list(islice(dated, 500)):
            tracker.add(batch)


class Caller:
    """HTTP at the least cost, since the load shares its cores with the service."""

    def __init__(self, port: int) -> None:
        self.port = port
        self.idle: list[tuple[asyncio.StreamReader, asyncio.StreamWriter]] = []

    async def call(self, method: str, path: str, body: bytes = b"") -> bytes:
        self.idle = [pair for pair in self.idle if not pair[0].at_eof()]
        reader, writer = self.idle.pop() if self.idle else await asyncio.open_connection("127.0.0.1", self.port)
        writer.write(
            f"{method} {path} HTTP/1.1\r\nhost: localhost\r\ncontent-length: {len(body)}\r\n\r\n".encode() + body
        )
        head, reply = await message(reader)
        assert head.startswith(b"HTTP/1.1 200"), (path, reply)
        self.idle.append((reader, writer))
        return reply


async def message(reader: asyncio.StreamReader) -> tuple[bytes, bytes]:
    head = await reader.readuntil(b"\r\n\r\n")
    return head, await reader.readexactly(int(head.lower().partition(b"content-length:")[2].split()[0]))


async def measure(state: Path, load: list[Fields], options: argparse.Namespace) -> dict[str, list[float]]:
    clock, times, chance = time.monotonic, defaultdict(list), random.Random(1)
    posted: dict[str, float] = {}
    delivered: list[tuple[str, float]] = []

    async def receive(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(asyncio.IncompleteReadError, ConnectionError, asyncio.CancelledError):
            while True:
                _, body = await message(reader)
                delivered.append((json.loads(body)["id"], clock()))
                writer.write(b"HTTP/1.1 204 No Content\r\n\r\n")

    async def post(due: float, fields: Fields) -> None:
        reply = await caller.call("POST", "/api/articles", json.dumps(fields).encode())
        times["POST acknowledged"].append(clock() - due)
        posted.update(dict.fromkeys(json.loads(reply)["alerts"], due))

    async def query(due: float, path: str) -> None:
        await caller.call("GET", path.format(topic=chance.choice(topics), story=chance.choice(stories)))
        times[f"GET {path}"].append(clock() - due)
        times["all queries"].append(clock() - due)

    async def paced(rate: float, work: Any, items: Any) -> None:
        start = clock()
        async with asyncio.TaskGroup() as group:
            for nth, item in enumerate(islice(items, int(rate * options.seconds))):
                await asyncio.sleep(start + nth / rate - clock())
                group.create_task(work(start + nth / rate, item))

    async def commands() -> None:
        for command in COMMANDS * 3:
            words, start = command.format(topic=topics[0], story=stories[0]).split(), clock()
            process = await asyncio.create_subprocess_exec(
                *TOPICWIRE, *words, "--state", state, stdout=subprocess.DEVNULL
            )
            assert await process.wait() == 0
            times[f"topicwire {command}"].append(clock() - start)

    hook = await asyncio.start_server(receive, "127.0.0.1", 0)
    url = f"http://127.0.0.1:{hook.sockets[0].getsockname()[1]}/"
    found = owner.find(state)
    assert found
    with Client(found.url, found.token) as client:
        client.subscribe(SubscriptionSpec("all", to=(url,), level="minor"))
        client.subscribe(SubscriptionSpec("some", to=(url,), types=("article.matched",), slugs=("probe",)))
        topics, stories = [topic.id for topic in client.topics(100)], [story.id for story in client.stories(100)]
    caller = Caller(int(found.url.rpartition(":")[2]))
    paths = (
        "/api/topics", "/api/topics/{topic}", "/api/stories", "/api/stories/{story}", "/api/alerts?last=20",
        "/api/articles", "/api/articles?slug=probe", "/api/status",
    )  # fmt: skip
    before = await caller.call("GET", "/metrics")
    await asyncio.gather(paced(options.rate, post, load), paced(options.queries, query, cycle(paths)))
    after = await caller.call("GET", "/metrics")
    for name in ("process_cpu_seconds_total", "topicwire_commits_total"):
        first, last = (float(text.partition(f"\n{name} ".encode())[2].split()[0]) for text in (before, after))
        print(f"{name} a second: {(last - first) / options.seconds:.2f}")
    await commands()
    times["POST to webhook"] = [arrived - posted[id] for id, arrived in delivered if id in posted]
    print(f"Delivered {len(times['POST to webhook'])} of the {len(posted)} alerts raised.")
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--filled", type=Path, help="keep the filled store here, for the next time")
    parser.add_argument("--stored", type=int, default=100_000)
    parser.add_argument("--rate", type=float, default=200, help="articles a second")
    parser.add_argument("--queries", type=float, default=20, help="a second")
    parser.add_argument("--match-every", type=int, default=10)
    parser.add_argument("--seconds", type=float, default=60)
    options = parser.parse_args()
    load = [
        {"id": f"live-{nth}", "title": fields.get("title"), "body": fields.get("body"), "source": "Reuters"}
        | ({} if nth % options.match_every else {"slug": "probe"})
        for nth, fields in enumerate(stream(options.data, "reuters87")[-HELD_OUT:])
    ]
    with tempfile.TemporaryDirectory() as folder:
        filled, state = options.filled or Path(folder, "filled"), Path(folder, "state")
        if not filled.exists():
            fill(options.data, filled, options.stored)
        # A first search builds the index.
        subprocess.run([*TOPICWIRE, "search", "news", "--state", str(filled)], capture_output=True, check=True)
        shutil.copytree(filled, state)
        os.sync()  # or the first commits would wait for the copy to reach the disk
        command, start = [*TOPICWIRE, "run", "--state", str(state), "--listen", "127.0.0.1:0"], time.monotonic()
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as service:
            try:
                assert service.stderr and any("Ready at" in line for line in service.stderr)
                print(f"Ready in {time.monotonic() - start:.1f} s. Load average before: {os.getloadavg()[0]:.1f}")
                gc.disable()  # a pause here would count against the service
                times = asyncio.run(measure(state, load, options))
            finally:
                service.terminate()
    print(f"Load average after: {os.getloadavg()[0]:.1f}, on {os.cpu_count()} cores")
    print(f"{'milliseconds':32}{'count':>7}{'median':>8}{'p99':>8}{'most':>8}")
    for name, seconds in sorted(times.items()):
        ranked = sorted(seconds)
        shown = (ranked[int(share * (len(ranked) - 1) + 0.5)] for share in (0.5, 0.99, 1))
        print(f"{name:32}{len(ranked):7}" + "".join(f"{1000 * value:8.0f}" for value in shown))


if __name__ == "__main__":
    main()
