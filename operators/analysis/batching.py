"""Texts for a compiled loop: enough to spread the cost of a call, and few enough to stay in the processor's cache."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

Item = TypeVar("Item")
_CHARACTERS = 200_000


def by_length(items: Sequence[Item], length: Callable[[Item], int]) -> Iterator[Sequence[Item]]:
    start = size = 0
    for end, item in enumerate(items, 1):
        size += length(item) + 100
        if size >= _CHARACTERS or end == len(items):
            yield items[start:end]
            start, size = end, 0
