"""JSON Lines: one article in the plain form on each line."""

import json
import zlib
from collections.abc import Iterator
from io import BufferedIOBase

import msgspec

from state.articles import Article, Reject
from state.errors import TopicwireError
from stream.archives.plain import MAX_ARTICLE_BYTES, TOO_LARGE, parse_article, parse_decoded

MAX_REJECT_BYTES = 2000

_decode_strictly = msgspec.json.Decoder(dict[str, object]).decode


def read_json_lines(stream: BufferedIOBase, file: str) -> Iterator[Article | Reject]:
    """Give an Article or a Reject for each line that is not blank. `file` is the name that rejects carry."""
    number = 1
    try:
        while line := stream.readline(MAX_ARTICLE_BYTES + 1):
            if len(line) > MAX_ARTICLE_BYTES and not line.endswith(b"\n"):
                yield _reject(file, number, TOO_LARGE, line)
                while line and not line.endswith(b"\n"):
                    line = stream.readline(1 << 16)
            else:
                try:
                    if article := _parse_line(line):
                        yield article
                except TopicwireError as error:
                    yield _reject(file, number, str(error), line)
            number += 1
    except EOFError:
        yield Reject(file, number, "the compressed file is cut short here", "")
    except (OSError, zlib.error) as error:
        yield Reject(file, number, f"the file cannot be read from here on ({error})", "")


def _parse_line(line: bytes) -> Article | None:
    try:
        fields = _decode_strictly(line)
    except (ValueError, RecursionError):
        return _parse_odd_line(line)
    return parse_decoded(fields)


def _parse_odd_line(line: bytes) -> Article | None:
    """Take what the strict decoder refuses but people write: a byte order mark, NaN, half an emoji, a raw tab."""
    try:
        text = line.decode("utf-8-sig").rstrip()
        if not text:
            return None
        fields = json.loads(text, strict=False)
    except UnicodeDecodeError:
        raise TopicwireError("the line is not UTF-8 text; save the file as UTF-8") from None
    except json.JSONDecodeError as error:
        fault = f"{error.msg.removesuffix(' at')} at column {error.pos + 1}"
        raise TopicwireError(f"the line is not one JSON object ({fault})") from None
    except (ValueError, RecursionError):
        raise TopicwireError("the line holds a number too long or nesting too deep to read") from None
    if not isinstance(fields, dict):
        raise TopicwireError("the line is not one JSON object; write each article as {...} on a line of its own")
    return parse_article(fields)


def _reject(file: str, number: int, cause: str, line: bytes) -> Reject:
    return Reject(file, number, cause, line[:MAX_REJECT_BYTES].decode(errors="replace").rstrip("\r\n"))
