"""A stored article as filters read it. Each part is worked out only if some filter asks."""

import re
from functools import cached_property

from operators.analysis.forms import plain
from operators.analysis.terms import stems_of
from state.records import Entry, Trace
from state.store import Store

MOST_CHARACTERS = 100_000
LEAD_CHARACTERS = 140  # they stand for the headline of an article that has none
_POSSESSIVE = re.compile(r"['’]s\b", re.IGNORECASE)
_JOINED = re.compile(r"(?<=\b\w)\.(?=\w\b)|['’ʼ]")  # U.S., O'Neil
_WORD = re.compile(r"[\u2e80-\u9fff]|[^\W_\u2e80-\u9fff]+")  # in scripts without spaces, each character


def words_of(text: str) -> list[str]:
    """In their own letter case.

    >>> words_of("O'Neil's U.S. oil-price bet")
    ['ONeil', 'US', 'oil', 'price', 'bet']
    """
    return _WORD.findall(_JOINED.sub("", _POSSESSIVE.sub("", plain(text))).replace(" & ", " and "))


def phrase_of(text: str) -> str:
    """Padded with spaces, so that `in` finds whole words only."""
    return f" {' '.join(words_of(text)).casefold()} "


def stemmed(phrase: str) -> str:
    return f" {' '.join(stems_of(phrase.split()))} "


class Reading:
    """Good until the store next changes."""

    def __init__(self, store: Store, entry: Entry) -> None:
        self.store = store
        self.entry = entry
        self.article = store.articles[entry.number]

    def meant(self, form: str) -> str:
        """The name that a form counts as, by the editors' aliases."""
        return self.store.head.aliases.get(form, (form,))[0]

    @cached_property
    def trace(self) -> Trace | None:
        """That of its report, whichever article stands for it."""
        entries = self.store.entries
        first = entries[self.entry.report]
        for number in (self.entry.number, first.number, *first.copies):
            if position := entries[number].position:
                return self.store.traces[position]
        return None

    @cached_property
    def names(self) -> set[str]:
        """Every form under which it names someone, and the names that the tracker took those for."""
        if self.trace is None:
            return set()
        forms = set(self.trace.basket)
        for kind, *written in self.trace.groups:
            forms.update(written)
            if kind == "PER":
                forms.add(written[0].rpartition(" ")[2])
        return set(map(self.meant, forms))

    @cached_property
    def subjects(self) -> set[str]:
        """The forms of the names in its headline, and of its most prominent name."""
        if self.trace is None:
            return set()
        chosen = [group for group in self.trace.groups if any(phrase_of(form) in self.headline for form in group[1:])]
        forms = set()
        if self.trace.genre != "roundup":
            forms.add(self.trace.subject)
            # Where the headline names others, being the commonest name is not enough.
            if any(group[0] != "LOC" for group in chosen) and self.trace.groups[0] not in chosen:
                forms.clear()
            else:
                chosen += self.trace.groups[:1]
        for kind, *written in chosen:
            forms.update(written)
            if kind == "PER":
                forms.add(written[0].rpartition(" ")[2])
        return set(map(self.meant, forms))

    @cached_property
    def title(self) -> str:
        return self.article.title[:MOST_CHARACTERS] or self.article.body[:LEAD_CHARACTERS]

    @cached_property
    def text(self) -> str:
        return f"{self.article.title}\n{self.article.body}"[:MOST_CHARACTERS]

    @cached_property
    def headline(self) -> str:
        return phrase_of(self.title)

    @cached_property
    def phrase(self) -> str:
        return phrase_of(self.text)

    @cached_property
    def stems(self) -> str:
        return stemmed(self.phrase)
