"""Groups the mentions of one article into names, after Clifton, Cooley and Rennie, "TopCat" (2004), section 3.1.1."""

from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from operators.analysis.forms import PERSONAL_TITLES, aliases, name_words, trim
from operators.analysis.records import IMPLIED, LOC, ORG, PER
from state.articles import Name, NameKind

MOST_NAMES = 24
KINDS: dict[int, NameKind] = {PER: "PER", ORG: "ORG", LOC: "LOC"}
_CODES = {kind: code for code, kind in KINDS.items()}
_SMALL_WORDS = frozenset({"of", "and", "the", "for", "de", "on", "in", "to"})
# Alone, these words do not point to a longer name that starts with them.
_GENERIC = frozenset({"new", "national", "international", "general", "united", "first", "federal", "north", "south"})
# An organisation is often called by such a last word alone.
_BODIES = frozenset(
    {"senate", "congress", "parliament", "treasury", "commission", "council", "committee", "court", "army", "navy"}
)


class Mention(NamedTuple):
    """All the places where an article writes a name in one way."""

    text: str
    kind: int
    times: int
    leading: bool
    shouted: bool  # its capitals are a headline's, so the text is a guess
    ticker: str
    defined: str  # the acronym that follows it in brackets


class _Parsed(NamedTuple):
    text: str
    form: str
    size: int
    known: int  # the kind that the table of aliases gives it, or 0
    short_forms: tuple[str, ...]


class _Group:
    __slots__ = ("forms", "known", "leading", "mentions", "order", "shouted", "text", "votes")

    def __init__(self, parsed: _Parsed, shouted: bool, order: int) -> None:
        self.text, self.known, self.shouted, self.order = parsed.text, parsed.known, shouted, order
        self.forms = [parsed.form]
        self.votes = [0, 0, 0, 0, 0]
        self.mentions = 0
        self.leading = False

    def kind(self) -> int:
        return self.known or self.votes.index(max(self.votes))

    def absorb(self, other: "_Group") -> None:
        self.forms += [form for form in other.forms if form not in self.forms]
        self.mentions += other.mentions
        self.leading |= other.leading
        self.order = min(self.order, other.order)


def _short_forms(words: list[str], full: list[str], kind: int) -> Iterable[str]:
    if kind == PER:
        yield from (" ".join(words[start:]) for start in range(1, len(words)))
        yield words[0]
        if len(words) > 2:
            yield from (f"{words[0]} {words[-1]}", f"{words[0]} {words[1]}", words[-2])
        return
    if kind == ORG:
        yield from (" ".join(words[:end]) for end in range(1, len(words)) if end > 1 or words[0] not in _GENERIC)
        if len(words) > 2 and words[1] not in _SMALL_WORDS:
            yield " ".join(words[1:])
        if len(words) > 1 and (words[-1] in _BODIES or words[-1].endswith("s")):
            yield words[-1]
    for spelled in (words, full):
        if len(spelled) > 1:
            yield "".join([word[0] for word in spelled if word not in _SMALL_WORDS])
            yield "".join([word[0] for word in spelled])


@lru_cache(maxsize=1 << 16)
def _parse(text: str, kind: int) -> _Parsed | None:
    full = name_words(text)
    words = trim(full)
    while kind == PER and len(words) > 2 and words[0] in PERSONAL_TITLES:
        words = words[1:]
    form, table = " ".join(words), aliases()
    known = table.names.get(form) or table.demonyms.get(form)
    # Jordan and Chad may be people.
    if known and kind != PER:
        return _Parsed(known.text, known.form, 99, _CODES[known.kind], ())
    if kind == IMPLIED or len(form) < 2:
        return None
    text = " ".join(text.split()).removesuffix("'s").removesuffix("’s").rstrip()
    shorter = dict.fromkeys(_short_forms(words, full, kind)) if len(full) > 1 else {}
    return _Parsed(text, form, len(words), 0, tuple(short for short in shorter if short != form))


def _owner(group: _Group, claimants: list[_Group]) -> _Group | None:
    """The longer name that a short one stands for. Of two, the one of its kind, then the one brought in first."""
    kind = group.kind()
    if kind == LOC:
        # Washington is not George Washington, nor Boston the Boston Globe, unless it is also taken for such.
        claimants = [other for other in claimants if group.votes[other.kind()] or len(group.forms[0]) < 4]
    if len(claimants) > 1:
        claimants = [other for other in claimants if other.kind() == kind] or claimants
        surnamed = [other for other in claimants if other.forms[0].endswith(group.forms[0])]
        return min(surnamed or claimants, key=lambda other: other.order)
    return claimants[0] if claimants else None


def resolve(mentions: Iterable[Mention]) -> tuple[Name, ...]:
    """The names of an article, the most prominent first, from its mentions in order of first appearance.

    >>> [name.forms for name in resolve([Mention("Marcelo Rios", PER, 1, True, False, "", ""),
    ...                                  Mention("Rios", PER, 2, False, False, "", "")])]
    [('marcelo rios', 'rios')]
    """
    groups: dict[str, _Group] = {}
    claims: dict[str, list[str]] = {}
    sizes: dict[str, int] = {}
    defined: dict[str, str] = {}
    for order, (text, kind, times, leading, shouted, ticker, acronym) in enumerate(mentions):
        if not (parsed := _parse(text, kind)):
            continue
        form = parsed.form
        if not (group := groups.get(form)):
            group = groups[form] = _Group(parsed, shouted, order)
            sizes[form] = parsed.size
        elif not shouted and (group.shouted or len(parsed.text) > len(group.text)):
            group.text, group.shouted = parsed.text, False
        group.votes[kind] += times if shouted else 2 * times
        group.mentions += times
        group.leading |= leading
        for short in parsed.short_forms:
            claims.setdefault(short, []).append(form)
        if acronym and kind != PER and (acronym[0] == form[0] or acronym in parsed.short_forms):
            ticker = ticker or acronym
        if ticker and ticker not in group.forms and not group.known and ticker not in aliases().names:
            group.forms.append(ticker)
            defined.setdefault(ticker, form)

    # Longer names settle first, so that "Rios" finds one owner in "Marcelo A. Rios" and "Marcelo Rios".
    merged: dict[str, _Group] = {}
    for form in sorted([form for form in groups if form in claims or form in defined], key=lambda form: -sizes[form]):
        group = groups[form]
        if group.known:
            continue
        longer = [defined[form]] if form in defined else claims[form]
        claimants = []
        for other in longer:
            while other in merged:
                other = merged[other].forms[0]
            if groups[other] is not group:
                claimants.append(groups[other])
        if owner := claimants[0] if form in defined and claimants else _owner(group, claimants):
            owner.absorb(group)
            merged[form] = owner

    kept = [group for form, group in groups.items() if form not in merged]
    kept.sort(key=lambda group: (-group.mentions - 3 * group.leading, group.order))
    return tuple(
        [
            Name(group.text, KINDS[group.kind()], tuple(group.forms), group.mentions, group.leading)
            for group in kept[:MOST_NAMES]
        ]
    )
