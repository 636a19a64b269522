"""Where a site's feed may be, judging by its page (rssboard.org/rss-autodiscovery)."""

import re
from contextlib import suppress

from selectolax.lexbor import LexborHTMLParser

from stream.net import urls
from stream.net.errors import RefusedError

FEED_TYPES = ("application/rss+xml", "application/atom+xml", "application/feed+json", "application/rdf+xml")
USUAL_PATHS = ("/feed", "/rss", "/feed.xml", "/rss.xml", "/atom.xml", "/index.xml", "/feed.json")
MOST_LINKS = 5
PAGE_BYTES = 1_000_000
_PAGE = re.compile(rb"(\xef\xbb\xbf)?(\s|<\?[^>]*>|<!--(?>.*?-->))*+<(!doctype\s+html|html|head|body)\b", re.I | re.S)
_FEED_LINK = re.compile(r"[/.](rss|atom|feed)(\.xml|\.json)?/?$", re.I)


def is_page(content: bytes, content_type: str) -> bool:
    """Many feeds are served as text/html, so the type alone does not settle it.

    >>> is_page(b"<!DOCTYPE html><p>News", ""), is_page(b"<rss version='2.0'/>", "text/html")
    (True, False)
    """
    start = content[:4096]
    if _PAGE.match(start):
        return True
    return "html" in content_type.lower() and bool(re.match(rb"\s*<(title|meta|link|script|div|p|a|h1)\b", start, re.I))


def candidates(page: bytes, url: str) -> list[str]:
    """The likeliest first: announced feeds, links that look like one, then the usual paths of a site's front page."""
    tree, base = LexborHTMLParser(page[:PAGE_BYTES]), urls.parse(url)
    guesses = [str(base.join(path)) for path in USUAL_PATHS] if base.path == "/" else []
    if (stated := tree.css_first("base[href]")) is not None:
        with suppress(RefusedError):
            base = urls.parse(stated.attributes["href"] or "", base)
    links = [node.attributes for node in tree.css("link[href][rel~=alternate i]")]
    announced = [link for link in links if (link.get("type") or "").split(";")[0].strip().lower() in FEED_TYPES]
    announced.sort(key=lambda link: "comments" in f"{link.get('title')} {link['href']}".lower())
    anchors = [node.attributes for node in tree.css("a[href]") if _FEED_LINK.search(node.attributes["href"] or "")]
    found = []
    for nth, link in enumerate(announced + anchors):
        with suppress(RefusedError):
            target = urls.parse(link["href"] or "", base)
            if nth < len(announced) or target.host == base.host:  # a mere link may be to anyone's feed
                found.append(str(target.copy_with(userinfo=b"")))
    return list(dict.fromkeys([*list(dict.fromkeys(found))[:MOST_LINKS], *guesses]))
