import random
from math import log

import pytest

from operators.topcat.itemsets import ItemsetCounts
from operators.topcat.selection import measure_bars, select


def counted(baskets):
    counts = ItemsetCounts()
    for article, items in enumerate(baskets):
        counts.update(article, dict.fromkeys(items, 1))
    return counts


def chosen(counts):
    return select(counts, measure_bars(counts), counts.frequent)


def pairs(name, number, support):
    return [(f"{name}{index}", f"{name}{index}'") for index in range(number)] * support


def test_bars_are_the_mean_and_deviation_of_support_and_log_interest():
    # 300 articles: twenty pairs of support 3 and interest 100, twenty of support 12 and interest 25.
    bars = measure_bars(counted(pairs("rare", 20, 3) + pairs("common", 20, 12)))
    assert bars[0] == pytest.approx((7.5, 4.5, log(50), log(2)))


@pytest.mark.parametrize(
    ("bar", "passes"),
    [
        ((2, 2, 9, 1), True),
        ((9, 1, 0.5, 1), True),
        ((3, 5, 1, 5), True),
        ((3, 5, 2, 5), False),
        ((5, 5, 1, 5), False),
    ],
)
def test_a_set_needs_one_outstanding_measure_or_two_good_ones(bar, passes):
    counts = counted(["ab"] * 4 + [""] * 16)  # support 4, log interest 1.61
    assert select(counts, [bar], [("a", "b")]) == ({("a", "b"): 5.0} if passes else {})


@pytest.mark.parametrize("number", [1, 5, 30, 37, 49])
def test_sets_that_are_all_alike_all_pass(number):
    assert len(chosen(counted(pairs("name", number, 3)))) == number


def test_the_first_three_articles_give_their_whole_set():
    assert chosen(counted(["abc"] * 3)) == {("a", "b", "c"): 1.0}


def test_a_strong_pair_stands_beside_a_triple_that_displaces_the_weak_ones():
    counts = counted(["abc"] * 3 + ["ab"] * 3 + ["c"] * 12 + [""] * 2)
    assert chosen(counts) == pytest.approx({("a", "b"): 10 / 3, ("a", "b", "c"): 20 / 9})


def test_a_triple_weaker_than_all_its_pairs_is_dropped():
    counts = counted(["abc"] * 3 + ["ab", "ac", "bc"] * 10 + [""] * 20)
    assert list(chosen(counts)) == [("a", "b"), ("a", "c"), ("b", "c")]


def test_only_a_candidate_displaces_its_parts():
    counts = counted(["abc"] * 3 + [""] * 3)
    assert select(counts, [], [("a", "b"), ("x", "y")]) == {("a", "b"): 2.0}


def test_the_minimum_support_grows_with_the_corpus():
    assert list(chosen(counted(["ab"] * 3 + ["cd"] * 4 + [""] * 7993))) == [("c", "d")]


def test_the_order_of_arrival_changes_no_bit():
    rng = random.Random(1)
    baskets = [rng.sample("abcdefghijklmnop", rng.randrange(8)) for _ in range(200)]
    forward, backward = counted(baskets), counted(baskets[::-1])
    assert measure_bars(forward) == measure_bars(backward)
    assert list(chosen(forward).items()) == list(chosen(backward).items())
    assert 0 < len(chosen(forward)) < len(forward.frequent)
