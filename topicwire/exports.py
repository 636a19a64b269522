"""Records as JSON Lines and as CSV. Their text stays text in a terminal and in a spreadsheet."""

import csv
import io
import re
from collections.abc import Iterable, Iterator

import msgspec

from topicwire.views import Assignment

_JSON_CONTROLS = re.compile(rb"\x7f|\xc2[\x80-\x9f]")  # JSON allows these, but terminals obey them
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]")


def as_json_lines(records: Iterable[object]) -> Iterator[bytes]:
    encode = msgspec.json.Encoder().encode
    for record in records:
        yield _JSON_CONTROLS.sub(lambda found: b"\\u%04x" % found[0][-1], encode(record)) + b"\n"


def as_csv(assignments: Iterable[Assignment]) -> Iterator[bytes]:
    """With a byte order mark, without which Excel takes it for a local code page.

    >>> list(as_csv([Assignment("=1+1", 7, None)]))[1]
    b'"\\'=1+1",7,""\\r\\n'
    """
    yield "\ufeffid,story,topic\r\n".encode()
    for assignment in assignments:
        line = io.StringIO()
        # Quoted, because a spreadsheet may split at semicolons too.
        csv.writer(line, quoting=csv.QUOTE_NONNUMERIC).writerow(map(_cell, msgspec.structs.astuple(assignment)))
        yield line.getvalue().encode()


def _cell(value: object) -> object:
    if not isinstance(value, str):
        return value
    text = _CONTROLS.sub(" ", value)
    return f"'{text}" if _FORMULA.match(text) else text
