"""An inverted index over the signatures of the standing topics."""

import numpy as np
from numpy.typing import NDArray

from operators.kernel import kernel
from operators.stories.index import UNIT, Positions, keep_best
from operators.topics.signature import SIGNATURE_TERMS, Signature, likeness

MOST_TOPICS = 5_000
BUCKETS = 1 << 18
MATCHES = 4
LEAST_WEIGHT = UNIT // 10  # weaker terms count in a likeness, but find no candidates
ROW = sum(SIGNATURE_TERMS)
TERM, WEIGHT, NEXT = range(3)


class SignatureIndex:
    """Each topic has a row of postings, and the postings of a bucket are chained. Row 0 is the end of every chain."""

    def __init__(self) -> None:
        self._rows: dict[int, int] = {}
        self._signatures: dict[int, Signature] = {}
        self._free = list(range(MOST_TOPICS + 1, 0, -1))
        self._highest = 0
        self._topics = np.zeros(MOST_TOPICS + 2, np.int64)
        self._postings = np.zeros(((MOST_TOPICS + 2) * ROW, 3), np.uint32)
        self._first = np.zeros(BUCKETS, np.uint32)

    def update(self, topic: int, signature: Signature) -> None:
        row = self._rows[topic] = self._rows.get(topic) or self._free.pop()
        self._topics[row], self._signatures[topic] = topic, signature
        self._highest = max(self._highest, row)
        _post(self._postings, self._first, row, signature.terms)

    def remove(self, topic: int) -> None:
        if row := self._rows.pop(topic, 0):
            _post(self._postings, self._first, row, b"")
            self._free.append(row)
            del self._signatures[topic]

    def __contains__(self, topic: int) -> bool:
        return topic in self._rows

    def matches(self, signature: Signature) -> list[tuple[float, int]]:
        """(likeness, topic) for the few nearest topics, the nearest first."""
        topics = _nearest(self._postings, self._first, self._topics[: self._highest + 1], signature.terms).tolist()
        return sorted([(likeness(signature, self._signatures[topic]), topic) for topic in topics], reverse=True)


@kernel
def _post(postings: NDArray[np.uint32], first: NDArray[np.uint32], row: int, signature: bytes) -> None:
    start = row * ROW
    for posting in range(start, start + ROW):
        if postings[posting, WEIGHT]:
            bucket = postings[posting, TERM] & (BUCKETS - 1)
            before = first[bucket]
            if before == posting:
                first[bucket] = postings[posting, NEXT]
            else:
                while postings[before, NEXT] != posting:
                    before = postings[before, NEXT]
                postings[before, NEXT] = postings[posting, NEXT]
            postings[posting, WEIGHT] = 0
    pairs = np.frombuffer(signature, np.uint32)
    for i in range(len(pairs) // 2):
        if pairs[2 * i + 1] >= LEAST_WEIGHT:
            bucket = pairs[2 * i] & (BUCKETS - 1)
            postings[start + i, TERM], postings[start + i, WEIGHT] = pairs[2 * i], pairs[2 * i + 1]
            postings[start + i, NEXT], first[bucket] = first[bucket], start + i


@kernel
def _nearest(postings: NDArray[np.uint32], first: NDArray[np.uint32], topics: Positions, signature: bytes) -> Positions:
    pairs, products = np.frombuffer(signature, np.uint32), np.zeros(len(topics), np.int64)
    for i in range(0, len(pairs), 2):
        posting = first[pairs[i] & (BUCKETS - 1)] if pairs[i + 1] >= LEAST_WEIGHT else np.uint32(0)
        while posting:
            if postings[posting, TERM] == pairs[i]:
                products[posting // ROW] += int(pairs[i + 1]) * int(postings[posting, WEIGHT])
            posting = postings[posting, NEXT]
    best, cosines, count = np.empty(MATCHES, np.int64), np.empty(MATCHES), 0
    for row in range(len(topics)):
        if products[row] > UNIT**2 // 30:
            # Rows are dealt anew at each start, so a tie must go by the topic's number.
            count = keep_best(best, cosines, count, topics[row], (products[row] + 1 / (1 + topics[row])) / UNIT**2)
    return best[:count]
