"""The name tagger: people, organisations and places. See docs/name-tagger.md."""

from pathlib import Path

import numpy as np

from operators.analysis.features import describe_candidates, find_candidates
from operators.analysis.records import CAPITAL, IMPLIED, NO_NAME, NUMBER, ORG, Array, Batch
from operators.analysis.sequence import SequenceModel
from operators.analysis.wordlists import COMPANY, HYPHEN, POSSESSIVE, QUALIFIER, STOP, WELL_KNOWN
from operators.kernel import kernel

WEIGHTS_FILE = Path(__file__).with_name("tagger.npz")
# Label 0 is outside a name; the others are 1 + 4 * (kind - 1) + one of these.
BEGIN, INSIDE, LAST, ONLY = range(4)
LABELS = 13
_LONGEST_NAME = 16


@kernel
def _collect(tokens: Array, words: Array, candidates: Array, labels: Array, mentions: Array) -> int:
    """Join the tagger's labels with what brackets, tickers and the table of countries show for certain."""
    continues = np.zeros(len(tokens) + 1, np.bool_)
    for index in range(1, len(tokens)):
        continues[index] = tokens[index]["name"] != NO_NAME and tokens[index - 1]["name"] != NO_NAME
    for item in range(len(candidates)):
        index, label = candidates[item], labels[item] - 1
        if label >= 0 and tokens[index]["name"] == NO_NAME:
            tokens[index]["name"] = 1 + label // 4
            continues[index] = label % 4 in (INSIDE, LAST) and tokens[index - 1]["name"] == tokens[index]["name"]
    for index in range(len(tokens)):
        if tokens[index]["ticker"]:
            end = (
                index - 1
                if words[tokens[index]["word"]]["flags"] & POSSESSIVE and not tokens[index]["opens"]
                else index
            )
            if tokens[end]["written"] < CAPITAL and not tokens[end]["name"]:
                continue
            start = end
            while not tokens[start]["opens"] and end - start < _LONGEST_NAME:
                previous = tokens[start - 1]
                suffix = words[tokens[start]["word"]]["flags"] & COMPANY and previous["written"] >= CAPITAL
                untagged = previous["case"] >= CAPITAL and not tokens[start]["name"]
                if previous["ticker"] or not (continues[start] or suffix or untagged):
                    break
                start -= 1
            for inside in range(start, end + 1):
                tokens[inside]["name"], continues[inside] = ORG, inside > start
            tokens[end]["ticker"], continues[end + 1] = tokens[index]["ticker"], False

    count = index = 0
    while index < len(tokens):
        token, end = tokens[index], index + 1
        start, kind, flags = index, token["name"], words[token["word"]]["flags"]
        if kind:
            while continues[end] and end - start < _LONGEST_NAME:
                end += 1
        elif flags & WELL_KNOWN and token["case"] >= CAPITAL and not (flags & STOP and token["case"] == CAPITAL):
            kind = token["name"] = IMPLIED
            before = index - 1
            if not token["opens"] and words[tokens[before]["word"]]["flags"] & HYPHEN and not tokens[before]["opens"]:
                before -= 1
            qualified = not token["opens"] and words[tokens[before]["word"]]["flags"] & QUALIFIER
            if qualified and tokens[before]["written"] >= CAPITAL:
                start = before
        if kind and (end - start > 1 or token["written"] > NUMBER):
            mentions[count, 0], mentions[count, 1], mentions[count, 2] = start, end, kind
            count += 1
        index = end
    return count


class Tagger:
    def __init__(self, model: SequenceModel) -> None:
        self._model = model

    @classmethod
    def load(cls, path: Path = WEIGHTS_FILE) -> "Tagger":
        with np.load(path) as file:
            return cls(SequenceModel(file["weights"], file["transitions"]))

    def tag(self, batch: Batch) -> Array:
        """Mark the tokens of names, and return a row (first token, end token, kind) for each mention."""
        candidates, chain_ends = find_candidates(batch.tokens, batch.words)
        labels = self._model.decode(describe_candidates(batch.tokens, batch.words, candidates), chain_ends)
        mentions = np.empty((len(batch.tokens), 3), np.int64)
        return mentions[: _collect(batch.tokens, batch.words, candidates, labels, mentions)]
