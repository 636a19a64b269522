"""The one error that is meant for the user's eyes."""


class TopicwireError(Exception):
    """Something the user can put right. The message is one sentence that names the cause."""
