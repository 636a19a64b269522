"""A linear-chain model over hashed features, for any set of labels, decoded by Viterbi's algorithm.

After Lafferty, McCallum and Pereira, "Conditional Random Fields" (2001). Weights are integers, so sums are exact.
"""

from typing import NamedTuple

import numpy as np

from operators.analysis.records import Array
from operators.kernel import kernel

FORBIDDEN = -(1 << 24)


class SequenceModel(NamedTuple):
    """Label 0 is also what stands before and after every chain.

    >>> weights = np.array([[0, 5], [1, 0]], np.int8)
    >>> model = SequenceModel(weights, np.array([[0, 0], [0, 3]], np.int32))
    >>> model.decode(np.array([[0], [1], [1]], np.int32), np.array([2, 3])).tolist()
    [1, 1, 0]
    """

    weights: Array  # a row for each feature, with a column for each label; spare columns are ignored
    transitions: Array  # from the row's label to the column's

    def decode(self, features: Array, chain_ends: Array) -> Array:
        """The best label for each row of features. The rows form chains, which end at the given places."""
        return viterbi(score(features, self.weights), chain_ends, self.transitions)


@kernel
def score(features: Array, weights: Array) -> Array:
    scores = np.zeros((len(features), weights.shape[1]), np.int32)
    for item in range(len(features)):
        for column in range(features.shape[1]):
            feature = features[item, column]
            for label in range(weights.shape[1]):
                scores[item, label] += weights[feature, label]
    return scores


@kernel
def viterbi(scores: Array, chain_ends: Array, transitions: Array) -> Array:
    size = len(transitions)
    labels = np.zeros(len(scores), np.int32)
    best = np.empty((len(scores), size), np.int64)
    start = 0
    for end in chain_ends:
        for label in range(size):
            best[start, label] = transitions[0, label] + scores[start, label]
        for item in range(start + 1, end):
            for label in range(size):
                top = best[item - 1, 0] + transitions[0, label]
                for source in range(1, size):
                    top = max(top, best[item - 1, source] + transitions[source, label])
                best[item, label] = top + scores[item, label]
        following = 0
        for item in range(end - 1, start - 1, -1):
            chosen = 0
            for label in range(1, size):
                if (
                    best[item, label] + transitions[label, following]
                    > best[item, chosen] + transitions[chosen, following]
                ):
                    chosen = label
            labels[item] = following = chosen
        start = end
    return labels
