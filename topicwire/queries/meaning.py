"""Summaries and concepts. They are worked out when asked for, from a bounded sample of live articles."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import islice
from math import log
from typing import TypedDict

from operators.lin.concepts import Concepts
from operators.lin.evidence import Text, evidence_of
from operators.lin.extracts import Report, summarise
from operators.lin.positions import PositionMap, default_map
from operators.lin.text import Sentence, headline_of, sentences_of, words_in
from state.articles import Article
from state.errors import TopicwireError
from state.records import Entry, Story
from state.store import Store
from state.topics import Topic
from stream import catalogue
from stream.taxonomy import OFF, find_concepts, require_concepts
from topicwire.queries.articles import link, live
from topicwire.views import Concept, Quote

STORY_SENTENCES, TOPIC_SENTENCES = 3, 4
STORY_SAMPLE, TOPIC_SAMPLE = 8, 16  # reports
CHARACTERS = 12_000  # shared among the sample
CONCEPTS = 5
OPENING = 700  # the characters of a report in which concepts are counted
SOURCES_LEARNED = 3  # the commonest in a sample; the rest get the default map
SOURCE_TEXTS, SOURCE_CHARACTERS = 40, 3_000
SHEETS_SEARCHED = 200
RELEARNED_EVERY = 8  # sheets


class Meaning(TypedDict):
    summary: list[Quote]
    concepts: list[Concept]
    notice: str


def meaning(store: Store, subject: Story | Topic) -> Meaning:
    notice = "" if find_concepts() else OFF
    return Meaning(summary=summary(store, subject), concepts=concepts(store, subject), notice=notice)


def summary(store: Store, subject: Story | Topic) -> list[Quote]:
    """A few sentences in time order, each with its article."""
    entries = _sample(store, subject)
    articles = tuple(store.articles[entry.number] for entry in entries)
    common = Counter(article.source.casefold() for article in articles if article.body).most_common(SOURCES_LEARNED)
    learned = {source: position_map(store, source) for source, _ in common}
    maps = tuple(learned.get(article.source.casefold()) or default_map() for article in articles)
    # A later report counts for more, and in a topic so does one from a large story.
    reports = tuple(
        Report(
            (0.8 + 0.2 * nth / len(entries)) * (1 + 0.1 * log(len(store.stories[entry.story].reports) or 1)),
            entry.story,
        )
        for nth, entry in enumerate(entries)
    )
    most = TOPIC_SENTENCES if isinstance(subject, Topic) else STORY_SENTENCES
    chosen = _summarised(articles, maps, reports, most, find_concepts())
    return [Quote(text, link(store, entries[nth].number)) for nth, text in chosen]


def concepts(store: Store, subject: Story | Topic) -> list[Concept]:
    """The weightiest first; none without WordNet."""
    if (counter := find_concepts()) is None:
        return []
    found = counter.broad(_passages(store, subject, counter), CONCEPTS)
    return [
        Concept(
            one.name,
            round(one.weight / found[0].weight, 2),
            [w.replace("_", " ") for w in one.words],
            counter.broader(one),
        )
        for one in found
    ]


def about(store: Store, concept: str) -> Callable[[Story | Topic], bool]:
    """A test of whether one of a subject's concepts, or of the words behind it, is this one or a kind of it."""
    if not words_in(concept):
        raise TopicwireError(f"The concept {concept!r} has no letter or digit.")
    counter = require_concepts()
    is_kind = counter.kind(concept)

    @lru_cache(None)
    def could_be(noun: str) -> bool:
        return any(is_kind(noun, sense) for sense in counter.senses(noun) or (None,))

    def test(subject: Story | Topic) -> bool:
        passages = _passages(store, subject, counter)
        if not any(could_be(noun) for nouns in passages for noun in nouns):
            return False
        found = counter.broad(passages, CONCEPTS)
        return any(is_kind(word, counter.sense_in(one, word)) for one in found for word in one.words)

    return test


def position_map(store: Store, source: str) -> PositionMap:
    """Learned from some of a source's latest articles, on top of the default. The choice moves on only now and then."""
    end = store.head.entries // catalogue.ROWS + 1
    end -= end % RELEARNED_EVERY if end > RELEARNED_EVERY else 0

    def texts() -> Iterator[Article]:
        for sheet in range(end - 1, max(end - SHEETS_SEARCHED, 0) - 1, -1):
            for entry in live(
                store, sorted(catalogue.posted(store, ("source", source.casefold()), sheet), reverse=True)
            ):
                if entry.position and entry.genre == "news":
                    yield store.articles[entry.number]

    return _learned(tuple(islice(texts(), SOURCE_TEXTS))) if source else default_map()


def sentences(article: Article, most_characters: int) -> list[Sentence]:
    headline = [headline_of(article.title, article.source)] if article.title.strip() else []
    return [*headline, *sentences_of(article.body, most_characters)]


@lru_cache(64)
def _learned(articles: tuple[Article, ...]) -> PositionMap:
    learned = PositionMap(default_map())
    for article in articles:
        if len(own := sentences(article, SOURCE_CHARACTERS)) > 3:
            learned.update(own, article.categories)
    return learned


@lru_cache(256)
def _summarised(
    articles: tuple[Article, ...],
    maps: tuple[PositionMap, ...],
    reports: tuple[Report, ...],
    most: int,
    counter: Concepts | None,
) -> list[tuple[int, str]]:
    each = min(CHARACTERS // max(len(articles), 1), SOURCE_CHARACTERS)
    texts = [Text(sentences(article, each), own) for article, own in zip(articles, maps, strict=True)]
    return [(one.text, one.sentence.text) for one in summarise(evidence_of(texts, counter).sentences, reports, most)]


def _sample(store: Store, subject: Story | Topic) -> list[Entry]:
    """The latest reports, and others from the whole of its life, in time order. Round-ups are about other things too."""
    is_topic = isinstance(subject, Topic)
    positions = subject.older + subject.recent if isinstance(subject, Topic) else subject.reports
    size = TOPIC_SAMPLE if is_topic else STORY_SAMPLE
    if len(positions) > size:
        latest = size // 4
        step = (len(positions) - latest) / (size - latest)
        positions = [positions[int(nth * step)] for nth in range(size - latest)] + positions[-latest:]
    entries = live(store, [store.traces[position].article for position in positions])
    news = [entry for entry in entries if entry.genre == "news"]
    return sorted(news or entries, key=lambda entry: (entry.moment, entry.number))


def _passages(store: Store, subject: Story | Topic, counter: Concepts) -> list[Sequence[str]]:
    articles = [store.articles[entry.number] for entry in _sample(store, subject)]
    return [
        _nouns(article.title[:OPENING], article.body[: OPENING + 1], article.source, counter) for article in articles
    ]


@lru_cache(20_000)
def _nouns(title: str, body: str, source: str, counter: Concepts) -> Sequence[str]:
    """A headline's capitals hide its names, so it serves only where there is no text."""
    own = sentences_of(body, OPENING)[:3] or [headline_of(title or body, source)]
    return tuple(noun for sentence in own for noun in counter.nouns(sentence.text))
