"""Trains the name tagger: python -m training.names DATA"""

import sys
from pathlib import Path

import numpy as np

from operators.analysis.coreference import KINDS
from operators.analysis.features import FEATURE_BITS, FEATURES, describe_candidates, find_candidates
from operators.analysis.reader import Reader
from operators.analysis.records import Array, Batch
from operators.analysis.tagger import BEGIN, INSIDE, LABELS, LAST, ONLY, WEIGHTS_FILE
from operators.analysis.vocabulary import LEXICON_FILE, Table
from state.articles import Article
from training.corpora import Entity, documents, render
from training.crf import fit

CODES = {kind: code for code, kind in KINDS.items()}


def allowed_transitions() -> Array:
    labels = np.arange(LABELS)
    kind, place = (labels - 1) // 4, (labels - 1) % 4
    unfinished, continuing = np.isin(place, (BEGIN, INSIDE)), np.isin(place, (INSIDE, LAST))
    return np.where(unfinished[:, None], continuing & (kind[:, None] == kind), ~continuing)


def gold_labels(batch: Batch, candidates: Array, chain_ends: Array, entities: list[Entity]) -> Array:
    """A name that is broken between chains is labelled piece by piece."""
    starts, ends = batch.tokens["start"][candidates], batch.tokens["end"][candidates]
    owner, kinds = np.zeros(len(candidates), np.int64), np.zeros(len(candidates), np.int64)
    for number, (start, end, kind) in enumerate(entities, 1):
        inside = slice(np.searchsorted(ends, start, "right"), np.searchsorted(starts, end))
        owner[inside], kinds[inside] = number, CODES[kind]
    last = owner != np.roll(owner, -1)
    last[chain_ends - 1] = True
    first = np.roll(last, 1)
    place = np.select([first & last, first, last], [ONLY, BEGIN, LAST], INSIDE)
    return np.where(owner, 1 + 4 * (kinds - 1) + place, 0)


def main(data: Path) -> None:
    rendered = []
    for name in ("conll2003-train", "worldwide-train", "wikigold"):
        for number, document in enumerate(documents(data, name)):
            if name == "worldwide-train" and number % 6 == 0:
                continue
            rendered += [render(document, "\n"), render(document, " ", natural=True)]
            if number % 4 == 1:
                rendered.append(render([[[w.upper(), t] for w, t in s] for s in document], "\n\n", True))
            if number % 4 == 3:
                rendered.append(
                    render(
                        [[[w[0].upper() + w[1:] if len(w) > 2 else w, t] for w, t in s] for s in document], "\n\n", True
                    )
                )
    batch = Reader(Table.load(LEXICON_FILE), None).read([Article(body=text) for text, _ in rendered])
    entities = [(o + s, o + e, k) for o, (_, found) in zip(batch.offsets[1::2].tolist(), rendered) for s, e, k in found]
    candidates, chain_ends = find_candidates(batch.tokens, batch.words)
    features = describe_candidates(batch.tokens, batch.words, candidates)
    labels = gold_labels(batch, candidates, chain_ends, entities)
    chains = np.column_stack([np.append(0, chain_ends[:-1]), chain_ends])
    model = fit(features, labels, chains, allowed_transitions(), np.full(FEATURES, 0.3), 1 << FEATURE_BITS, 4)
    np.savez_compressed(WEIGHTS_FILE, weights=model.weights, transitions=model.transitions)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
