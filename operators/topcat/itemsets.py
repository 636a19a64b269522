"""Frequent itemsets, kept exact while articles come and go."""

from collections.abc import Callable, Mapping
from itertools import islice
from math import prod

from pyroaring import BitMap

Itemset = tuple[str, ...]
Basket = Mapping[str, int]

MAX_ITEMS = 8
MAX_SIZE = 4


class ItemsetCounts:
    """The articles of every item, and the support of every frequent set of 2 to MAX_SIZE items.

    Follows section 3.2 of TopCat. Only the first MAX_ITEMS items of a basket count, which bounds an article's work.
    An infrequent set takes no memory: its support is read from the items' bitmaps when an article could lift it.

    >>> counts = ItemsetCounts(min_support=2)
    >>> for article, basket in enumerate([{"rios": 2, "agassi": 1}, {"agassi": 1, "rios": 1}, {"hingis": 1}]):
    ...     counts.update(article, basket)
    >>> counts.frequent, counts.interest(("agassi", "rios"))
    ({('agassi', 'rios'): 2}, 1.5)
    >>> counts.revert(0, {"rios": 2, "agassi": 1})
    >>> counts.frequent
    {}
    """

    def __init__(self, min_support: int = 3) -> None:
        if min_support < 1:
            raise ValueError(f"The minimum support must be at least 1, not {min_support}.")
        self.min_support = min_support
        self.size = 0
        # The order of this table follows its history: sort whatever is read from it.
        self.frequent: dict[Itemset, int] = {}
        self._holders: dict[str, BitMap] = {}

    def update(self, article: int, basket: Basket) -> None:
        """Count an article that is not counted at present."""
        self.size += 1
        common = []
        for item in islice(basket, MAX_ITEMS):
            holders = self._holders.get(item)
            if holders is None:
                holders = self._holders[item] = BitMap()
            holders.add(article)
            if len(holders) >= self.min_support:
                common.append(item)
        common.sort()
        for position in range(len(common) - 1):
            self._raise((common[position],), common[position + 1 :])

    def revert(self, article: int, basket: Basket) -> None:
        """Take an article back. The basket must be the one it was counted with, in the same order."""
        for item in islice(basket, MAX_ITEMS):
            holders = self._holders[item]
            holders.remove(article)
            if not holders:
                del self._holders[item]
        self.size -= 1
        frequent = self.frequent
        for itemset in self.frequent_within(basket):
            if frequent[itemset] > self.min_support:
                frequent[itemset] -= 1
            else:
                del frequent[itemset]

    def count(self, item: str) -> int:
        return len(self._holders.get(item, ()))

    def holders(self, item: str) -> BitMap:
        """The articles that hold an item. This is the live bitmap: read it, but do not change it."""
        return self._holders.get(item) or BitMap()

    def articles(self, itemset: Itemset) -> BitMap:
        """A new bitmap of the articles that hold all of the items."""
        return BitMap.intersection(*map(self.holders, itemset)) if itemset else BitMap()

    def interest(self, itemset: Itemset) -> float:
        """How many times more often the items meet than they would by chance; 0 if they never do."""
        support = self.frequent.get(itemset) or len(self.articles(itemset))
        if not support:
            return 0.0
        # One division of exact integers, so that equal ratios give equal floats.
        scale: int = self.size ** (len(itemset) - 1)
        return support * scale / prod([len(self._holders[item]) for item in itemset])

    def frequent_within(self, basket: Basket) -> list[Itemset]:
        """The frequent itemsets among a basket's counted items, sorted."""
        items = sorted(islice(basket, MAX_ITEMS))
        found: list[Itemset] = []
        for position in range(len(items) - 1):
            self._collect((items[position],), items[position + 1 :], found.append)
        return found

    def _raise(self, prefix: Itemset, tail: list[str]) -> None:
        """Count the newest article in every set that extends a frequent prefix by items of the tail."""
        frequent = self.frequent
        shared = None
        extensions = []
        for item in tail:
            itemset = (*prefix, item)
            support = frequent.get(itemset)
            if support:
                frequent[itemset] = support + 1
            else:
                if shared is None:
                    shared = self.articles(prefix) if len(prefix) > 1 else self._holders[prefix[0]]
                support = shared.intersection_cardinality(self._holders[item])
                if support < self.min_support:
                    continue
                frequent[itemset] = support
            extensions.append(item)
        if len(prefix) + 1 < MAX_SIZE:
            for position in range(len(extensions) - 1):
                self._raise((*prefix, extensions[position]), extensions[position + 1 :])

    def _collect(self, prefix: Itemset, tail: list[str], keep: Callable[[Itemset], None]) -> None:
        frequent = self.frequent
        extensions = [item for item in tail if (*prefix, item) in frequent]
        for position, item in enumerate(extensions, 1):
            itemset = (*prefix, item)
            keep(itemset)
            if position < len(extensions) and len(itemset) < MAX_SIZE:
                self._collect(itemset, extensions[position:], keep)
