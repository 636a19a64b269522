"""Puts a report to the learned rules."""

from bisect import bisect_left
from collections.abc import Callable
from functools import lru_cache
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from operators.stories.features import join_features, twin_features
from operators.stories.index import CHANNELS, Floats, StoryIndex
from operators.stories.rules import Rules
from state.records import Story, Trace
from state.store import Store

CANDIDATES = 5
SAMPLED_MEMBERS = 20
KIN = 0.15
MOST_KIN = 8
TWIN_SAMPLES = 6, 10  # of the smaller story, and of the larger


class Candidate(NamedTuple):
    probability: float
    story: int
    nearest: int  # the position of the member most like the report
    cosines: Floats  # to that member, by channel
    features: Floats

    @property
    def cohesion(self) -> bytes:
        return self.features[:CHANNELS].astype(np.float32).tobytes()


class Matcher:
    def __init__(self, store: Store, index: StoryIndex, rules: Rules) -> None:
        self.store = store
        self.index = index
        self.rules = rules

    def candidates(self, trace: Trace) -> list[Candidate]:
        """The stories that a staged report might join, the likeliest first."""
        index = self.index
        neighbours, scores, stories = index.neighbours(trace.position)
        if not stories:
            return []
        trace.kin = tuple(neighbours[:MOST_KIN][scores[:MOST_KIN] >= KIN].tolist())
        del stories[CANDIDATES:]
        packed: list[int] = []
        for number in stories:
            story = self.store.stories[number]
            sample = self.sample(story, SAMPLED_MEMBERS)
            packed += (number, len(story.reports), len(sample), *sample)
        features, nearest, cosines = join_features(
            index.reports, index.vectors, trace.position, neighbours, scores, np.array(packed, np.int64)
        )
        rows = zip(self.rules.join.probabilities(features), stories, nearest.tolist(), cosines, features, strict=True)
        return sorted(map(Candidate._make, rows), reverse=True)  # a tie ends at the story's number

    def twin_probability(self, one: Story, other: Story, odds: tuple[float, float]) -> float:
        return self.rules.twin.probabilities(self.twin_features(one, other, odds))[0]

    def twin_features(self, one: Story, other: Story, odds: tuple[float, float]) -> Floats:
        if len(one.reports) > len(other.reports):
            one, other, odds = other, one, odds[::-1]
        smaller, larger = self.sample(one, TWIN_SAMPLES[0]), self.sample(other, TWIN_SAMPLES[1])
        members, sizes = np.array(smaller + larger, np.int64), (len(one.reports), len(other.reports))
        return twin_features(self.index.reports, self.index.vectors, members, len(smaller), sizes, odds)

    def sample(self, story: Story, most: int) -> list[int]:
        """Live members, evenly spread from the first to the latest."""
        reports = story.reports
        first = 0 if reports[0] >= self.index.start else bisect_left(reports, self.index.start)
        live = len(reports) - first
        if live <= most:
            return reports[first:]
        return list(_evenly(first, live, most)(reports))


@lru_cache(maxsize=4096)
def _evenly(first: int, live: int, most: int) -> Callable[[list[int]], tuple[int, ...]]:
    return itemgetter(*(first + nth * (live - 1) // (most - 1) for nth in range(most)))
