"""A responder answers a session's messages. The app's own turn loop is one kind."""

from typing import Protocol

from kxen_desktop.cancel import CancelToken
from kxen_desktop.store.sessions.records import Message


class Responder(Protocol):
    """A Responder's methods block, and each returns a saved message.

    The caller holds the session's run lock.
    """

    def answer(self, session_id: str, cancel: CancelToken) -> Message:
        """Answer the saved conversation. A failure is a message too, so only saving can raise."""

    def compact(self, session_id: str, cancel: CancelToken, message_id: str) -> Message:
        """Summarise the conversation. A failure is raised, since there is no reply to retry."""
