"""What a store holds."""

from collections import Counter

from state.store import FORMAT, Store
from topicwire.queries.articles import as_time
from topicwire.views import Status


def status(store: Store) -> Status:
    head = store.head
    counts: Counter[str] = Counter()
    window = 0
    for entry in store.entries.scan():
        counts.update((entry.state, entry.role, entry.genre) if entry.state == "live" else (entry.state,))
        window += entry.position >= head.window_start
    return Status(
        state=str(store.folder),
        format=FORMAT,
        models=head.models,
        clock=as_time(head.clock.now) if head.clock.now else None,
        articles=counts["live"],
        reprints=counts["reprint"],
        rewrites=counts["rewrite"],
        routine=counts["routine"],
        roundups=counts["roundup"],
        withheld=counts["withheld"],
        killed=counts["killed"],
        stories=sum(bool(story.reports) for story in store.stories.scan()),
        topics=sum(bool(topic.recent) for topic in store.topics.scan()),
        alerts=head.alerts,
        rejects=head.rejects,
        window=window,
    )
