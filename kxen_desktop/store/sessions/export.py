"""This module exports a session as Markdown.

It is byte for byte as kxen writes it, unless some of it would be active.
"""

from collections.abc import Iterable, Iterator

from kxen_desktop.store.base.ids import now_ms
from kxen_desktop.store.base.json_write import compact
from kxen_desktop.store.sessions.inert_markdown import inert, inert_line, inert_unless_idle
from kxen_desktop.store.sessions.reader import SessionReader
from kxen_desktop.store.sessions.records import (
    ApprovalPart,
    ImagePart,
    Message,
    Part,
    Role,
    SessionMeta,
    TextPart,
    ToolCallPart,
)

_SLUG_LENGTH = 40
_OUTPUT_LENGTH = 120


def export_markdown(sessions: SessionReader, session_id: str) -> Iterator[str]:
    """Yield the Markdown in pieces.

    The read is strict: damage is raised before the first piece is given.
    """
    return _pieces(sessions.meta(session_id), sessions.messages(session_id))


def export_file_name(title: str) -> str:
    slug = "".join(it if it.isalnum() else "-" for it in title[:_SLUG_LENGTH])
    return f"kxen-{slug}-{now_ms()}.md"


def _pieces(meta: SessionMeta, messages: Iterable[Message]) -> Iterator[str]:
    facts = "".join(f"- {name}: {inert_line(value)}\n" for name, value in _facts(meta))
    yield f"# {inert_line(meta.title)}\n\n{facts}\n"
    for message in messages:
        body = "".join(_body(it, message.role) for it in message.parts)
        if message.role != "system" and body.strip():
            yield f"\n## {message.role}\n\n{inert_unless_idle(body)}\n"


def _facts(meta: SessionMeta) -> Iterator[tuple[str, str]]:
    yield "session", meta.id
    yield "directory", meta.directory
    if meta.parent_id is None:
        return
    yield "branch-root", meta.branch_root_id or meta.parent_id
    yield "parent-session", meta.parent_id
    if point := meta.fork_point:
        yield (
            "fork-point",
            f"{point.position} message {point.message_id} (index {point.message_index})",
        )
    yield "fork-kind", meta.fork_kind or "manual"
    yield "workspace-state", "shared-current"


def _body(part: Part, role: Role) -> str:
    if isinstance(part, TextPart):
        return inert(f"{part.text}\n") if role == "assistant" else f"{part.text}\n"
    if isinstance(part, ToolCallPart):
        summary = compact(part.input).decode()
        return f"\n> tool `{part.name}`: {summary} -> {part.output[:_OUTPUT_LENGTH]}\n"
    if isinstance(part, ImagePart):
        return f"[图片 {part.media_type}，约 {len(part.data) * 3 // 4 // 1024} KB]\n"
    if isinstance(part, ApprovalPart):
        return f"\n> 审批 {part.decision}: {part.command}\n"
    return ""
