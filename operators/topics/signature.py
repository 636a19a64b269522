"""Signatures: what a report, or many, is about. One part holds its words, the other its names."""

from array import array
from collections.abc import Sequence
from typing import NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from operators.analysis.terms import TERM_MASK, VIEW_SHIFT
from operators.kernel import kernel
from operators.stories.index import UNIT, WEIGHTINGS, Floats, Positions, keep_best
from operators.topcat.itemsets import ItemsetCounts
from state.articles import CAPITALS, EMBEDDING_SIZE, STEMS
from state.records import Trace
from state.topics import KEYWORD

GIST_TERMS = 32, 16  # words, names
SIGNATURE_TERMS = 64, 32
RESOLVED = 2  # the view bits of a resolved name
CAPITALS_WEIGHT = 0.6  # of capitalised words, which stand beside the resolved names and catch their variants
# A subject that fills the stream spreads its own terms over every story, so rarity in general news counts most.
SPREAD_SHARE = 0.1
LEAST_NAME_RARITY = 2.0
FOCUS = 0.3
SLOTS = 1024

# How a likeness is made up, for a summary and for a full text. A few lines say little but who and where; a full
# text's words tell one subject from another among the same names.
SUMMARY_WORDS, FULL_WORDS = 40, 120
NAME_POWER = 0.7, 0.1
MEANING_SHARE = 0.3, 0.03
WORD_SLACK = 0.05, 0.0
SCALE = 1.0, 0.9
NAME_SLACK = 0.02
ORDINARY_MEANING = 0.2  # the cosine of unrelated embeddings

Packed = NDArray[np.uint32]


class Signature(NamedTuple):
    terms: bytes  # uint32 (term, weight) pairs: the words, then the names
    embedding: bytes  # int8
    words: float  # the mean length of its reports


def gist_of(trace: Trace, counts: ItemsetCounts) -> bytes:
    """One report's terms. A name weighs more the rarer it is in the window and the more prominent in the report."""
    names = array("I")
    for item, mentions in trace.basket.items():
        if item[0] != KEYWORD:
            names.extend((crc32(item.encode()), counts.count(item), mentions))
    return _gist(trace.terms, trace.weights, trace.view_ends, names.tobytes(), counts.size).tobytes()


def signature_of(traces: Sequence[Trace]) -> Signature:
    if len(traces) == 1:
        return Signature(traces[0].gist, traces[0].embedding, float(traces[0].words))
    terms = _summed(b"".join([trace.gist for trace in traces]))
    embedding = _mean_embedding(b"".join([trace.embedding for trace in traces]))
    words = sum([trace.words for trace in traces]) / max(len(traces), 1)
    return Signature(terms.tobytes(), embedding.tobytes(), words)


def likeness(one: Signature, other: Signature) -> float:
    """From 0 to about 1: a weighted geometric mean of how far the names agree and how far the words do."""
    return _likeness(*one, *other)


@kernel
def cosines(one: bytes, other: bytes) -> tuple[float, float]:
    """Of the words, and of the names."""
    first, second = np.frombuffer(one, np.uint32), np.frombuffer(other, np.uint32)
    table = np.zeros(SLOTS, np.uint8)
    for i in range(0, len(first), 2):
        slot = first[i] & (SLOTS - 1)
        while table[slot]:
            slot = (slot + 1) & (SLOTS - 1)
        table[slot] = i + 1
    words = names = 0
    for j in range(0, len(second), 2):
        slot = second[j] & (SLOTS - 1)
        while table[slot] and first[table[slot] - 1] != second[j]:
            slot = (slot + 1) & (SLOTS - 1)
        if table[slot]:
            product = int(first[table[slot]]) * int(second[j + 1])
            names += product * _part(second[j])
            words += product * (1 - _part(second[j]))
    return words / UNIT**2, names / UNIT**2


@kernel
def _part(term: int) -> int:
    return int(term >> VIEW_SHIFT != STEMS)


@kernel
def _between(ends: tuple[float, float], fullness: float) -> float:
    return ends[0] + fullness * (ends[1] - ends[0])


@kernel
def _likeness(
    one: bytes, one_embedding: bytes, one_words: float, other: bytes, other_embedding: bytes, other_words: float
) -> float:
    if not len(one) or not len(other):
        return 0.0
    words, names = cosines(one, other)
    ours, theirs, product = np.frombuffer(one_embedding, np.int8), np.frombuffer(other_embedding, np.int8), 0
    for d in range(EMBEDDING_SIZE):
        product += int(ours[d]) * int(theirs[d])
    length = np.sqrt((one_words + 1) * (other_words + 1))
    fullness = min(max(np.log(length / SUMMARY_WORDS) / np.log(FULL_WORDS / SUMMARY_WORDS), 0.0), 1.0)
    words += _between(MEANING_SHARE, fullness) * max(product / 127**2 - ORDINARY_MEANING, 0.0)
    if not _part(np.frombuffer(one, np.uint32)[-2]) and not _part(np.frombuffer(other, np.uint32)[-2]):
        return words  # neither has names
    power, slack = _between(NAME_POWER, fullness), _between(WORD_SLACK, fullness)
    mean = (names + NAME_SLACK) ** power * (words + slack) ** (1 - power) - NAME_SLACK**power * slack ** (1 - power)
    return float(_between(SCALE, fullness) * mean)


@kernel
def _packed(terms: Positions, weights: Floats, most: tuple[int, int], named_reports: float) -> Packed:
    """The strongest terms of each part, as a unit vector.

    The names of reports that disagree on them are shortened, or a topic of many places would draw every place.
    """
    packed, size = np.empty(2 * (most[0] + most[1]), np.uint32), 0
    for part in range(2):
        best, scores, kept = np.empty(most[part], np.int64), np.empty(most[part]), 0
        for i in range(len(terms)):
            if _part(terms[i]) == part:
                kept = keep_best(best, scores, kept, terms[i], weights[i])
        square = 1e-9
        for i in range(kept):
            square += scores[i] ** 2
        scale = UNIT / np.sqrt(square)
        if part and named_reports:
            scale *= min(np.sqrt(square) / named_reports / UNIT, 1.0) ** FOCUS
        for i in range(kept):
            packed[size], packed[size + 1] = best[i], int(scores[i] * scale + 0.5)
            size += 2
    return packed[:size]


@kernel
def _gist(
    packed_terms: bytes, packed_weights: bytes, view_ends: tuple[int, ...], packed_names: bytes, reports: int
) -> Packed:
    names = np.frombuffer(packed_names, np.uint32).reshape(-1, 3)
    own, both = np.frombuffer(packed_terms, np.uint32), np.frombuffer(packed_weights, np.int16)
    count = view_ends[CAPITALS]
    terms, weights = np.empty(count + len(names), np.int64), np.empty(count + len(names))
    for i in range(count):
        weight = (SPREAD_SHARE * both[i * WEIGHTINGS] + (1 - SPREAD_SHARE) * both[i * WEIGHTINGS + 1]) / UNIT
        terms[i], weights[i] = own[i], weight * (CAPITALS_WEIGHT if i >= view_ends[STEMS] else 1.0)
    square = 0.0
    for i in range(len(names)):
        name, holders, mentions = names[i, 0], names[i, 1], names[i, 2]
        rarity = max(np.log((reports + 200) / (holders + 3)), LEAST_NAME_RARITY)
        terms[count + i] = RESOLVED << VIEW_SHIFT | name & TERM_MASK
        weights[count + i] = rarity * (1 + np.log(mentions)) / np.sqrt(i + 1)
        square += weights[count + i] ** 2
    for i in range(len(names)):
        weights[count + i] /= np.sqrt(square)
    return _packed(terms, weights, GIST_TERMS, 0.0)


@kernel
def _summed(gists: bytes) -> Packed:
    pairs = np.frombuffer(gists, np.uint32)
    slots = 64
    while slots < len(pairs):
        slots *= 2
    slot_of = np.zeros(slots, np.int32)
    terms, sums = np.empty(len(pairs) // 2, np.int64), np.zeros(len(pairs) // 2)
    met, named_reports = 0, 0.0
    for i in range(0, len(pairs), 2):
        slot = pairs[i] & (slots - 1)
        while slot_of[slot] and terms[slot_of[slot] - 1] != pairs[i]:
            slot = (slot + 1) & (slots - 1)
        if not slot_of[slot]:
            terms[met] = pairs[i]
            met += 1
            slot_of[slot] = met
        sums[slot_of[slot] - 1] += pairs[i + 1]
        named_reports += _part(pairs[i]) * (pairs[i + 1] / UNIT) ** 2  # each report's names have length 1
    return _packed(terms[:met], sums[:met], SIGNATURE_TERMS, named_reports)


@kernel
def _mean_embedding(embeddings: bytes) -> NDArray[np.int8]:
    values, sums = np.frombuffer(embeddings, np.int8), np.zeros(EMBEDDING_SIZE, np.int32)
    for start in range(0, len(values), EMBEDDING_SIZE):
        embedding = values[start : start + EMBEDDING_SIZE]
        for d in range(EMBEDDING_SIZE):
            sums[d] += embedding[d]
    square = 1
    for d in range(EMBEDDING_SIZE):
        square += int(sums[d]) ** 2
    mean, scale = np.empty(EMBEDDING_SIZE, np.int8), 127 / np.sqrt(square)
    for d in range(EMBEDDING_SIZE):
        mean[d] = round(sums[d] * scale)
    return mean
