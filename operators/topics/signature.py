"""Signatures: the strongest terms of a report or of many, as a unit vector weighted toward names."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from operators.kernel import kernel
from operators.stories.index import UNIT, WEIGHTINGS, Floats, Positions, keep_best
from state.articles import CAPITALS, EMBEDDING_SIZE, STEMS
from state.records import Trace

GIST_TERMS = 40
SIGNATURE_TERMS = 96
NAME_WEIGHT = 1.0  # of the capitals, beside the stems
SPREAD_SHARE = 0.5  # of the weighting by spread over recent stories, beside that by rarity in general news
MEANING = 0.0  # how much the embeddings' cosine counts in a likeness
ORDINARY_MEANING = 0.4  # the cosine at which it neither helps nor harms

Packed = NDArray[np.uint32]


class Signature(NamedTuple):
    terms: bytes  # uint32 (term, weight) pairs
    embedding: bytes  # int8


def gist_of(terms: bytes, weights: bytes, view_ends: tuple[int, ...]) -> bytes:
    return _gist(terms, weights, view_ends, NAME_WEIGHT, SPREAD_SHARE).tobytes()


def signature_of(traces: Sequence[Trace]) -> Signature:
    if len(traces) == 1:
        return Signature(traces[0].gist, traces[0].embedding)
    terms = _summed(b"".join([trace.gist for trace in traces]))
    embedding = _mean_embedding(b"".join([trace.embedding for trace in traces]))
    return Signature(terms.tobytes(), embedding.tobytes())


def likeness(one: Signature, other: Signature) -> float:
    return blend(cosine(one.terms, other.terms), meaning(one.embedding, other.embedding), MEANING, ORDINARY_MEANING)


@kernel
def blend(terms: float, embeddings: float, share: float, ordinary: float) -> float:
    return terms * max(1 + share * (embeddings - ordinary), 0.0)


@kernel
def meaning(one: bytes, other: bytes) -> float:
    first, second = np.frombuffer(one, np.int8), np.frombuffer(other, np.int8)
    product = 0
    for d in range(min(len(first), len(second))):
        product += int(first[d]) * int(second[d])
    return product / 127**2


@kernel
def cosine(one: bytes, other: bytes) -> float:
    first, second = np.frombuffer(one, np.uint32), np.frombuffer(other, np.uint32)
    product = 0
    for i in range(0, len(first), 2):
        for j in range(0, len(second), 2):
            if first[i] == second[j]:
                product += int(first[i + 1]) * int(second[j + 1])
    return product / UNIT**2


@kernel
def _packed(terms: Positions, weights: Floats, count: int) -> Packed:
    square = 1e-9
    for i in range(count):
        square += weights[i] ** 2
    packed = np.empty(2 * count, np.uint32)
    for i in range(count):
        packed[2 * i], packed[2 * i + 1] = terms[i], int(weights[i] * UNIT / np.sqrt(square) + 0.5)
    return packed


@kernel
def _gist(
    packed_terms: bytes, packed_weights: bytes, view_ends: tuple[int, ...], name_weight: float, spread: float
) -> Packed:
    terms, weights = np.frombuffer(packed_terms, np.uint32), np.frombuffer(packed_weights, np.int16)
    best, scores, count = np.empty(GIST_TERMS, np.int64), np.empty(GIST_TERMS), np.int64(0)
    for i in range(view_ends[CAPITALS]):
        weight = spread * weights[i * WEIGHTINGS] + (1 - spread) * weights[i * WEIGHTINGS + 1]
        count = keep_best(
            best, scores, count, np.int64(terms[i]), weight * (1.0 if i < view_ends[STEMS] else name_weight)
        )
    return _packed(best, scores, count)


@kernel
def _summed(gists: bytes) -> Packed:
    pairs = np.frombuffer(gists, np.uint32)
    slots = 64
    while slots < len(pairs):
        slots *= 2
    slot_of = np.zeros(slots, np.int64)
    terms, sums, met = np.empty(len(pairs) // 2, np.int64), np.zeros(len(pairs) // 2), 0
    for i in range(0, len(pairs), 2):
        slot = pairs[i] & (slots - 1)
        while slot_of[slot] and terms[slot_of[slot] - 1] != pairs[i]:
            slot = (slot + 1) & (slots - 1)
        if not slot_of[slot]:
            terms[met] = pairs[i]
            met += 1
            slot_of[slot] = met
        sums[slot_of[slot] - 1] += pairs[i + 1]
    best, scores, count = np.empty(SIGNATURE_TERMS, np.int64), np.empty(SIGNATURE_TERMS), np.int64(0)
    for i in range(met):
        count = keep_best(best, scores, count, terms[i], sums[i])
    return _packed(best, scores, count)


@kernel
def _mean_embedding(embeddings: bytes) -> NDArray[np.int8]:
    values, sums = np.frombuffer(embeddings, np.int8), np.zeros(EMBEDDING_SIZE, np.int64)
    for start in range(0, len(values), EMBEDDING_SIZE):
        for d in range(EMBEDDING_SIZE):
            sums[d] += values[start + d]
    square = 1
    for d in range(EMBEDDING_SIZE):
        square += sums[d] ** 2
    mean = np.empty(EMBEDDING_SIZE, np.int8)
    for d in range(EMBEDDING_SIZE):
        mean[d] = round(sums[d] * 127 / np.sqrt(square))
    return mean
