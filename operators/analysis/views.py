"""The four sparse views of an article, and its keywords."""

import math
from typing import NamedTuple

import numpy as np

from operators.analysis.hashing import first_places, keep_best, mix
from operators.analysis.records import CAPITAL, LOWER, NUMBER, PER, SIGN, UPPER, Array, Batch
from operators.analysis.terms import TERM_MASK, VIEW_SHIFT
from operators.analysis.wordlists import COMPANY, DATE, DULL, HYPHEN, NUMERAL, POSSESSIVE, STOP, TITLE
from operators.kernel import helper, kernel
from state.articles import CAPITALS, LEAD, PAIRS, SPARSE_VIEWS, STEMS

LIMITS = (160, 48, 40, 96)
KEYWORDS = 6
_LEAD_WORDS = 35
_TITLE_WEIGHT = 2.5
# A word at the top of the body counts twice; this many words down, one and a half times.
_LEAD_REACH = 50.0
_RAREST_PAIR = 12.0


class Views(NamedTuple):
    terms: Array
    frequencies: Array
    rarities: Array
    ends: Array  # for each article, where each view ends in the arrays above
    keywords: Array  # for each article, words from the most telling down; 0 where there are too few


@helper
def _is_content(token: Array, word: Array) -> bool:
    if token["written"] == SIGN:
        return False
    # US, WHO and Theresa May are spelt like stop words.
    surname = token["name"] == PER and token["case"] == CAPITAL and word["length"] > 2 and not word["flags"] & TITLE
    return bool(not word["flags"] & STOP or token["case"] == UPPER or surname)


@helper
def _list_terms(tokens: Array, words: Array, body: int, ids: Array, values: Array, counts: Array) -> None:
    """Each occurrence of a term in each view: its id, then its weight, its rarity and its token."""
    position = 0
    previous_stem, previous_rarity = -1, 0.0
    stems = capitals = lead = pairs = 0
    for index in range(len(tokens)):
        token, word = tokens[index], words[tokens[index]["word"]]
        position += index >= body and token["written"] != SIGN
        if token["opens"]:
            previous_stem = -1
        if not _is_content(token, word):
            if token["written"] == SIGN and not word["flags"] & (HYPHEN | POSSESSIVE):
                previous_stem = -1
            continue
        weight = _TITLE_WEIGHT if index < body else 1.0 + _LEAD_REACH / (_LEAD_REACH + position)
        stem, rarity = word["stem"], word["rarity"]
        ids[STEMS, stems] = stem
        values[STEMS, stems, 0], values[STEMS, stems, 1], values[STEMS, stems, 2] = weight, rarity, index
        stems += 1
        if position <= _LEAD_WORDS:
            ids[LEAD, lead], values[LEAD, lead, 0], values[LEAD, lead, 1] = stem, 1.0, rarity
            lead += 1
        # In a headline's capitals, a word outside a name must be one that is hardly ever written small.
        capitalised = token["case"] >= CAPITAL and (not token["recased"] or word["capitals"] in (0, 8, 9))
        if token["name"] or capitalised or token["written"] == NUMBER:
            ids[CAPITALS, capitals], values[CAPITALS, capitals, 0] = stem, weight
            values[CAPITALS, capitals, 1] = rarity
            capitals += 1
            if word["country"] and word["country"] != stem:
                ids[CAPITALS, capitals], values[CAPITALS, capitals, 0] = word["country"], weight
                values[CAPITALS, capitals, 1] = word["country_rarity"]
                capitals += 1
        if previous_stem >= 0:
            ids[PAIRS, pairs], values[PAIRS, pairs, 0] = mix(mix(PAIRS, previous_stem), stem) & TERM_MASK, 1.0
            # Neighbours are far from independent, so the commoner word adds only half its rarity.
            joint = max(rarity, previous_rarity) + 0.5 * min(rarity, previous_rarity)
            values[PAIRS, pairs, 1] = min(joint, _RAREST_PAIR)
            pairs += 1
        previous_stem, previous_rarity = stem, rarity
    counts[STEMS], counts[CAPITALS], counts[LEAD], counts[PAIRS] = stems, capitals, lead, pairs


@helper
def _choose_keywords(tokens: Array, words: Array, places: Array, values: Array, chosen: Array) -> None:
    merits = np.empty(len(places), np.float64)
    for item in range(len(places)):
        token = tokens[int(values[item, 2])]
        word = words[token["word"]]
        fits = token["case"] == LOWER and not word["flags"] & (DATE | DULL | NUMERAL | COMPANY)
        # A word that news hardly ever uses is mostly a slip of the pen, unless it is repeated.
        rarity = min(word["rarity"], 7.0) if word["frequency"] > 1 or values[item, 0] > 2.0 else 2.0
        merits[item] = values[item, 0] ** 2 * rarity if fits and places[item] == item else 0.0
        if token["name"] or (word["length"] < 3 and word["frequency"]):
            merits[places[item]] = 0.0
    for rank in range(KEYWORDS):
        best = -1
        for item in range(len(merits)):
            if merits[item] > (merits[best] if best >= 0 else 0.0):
                best = item
        if best >= 0:
            chosen[rank], merits[best] = tokens[int(values[best, 2])]["word"], 0.0


@kernel
def _build(
    tokens: Array, bounds: Array, words: Array, terms: Array, weights: Array, ends: Array, keywords: Array
) -> None:
    size = 0
    counts = np.zeros(SPARSE_VIEWS, np.int64)
    for article in range(len(ends)):
        own = tokens[bounds[2 * article] : bounds[2 * article + 2]]
        ids = np.empty((SPARSE_VIEWS, 2 * len(own)), np.int64)
        all_values = np.empty((SPARSE_VIEWS, 2 * len(own), 3), np.float64)
        _list_terms(own, words, bounds[2 * article + 1] - bounds[2 * article], ids, all_values, counts)
        for view in range(SPARSE_VIEWS):
            count, values = counts[view], all_values[view]
            places = first_places(ids[view][:count])
            scores = np.zeros(count, np.float64)
            for item in range(count):
                if places[item] != item:
                    values[places[item], 0] += values[item, 0]
            for item in range(count):
                if places[item] == item:
                    total = values[item, 0]
                    values[item, 0] = 1.0 + math.log(total) if total > 1.0 else total
                    # Pairs are sampled by their hash, so near copies keep the same ones.
                    merit = 1.0 / (1 + ids[view, item]) if view == PAIRS else values[item, 1]
                    scores[item] = (total if view == PAIRS else values[item, 0]) * merit
            if view == STEMS:
                _choose_keywords(own, words, places, values, keywords[article])
            keep_best(scores, LIMITS[view])
            for item in range(count):
                if scores[item] > 0.0:
                    terms[size] = ids[view, item] | view << VIEW_SHIFT
                    weights[0, size], weights[1, size] = values[item, 0], values[item, 1]
                    size += 1
            ends[article, view] = size


def build_views(batch: Batch) -> Views:
    articles = len(batch.bounds) // 2
    terms, weights = np.empty(articles * sum(LIMITS), np.uint32), np.empty((2, articles * sum(LIMITS)), np.float32)
    ends, keywords = np.empty((articles, SPARSE_VIEWS), np.int64), np.zeros((articles, KEYWORDS), np.int64)
    _build(batch.tokens, batch.bounds, batch.words, terms, weights, ends, keywords)
    size = ends[-1, -1]
    return Views(terms[:size], weights[0, :size], weights[1, :size], ends, keywords)
