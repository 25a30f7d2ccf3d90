"""This package keeps a session's teammates and their tasks, mail and histories.

They are in `teams/<session id>/`.

What is declared here can be used without loading the store.
"""

import re

from kxen_desktop.frozen import frozen
from kxen_desktop.store.base.feed import Change
from kxen_desktop.store.sessions.endings import text_of
from kxen_desktop.store.sessions.records import Message

PLAN, FAILURE = "[plan for approval] ", "[stopped by an error] "  # English, to begin a report.


@frozen
class TeamChanged(Change):
    session_id: str


def mail_in(message: Message) -> tuple[str, str] | None:
    """Return the sender and the text, if the message is a teammate's and not the user's own."""
    text = text_of(message) if message.role == "user" else ""
    start = re.match(r"\[teammate ([\w-]+)\] ", text)
    return (start[1], text[start.end() :]) if start else None
