"""An alert as it is stored. It holds no text of an article: that is looked up when it is read."""

from typing import Literal

from msgspec import Struct

AlertType = Literal[
    "story.breaking",
    "story.new",
    "story.merged",
    "topic.new",
    "topic.changed",
    "topic.surging",
    "topic.merged",
    "topic.split",
    "topic.faded",
    "topic.revived",
    "article.matched",
    "article.corrected",
    "article.retracted",
]
Level = Literal["major", "notable", "minor"]
NOTICES = ("article.corrected", "article.retracted")  # for whoever was alerted on the article
MAX_EVIDENCE = 10


class Alert(Struct, omit_defaults=True, gc=False):
    type: AlertType
    subject: int  # the story, topic or article
    reason: str  # made of our own words and numbers alone
    articles: list[int]  # the one that set it off comes first
    added: list[str] = []  # items, or the names of a watch list
    dropped: list[str] = []
    former: list[int] = []  # earlier articles that show the dropped items, or that a notice is about
    label: list[str] = []  # the items of the topic's label at the time
    other: int = 0  # the other side of a merge or a split
    number: int = 0
    time: float = 0.0
    level: Level = "minor"
    muted: bool = False
    audience: list[str] | None = None  # the subscriptions that it is for; None in a replay, or if there were none
