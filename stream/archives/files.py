"""Finds the archives among files and folders, unpacks them, and hands each to the reader of its format."""

import gzip
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext
from io import BufferedIOBase, BufferedReader, RawIOBase
from itertools import chain
from pathlib import Path
from typing import cast

from state.articles import Article, Reject
from state.errors import TopicwireError
from stream.archives.jsonlines import read_json_lines
from stream.archives.plain import without_surrogates

Reader = Callable[[BufferedIOBase, str], Iterator[Article | Reject]]

# A format is a reader and its file endings. A file named outright with another ending is taken for JSON Lines.
READERS: dict[str, Reader] = {".jsonl": read_json_lines, ".ndjson": read_json_lines}

STANDARD_INPUT = "-"
_GZIP_FIRST_BYTE = b"\x1f"  # a pipe promises no more than one byte to peek at, and no text starts with this one


def read_archives(paths: Sequence[str]) -> Iterator[Article | Reject]:
    """Read files, folders and `-` in the order given. A path that will not do raises at once, before any is read."""
    files = [file for path in paths for file in _archives_at(path)]
    return chain.from_iterable(map(_read, files))


def _archives_at(path: str) -> list[str]:
    if path == STANDARD_INPUT:
        return [path]
    if not path:
        raise TopicwireError("Cannot read a file whose name is empty.")
    try:
        files = list(_walk(Path(path), set())) if Path(path).is_dir() else [path]
        for file in files:
            Path(file).stat()
            # Not tried by opening it: that would use up a named pipe.
            if not os.access(file, os.R_OK):
                raise TopicwireError(f"Cannot read {without_surrogates(file)}: permission denied.")
    except OSError as error:
        raise _unreadable(error.filename or path, error) from None
    if not files:
        endings = " or ".join(READERS)
        raise TopicwireError(f"The folder {without_surrogates(path)} holds no archives ({endings}, gzipped or not).")
    return files


def _walk(folder: Path, visited: set[Path]) -> Iterator[str]:
    if folder.resolve() in visited:  # a link back to a folder already read
        return
    visited.add(folder.resolve())
    for entry in sorted(folder.iterdir()):
        if entry.name.startswith("."):
            continue
        if entry.is_dir():
            yield from _walk(entry, visited)
        elif _ending(entry.name) in READERS:
            yield str(entry)


def _ending(file: str) -> str:
    return Path(file.lower().removesuffix(".gz")).suffix


def _read(file: str) -> Iterator[Article | Reject]:
    reader = READERS.get(_ending(file), read_json_lines)
    piped = file == STANDARD_INPUT
    name = "standard input" if piped else without_surrogates(file)
    try:
        with nullcontext(sys.stdin.buffer) if piped else Path(file).open("rb") as source:
            stream = source if isinstance(source, BufferedReader) else BufferedReader(cast(RawIOBase, source))
            packed = stream.peek(1).startswith(_GZIP_FIRST_BYTE)
            yield from reader(gzip.GzipFile(fileobj=stream) if packed else stream, name)
    except OSError as error:
        raise _unreadable(name, error) from None


def _unreadable(file: str, error: OSError) -> TopicwireError:
    return TopicwireError(f"Cannot read {without_surrogates(file)}: {(error.strerror or str(error)).lower()}.")
