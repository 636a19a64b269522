"""How much input is taken, as docs/input.md states it."""

from state.articles import Reject
from state.errors import TopicwireError

MAX_ARTICLE_BYTES = 5_000_000
MAX_ID_LENGTH = 4096
MAX_DOCUMENT_BYTES = 64_000_000
MAX_DOCUMENT_PARTS = 4_000_000
MAX_REJECT_BYTES = 2000

TOO_LARGE = f"the article is over the limit of {MAX_ARTICLE_BYTES // 1_000_000} MB"
_USE_LINES = "split it, or replay it from a JSON Lines or CSV file, which may have any size"


def check_document(data: bytes) -> bytes:
    """Refuse, before any parsing, what would take too much memory or time to hold whole."""
    if len(data) > MAX_DOCUMENT_BYTES:
        raise TopicwireError(f"the document is over the limit of {MAX_DOCUMENT_BYTES // 1_000_000} MB; {_USE_LINES}")
    if len(data) > MAX_DOCUMENT_PARTS and sum(map(data.count, b"<&{[,\n")) > MAX_DOCUMENT_PARTS:
        raise TopicwireError(
            f"the document is over the limit of {MAX_DOCUMENT_PARTS:,} tags, values and lines; {_USE_LINES}"
        )
    return data


def broken_off(file: str, line: int, error: Exception) -> Reject:
    if isinstance(error, EOFError):
        return Reject(file, line, "the compressed file is cut short here", "")
    return Reject(file, line, f"the file cannot be read from here on ({error})", "")
