"""HTML and marked-up XML as plain text, with a blank line between paragraphs."""

import html
import re
from typing import TYPE_CHECKING

from state.errors import TopicwireError
from stream.archives.limits import MAX_ARTICLE_BYTES, TOO_LARGE

if TYPE_CHECKING:
    from lxml.etree import _Element

_BLOCKS = (
    "p|div|section|article|header|main|blockquote|h1|h2|h3|h4|h5|h6|ul|ol|li|dl|dt|dd|table|pre|hr|center|address|"
    "details|summary|body|html|hl1|hl2|block|bq|note|caption"
)
_UNREAD = "script|style|head|title|template|noscript|iframe|svg|nav|button|select|figcaption|video|audio|media"
_INLINE = "a|b|i|u|s|q|em|strong|span|font|small|big|sub|sup|code|cite|abbr|img|br|tr|td|th|tbody|thead|figure|footer"
_TAGS = f"{_BLOCKS}|{_UNREAD}|{_INLINE}"
_BLOCK_NAMES, _UNREAD_NAMES = frozenset(_BLOCKS.split("|")), frozenset(_UNREAD.split("|"))

# <P> and <BR> are tickers too, so in capitals a tag counts only if it closes, or has an attribute.
_HTML = re.compile(r"<(?:/[a-zA-Z][a-zA-Z0-9]{0,9}>|p>|br>|(?i:br ?/>|(?:a|p|img|div|span) [a-z-]{1,20}=))")
_TICKER = re.compile(rf"<(?!(?i:{_TAGS})[\s/>])([A-Z][\w.&, '-]{{0,60}})>")
_ENTITY = re.compile(r"&#?\w{1,32};")
_SPACES = re.compile(r"[ \t\r\n\f\xa0]+")
_WRAPPING = re.compile(r"(?<!\n)\n[ \t]+(?=\S)")  # the indentation of a pretty-printed document
_BLANK_LINES = re.compile(r"\n{3,}")


def as_text(text: str) -> str:
    r"""Text that may or may not be HTML.

    >>> as_text("<p>Texaco <TX> rose.</p><p>So did AT&amp;T.</p>"), as_text("Phillips <P> fell")
    ('Texaco <TX> rose.\n\nSo did AT&T.', 'Phillips <P> fell')
    """
    return html_to_text(text) if _HTML.search(text) else text


def html_to_text(markup: str) -> str:
    """Text that is said to be HTML. If it has no tags after all, it keeps its line breaks."""
    if len(markup) > MAX_ARTICLE_BYTES:
        raise TopicwireError(TOO_LARGE)
    if not _HTML.search(markup):
        return _tidy(_WRAPPING.sub(" ", _ENTITY.sub(lambda found: html.unescape(found[0]), markup)))
    from lxml import etree

    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, no_network=True)
    closed = set(re.findall(r"</(\w+)", markup))
    escaped = _TICKER.sub(lambda found: found[0] if found[1] in closed else f"&lt;{found[1]}&gt;", markup)
    root = etree.fromstring(escaped.encode(errors="replace"), parser)
    if any(error.level_name == "FATAL" for error in parser.error_log):
        raise TopicwireError("the HTML is over the limit of 256 nested elements")
    return element_text(root)


def element_text(element: "_Element | None") -> str:
    if element is None:
        return ""
    parts: list[str] = []
    _collect(element, parts, preformatted=False)
    return _tidy("".join(parts))


def _tidy(text: str) -> str:
    lines = map(one_line, text.split("\n"))
    return _BLANK_LINES.sub("\n\n", "\n".join(lines)).strip()


def _collect(element: "_Element", parts: list[str], preformatted: bool) -> None:
    name = element.tag.rpartition("}")[2].lower() if isinstance(element.tag, str) else "script"
    if name in _UNREAD_NAMES:
        return
    preformatted = preformatted or name == "pre"
    edge = "\n\n" if name in _BLOCK_NAMES else " " if name in ("td", "th") else ""
    parts.append("\n" if name in ("br", "tr") else edge)
    if element.text:
        parts.append(element.text if preformatted else _SPACES.sub(" ", element.text))
    for child in element:
        _collect(child, parts, preformatted)
        if child.tail:
            parts.append(child.tail if preformatted else _SPACES.sub(" ", child.tail))
    parts.append(edge)


def one_line(text: str) -> str:
    return " ".join(text.split())


def without_headline(body: str, title: str) -> str:
    """Agencies often repeat the headline as the first line of the text."""
    first, _, rest = body.partition("\n")
    return rest.lstrip("\n") if title and one_line(first) == title else body
