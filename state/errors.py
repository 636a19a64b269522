"""The errors that are meant for the user's eyes."""


class TopicwireError(Exception):
    """Something the user can put right. The message is one sentence that names the cause."""


class NotFoundError(TopicwireError):
    """No story, topic or article has the id that was asked for."""
