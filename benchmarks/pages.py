"""How long the dashboard's pages take to be served from a large store.

    python benchmarks/pages.py DATA [--filled DIR]

The store is filled as in live.py, and served by `topicwire serve`. Each address is fetched once, so that no cache of
that page is warm: the largest and the hottest topics and stories, and their names and labels as queries.
"""

import argparse
import os
import shutil
import subprocess
import tempfile
import time
from pathlib import Path
from statistics import median
from urllib.parse import urlencode

import httpx
from live import TOPICWIRE, fill

from topicwire import Client, Reader, SubscriptionSpec, owner

EACH = 30  # of the largest, and of the hottest


def addresses(state: Path) -> dict[str, list[str]]:
    with Reader(state) as reader:
        topics, stories, held = reader.topics(), reader.stories(least_reports=3), reader.status()
    topics, stories = (
        list({row.id: row for row in rows[:EACH] + sorted(rows, key=lambda row: -row.reports)[:EACH]}.values())
        for rows in (topics, stories)
    )
    largest = [max(row.reports for row in rows) for rows in (topics, stories)]
    print(f"{held.articles:,} articles, {held.topics:,} topics, {held.alerts:,} alerts.", end=" ")
    print(f"The largest topic has {largest[0]:,} reports, and the largest story {largest[1]:,}.")
    names = list(dict.fromkeys(name for topic in topics for name in topic.names[:1]))
    return {
        "topic": [f"/topics/{topic.id}" for topic in topics],
        "story": [f"/stories/{story.id}" for story in stories],
        "now": ["/", "/?level=major", "/?level=minor", "/?offset=25", "/?offset=250"],
        "article": [f"/articles/{number}" for number in range(1, held.articles, held.articles // EACH)],
        "hierarchy": ["/topics"],
        "map": ["/map"],
        "changes": [f"/changes?since=0&level={level}" for level in ("major", "notable", "minor")],
        "search": [f"/search?{urlencode({'q': ' '.join(topic.names[:1] + topic.keywords[:1])})}" for topic in topics],
        "name": [f"/name?{urlencode({'q': name})}" for name in names],
        "subscription": [f"/subscriptions/{name}" for name in ("major", "topic", "name", "words")],
        "other": ["/feeds", "/subscriptions", "/subscribe", "/keywords"],
    }


def cpu_seconds(pid: int) -> float:
    """The server's own work, which other programs on the machine do not inflate. Linux only."""
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def measure(state: Path, pages: dict[str, list[str]]) -> None:
    found = owner.find(state)
    assert found
    with Client(found.url, found.token) as client:
        [topic] = client.topics(1)
        client.subscribe(SubscriptionSpec("major"))
        client.subscribe(SubscriptionSpec("topic", topics=(topic.id,)))
        client.subscribe(SubscriptionSpec("name", names=("Texaco",)))
        client.subscribe(SubscriptionSpec("words", words=("crude oil",)))
    with httpx.Client(base_url=found.url, trust_env=False, timeout=None) as http:
        http.get("/search?q=first+small+search").raise_for_status()  # waits for the index and for the server's warm-up
        print(f"{'milliseconds':14}{'pages':>6}{'median':>8}{'most':>8}{'most CPU':>10}")
        for kind, paths in pages.items():
            times, work = [], []
            for path in paths:
                before = cpu_seconds(found.pid)
                times.append(1000 * http.get(path).raise_for_status().elapsed.total_seconds())
                work.append(1000 * (cpu_seconds(found.pid) - before))
            figures = f"{len(times):6}{median(times):8.0f}{max(times):8.0f}{max(work):10.0f}"
            print(f"{kind:14}{figures}  {paths[times.index(max(times))]}")
    print(f"Load average: {os.getloadavg()[0]:.1f}, on {os.cpu_count()} cores")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--filled", type=Path, help="keep the filled store here, for the next time")
    parser.add_argument("--stored", type=int, default=100_000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        filled, state = options.filled or Path(folder, "filled"), Path(folder, "state")
        if not filled.exists():
            fill(options.data, filled, options.stored)
        with Reader(filled) as reader:
            reader.search("index")  # built once, and kept with the store
        shutil.copytree(filled, state)
        pages = addresses(state)
        command = [*TOPICWIRE, "serve", "--state", str(state), "--listen", "127.0.0.1:0"]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as service:
            try:
                assert service.stderr and any("Ready at" in line for line in service.stderr)
                time.sleep(2)
                measure(state, pages)
            finally:
                service.terminate()


if __name__ == "__main__":
    main()
