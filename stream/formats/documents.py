"""One document in memory, of any supported format."""

from io import BytesIO

from msgspec import Struct

from state.articles import Article, Reject
from stream.archives.jsonlines import read_json_lines


class Document(Struct, frozen=True):
    title: str
    articles: list[Article]
    rejects: list[Reject]
    kind: str


def read_document(data: bytes, name: str, *, base_url: str = "", content_type: str = "") -> Document:
    items = list(read_json_lines(BytesIO(data), name))
    articles = [item for item in items if isinstance(item, Article)]
    return Document("", articles, [item for item in items if isinstance(item, Reject)], "jsonl")
