"""Tells the format from the first bytes and hands them to its reader: one path for files, feeds and requests."""

import gzip
import re
import zlib
from io import BufferedIOBase, BufferedReader, RawIOBase
from pathlib import PurePath
from typing import Any

from state.errors import TopicwireError
from stream.archives.jsonlines import read_json_lines
from stream.archives.layout import Layout
from stream.archives.limits import MAX_DOCUMENT_BYTES, check_document
from stream.archives.records import decode_json, read_json
from stream.archives.tables import find_header, read_table
from stream.formats.reading import Reading

_LINES = (".jsonl", ".ndjson")
_TABLES = (".csv", ".tsv")
ENDINGS = (*_LINES, ".json", *_TABLES, ".xml", ".rss", ".atom", ".rdf", ".nitf", ".newsml")
GZIP_MARK = b"\x1f\x8b"

_HEAD_BYTES = 1 << 18
_BEFORE_CONTENT = b"\xef\xbb\xbf\xff\xfe\0 \t\r\n"  # byte order marks and space
_WEB_PAGE = re.compile(rb"(?:<\?xml[^>]*>\s*)?(?:<!--[^>]*>\s*)*<(?:!doctype\s+html|html|head|body)\b", re.IGNORECASE)
_ARRAY = re.compile(rb"\[[\s\0]*[{\]]")
_INDENTED = re.compile(rb'\{\r?\n\s*"')
_OBJECT_ON_A_LATER_LINE = re.compile(rb'[^\s\[,:]\s{0,20}\n[ \t]{0,20}\{ ?"')
_OTHER_FILES = {
    b"PK\x03\x04": "a zip file or a workbook; unpack it, or save the sheet as CSV UTF-8",
    b"\xd0\xcf\x11\xe0": "an Office file; save the sheet as CSV UTF-8",
    b"PAR1": "a Parquet file; export it as JSON Lines or CSV",
    b"%PDF": "a PDF, which is not read",
}


class _Previewed(RawIOBase):
    """A stream whose first bytes can be seen before it is read, even from a pipe."""

    def __init__(self, source: BufferedIOBase, size: int) -> None:
        self._source = source
        self._fault: Exception | None = None
        head = bytearray()
        try:
            while len(head) < size and (more := source.read1(size - len(head))):
                head += more
        except (EOFError, OSError, zlib.error) as fault:
            if not head:
                raise
            self._fault = fault  # raised at its place, so that the lines before it are kept
        self.head = bytes(head)
        self._unread = memoryview(self.head)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if self._unread:
            count = min(len(buffer), len(self._unread))
            buffer[:count], self._unread = self._unread[:count], self._unread[count:]
            return count
        if self._fault:
            raise self._fault
        return self._source.readinto1(buffer)


def ending_of(name: str) -> str:
    return PurePath(name.lower().removesuffix(".gz")).suffix


def unpacked(source: BufferedIOBase) -> BufferedIOBase:
    raw = _Previewed(source, len(GZIP_MARK))
    stream = BufferedReader(raw, _HEAD_BYTES)
    return gzip.GzipFile(fileobj=stream) if raw.head == GZIP_MARK else stream


def read_stream(source: BufferedIOBase, name: str, layout: Layout, base_url: str = "", ending: str = "") -> Reading:
    """Raise a TopicwireError, whose message is a clause, if the content is no supported document.

    The content decides. The name's ending, or the one given, settles only what the content leaves open.
    """
    raw = _Previewed(source, _HEAD_BYTES)
    stream = BufferedReader(raw, _HEAD_BYTES)
    start = raw.head.lstrip(_BEFORE_CONTENT)
    ending = ending or ending_of(name)
    has_lines = _OBJECT_ON_A_LATER_LINE.search(start) is not None

    if start.startswith(b"<"):
        if _WEB_PAGE.match(start):
            raise TopicwireError("this is a web page, not a feed or an archive")
        from stream.formats.xmlformats import read_xml

        return read_xml(_whole(stream), name, base_url)
    if _ARRAY.match(start) or (
        start.startswith(b"{") and not has_lines and (ending not in _LINES or _INDENTED.match(start))
    ):
        return read_json(decode_json(_whole(stream)), name, layout, base_url)
    if b"\0" in start[:4]:
        raise TopicwireError(_why_unknown(raw.head, layout))
    if start and not start.startswith(b"{"):
        header = find_header(raw.head, layout)
        if header and (header.line == 1 or not has_lines or ending in _TABLES):
            return Reading("table", "", read_table(stream, name, header, layout))
        if not (has_lines or ending in _LINES or _is_endless_line(raw.head)):
            raise TopicwireError(_why_unknown(raw.head, layout))
    return Reading("jsonl", "", read_json_lines(stream, name, layout))


def _whole(stream: BufferedIOBase) -> bytes:
    return check_document(stream.read(MAX_DOCUMENT_BYTES + 1))


def _is_endless_line(head: bytes) -> bool:
    return len(head) == _HEAD_BYTES and b"\n" not in head and b"\0" not in head


def _why_unknown(head: bytes, layout: Layout) -> str:
    for mark, description in _OTHER_FILES.items():
        if head.startswith(mark):
            return f"this is {description}"
    if b"\0" in head:
        return "this is not UTF-8 text; save the file as UTF-8"
    wanted = " or ".join(repr(name) for field, name in layout.columns if field in ("title", "body") and name)
    return (
        f"this is not JSON or XML, nor a table with a column named {wanted or 'title, headline, body or text'}; "
        "to name a table's columns, give --column title=NAME or --column body=NAME"
    )
