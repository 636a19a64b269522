"""Where a text matches a query: the words to mark, the passage to show, and the passages worth tagging."""

from bisect import bisect_left
from collections.abc import Sequence

from operators.storygraph.query import Group, Part
from operators.storygraph.terms import Scanned

Span = tuple[int, int]
EXCERPT_TERMS = 36
LEAD_IN = 8
MOST_PLACES = 200  # looked at in one text
REACH = 20  # terms between a noun and what is said of it
PASSAGES = 2


def marked(text: Scanned, parts: Sequence[Part], start: int = 0, end: int | None = None) -> tuple[str, list[Span]]:
    """A stretch of the text with its white space made single, and the characters of it that match.

    >>> marked(Scanned("The  foxes\\nwait"), [Part("fox", (("fox",),))])
    ('The foxes wait', [(4, 9)])
    """
    shown = Scanned(" ".join(text.text[start:end].split()))
    spans: list[Span] = []
    for first, last in sorted(shown.span(*place) for part in parts for place in shown.find(part.forms)):
        if spans and first <= spans[-1][1]:
            spans[-1] = spans[-1][0], max(last, spans[-1][1])
        else:
            spans.append((first, last))
    return shown.text, spans


def excerpt(body: Scanned, parts: Sequence[Part]) -> tuple[str, list[Span]]:
    """The first passage that holds the most parts, marked. An ellipsis shows where it was cut."""
    if not body.terms:
        return "", []
    places = sorted((*place, nth) for nth, part in enumerate(parts) for place in body.find(part.forms))[:MOST_PLACES]

    def within(nth: int) -> list[tuple[int, int, int]]:
        return places[nth : bisect_left(places, (places[nth][0] + EXCERPT_TERMS - LEAD_IN,))]

    best = max(map(within, range(len(places))), key=lambda some: len({part for *_, part in some}), default=[(0, 0, 0)])
    first = max(best[0][0] - LEAD_IN, 0)
    last = max(first + EXCERPT_TERMS, *(end for _, end, _ in best))
    start, end = body.span(first, last)
    is_cut = last < len(body.terms)
    shown, spans = marked(body, parts, start if first else 0, end if is_cut else None)
    before = "… " if first else ""
    return before + shown + " …" * is_cut, [(left + len(before), right + len(before)) for left, right in spans]


def passages(text: Scanned, group: Group) -> list[str]:
    """The first few stretches in which all the words of a group stand near one another."""
    nouns = sorted(text.find(group.noun.forms))[:MOST_PLACES]
    others = [sorted(at for at, _ in text.find(part.forms)) for part in (*group.adjectives, *group.verbs)]
    found = []
    for at, end in nouns:
        if all(bisect_left(places, at - REACH) < bisect_left(places, end + REACH) for places in others):
            start, stop = text.span(at - REACH - 3, end + REACH + 3)
            found.append(text.text[start:stop])
            if len(found) == PASSAGES:
                break
    return found
