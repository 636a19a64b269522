"""Links an article to its reprints and rewrites, and sees that each such report is counted once."""

from collections.abc import Callable

from operators.admission.copies import near_copy, same_text
from operators.stories.keeper import StoryKeeper
from operators.window import Window
from state.articles import Analysis, Article
from state.records import Entry, Role
from state.store import Store

Analyse = Callable[[Article], Analysis]


class Reports:
    def __init__(self, store: Store, window: Window, stories: StoryKeeper, analyse: Analyse) -> None:
        self.store = store
        self.window = window
        self.stories = stories
        self.analyse = analyse  # for the rare stored text that has to be counted later

    def show(self, entry: Entry, analysis: Analysis | None = None, relinked: int = 0) -> None:
        """Count an article that is live: new, revised, released or restored. A story once given stands."""
        analysis = analysis or self.analyse(self.store.articles[entry.number])
        if entry.story:
            if entry.position:
                self.stories.uncount(entry)
            self.recount(entry, analysis)
        elif relinked:
            self._link(entry, analysis, relinked, "rewrite")
        elif earlier := same_text(self.window, analysis, entry.moment):
            retitled = self.store.articles[entry.number].title != self.store.articles[earlier.article].title
            is_rewrite = retitled and entry.source and entry.source.casefold() == earlier.source
            self._link(entry, analysis, earlier.article, "rewrite" if is_rewrite else "reprint")
        else:
            trace = self.window.draft(entry, analysis)
            candidates = self.stories.candidates(trace)
            if copied := near_copy(self.window, trace, analysis.amends, candidates):
                self._link(entry, analysis, copied[0].article, copied[1])
            else:
                entry.report = entry.number
                self.stories.place(entry, trace, candidates)

    def hide(self, entry: Entry) -> None:
        """Take back what an article added. If others carry the same report, one of them stands for it."""
        if entry.position:
            self.stories.uncount(entry)
            self.recount(entry, None)

    def recount(self, entry: Entry, analysis: Analysis | None) -> None:
        """See that the right one of the entry's report is counted."""
        members = self.members(entry)
        chosen = max((member for member in members if member.state == "live"), key=self._precedence, default=None)
        if chosen is None or chosen.position:
            return
        for member in members:
            if member.position:
                self.stories.uncount(member, rewritten=True)
        if analysis is None or chosen.number != entry.number:
            analysis = self.analyse(self.store.articles[chosen.number])
        self.stories.count(chosen, self.window.draft(chosen, analysis))

    def members(self, entry: Entry) -> list[Entry]:
        first = self.store.entries[entry.report]
        return [first, *(self.store.entries[number] for number in first.copies)]

    def _link(self, entry: Entry, analysis: Analysis, article: int, role: Role) -> None:
        earlier = self.store.entries[article]
        entry.report, entry.role, entry.genre, entry.nearest = earlier.report, role, earlier.genre, article
        self.store.entries.edit(earlier.report).copies.append(entry.number)
        self.stories.enter(entry, self.store.stories[earlier.story])
        if role == "rewrite":
            self.recount(entry, analysis)

    def _precedence(self, entry: Entry) -> tuple[bool, bool, float, int]:
        """The source's own latest full text, else its latest flash, else the first reprint."""
        if entry.role == "reprint":
            return False, False, 0.0, -entry.number
        return True, bool(self.store.articles[entry.number].body), entry.moment, entry.number
