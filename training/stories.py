"""Train the join and twin rules: run the tracker, collect its own decisions, refit, and repeat.

    python training/stories.py DATA [--output FILE]

DATA holds streams/NAME.jsonl.gz and NAME.gold.tsv for the five story streams, reuters87 and world.
"""

import argparse
import random
import re
import tempfile
import warnings
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from msgspec.structs import replace
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from operators.clock import DAY, HOUR
from operators.desk import Desk
from operators.stories.features import CENTROID, CONTEXT, JOIN_FEATURES, TWIN_FEATURES
from operators.stories.index import Floats
from operators.stories.matcher import Candidate, Matcher
from operators.stories.rules import WEIGHTS, Network, Rules
from state.articles import Article
from state.inputs import Arrival
from state.records import Story, Trace
from state.store import Store
from stream.archives.files import read_archives
from stream.workers import analyse, analyser

STREAMS = ("incidents", "politics", "headlines", "bursts", "lookalikes")
ROUNDS = 4
NETWORKS = 3  # averaged into one wider network
UNITS = 16
SUMMARY_WORDS = 40
SUMMARY_ARTICLES = 4_000
WIRE_ARTICLES = 8_000


@dataclass
class Stream:
    arrivals: list[Arrival]
    gold: dict[str, str]
    weight: float = 1.0


@dataclass
class Examples:
    features: list[Floats] = field(default_factory=list)
    targets: list[float] = field(default_factory=list)
    weights: list[float] = field(default_factory=list)

    def add(self, features: Floats, target: float, weight: float) -> None:
        self.features.append(features)
        self.targets.append(target)
        self.weights.append(weight)


class RecordingMatcher(Matcher):
    """Notes each question put to the rules, with the answer that the gold labels give."""

    def __init__(self, desk: Desk, rules: Rules, stream: Stream, joins: Examples, twins: Examples) -> None:
        super().__init__(desk.store, desk.window.index, rules)
        self.gold, self.joins, self.twins = stream.gold, joins, twins
        self.weight = stream.weight * (2000 / len(stream.gold)) ** 0.7  # a small stream counts nearly as much

    def candidates(self, trace: Trace) -> list[Candidate]:
        candidates = super().candidates(trace)
        if label := self.gold.get(str(self.store.entries[trace.article].id)):
            for candidate in candidates:
                if labels := self._labels(self.store.stories[candidate.story]):
                    self.joins.add(candidate.features, labels[label] / labels.total(), self.weight)
        return candidates

    def twin_features(self, one: Story, other: Story, odds: tuple[float, float]) -> Floats:
        features = super().twin_features(one, other, odds)
        ours, theirs = self._labels(one), self._labels(other)
        if ours and theirs:
            agreement = sum(count * theirs[label] for label, count in ours.items()) / ours.total() / theirs.total()
            self.twins.add(features[0], agreement, self.weight)
        return features

    def _labels(self, story: Story) -> Counter[str]:
        ids = (str(self.store.entries[number].id) for number in story.articles[-50:])
        return Counter(self.gold[given] for given in ids if given in self.gold)


def load(data: Path, name: str) -> list[Stream]:
    """A stream as it is, and with some articles cut to a headline or a feed summary, as real input mixes them."""
    articles = _read(data, name)
    gold = _gold(data, name)
    streams = [Stream(_analysed(articles), gold)]
    if any(article.body for article in articles):
        chance = random.Random(name)
        streams.append(Stream(_analysed([_cut(article, chance) for article in articles]), gold, weight=0.5))
    return streams


def load_companies(data: Path) -> Stream:
    """A business wire, whose items look alike across companies. None of the labelled streams has that.

    Labelled by a rule: items that mark just one company, the same one, are a story if they have the same
    categories and come on one day, or have none and come within the same three hours.
    """
    articles = _read(data, "reuters87")[:WIRE_ARTICLES]
    gold = {}
    for article in articles:
        marked = set(re.findall(r"<([^<>]+)>", " ".join(f"{article.title} {article.body}".upper().split())))
        if len(marked) == 1 and "<" in article.title:
            period = (article.published or 0) // (DAY if article.categories else 3 * HOUR)
            gold[str(article.id)] = f"{marked.pop()} {article.categories} {period}"
    return Stream(_analysed(articles), gold, weight=0.5)


def load_summaries(data: Path) -> Stream:
    """Short items on subjects that run for months, where the same names return for one event after another.

    Labelled by a rule: the items of one day under one editors' heading are a story. Only the start is used,
    which leaves the rest to test topics on.
    """
    articles, subjects = _read(data, "world")[:SUMMARY_ARTICLES], _gold(data, "world")
    gold = {str(a.id): f"{subjects[str(a.id)]} {(a.published or 0) // DAY}" for a in articles if a.id in subjects}
    return Stream(_analysed(articles), gold, weight=0.5)


def _gold(data: Path, name: str) -> dict[str, str]:
    return dict(line.split("\t") for line in (data / f"streams/{name}.gold.tsv").read_text().splitlines())


def _read(data: Path, name: str) -> list[Article]:
    return [item for item in read_archives([str(data / f"streams/{name}.jsonl.gz")]) if isinstance(item, Article)]


def _cut(article: Article, chance: random.Random) -> Article:
    title, body = (article.title, article.body) if article.title else article.body.partition("\n")[::2]
    words = chance.choice((0, SUMMARY_WORDS, SUMMARY_WORDS, 3 * SUMMARY_WORDS, None))
    return replace(article, title=title, body=body if words is None else " ".join(body.split()[:words]))


def _analysed(articles: list[Article]) -> list[Arrival]:
    return list(map(Arrival, articles, analyser().analyse_all(articles)))


def run(stream: Stream, rules: Rules, joins: Examples, twins: Examples) -> dict[str, int]:
    """Each article's story."""
    with tempfile.TemporaryDirectory() as folder, Store(Path(folder)) as store:
        desk = Desk(store, analyse, rules)
        desk.stories.matcher = RecordingMatcher(desk, rules, stream, joins, twins)
        desk.repartition.due = lambda: float("inf")  # topics have no say in stories
        for arrival in stream.arrivals:
            desk.apply(arrival)
        return {str(entry.id): entry.story for entry in store.entries.values()}


def fit(examples: Examples, penalty: float, epochs: int) -> Network:
    features, targets, weights = map(np.array, (examples.features, examples.targets, examples.weights))
    mean, scale = features.mean(axis=0), features.std(axis=0) + 1e-3
    # A story that is partly right is one example of each kind.
    both = np.concatenate([weights * targets, weights * (1 - targets)])
    kept = both > 0
    rows = np.tile((features - mean) / scale, (2, 1))[kept].astype(np.float32)
    labels = np.repeat([1, 0], len(targets))[kept]
    hidden, output, bias = [], [], 0.0
    for seed in range(NETWORKS):
        model = MLPClassifier(
            (UNITS,), alpha=penalty, batch_size=256, learning_rate_init=0.002, max_iter=epochs, random_state=seed
        )
        with warnings.catch_warnings(category=ConvergenceWarning, action="ignore"):
            model.fit(rows, labels, sample_weight=both[kept] / both[kept].mean())
        first = model.coefs_[0] / scale[:, None]
        hidden.append(np.vstack([first, model.intercepts_[0] - mean @ first]))
        output.append(model.coefs_[1][:, 0] / NETWORKS)
        bias += float(model.intercepts_[1][0]) / NETWORKS
    return Network(np.hstack(hidden).astype(np.float64), np.append(np.concatenate(output), bias).astype(np.float64))


def first_guess() -> Rules:
    """Join on the stems' centroid cosine, less for each day apart, and never merge."""
    join = np.zeros((JOIN_FEATURES + 1, 1))
    join[CENTROID], join[CONTEXT + 5], join[-1] = 20.0, -1.0, 2.0
    return Rules(Network(join, np.array([1.0, -6.0])), Network(np.zeros((TWIN_FEATURES + 1, 1)), np.array([0.0, -9.0])))


def load_all(data: Path) -> dict[str, list[Stream]]:
    streams = {name: load(data, name) for name in STREAMS}
    return streams | {"companies": [load_companies(data)], "summaries": [load_summaries(data)]}


def train(streams: Sequence[Stream], rounds: int = ROUNDS) -> Rules:
    rules = first_guess()
    history: list[tuple[Examples, Examples]] = []
    for _ in range(rounds):
        joins, twins = Examples(), Examples()
        for stream in streams:
            run(stream, rules, joins, twins)
        history.append((joins, twins))
        rules = Rules(
            fit(_pooled(joins for joins, _ in history[-2:]), penalty=0.03, epochs=10),
            fit(_pooled(twins for _, twins in history[-3:]), penalty=0.3, epochs=25),
        )
    return rules


def _pooled(parts: Iterable[Examples]) -> Examples:
    pooled = Examples()
    for part in parts:
        pooled.features += part.features
        pooled.targets += part.targets
        pooled.weights += part.weights
    return pooled


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--output", type=Path, default=WEIGHTS)
    arguments = parser.parse_args()
    train([stream for streams in load_all(arguments.data).values() for stream in streams]).save(arguments.output)


if __name__ == "__main__":
    main()
