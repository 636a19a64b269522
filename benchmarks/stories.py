"""Story quality and `story.new`, on the five story streams. --held-out also trains without each stream in turn."""

import sys
from pathlib import Path
from statistics import mean

from scoring import STORY_STREAMS, Data, parser, row, tracked

CLUSTERING = ("bcubed_f1", "pairwise_f1")
ANNOUNCING = ("coverage", "repeats", "purity", "delay")
TOO_SMALL_TO_ANNOUNCE = "politics"  # its labelled stories have three articles at most


def table(title: str, scores: dict[str, dict[str, float]], keys: tuple[str, ...]) -> None:
    print(title)
    for name, own in scores.items():
        row(name, own, *keys)
    row("mean", {key: mean(own[key] for own in scores.values()) for key in keys})


def shipped(data: Data) -> None:
    stories, at_arrival, alerts = {}, {}, {}
    for name in STORY_STREAMS:
        first_placed = {}
        with tracked([]) as tracker:
            tracker._loop.step(_noting(data, name, tracker._store, first_placed))
            stories[name] = data.score(name, tracker, "story")
            at_arrival[name] = data.scorer.score(data.gold(name), first_placed)
            if name != TOO_SMALL_TO_ANNOUNCE:
                alerts[name] = data.score(name, tracker, "story.new")
    table("Stories", stories, CLUSTERING)
    table("Stories as placed on arrival, before later merges", at_arrival, CLUSTERING)
    table("story.new", alerts, ANNOUNCING)


def _noting(data, name, store, placed):
    for arrival in data.arrivals(name):
        yield arrival
        placed[arrival.article.id] = store.entries[store.head.entries].story


def held_out(data: Data) -> None:
    sys.path.insert(0, str(Path(__file__).parents[1]))
    from training.stories import run, train
    from training.story_streams import load_all

    streams, scores = load_all(data.folder), {}
    for name in STORY_STREAMS:
        rules = train([stream for other, some in streams.items() if other != name for stream in some])
        scores[name] = data.scorer.score(data.gold(name), run(streams[name][0], rules, [], []))
    table("Stories, with the rules trained without the stream", scores, CLUSTERING)


if __name__ == "__main__":
    options = parser(__doc__)
    options.add_argument("--held-out", action="store_true")
    arguments = options.parse_args()
    shipped(arguments.data)
    if arguments.held_out:
        held_out(arguments.data)
