"""The Python API: add articles, get their alerts, correct and query."""

from collections.abc import Callable, Iterable, Mapping
from datetime import datetime
from os import PathLike, fspath

from state.articles import Reject
from state.errors import TopicwireError
from state.inputs import Alias, Input, MergeTopics, MoveArticle, MoveStory, Mute, Rename, Tick, Watch
from stream import replay
from stream.archives.plain import parse_article
from stream.loop import Loop
from stream.workers import analysed
from topicwire.queries import alerts, articles
from topicwire.reader import Reader, seconds
from topicwire.views import Alert

Fields = Mapping[str, object]


class Tracker(Reader):
    """Tracks articles into the store in a folder, which it makes if need be. One thread may use it at a time.

    Each call is one commit: when it returns, its changes are on disk; if it raises, there are none.

    >>> from tempfile import TemporaryDirectory
    >>> with TemporaryDirectory() as folder, Tracker(folder) as tracker:
    ...     [alert] = tracker.add({"id": "a1", "title": "Dam bursts above Port Selwyn", "urgency": 1})
    ...     alert.type, [story.title for story in tracker.stories()]
    ('topicwire.story.breaking', ['Dam bursts above Port Selwyn'])
    """

    _writable = True

    def __init__(self, state: str | PathLike[str]) -> None:
        super().__init__(state)
        self._loop = Loop(self._store)

    def add(self, articles: Fields | Iterable[Fields]) -> list[Alert]:
        """Track one article or several, in the plain form and in the order given. Returns the alerts they raised."""
        parsed = [parse_article(fields) for fields in ([articles] if isinstance(articles, Mapping) else articles)]
        return self._apply(arrival for batch in analysed(replay.batches(parsed), workers=0) for arrival in batch)

    def replay(
        self,
        *paths: str | PathLike[str],
        workers: int | None = 0,
        batch_size: int = replay.BATCH_ARTICLES,
        on_progress: Callable[[replay.Replayed], object] | None = None,
        on_reject: Callable[[Reject], object] | None = None,
    ) -> replay.Replayed:
        """Track files and folders in time order, with a commit after every batch.

        Worker processes (None: as many as pay) import the main module, which then needs a `__main__` guard.
        """
        return replay.replay(self._loop, list(map(fspath, paths)), workers, batch_size, on_progress, on_reject)

    def tick(self, time: datetime) -> list[Alert]:
        """Move the clock on, so that embargoes end and topics are reviewed though no article has come."""
        return self._apply([Tick(seconds(time))])

    def rename(self, topic: int, label: str) -> None:
        """An empty label goes back to the automatic one."""
        self._apply([Rename(self._store.topic(topic).number, label)])

    def mute(self, topic: int, muted: bool = True) -> None:
        """The alerts of a muted topic and its stories are still logged, as minor and muted."""
        self._apply([Mute(self._store.topic(topic).number, muted)])

    def merge(self, topic: int, other: int) -> int:
        """Returns the id that is kept: the announced one, else the older."""
        self._apply([MergeTopics(topic, other)])
        return self._store.topic(topic).number

    def move_story(self, story: int, topic: int | None) -> None:
        self._apply([MoveStory(story, 0 if topic is None else self._store.topic(topic).number)])

    def move_article(self, article: str | int, story: int | None, *, source: str = "") -> int:
        """Move an article, with its reprints and rewrites, to a story or to a new one. Returns that story."""
        number = articles.number_of(self._store, article, source)
        self._apply([MoveArticle(number, 0 if story is None else self._store.story(story).number)])
        return self._store.entries[number].story

    def alias(self, variant: str, name: str) -> None:
        """Count one name as another, in the live window and from now on."""
        self._apply([Alias(variant, name)])

    def watch(self, keyword: str, *, expand: bool = True) -> tuple[str, ...]:
        """Count a keyword like a name from now on. Returns the words that count as it, by WordNet if `expand`."""
        from operators.analysis.terms import phrase_ids

        keyword = _tidy(keyword)
        if not phrase_ids(keyword):
            raise TopicwireError(f"{keyword!r} cannot be watched: it has no word that articles are tracked on.")
        expansion: tuple[str, ...] = (keyword,)
        if expand:
            from operators.topcat.keywords import expand_keyword
            from stream.wordnet import load_wordnet

            expansion = expand_keyword(keyword, load_wordnet())
        self._apply([Watch(keyword, expansion)])
        return expansion

    def unwatch(self, keyword: str) -> None:
        if _tidy(keyword) not in self._store.head.watched:
            raise TopicwireError(f"{keyword!r} is not on the watch list.")
        self._apply([Watch(_tidy(keyword), ())])

    def _apply(self, inputs: Iterable[Input]) -> list[Alert]:
        return [alerts.render(self._store, self._store.alerts[number]) for number in self._loop.step(inputs)]


def _tidy(keyword: str) -> str:
    return " ".join(keyword.lower().split())
