"""The RocksDB store of one desk, and its one commit point."""

import tempfile
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, Self, TypeVar

import msgspec
from rocksdict import AccessType, BlockBasedOptions, DBCompressionType, Options, Rdict, WriteBatch, WriteOptions

from state.alerts import Alert
from state.articles import Article, Reject
from state.errors import NotFoundError, TopicwireError
from state.records import Entry, Head, Story, Trace
from state.table import Table, Write
from state.topics import Topic

FORMAT = 1
FORMAT_KEY = b"!format"
HEAD_KEY = b"!head"
MARK_KEY = b"!mark"
Record = TypeVar("Record")


class Store:
    """All state of a desk. Changes stay in memory until `commit` writes them in one atomic, synced batch.

    One process may write. Any number may read meanwhile; each sees the last commit before it opened.
    """

    def __init__(self, folder: Path, writable: bool = True) -> None:
        self.folder = folder
        self._reader_logs = None if writable else tempfile.TemporaryDirectory(prefix="topicwire-")
        self._database = self._open()
        self._tables: list[Table[Any]] = []
        stored_format = int(self._database.get(FORMAT_KEY) or FORMAT)
        if stored_format > FORMAT:
            self.close()
            raise TopicwireError(
                f"The store in {folder} was written by a newer topicwire (format {stored_format}; "
                f"this one reads {FORMAT}), so upgrade topicwire to open it."
            )
        self.load()

    def load(self) -> None:
        """Start from the last commit, forgetting any change since."""
        self._tables.clear()
        self._shelves: dict[str, Table[Any]] = {}
        self._replicated: tuple[list[Write], bytes] | None = None
        stored = self._database.get(HEAD_KEY)
        self.head = Head() if stored is None else msgspec.msgpack.decode(stored, type=Head)
        self.articles = self._table(b"a", Article, cached=4_000)
        self.entries = self._table(b"e", Entry)
        self.traces = self._table(b"v", Trace, cached=20_000)  # by position
        self.stories = self._table(b"s", Story)
        self.topics = self._table(b"t", Topic, cached=10_000)
        self.alerts = self._table(b"n", Alert, cached=1_000)
        # These three are keyed by a 128-bit digest.
        self.seen = self._table(b"d", int, cached=0)  # an exact input -> its entry
        self.identities = self._table(b"i", list[int], cached=0)  # an id, link or content -> the entries under it
        self.rejects = self._table(b"r", Reject, cached=0)

    def shelf(self, name: str, record: type[Record]) -> Table[Record]:
        """A table for state that no tracking decision reads, such as feeds and cursors. It commits with the rest."""
        if name not in self._shelves:
            self._shelves[name] = self._table(f"/{name}/".encode(), record)
        return self._shelves[name]

    def commit(self) -> None:
        writes, mark = self._replicated or (self._writes(), b"")
        self._replicated = None
        for table in self._tables:
            table.written()
        self.write(writes, mark)

    def replicate(self, send: Callable[[list[Write]], bytes]) -> None:
        """Give the coming commit to a changelog first. `send` returns the mark that the commit is to carry."""
        writes = self._writes()
        self._replicated = writes, send(writes)

    def mark(self) -> bytes | None:
        """Its place in a changelog: empty if the last commit went to none, and None if it was never written to."""
        mark: bytes | None = self._database.get(MARK_KEY)
        return mark or (b"" if FORMAT_KEY in self._database else None)

    def contents(self) -> Iterator[Write]:
        """All that is committed, as a changelog holds it."""
        for key, value in self._database.items():
            if isinstance(key, bytes) and key != MARK_KEY:
                yield key, value

    def holds(self, key: bytes) -> bool:
        return key in self._database

    def write(self, writes: Iterable[Write], mark: bytes) -> None:
        """One atomic, synced batch, past the caches."""
        batch = WriteBatch(raw_mode=True)
        for key, value in (*writes, (MARK_KEY, mark)):
            if value:
                batch.put(key, value)
            else:
                batch.delete(key)
        synced = WriteOptions()
        synced.sync = True
        try:
            self._database.write(batch, synced)
        except Exception as error:  # rocksdict raises nothing narrower
            raise TopicwireError(f"The store in {self.folder} cannot be written: {error}.") from error

    def trim(self) -> None:
        """Bound the caches between commits, when nothing is waiting to be written."""
        for table in self._tables:
            table.trim()

    def story(self, number: int) -> Story:
        """The story, or the one it was merged into."""
        if not 0 < number <= self.head.stories:
            raise NotFoundError(f"There is no story {number}.")
        story = self.stories[number]
        while story.merged_into:
            story = self.stories[story.merged_into]
        return story

    def topic(self, number: int) -> Topic:
        """The topic, or the one it was merged into."""
        if not 0 < number <= self.head.topics:
            raise NotFoundError(f"There is no topic {number}.")
        topic = self.topics[number]
        while topic.merged_into:
            topic = self.topics[topic.merged_into]
        return topic

    def close(self) -> None:
        if self._reader_logs is None:
            self._database.close()
            return
        # Closing flushes, which a reader may not do; dropping every handle releases it.
        self.__dict__ = {"folder": self.folder, "_reader_logs": self._reader_logs}
        self._reader_logs.cleanup()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _writes(self) -> list[Write]:
        writes = [(FORMAT_KEY, b"%d" % FORMAT), (HEAD_KEY, msgspec.msgpack.encode(self.head))]
        for table in self._tables:
            writes += table.writes()
        return writes

    def _table(self, prefix: bytes, record: type[Record], **cache: int) -> Table[Record]:
        table = Table(self._database, prefix, record, **cache)
        self._tables.append(table)
        return table

    def _open(self) -> Rdict:
        path = self.folder / "store"
        access = AccessType.read_write()
        if self._reader_logs is not None:
            if not (path / "CURRENT").exists():
                raise TopicwireError(f"There is no store in {self.folder}; `topicwire replay FILE` makes one.")
            access = AccessType.secondary(self._reader_logs.name)
        try:
            return Rdict(str(path), _options(), access_type=access)
        except Exception as error:  # rocksdict raises nothing narrower
            if f"{path / 'LOCK'}: " in str(error) and "lock" in str(error):
                raise TopicwireError(f"The store in {self.folder} is locked: another topicwire is using it.") from error
            raise TopicwireError(f"The store in {self.folder} cannot be opened: {error}.") from error


def _options() -> Options:
    options = Options(raw_mode=True)
    options.set_compression_type(DBCompressionType.lz4())
    options.set_keep_log_file_num(2)
    options.set_memtable_prefix_bloom_ratio(0.02)
    options.set_memtable_whole_key_filtering(True)
    blocks = BlockBasedOptions()
    blocks.set_bloom_filter(10, False)  # most look-ups of a digest find nothing
    options.set_block_based_table_factory(blocks)
    return options
