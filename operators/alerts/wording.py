"""What an English headline or lead says outright: that something grave has happened, a toll, or a decisive turn."""

import re

from state.articles import Article

LEAD_CHARACTERS = 220
_UNITS = "one two three four five six seven eight nine ten eleven twelve".split()
_AMOUNTS = {word: value for value, word in enumerate(_UNITS, 1)} | {
    "dozens": 24,
    "scores": 40,
    "hundreds": 200,
    "thousands": 2000,
}
_AMOUNT = rf"(\d{{1,3}}(?:,\d{{3}})+|\d{{1,6}}|{'|'.join(_AMOUNTS)})"
_ROUGHLY = r"(?:at least |more than |over |nearly |about |some |up to )?"
_NOT_A_COUNT = (
    r"(?![\d-]|[.,]\d| ?(?:years?|months?|weeks?|days?|hours?|pct|percent|%|a\.m|p\.m|mln|billion|million|dlrs)\b)"
)
_TOLL = re.compile(
    rf"\b(?:(?:kills?|killed|killing) {_ROUGHLY}{_AMOUNT}\b{_NOT_A_COUNT}"
    rf"|toll\b[^.;\d]{{0,50}}?(?:to|at|reaches|hits|passes|tops) {_ROUGHLY}{_AMOUNT}\b{_NOT_A_COUNT}"
    rf"|(?<![,.\d-])(?<!, ){_AMOUNT} (?:of )?(?:[a-z]+s |people )?(?:are |were |have been |have )?(?:feared |confirmed )?(?:dead|killed|died?)\b)"
)
_DEATH_WORDS = ("kill", "toll", "dead", "die")
_GRAVE = re.compile(
    r"\b(?:(?:earth)?quake|tsunami|capsiz|assassinated|coup\b|invades|declares war|state of emergency|martial law"
    r"|meltdown|massacre|hijack|airliner|(?:plane|jet|train|ferry) (?:crash|sink|derail)|shot down|missile (?:strike|attack)"
    r"|(?:bomb|blast|explosion) (?:kills|hits|rocks)|suspends? (?:\w+ ){0,2}(?:debt|interest) payments|debt moratorium)"
)
# kind -> how it is told, and how a headline says it
TURNS = {
    "rejection": ("a rejection", r"rejects(?! all)|rejected|rebuffs|spurns|turns down|vetoes|vetoed|votes down"),
    "withdrawal": ("a withdrawal or breakdown", r"withdraws|abandons|calls off|called off|pulls out|scraps|(?:drops|ends) (?:\w+ ){0,2}(?:bid|offer|talks|suit|charges)|talks (?:collapse|fail|break down)"),
    "agreement": ("an agreement", r"accepts (?:\S+ ){0,3}(?:bid|offer|deal|plan|terms|proposal)|settles|(?:reach|reache[sd]|signs?|signed|strikes?) (?:\w+ ){0,2}(?:deal|agreement|accord|pact|settlement)|agrees? to (?:buy|merge|sell)|(?:agrees?|declares?) (?:\w+ ){0,2}(?:cease-?fire|truce)"),
    "insolvency": ("a bankruptcy or default", r"file[sd] (?:for |under )?(?:bankruptcy|chapter (?:11|eleven)|insolvency)|declare[sd] (?:bankruptcy|moratorium)|goes bankrupt|defaults on|(?:enters|goes into) (?:administration|receivership)|suspends (?:\w+ ){0,2}payments"),
    "departure": ("a resignation or dismissal", r"resigns|resigned|quits|steps down|stepped down|ousted|sacks|sacked|impeached"),
    "arrest": ("an arrest or charge", r"arrested|arrests|indicted|charged with"),
    "verdict": ("a verdict", r"convicted|acquitted|sentenced|found guilty|pleads guilty|(?:court|judge) (?:rules|upholds|overturns|blocks|strikes down)"),
    "sanction": ("sanctions or a ban", r"(?:imposes|imposed|lifts|lifted) (?:\w+ ){0,3}(?:sanctions|tariffs|ban|embargo)"),
    "resumption": ("a resumption", r"resumes|reopens|strike (?:ends|called off)|ends? strike"),
}  # fmt: skip
_TURN = re.compile(r"\b(?:" + "|".join(f"(?P<{kind}>{pattern})" for kind, (_, pattern) in TURNS.items()) + r")\b")
_HEDGE = re.compile(
    r"\b(?:may|might|could|would|should|will|if|not|no|never|denies|denied|likely|expected|to be|unless|urges?|after|since)\b"
)
_DENIAL = re.compile(
    r" (?:\w+ )?(?:claims?|reports?|criticisms?|charges?|allegations?|accusations?|rumou?rs?|calls?|idea)\b"
)


def opening(article: Article) -> str:
    """The headline and the start of the text, on one line and in lower case."""
    return " ".join(f"{article.title[:LEAD_CHARACTERS]} . {article.body[:LEAD_CHARACTERS]}".lower().split())


def toll(text: str) -> int:
    """The number of dead, or 0.

    >>> [toll(text) for text in ("blast kills at least 12", "toll from the quake rises to 1,200", "kills 9-year-old")]
    [12, 1200, 0]
    """
    if not any(word in text for word in _DEATH_WORDS):
        return 0
    amounts = [next(filter(None, match.groups())) for match in _TOLL.finditer(text)]
    return max((_AMOUNTS.get(amount) or int(amount.replace(",", "")) for amount in amounts), default=0)


def gravity(text: str) -> float:
    """From 0 to 1, where 0.5 is grave."""
    dead = toll(text)
    by_toll = 1.0 if dead >= 50 else 0.7 if dead >= 10 else 0.4 if dead >= 4 else 0.0
    headline = text.split(" . ", 1)[0] or text
    event = _GRAVE.search(headline)
    return max(by_toll, 0.6 if event and not _HEDGE.search(headline, 0, event.start()) else 0.0)


def turn(article: Article) -> str | None:
    """The kind of decisive turn that a headline (or, without one, the first sentence) reports as done.

    >>> [turn(Article(title=title)) for title in ("Acme rejects bid", "Acme bid may be rejected", "Acme rejects claims")]
    ['rejection', None, None]
    """
    text = " ".join((article.title or article.body.split(". ", 1)[0])[:LEAD_CHARACTERS].lower().split())
    match = _TURN.search(text)
    if not match or text.endswith("?") or _HEDGE.search(text, 0, match.start()) or _DENIAL.match(text, match.end()):
        return None
    return match.lastgroup
