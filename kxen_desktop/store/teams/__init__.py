"""A session's teammates, their tasks, mail and histories: `teams/<session id>/`.

What is declared here can be used without loading the store.
"""

import re
from dataclasses import dataclass

from kxen_desktop.store.base.feed import Change
from kxen_desktop.store.sessions.endings import text_of
from kxen_desktop.store.sessions.records import Message

PLAN, FAILURE = "[plan for approval] ", "[stopped by an error] "  # English, to begin a report.


@dataclass(frozen=True)
class TeamChanged(Change):
    session_id: str


def mail_in(message: Message) -> tuple[str, str] | None:
    """The sender and the text, if it is a teammate's and not the user's own."""
    text = text_of(message) if message.role == "user" else ""
    start = re.match(r"\[teammate ([\w-]+)\] ", text)
    return (start[1], text[start.end() :]) if start else None
