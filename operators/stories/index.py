"""The live reports as packed vectors, with an inverted index over their strongest terms.

Everything is a ring addressed by an ever-growing position, so expiry moves a pointer and frees nothing.
"""

from array import array
from collections.abc import Sequence
from typing import Any, NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from operators.kernel import inlined, kernel
from state.articles import EMBEDDING_SIZE, LEAD, SPARSE_VIEWS, Analysis
from state.records import Trace

WEIGHTINGS = 2
CHANNELS = SPARSE_VIEWS * WEIGHTINGS + 1  # each view under each weighting, then the embedding
EMBEDDING = CHANNELS - 1
UNIT = 8192  # the length of a view's integer vector
PRIOR_STORIES = 200.0  # the shipped prior weighs as much as this many stories
BUCKETS = 1 << 20
POSTED_TERMS = 32
SCANNED_POSTINGS = 40  # for a report's strongest term, and two fewer for each after it
LEAST_SCANNED = 8
NEIGHBOURS = 24
COMPARED_NAMES = 6

Floats = NDArray[np.float64]
Positions = NDArray[np.int64]


class Reports(NamedTuple):
    """One row a position."""

    story: Positions  # 0 where the report was taken back
    bounds: Positions  # where its views start and end in the ring of terms
    embedding: NDArray[np.int8]
    facts: Floats  # moment, words, the embedding's length, whether the subject is an organisation
    cohesion: NDArray[np.float32]
    names: NDArray[np.uint32]  # hashed, the subject first; 0 after the last
    postings: NDArray[np.uint32]  # for each posted term: (term, weight, how far back the bucket's previous one is)


class Vectors(NamedTuple):
    terms: NDArray[np.uint32]
    weights: NDArray[np.int16]


MOMENT, WORDS, EMBEDDING_LENGTH, CORPORATE = range(4)


class StoryIndex:
    def __init__(self, start: int) -> None:
        self.start = start  # the oldest live position
        self.founders = 0
        self.spread = np.zeros(BUCKETS, np.int32)  # in how many stories' first reports a term stands
        self._latest_posting = np.zeros(BUCKETS, np.int64)
        self._end = start
        self._terms_end = 0
        self.reports = Reports(
            story=np.zeros(1, np.int64),
            bounds=np.zeros((1, SPARSE_VIEWS + 1), np.int64),
            embedding=np.zeros((1, EMBEDDING_SIZE), np.int8),
            facts=np.zeros((1, 4)),
            cohesion=np.zeros((1, CHANNELS), np.float32),
            names=np.zeros((1, COMPARED_NAMES), np.uint32),
            postings=np.zeros((1, POSTED_TERMS, 3), np.uint32),
        )
        self.vectors = Vectors(np.zeros(1, np.uint32), np.zeros((1, WEIGHTINGS), np.int16))
        self._terms_start = 0

    def weigh(self, analysis: Analysis) -> bytes:
        """The article's weights as things stand. They are stored, and never worked out again."""
        return _weigh(
            analysis.terms, analysis.frequencies, analysis.rarities, analysis.view_ends, self.spread, self.founders
        ).tobytes()

    def stage(self, trace: Trace) -> None:
        """Put a report where it can be compared with the others. Unless it is then posted, the next replaces it."""
        self._make_room(trace.position, trace.view_ends[-1])
        _stage(
            self.reports, self.vectors, trace.position, self._terms_end,
            trace.terms, trace.weights, trace.view_ends, trace.embedding, trace.moment, trace.words,
            _hashed_names(trace), bool(trace.groups) and trace.groups[0][0] == "ORG",
        )  # fmt: skip

    def post(self, trace: Trace, story: int) -> None:
        """Make the staged report one that others find."""
        self._end = trace.position + 1
        self._terms_end += trace.view_ends[-1]
        findable = trace.genre != "roundup"
        _post(self.reports, self.vectors, self._latest_posting, trace.position, story, trace.cohesion, findable)
        self._count(trace, 1)

    def revert(self, trace: Trace) -> None:
        self.reports.story[self._row(trace.position)] = 0
        self._count(trace, -1)

    def assign(self, positions: Sequence[int], story: int) -> None:
        for position in positions:
            if position >= self.start:
                self.reports.story[self._row(position)] = story

    def stories_at(self, positions: Sequence[int]) -> list[int]:
        """The stories of live reports."""
        stories: list[int] = self.reports.story[np.array(positions, np.int64) & (len(self.reports.story) - 1)].tolist()
        return stories

    def retime(self, position: int, moment: float) -> None:
        self.reports.facts[self._row(position), MOMENT] = moment

    def neighbours(self, position: int) -> tuple[Positions, Floats, list[int]]:
        """The reports most like the staged one, their scores, and their stories in order of promise."""
        positions, scores, stories = _neighbours(self.reports, self.vectors, self._latest_posting, position, self.start)
        return positions, scores, stories.tolist()

    def reserve(self) -> None:
        """Make room for half as much again. A start can afford the time that a large ring takes to grow."""
        reports, terms = self._end - self.start, self._terms_end - self._terms_start
        self._grow_reports(reports * 3 // 2)
        self._grow_vectors(terms * 3 // 2)

    def _row(self, position: int) -> int:
        return position & (len(self.reports.story) - 1)

    def _count(self, trace: Trace, step: int) -> None:
        if trace.founder:
            self.founders += step
            _count(self.spread, trace.terms, step)

    def _make_room(self, position: int, terms: int) -> None:
        self._grow_reports(position - self.start + 1)
        for skipped in range(max(self._end, self.start), position):  # taken back before a restart
            self.reports.story[self._row(skipped)] = 0
            self.reports.bounds[self._row(skipped)] = self._terms_end
        if self._terms_end + terms - self._terms_start > len(self.vectors.terms):
            live = self.start < self._end
            self._terms_start = int(self.reports.bounds[self._row(self.start), 0]) if live else self._terms_end
            self._grow_vectors(self._terms_end + terms - self._terms_start)

    def _grow_reports(self, size: int) -> None:
        if size > len(self.reports.story):
            self.reports = Reports(*(_regrown(ring, self.start, self._end, size) for ring in self.reports))

    def _grow_vectors(self, size: int) -> None:
        if size > len(self.vectors.terms):
            self.vectors = Vectors(*(_regrown(ring, self._terms_start, self._terms_end, size) for ring in self.vectors))


def _hashed_names(trace: Trace) -> bytes:
    """A person goes by the last word and anything else by the first two, which survive most shortening."""
    keys = [
        group[1].split()[-1:] if group[0] == "PER" else group[1].split()[:2] for group in trace.groups[:COMPARED_NAMES]
    ]
    return array("I", [crc32(" ".join(key).encode()) or 1 for key in keys]).tobytes()


def _regrown(ring: NDArray[Any], start: int, end: int, least: int) -> NDArray[Any]:
    grown = np.zeros((1 << max(least, 1000).bit_length(), *ring.shape[1:]), ring.dtype)
    while start < end:
        old, new = start % len(ring), start % len(grown)
        run = min(end - start, len(ring) - old)
        grown[new : new + run] = ring[old : old + run]
        start += run
    return grown


@kernel
def _weigh(
    packed_terms: bytes, packed_frequencies: bytes, packed_rarities: bytes, view_ends: tuple[int, ...],
    spread: NDArray[np.int32], founders: int,
) -> NDArray[np.int16]:  # fmt: skip
    terms = np.frombuffer(packed_terms, np.uint32)
    frequencies = np.frombuffer(packed_frequencies, np.float32)
    rarities = np.frombuffer(packed_rarities, np.float32)
    raw = np.empty((len(terms), WEIGHTINGS))
    for i in range(len(terms)):
        expected = spread[terms[i] & (BUCKETS - 1)] + PRIOR_STORIES * np.exp(-rarities[i]) + 0.5
        raw[i, 0] = frequencies[i] * np.log((founders + PRIOR_STORIES + 1) / expected)
        raw[i, 1] = frequencies[i] * rarities[i]
    weights = np.empty((len(terms), WEIGHTINGS), np.int16)
    start = 0
    for end in view_ends:
        for weighting in range(WEIGHTINGS):
            square = 1e-12
            for i in range(start, end):
                square += raw[i, weighting] ** 2
            for i in range(start, end):
                weights[i, weighting] = max(0, int(raw[i, weighting] * UNIT / np.sqrt(square) + 0.5))
        start = end
    return weights


@kernel
def _count(spread: NDArray[np.int32], packed_terms: bytes, step: int) -> None:
    for term in np.frombuffer(packed_terms, np.uint32):
        spread[term & (BUCKETS - 1)] += step


@kernel
def _stage(
    reports: Reports, vectors: Vectors, position: int, offset: int, packed_terms: bytes, packed_weights: bytes,
    view_ends: tuple[int, ...], packed_embedding: bytes, moment: float, words: int,
    packed_names: bytes, corporate: bool,
) -> None:  # fmt: skip
    row = position & (len(reports.story) - 1)
    terms, weights = np.frombuffer(packed_terms, np.uint32), np.frombuffer(packed_weights, np.int16)
    for i in range(len(terms)):
        at = (offset + i) & (len(vectors.terms) - 1)
        vectors.terms[at] = terms[i]
        for weighting in range(WEIGHTINGS):
            vectors.weights[at, weighting] = weights[i * WEIGHTINGS + weighting]
    reports.story[row] = 0
    reports.bounds[row, 0] = offset
    for view in range(SPARSE_VIEWS):
        reports.bounds[row, view + 1] = offset + view_ends[view]
    embedding, square = np.frombuffer(packed_embedding, np.int8), 1
    for i in range(EMBEDDING_SIZE):
        reports.embedding[row, i] = embedding[i]
        square += int(embedding[i]) * int(embedding[i])
    reports.facts[row, MOMENT] = moment
    reports.facts[row, WORDS] = words
    reports.facts[row, CORPORATE] = corporate
    names = np.frombuffer(packed_names, np.uint32)
    for i in range(COMPARED_NAMES):
        reports.names[row, i] = names[i] if i < len(names) else 0
    reports.facts[row, EMBEDDING_LENGTH] = np.sqrt(square)


@inlined
def keep_best(keys: Positions, scores: Floats, count: int, key: int, score: float) -> int:
    """Insert into a short list that is sorted by falling score; the earlier wins a tie. Returns its new length."""
    if count == len(keys):
        if score <= scores[count - 1]:
            return count
        count -= 1
    at = count
    while at and scores[at - 1] < score:
        keys[at], scores[at] = keys[at - 1], scores[at - 1]
        at -= 1
    keys[at], scores[at] = key, score
    return count + 1


@kernel
def _strongest(reports: Reports, vectors: Vectors, row: int) -> tuple[Positions, Floats]:
    """The terms that stand for a report in the index: of its stems, capitals and lead."""
    terms, weights, count = np.empty(POSTED_TERMS, np.int64), np.empty(POSTED_TERMS), 0
    for view in range(LEAD + 1):
        share = 1.0 if view == 0 else 0.5
        for offset in range(reports.bounds[row, view], reports.bounds[row, view + 1]):
            at = offset & (len(vectors.terms) - 1)
            weight = share * (vectors.weights[at, 0] + vectors.weights[at, 1]) / 2
            count = keep_best(terms, weights, count, vectors.terms[at], weight)
    return terms[:count], weights[:count]


@kernel
def _post(
    reports: Reports, vectors: Vectors, latest: Positions, position: int, story: int, cohesion: bytes, findable: bool
) -> None:
    row = position & (len(reports.story) - 1)
    reports.story[row] = story
    means = np.frombuffer(cohesion, np.float32)
    for channel in range(CHANNELS):
        reports.cohesion[row, channel] = means[channel] if len(means) else -1.0
    if findable:
        terms, weights = _strongest(reports, vectors, row)
        for i in range(len(terms)):
            bucket = terms[i] & (BUCKETS - 1)
            reports.postings[row, i, 0] = terms[i]
            reports.postings[row, i, 1] = int(weights[i])
            reports.postings[row, i, 2] = min(position * POSTED_TERMS + i - latest[bucket], 2**32 - 1)
            latest[bucket] = position * POSTED_TERMS + i


@kernel
def _neighbours(
    reports: Reports, vectors: Vectors, latest: Positions, position: int, start: int
) -> tuple[Positions, Floats, Positions]:
    rows = len(reports.story) - 1
    terms, weights = _strongest(reports, vectors, position & rows)
    slots = 4096  # over twice what the caps let us meet
    slot_of = np.zeros(slots, np.int16)
    met, sums, count = np.empty(slots // 2, np.int64), np.empty(slots // 2), 0
    # All chains are walked in step, so that the processor waits for their scattered postings at once.
    postings, scanned, walking = np.empty(len(terms), np.int64), np.zeros(len(terms), np.int64), True
    for i in range(len(terms)):
        postings[i] = latest[terms[i] & (BUCKETS - 1)]
    found_weights = np.zeros(len(terms), np.int64)
    others = np.zeros(len(terms), np.int64)
    while walking:
        walking = False
        for i in range(len(terms)):
            found_weights[i] = 0
            if postings[i] >= start * POSTED_TERMS and scanned[i] < max(SCANNED_POSTINGS - 2 * i, LEAST_SCANNED):
                walking, others[i] = True, postings[i] // POSTED_TERMS
                row, nth = others[i] & rows, postings[i] & (POSTED_TERMS - 1)
                is_live = (reports.story[row] != 0) & (reports.postings[row, nth, 0] == terms[i])
                scanned[i] += is_live
                found_weights[i] = is_live * np.int64(reports.postings[row, nth, 1])
                postings[i] -= reports.postings[row, nth, 2]
        for i in range(len(terms)):
            if found_weights[i]:
                slot = others[i] & (slots - 1)
                while slot_of[slot] and met[slot_of[slot] - 1] != others[i]:
                    slot = (slot + 1) & (slots - 1)
                if not slot_of[slot]:
                    met[count], sums[count] = others[i], 0.0
                    count += 1
                    slot_of[slot] = count
                sums[slot_of[slot] - 1] += weights[i] * found_weights[i] / UNIT**2

    positions, scores, kept = np.empty(NEIGHBOURS, np.int64), np.empty(NEIGHBOURS), 0
    for i in range(count):
        if kept < NEIGHBOURS or sums[i] > scores[NEIGHBOURS - 1]:
            days = abs(reports.facts[met[i] & rows, MOMENT] - reports.facts[position & rows, MOMENT]) / 86400
            kept = keep_best(positions, scores, kept, met[i], sums[i] * (0.6 + 0.4 / (1 + days / 2)))

    # A story's promise is its best neighbour's score, and a little for each further one.
    stories, promises, found = np.empty(NEIGHBOURS, np.int64), np.empty(NEIGHBOURS), 0
    for i in range(kept):
        story, promise = reports.story[positions[i] & rows], scores[i]
        for j in range(kept):
            if j != i and reports.story[positions[j] & rows] == story:
                promise = -np.inf if j < i else promise + 0.15 * scores[j]
        if promise > 0:
            found = keep_best(stories, promises, found, story, promise)
    return positions[:kept], scores[:kept], stories[:found]
