"""This module finds what the user has sent before."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice

from kxen_desktop.disk.errors import KxenError
from kxen_desktop.store.sessions.endings import text_of
from kxen_desktop.store.sessions.prompt import goal_of
from kxen_desktop.store.sessions.records import Message
from kxen_desktop.store.sessions.store import Sessions
from kxen_desktop.store.sessions.titles import as_said

_MOST_PROMPTS, _MOST_MESSAGES = 100, 2000


def earlier_prompts(sessions: Sessions, session_ids: Iterable[str]) -> list[str]:
    """Return the latest prompts of each session in turn, newest first and each text once."""
    messages = chain.from_iterable(_readable(sessions, it) for it in session_ids)
    prompts = (it for it in islice(messages, _MOST_MESSAGES) if it.role == "user")
    texts = (text_of(it) for it in prompts if not goal_of(it))
    typed = (it for it in texts if it.strip() and as_said(it) == it)
    return list(dict.fromkeys(islice(typed, _MOST_PROMPTS)))


def latest_prompt(sessions: Sessions, session_id: str) -> Message | None:
    return next((it for it in sessions.backwards(session_id) if it.role == "user"), None)


def _readable(sessions: Sessions, session_id: str) -> Iterator[Message]:
    with suppress(KxenError):  # Damage is a finding of its own.
        yield from sessions.backwards(session_id)
