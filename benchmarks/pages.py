"""How long the dashboard's pages take to be served from a large store.

    python benchmarks/pages.py DATA [--filled DIR]

The store is filled by editions.py, and served by `topicwire serve`. Each address is fetched once, so that no cache of
that page is warm: the largest and the hottest topics and stories, and their names and labels as queries.
"""

import shutil
import tempfile
from pathlib import Path
from statistics import median
from urllib.parse import urlencode

import httpx
from editions import fill
from measuring import cpu_seconds, machine, served
from scoring import parser

from topicwire import Client, Reader, SubscriptionSpec

EACH = 30  # of the largest, and of the hottest


def addresses(state: Path, each: int) -> dict[str, list[str]]:
    with Reader(state) as reader:
        topics, stories, held = reader.topics(), reader.stories(least_reports=3), reader.status()
    topics, stories = (
        list({row.id: row for row in rows[:each] + sorted(rows, key=lambda row: -row.reports)[:each]}.values())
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
        "article": [f"/articles/{number}" for number in range(1, held.articles, held.articles // each)],
        "hierarchy": ["/topics"],
        "map": ["/map"],
        "changes": [f"/changes?since=0&level={level}" for level in ("major", "notable", "minor")],
        "search": [f"/search?{urlencode({'q': ' '.join(topic.names[:1] + topic.keywords[:1])})}" for topic in topics],
        "name": [f"/name?{urlencode({'q': name})}" for name in names],
        "subscription": [f"/subscriptions/{name}" for name in ("major", "topic", "name", "words")],
        "other": ["/feeds", "/subscriptions", "/subscribe", "/keywords"],
    }


def measure(state: Path, each: int) -> None:
    pages = addresses(state, each)
    with served(state, "serve") as service, httpx.Client(base_url=service.url, trust_env=False, timeout=None) as http:
        with Client(service.url, service.token) as client:
            [topic] = client.topics(1)
            client.subscribe(SubscriptionSpec("major"))
            client.subscribe(SubscriptionSpec("topic", topics=(topic.id,)))
            client.subscribe(SubscriptionSpec("name", names=("Texaco",)))
            client.subscribe(SubscriptionSpec("words", words=("crude oil",)))
        http.get("/search?q=first+small+search").raise_for_status()  # waits for the index
        service.settle()
        print(f"{'milliseconds':14}{'pages':>6}{'median':>8}{'most':>8}{'most CPU':>10}")
        for kind, paths in pages.items():
            times, work = [], []
            for path in paths:
                before = cpu_seconds(service.pid)
                times.append(1000 * http.get(path).raise_for_status().elapsed.total_seconds())
                work.append(1000 * (cpu_seconds(service.pid) - before))
            figures = f"{len(times):6}{median(times):8.0f}{max(times):8.0f}{max(work):10.0f}"
            print(f"{kind:14}{figures}  {paths[work.index(max(work))]}", flush=True)


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--filled", type=Path, help="keep the filled store here, for the next time")
    arguments.add_argument("--stored", type=int, default=100_000)
    options = arguments.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        fill(options.data, filled := options.filled or Path(folder, "filled"), options.stored)
        measure(shutil.copytree(filled, Path(folder, "state")), EACH)
    print(machine())


if __name__ == "__main__":
    main()
