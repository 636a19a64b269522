"""Groups news into stories and lasting topics, and says when one is new or has changed.

`Tracker` writes to a store and queries it; `Reader` only queries. `topicwire.views` holds the records they return.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from state.errors import NotFoundError, TopicwireError

if TYPE_CHECKING:
    from topicwire.reader import Reader
    from topicwire.tracker import Tracker

__all__ = ["NotFoundError", "Reader", "TopicwireError", "Tracker"]


def __getattr__(name: str) -> object:
    if name in ("Reader", "Tracker"):
        return getattr(import_module(f"topicwire.{name.lower()}"), name)
    raise AttributeError(f"module 'topicwire' has no attribute {name!r}")
