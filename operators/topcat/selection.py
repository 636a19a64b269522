"""The frequent itemsets worth clustering (TopCat, section 3.2.1).

An itemset passes if its support or its interest is a standard deviation above the mean for its size, or if both reach
the mean. Interest is compared by its logarithm. With a support as low as 3, a few sets of rare names have interests
thousands of times the rest, and would put the plain mean out of reach of every larger subject.

>>> counts = ItemsetCounts()
>>> for article in range(6):
...     counts.update(article, {"agassi": 1, "rios": 1, "sampras": 1} if article < 3 else {})
>>> select(counts, measure_bars(counts), counts.frequent)
{('agassi', 'rios', 'sampras'): 4.0}
"""

from collections.abc import Iterable, Sequence
from functools import cache
from itertools import combinations
from math import ceil, fsum, log, sqrt

from operators.topcat.itemsets import MAX_SIZE, Itemset, ItemsetCounts

# For each size from 2 up: the mean and deviation of support (in articles), then those of log interest.
Bars = list[tuple[float, float, float, float]]

ARTICLES_PER_SUPPORT = 2000  # the paper's 0.05%
MIN_SAMPLE = 30  # a mean over fewer itemsets would only reject half of the first topics
NO_BAR = (0.0, 0.0, 0.0, 0.0)
ROUNDING = 1e-9  # the mean of equal values may round to just above them


def minimum_support(counts: ItemsetCounts) -> int:
    return max(counts.min_support, ceil(counts.size / ARTICLES_PER_SUPPORT))


def measure_bars(counts: ItemsetCounts) -> Bars:
    """Read the whole table. A size with too few itemsets gets bars that everything passes."""
    minimum = minimum_support(counts)
    by_size: list[list[Itemset]] = [[] for _ in range(2, MAX_SIZE + 1)]
    for itemset, support in counts.frequent.items():
        if support >= minimum:
            by_size[len(itemset) - 2].append(itemset)
    return [
        _spread([counts.frequent[itemset] for itemset in itemsets])
        + _spread([log(counts.interest(itemset)) for itemset in itemsets])
        if len(itemsets) >= MIN_SAMPLE
        else NO_BAR
        for itemsets in by_size
    ]


def select(counts: ItemsetCounts, bars: Bars, candidates: Iterable[Itemset]) -> dict[Itemset, float]:
    """The candidates that pass, with their interest, in sorted order.

    A set must be as interesting as at least one of the sets it contains, and it displaces those no more interesting
    than itself. Only a candidate that passes displaces anything, so items are never lost to a set that is left out.
    """
    minimum = minimum_support(counts)
    interest_of = cache(counts.interest)
    passed: dict[Itemset, float] = {}
    displaced: set[Itemset] = set()
    for itemset in set(candidates):
        support = counts.frequent.get(itemset, 0)
        if support < minimum:
            continue
        size, interest = len(itemset), interest_of(itemset)
        if size - 2 < len(bars) and not _clears(bars[size - 2], support, log(interest)):
            continue
        if size > 2:
            weaker = [part for part in combinations(itemset, size - 1) if interest_of(part) <= interest]
            if not weaker:
                continue
            displaced.update(weaker)
        passed[itemset] = interest
    return {itemset: passed[itemset] for itemset in sorted(passed.keys() - displaced)}


def _spread(values: Sequence[float]) -> tuple[float, float]:
    mean = fsum(values) / len(values)
    return mean, sqrt(fsum([(value - mean) ** 2 for value in values]) / len(values))


def _clears(bar: tuple[float, float, float, float], support: int, log_interest: float) -> bool:
    mean_support, support_deviation, mean_interest, interest_deviation = bar
    support_lead = support - mean_support + ROUNDING
    interest_lead = log_interest - mean_interest + ROUNDING
    return (
        support_lead >= support_deviation
        or interest_lead >= interest_deviation
        or (support_lead >= 0 and interest_lead >= 0)
    )
