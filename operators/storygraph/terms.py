"""Text as the terms that are indexed, sought and marked. All three go through here, so they always agree."""

import re
from collections.abc import Collection, Iterator
from itertools import accumulate

import Stemmer

from operators.analysis.forms import plain

# Raise this with any change to the terms of a text: indexes are then rebuilt.
TERMS_VERSION = 1
LONGEST_TERM = 64
_CACHED_WORDS = 200_000
# Where no space marks a word's end, each character is a term: Thai, Lao, Burmese, Khmer, kana, Han and Hangul.
_UNSPACED = (
    "\u0e01-\u0eff\u1000-\u1049\u1780-\u17d3\u3005\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff\uac00-\ud7a3\uf900-\ufaff"
    "\uff66-\uff9f\U00020000-\U000323af"
)
_POINTS = "\u0591-\u05bd\u05bf\u05c1\u05c2\u05c7\u064b-\u065f\u0670"  # Hebrew and Arabic vowels, mostly left out
_MARKS = f"\u00ad\u0300-\u036f\u0900-\u0963\u0970-\u0dff\u200c\u200d{_POINTS}"
_LETTER = rf"[^\W_{_UNSPACED}]"
_INNER = rf"[.,{_MARKS}](?:(?<![.,])|(?<=\d.)(?=\d)|(?<=\b[A-Za-z]\.)(?=[A-Za-z]\b))"  # as in 1,200.5 and U.S.A
_WORD = re.compile(rf"({_LETTER}++(?:{_INNER}{_LETTER}*+)*+|[{_UNSPACED}])")
_DROPPED = re.compile(rf"[,\s\u0640{_POINTS}]|(?<!\d)\.")
is_unspaced = re.compile(f"[{_UNSPACED}]").match
words_of = _WORD.findall


class _Terms(dict[str, str]):
    def __missing__(self, word: str) -> str:
        if len(self) > _CACHED_WORDS:
            self.clear()
        bare = word if word.isascii() and word.isalnum() else _DROPPED.sub("", plain(word)) or word
        bare = "usa" if bare == "US" or word == "u.s" else bare.casefold()[:LONGEST_TERM]  # not the pronoun
        # A stemmer of its own, since threads may not share one.
        found = self[word] = Stemmer.Stemmer("english", 0).stemWord(bare)
        return found


term = _Terms().__getitem__


def terms_of(text: str) -> list[str]:
    """
    >>> terms_of("U.S. foxes waited in Zürich for 1,200.5 hours, 東京")
    ['usa', 'fox', 'wait', 'in', 'zurich', 'for', '1200.5', 'hour', '東', '京']
    """
    return list(map(term, words_of(text)))


class Scanned:
    """A text with its terms, and where each stands.

    >>> text = Scanned("Oil prices, and the price of oil")
    >>> [text.span(*place) for place in text.find([("oil", "price")])]
    [(0, 10)]
    """

    def __init__(self, text: str) -> None:
        self.text = text
        pieces = _WORD.split(text)
        self.terms = list(map(term, pieces[1::2]))
        self._ends = list(accumulate(map(len, pieces)))

    def find(self, phrases: Collection[tuple[str, ...]]) -> Iterator[tuple[int, int]]:
        """The first term of each occurrence, and the one past its last."""
        terms = self.terms
        for phrase in phrases:
            at = -1
            for _ in range(terms.count(phrase[0])):
                at = terms.index(phrase[0], at + 1)
                if tuple(terms[at : at + len(phrase)]) == phrase:
                    yield at, at + len(phrase)

    def span(self, first: int, end: int) -> tuple[int, int]:
        """The characters of a run of terms, or of as much of it as lies in the text."""
        return self._ends[2 * max(first, 0)], self._ends[2 * min(end, len(self.terms)) - 1]
