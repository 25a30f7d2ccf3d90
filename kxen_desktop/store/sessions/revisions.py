"""This module works out what a change to the messages does to the meta."""

from kxen_desktop.store.base.ids import now_ms
from kxen_desktop.store.base.records import UINT_MAX
from kxen_desktop.store.sessions.records import UNTITLED, Message, SessionMeta, TextPart

TITLE_LENGTH = 30


def advanced(meta: SessionMeta, lines_before: int, now: int | None = None) -> SessionMeta:
    when = now_ms() if now is None else now
    return meta.model_copy(
        update={
            "message_revision": min(max(meta.message_revision, lines_before) + 1, UINT_MAX),
            "updated_at": min(max(when, meta.updated_at + 1), UINT_MAX),
        }
    )


def titled(meta: SessionMeta, message: Message) -> SessionMeta:
    first = message.parts[0] if message.parts else None
    if (
        meta.title == UNTITLED
        and message.role == "user"
        and isinstance(first, TextPart)
        and first.text
    ):
        return meta.model_copy(update={"title": first.text[:TITLE_LENGTH]})
    return meta


def caught_up(meta: SessionMeta, lines: int, message: Message) -> SessionMeta:
    """Bring the meta up to date with a message whose line is in the log.

    Its meta may or may not have been saved.
    """
    mended = titled(meta, message)
    if mended == meta and meta.message_revision >= lines:
        return meta
    revision, when = max(meta.message_revision, lines), max(meta.updated_at, message.created_at)
    return mended.model_copy(update={"message_revision": revision, "updated_at": when})
