"""What the learned rules see: an article beside each candidate story, and one story beside another."""

import numpy as np
from numpy.typing import NDArray

from operators.kernel import kernel
from operators.stories.index import (
    CHANNELS,
    COMPARED_NAMES,
    CORPORATE,
    EMBEDDING,
    EMBEDDING_LENGTH,
    MOMENT,
    NEIGHBOURS,
    UNIT,
    WEIGHTINGS,
    WORDS,
    Floats,
    Positions,
    Reports,
    Vectors,
)
from state.articles import EMBEDDING_SIZE, SPARSE_VIEWS

# A row of join features starts with four blocks of one value a channel.
MEAN, NEAREST, CENTROID, MARGIN = (block * CHANNELS for block in range(4))
CONTEXT = 4 * CHANNELS
NAME_FEATURES = 6
JOIN_FEATURES = CONTEXT + 18 + NAME_FEATURES
TWIN_FEATURES = 5 * CHANNELS + 9 + NAME_FEATURES
SLOTS = 4096  # of the table that an article's terms are spread over; sparse, so that most probes miss at once


@kernel
def _similarities(reports: Reports, vectors: Vectors, position: int, others: Positions) -> Floats:
    """The cosine of one report to each of the others, in every channel."""
    rows, ring = len(reports.story) - 1, len(vectors.terms) - 1
    row = position & rows
    first = reports.bounds[row, 0]
    table: NDArray[np.int16] = np.zeros(SLOTS, np.int16)
    for offset in range(first, reports.bounds[row, SPARSE_VIEWS]):
        slot = vectors.terms[offset & ring] & (SLOTS - 1)
        while table[slot]:
            slot = (slot + 1) & (SLOTS - 1)
        table[slot] = offset - first + 1
    cosines = np.empty((len(others), CHANNELS))
    own_embedding = reports.embedding[row]
    for i in range(len(others)):
        other = others[i] & rows
        for view in range(SPARSE_VIEWS):
            by_spread = by_rarity = 0
            for offset in range(reports.bounds[other, view], reports.bounds[other, view + 1]):
                theirs = offset & ring
                term = vectors.terms[theirs]
                slot = term & (SLOTS - 1)
                while table[slot]:
                    ours = (first + table[slot] - 1) & ring
                    if vectors.terms[ours] == term:
                        by_spread += int(vectors.weights[ours, 0]) * int(vectors.weights[theirs, 0])
                        by_rarity += int(vectors.weights[ours, 1]) * int(vectors.weights[theirs, 1])
                        break
                    slot = (slot + 1) & (SLOTS - 1)
            cosines[i, view * WEIGHTINGS] = by_spread / UNIT**2
            cosines[i, view * WEIGHTINGS + 1] = by_rarity / UNIT**2
        product, embedding = np.int32(0), reports.embedding[other]
        for d in range(EMBEDDING_SIZE):
            product = np.int32(product + np.int32(own_embedding[d]) * np.int32(embedding[d]))
        cosines[i, EMBEDDING] = product / reports.facts[row, EMBEDDING_LENGTH] / reports.facts[other, EMBEDDING_LENGTH]
    return cosines


@kernel
def _add_names(reports: Reports, one: int, other: int, features: Floats, weight: float) -> None:
    """Add how two reports' names compare to the last columns of a row."""
    rows, at = len(reports.story) - 1, len(features) - NAME_FEATURES
    ours, theirs = reports.names[one & rows], reports.names[other & rows]
    shared, fewest, our_subject, their_subject = 0, 0, False, False
    for i in range(COMPARED_NAMES):
        fewest += ours[i] != 0 and theirs[i] != 0
        for j in range(COMPARED_NAMES):
            if ours[i] != 0 and ours[i] == theirs[j]:
                shared += 1
                our_subject, their_subject = our_subject or i == 0, their_subject or j == 0
    corporate = reports.facts[one & rows, CORPORATE] + reports.facts[other & rows, CORPORATE]
    strangers = fewest > 0 and not our_subject and not their_subject
    values = (
        1.0 * our_subject,
        1.0 * their_subject,
        min(shared / max(fewest, 1), 1.0),
        1.0 * strangers,
        corporate / 2,
        strangers * corporate / 2,
    )
    for i in range(NAME_FEATURES):
        features[at + i] += weight * values[i]


@kernel
def _hours(seconds: float) -> float:
    return float(np.log1p(abs(seconds) / 3600))


@kernel
def _centroid_length(size: int, cohesion: float) -> float:
    """Of the mean of `size` unit vectors whose mean cosine is `cohesion`; so no centroid need be kept."""
    return float(np.sqrt(1 / size + (1 - 1 / size) * max(cohesion, 0.0)))


@kernel
def join_features(
    reports: Reports, vectors: Vectors, position: int, neighbours: Positions, scores: Floats, candidates: Positions
) -> tuple[Floats, Positions, Floats]:
    """A row for each candidate story, with the position of its nearest member and the cosines to that.

    `candidates` holds, story after story: its number, its size, how many members follow, and their positions.
    """
    rows = len(reports.story) - 1
    moment = reports.facts[position & rows, MOMENT]
    others, owners = np.empty(len(candidates) + len(neighbours), np.int64), np.empty((len(candidates), 5), np.int64)
    at = count = stories = 0
    while at < len(candidates):
        story, sampled, start = candidates[at], candidates[at + 2], count
        for i in range(sampled):
            others[count] = candidates[at + 3 + i]
            count += 1
        for neighbour in neighbours:  # the sample of a large story may lack its nearest members
            wanted = reports.story[neighbour & rows] == story
            for i in range(start, start + sampled):
                wanted = wanted and others[i] != neighbour
            if wanted:
                others[count] = neighbour
                count += 1
        for i, value in enumerate((story, candidates[at + 1], start, start + sampled, count)):
            owners[stories, i] = value
        stories += 1
        at += 3 + sampled
    cosines = _similarities(reports, vectors, position, others[:count])

    features = np.zeros((stories, JOIN_FEATURES))
    nearest, nearest_cosines = np.zeros(stories, np.int64), np.zeros((stories, CHANNELS))
    for s in range(stories):
        story, size, start, sample_end, end = owners[s, 0], owners[s, 1], owners[s, 2], owners[s, 3], owners[s, 4]
        row, sampled = features[s], sample_end - start
        best, best_score, fresh, first, gap, words = start, -9.0, 0.0, moment, np.inf, 0.0
        for i in range(start, end):
            then = reports.facts[others[i] & rows, MOMENT]
            score = cosines[i, 0] + 0.3 * cosines[i, EMBEDDING]
            if score > best_score:
                best, best_score = i, score
            fresh = max(fresh, cosines[i, 0] / (1 + abs(moment - then) / 86400))
            _add_names(reports, position, others[i], row, 1 / (end - start))
            first, gap = min(first, then), min(gap, abs(moment - then))
            words += np.log1p(reports.facts[others[i] & rows, WORDS]) / (end - start)
        nearest[s] = others[best]
        for channel in range(CHANNELS):
            mean = top = cohesion = joined = 0.0
            for i in range(start, end):
                top = max(top, cosines[i, channel])
                if i < sample_end:
                    mean += cosines[i, channel] / sampled
                    if reports.cohesion[others[i] & rows, 0] >= 0:
                        cohesion += reports.cohesion[others[i] & rows, channel]
                        joined += 1
            cohesion = cohesion / joined if joined else mean
            row[MEAN + channel], row[NEAREST + channel] = mean, top
            row[CENTROID + channel] = min(mean / _centroid_length(size, cohesion), 1.0)
            nearest_cosines[s, channel] = cosines[best, channel]
            if channel == 0 or channel == EMBEDDING:
                row[CONTEXT + (channel > 0)] = cohesion if size > 1 else 0.0
        votes = total = rival = outside = 0.0
        for i in range(len(neighbours)):
            total += scores[i] ** 2
            if reports.story[neighbours[i] & rows] == story:
                votes += scores[i] ** 2
            else:
                rival = max(rival, scores[i])
                outside += scores[i] / NEIGHBOURS
        context = (
            _hours(gap),
            _hours(moment - first),
            _hours(moment - reports.facts[others[best] & rows, MOMENT]),
            min(gap / 86400, 2.0),
            min((moment - first) / 86400, 4.0),
            fresh,
            np.log(min(size, 64)),
            1.0 * (size == 1),
            np.log1p(reports.facts[position & rows, WORDS]),
            words,
            np.log1p(reports.facts[others[best] & rows, WORDS]),
            votes / (total + 1e-9),
            rival,
            outside,
            1.0 * (reports.bounds[position & rows, 1] == reports.bounds[position & rows, 2]),
            1.0 * (reports.bounds[others[best] & rows, 1] == reports.bounds[others[best] & rows, 2]),
        )
        for i in range(len(context)):
            row[CONTEXT + 2 + i] = context[i]
    for s in range(stories):
        for channel in range(CHANNELS):
            rival = 0.0
            for other in range(stories):
                if other != s:
                    rival = max(rival, features[other, CENTROID + channel])
            features[s, MARGIN + channel] = features[s, CENTROID + channel] - rival
    return features, nearest, nearest_cosines


@kernel
def twin_features(
    reports: Reports,
    vectors: Vectors,
    members: Positions,
    split: int,
    sizes: tuple[int, int],
    odds: tuple[float, float],
) -> Floats:
    """One row for two stories, the smaller first. `members` samples both, and the second starts at `split`.

    `odds` are the join rule's for the article that both drew.
    """
    rows, count = len(reports.story) - 1, len(members)
    sums, pairs = np.zeros((3, CHANNELS)), np.zeros(3)  # within the first, across, within the second
    features = np.zeros((1, TWIN_FEATURES))
    row, gap = features[0], np.inf
    firsts, words = np.full(2, np.inf), np.zeros(2)
    for i in range(count):
        side, moment = int(i >= split), reports.facts[members[i] & rows, MOMENT]
        firsts[side] = min(firsts[side], moment)
        words[side] += np.log1p(reports.facts[members[i] & rows, WORDS]) / (count - split if side else split)
        cosines = _similarities(reports, vectors, members[i], members[i + 1 :])
        for j in range(i + 1, count):
            block = side + int(j >= split)
            pairs[block] += 1
            for channel in range(CHANNELS):
                sums[block, channel] += cosines[j - i - 1, channel]
                if block == 1:
                    row[CHANNELS + channel] = max(row[CHANNELS + channel], cosines[j - i - 1, channel])
            if block == 1:
                _add_names(reports, members[i], members[j], row, 1 / split / (count - split))
                gap = min(gap, abs(moment - reports.facts[members[j] & rows, MOMENT]))
    for channel in range(CHANNELS):
        across = sums[1, channel] / pairs[1]
        smaller = sums[0, channel] / pairs[0] if pairs[0] else across
        larger = sums[2, channel] / pairs[2] if pairs[2] else across
        row[channel] = across
        row[2 * CHANNELS + channel] = min(
            across / _centroid_length(sizes[0], smaller) / _centroid_length(sizes[1], larger), 1.0
        )
        row[3 * CHANNELS + channel], row[4 * CHANNELS + channel] = smaller - across, larger - across
    context = (
        np.log(min(sizes[0], 64)),
        np.log(min(sizes[1], 64)),
        1.0 * (sizes[0] == 1),
        _hours(gap),
        _hours(firsts[0] - firsts[1]),
        words[0],
        words[1],
        odds[0],
        odds[1],
    )
    for i in range(len(context)):
        row[5 * CHANNELS + i] = context[i]
    return features
