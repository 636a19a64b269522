"""Hashes and selections for compiled loops. Integers are 64 bits wide and wrap around."""

import numpy as np

from operators.analysis.records import Array
from operators.kernel import helper, kernel

ODD = 0x2545F4914F6CDD1D


@helper
def mix(state: int, value: int) -> int:
    """Fold one more value into a hash."""
    state = (state ^ value) * ODD + 1
    return state ^ ((state >> 32) & 0xFFFFFFFF)


@helper
def first_places(keys: Array) -> Array:
    """For each key, the index at which it first occurs."""
    size = 16
    while size < 2 * len(keys):
        size *= 2
    table = np.zeros(size, np.int32)
    places = np.empty(len(keys), np.int32)
    for index in range(len(keys)):
        slot = (keys[index] * ODD >> 36) & (size - 1)
        while table[slot] and keys[table[slot] - 1] != keys[index]:
            slot = (slot + 1) & (size - 1)
        if not table[slot]:
            table[slot] = index + 1
        places[index] = table[slot] - 1
    return places


@kernel
def keep_best(scores: Array, limit: int) -> None:
    """Set all but the highest `limit` positive scores to zero. Of equals, the earlier stay."""
    if len(scores) <= limit:
        return
    heap = np.zeros(limit, np.float64)
    for score in scores:
        if score > heap[0]:
            parent, child = 0, 1
            while child < limit:
                if child + 1 < limit:
                    child += heap[child + 1] < heap[child]
                if heap[child] >= score:
                    break
                heap[parent] = heap[child]
                parent, child = child, 2 * child + 1
            heap[parent] = score
    ties = 0
    for score in heap:
        ties += score == heap[0]
    for index in range(len(scores)):
        if scores[index] == heap[0] and ties:
            ties -= 1
        elif scores[index] <= heap[0]:
            scores[index] = 0.0


@helper
def find(ordered: Array, key: int) -> int:
    """The index of a key in a sorted array, or -1."""
    low, high = 0, len(ordered)
    while low < high:
        middle = (low + high) >> 1
        if ordered[middle] < key:
            low = middle + 1
        else:
            high = middle
    return low if low < len(ordered) and ordered[low] == key else -1
