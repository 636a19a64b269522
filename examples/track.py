"""Add three reports of one (fictional) event, hear the alerts, and query the result."""

from tempfile import TemporaryDirectory

import topicwire

REPORTS = [
    ("09:00", "Harbour Post", "Ferry capsizes off Port Selwyn, passengers rescued"),
    ("09:20", "Coast Radio", "Divers search ferry that capsized off Port Selwyn"),
    ("10:05", "Daily Ledger", "Port Selwyn ferry capsize: passengers tell of escape"),
]

with TemporaryDirectory() as folder, topicwire.Tracker(folder) as tracker:
    for number, (time, source, title) in enumerate(REPORTS):
        article = {"id": number, "published": f"2024-03-04T{time}Z", "source": source, "title": title}
        for alert in tracker.add(article):
            print(f"{alert.type} ({alert.data.level}): {alert.data.title}. {alert.data.reason}")

    for story in tracker.stories():
        print(f"Story {story.id} has {story.reports} reports, about {', '.join(story.names)}.")
