"""The geometry of the drawings. Templates turn it into SVG, so every label passes through their escaping."""

from collections.abc import Mapping, Sequence
from datetime import date, timedelta
from math import ceil, sqrt
from typing import NamedTuple

from topicwire.dashboard.places import MAP_WIDTH, Place, locate, project
from topicwire.queries.coverage import Item, Mark
from topicwire.queries.overview import Whereabouts
from topicwire.views import TopicSummary

MOST_BARS, LEAST_BARS = 90, 7
TICKS = 4
STACKED_MARKS = 3
ITEMSETS, ITEM_ROWS = 8, 14
LEAST_PLACED = 0.3  # the weight of a topic's most named place; one that every report names first has 1
LABEL_HEIGHT, LETTER_WIDTH = 12, 5.6


class Bar(NamedTuple):
    day: date
    reports: int
    marks: list[Mark]
    is_tick: bool


class Volume(NamedTuple):
    bars: list[Bar]
    days: int  # in a bar
    peak: int


class Matrix(NamedTuple):
    rows: list[Item]
    columns: list[list[int]]  # for each itemset, its rows in order


class Spot(NamedTuple):
    place: Place
    topics: list[TopicSummary]
    x: float
    y: float
    radius: float
    side: int  # of its label: 1 for right, -1 for left, 0 if there is no room


def sparkline(volume: Sequence[int], width: int, height: int) -> str:
    """Path data: a bar for each step that has any.

    >>> sparkline([0, 4, 1], 12, 20)
    'M4.0,20v-20.0h3.0V20zM8.0,20v-5.0h3.0V20z'
    """
    step, peak = width / len(volume), max(*volume, 3)
    return "".join(
        f"M{nth * step:.1f},{height}v-{max(height * count / peak, 2):.1f}h{step - 1:.1f}V{height}z"
        for nth, count in enumerate(volume)
        if count
    )


def volume(per_day: Mapping[str, int], marks: Sequence[Mark]) -> Volume:
    counts = {date.fromisoformat(day): count for day, count in per_day.items()}
    known = [*counts, *(mark.time.date() for mark in marks)]
    first, span = min(known), (max(known) - min(known)).days + 1
    days = ceil(span / MOST_BARS)
    length = max(ceil(span / days), LEAST_BARS)
    first = date.fromordinal(max(first.toordinal() - (length - ceil(span / days)), 1))
    reports, marked = [0] * length, [list[Mark]() for _ in range(length)]
    for day, count in counts.items():
        reports[(day - first).days // days] += count
    for mark in sorted(marks, key=lambda mark: ("major", "notable", "minor").index(mark.level)):
        marked[(mark.time.date() - first).days // days].append(mark)
    every = ceil(length / TICKS)
    return Volume(
        [
            Bar(
                first + timedelta(nth * days),
                reports[nth],
                marked[nth][:STACKED_MARKS],
                nth % every == 0 and nth < 0.87 * length,
            )
            for nth in range(length)
        ],
        days,
        max(reports),
    )


def matrix(items: Sequence[Item], itemsets: Sequence[Sequence[str]]) -> Matrix:
    """An UpSet plot: names as rows, and each itemset a column of joined dots. Unlike a graph, it never tangles."""
    rows = {item.text: item for item in sorted(items, key=lambda item: (not item.is_name, -item.share))}
    wanted = {text for itemset in itemsets[:ITEMSETS] for text in itemset}
    spare = [text for text in rows if text not in wanted][: max(ITEM_ROWS - len(wanted), 3)]
    shown = [item for text, item in rows.items() if text in wanted or text in spare]
    shown += [Item(text, not text.islower(), 0.0) for text in sorted(wanted - rows.keys())]
    shown.sort(key=lambda item: not item.is_name)
    row_of = {item.text: nth for nth, item in enumerate(shown)}
    columns = {tuple(sorted({row_of[text] for text in itemset})) for itemset in itemsets[:ITEMSETS]}
    return Matrix(shown, [list(column) for column in sorted(columns) if len(column) > 1])


def spots(found: Sequence[Whereabouts]) -> tuple[list[Spot], list[TopicSummary]]:
    """The places of the topics, the busiest first, and the topics that have none."""
    placed: dict[Place, list[TopicSummary]] = {}
    nowhere = []
    for one in found:
        if max(one.places.values(), default=0) >= LEAST_PLACED and (place := locate(one.places, one.text)):
            placed.setdefault(place, []).append(one.topic)
        else:
            nowhere.append(one.topic)
    sizes = {place: sum(topic.reports for topic in topics) for place, topics in placed.items()}
    largest = max(sizes.values(), default=1)
    drawn = [
        Spot(
            place, placed[place], *project(place.latitude, place.longitude), round(3 + 13 * sqrt(size / largest), 1), 0
        )
        for place, size in sorted(sizes.items(), key=lambda pair: -pair[1])
    ]
    taken = [(spot.x - 3, spot.x + 3, spot.y) for spot in drawn]
    for nth, spot in enumerate(drawn):
        for side in (1, -1):
            near = spot.x + side * (spot.radius + 3)
            left, right = sorted((near, near + side * LETTER_WIDTH * len(spot.place.name)))
            is_free = not any(
                left < end and start < right and abs(y - spot.y) < LABEL_HEIGHT for start, end, y in taken
            )
            if is_free and left > 0 and right < MAP_WIDTH:
                taken.append((left, right, spot.y))
                drawn[nth] = spot._replace(side=side)
                break
    return drawn, nowhere
