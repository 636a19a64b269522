"""Articles written out in each format that topicwire reads, for timing the readers."""

import csv
import gzip
import io
import json
import re
from collections.abc import Callable
from datetime import UTC, datetime
from email.utils import formatdate
from html import escape

from editions import Fields

NOT_IN_XML = re.compile("[\x00-\x08\x0b-\x1f]")
RSS = """<item><guid isPermaLink="false">{id}</guid><title>{title}</title><pubDate>{mailed}</pubDate>
<description>{escaped_html}</description></item>"""
ATOM = """<entry><id>{id}</id><title>{title}</title><updated>{published}</updated>
<content type="html">{escaped_html}</content></entry>"""
G2 = """<newsItem guid="{id}" version="1"><itemMeta><itemClass qcode="ninat:text"/><provider literal="{source}"/>
<versionCreated>{published}</versionCreated></itemMeta><contentMeta><headline>{title}</headline></contentMeta>
<contentSet><inlineXML><html xmlns="http://www.w3.org/1999/xhtml"><body>{html}</body></html></inlineXML></contentSet>
</newsItem>"""
NEWSML = """<NewsItem><Identification><NewsIdentifier><ProviderId>wire.example</ProviderId><DateId>20240101</DateId>
<NewsItemId>{id}</NewsItemId><RevisionId>1</RevisionId></NewsIdentifier></Identification>
<NewsManagement><ThisRevisionCreated>{published}</ThisRevisionCreated></NewsManagement>
<NewsComponent><NewsLines><HeadLine>{title}</HeadLine></NewsLines>
<ContentItem><MediaType FormalName="Text"/><DataContent>{html}</DataContent></ContentItem></NewsComponent></NewsItem>"""
NITF = """<nitf><head><docdata><doc-id id-string="{id}"/><date.issue norm="{published}"/></docdata></head>
<body><body.head><hedline><hl1>{title}</hl1></hedline></body.head><body.content>{html}</body.content></body></nitf>"""


def _plain(fields: Fields) -> Fields:
    return fields | {"published": datetime.fromtimestamp(int(fields["published"]), UTC).isoformat()}


def _html(fields: Fields) -> str:
    return "".join(f"<p>{escape(part)}</p>" for part in fields["body"].split("\n\n"))


def _xml(item: str, articles: list[Fields], around: str = "{}") -> bytes:
    items = (
        item.format(
            **{key: escape(value) for key, value in _plain(fields).items()},
            html=_html(fields),
            escaped_html=escape(_html(fields)),
            mailed=formatdate(fields["published"]),
        )
        for fields in articles
    )
    return NOT_IN_XML.sub("", '<?xml version="1.0"?>' + around.format("".join(items))).encode()


def _lines(articles: list[Fields]) -> bytes:
    return "".join(json.dumps(_plain(fields)) + "\n" for fields in articles).encode()


def _table(articles: list[Fields], delimiter: str) -> bytes:
    writer = csv.DictWriter(text := io.StringIO(), list(articles[0]), delimiter=delimiter)
    writer.writeheader()
    writer.writerows(map(_plain, articles))
    return text.getvalue().encode()


def _json_feed(articles: list[Fields]) -> bytes:
    items = [
        {"id": one["id"], "title": one["title"], "content_html": _html(one), "date_published": one["published"]}
        for one in map(_plain, articles)
    ]
    return json.dumps({"version": "https://jsonfeed.org/version/1.1", "title": "Wire", "items": items}).encode()


def _ninjs(fields: Fields) -> bytes:
    texts = {
        "headlines": [{"value": fields["title"]}],
        "bodies": [{"contentType": "text/html", "value": _html(fields)}],
    }
    return json.dumps({"uri": fields["id"], "versionCreated": _plain(fields)["published"], **texts}).encode()


# Each gives one document, or one for each article where the format holds no more.
FORMATS: dict[str, Callable[[list[Fields]], list[bytes]]] = {
    "jsonl": lambda some: [_lines(some)],
    "jsonl.gz": lambda some: [gzip.compress(_lines(some), 1)],
    "json": lambda some: [json.dumps(list(map(_plain, some))).encode()],
    "csv": lambda some: [_table(some, ",")],
    "tsv": lambda some: [_table(some, "\t")],
    "rss": lambda some: [_xml(RSS, some, '<rss version="2.0"><channel><title>Wire</title>{}</channel></rss>')],
    "atom": lambda some: [_xml(ATOM, some, '<feed xmlns="http://www.w3.org/2005/Atom"><title>Wire</title>{}</feed>')],
    "feed.json": lambda some: [_json_feed(some)],
    "g2.xml": lambda some: [
        _xml(G2, some, '<newsMessage xmlns="http://iptc.org/std/nar/2006-10-01/"><itemSet>{}</itemSet></newsMessage>')
    ],
    "newsml": lambda some: [_xml(NEWSML, some, '<NewsML Version="1.2">{}</NewsML>')],
    "ninjs.json": lambda some: list(map(_ninjs, some)),
    "nitf": lambda some: [_xml(NITF, [fields]) for fields in some],
}
