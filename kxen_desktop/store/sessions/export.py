"""This module exports a session as Markdown for people to read. Nothing in it is active."""

from collections.abc import Iterable, Iterator

from kxen_desktop.language import tr
from kxen_desktop.store.base.ids import now_ms
from kxen_desktop.store.sessions.endings import Ending, Outcome, split_ending
from kxen_desktop.store.sessions.export_calls import approval_markdown, call_markdown
from kxen_desktop.store.sessions.inert_markdown import inert, inert_line, inert_unless_idle
from kxen_desktop.store.sessions.prompt import name_of
from kxen_desktop.store.sessions.reader import SessionReader
from kxen_desktop.store.sessions.records import (
    ApprovalPart,
    ContextSourcesPart,
    ImagePart,
    Message,
    Part,
    Role,
    SessionMeta,
    TextPart,
    ToolCallPart,
)
from kxen_desktop.store.sessions.titles import as_said, readable

_SLUG_LENGTH = 40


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
    yield f"# {inert_line(readable(meta.title, uncut=True))}\n\n{facts}"
    speaker = ""
    for message in messages:
        parts, ending = split_ending(message)
        blocks = [*(_block(it, message.role) for it in parts), _ending(ending)]
        blocks = [it.strip("\n") for it in blocks if it.strip()]
        if message.role == "system" or not blocks:
            continue
        if message.role == "user" or speaker != message.role:  # A turn's steps are one reply.
            yield f"\n## {tr('User') if message.role == 'user' else tr('Assistant')}\n"
        speaker = message.role
        for block in blocks:
            # After a list, indented code would become part of it, and no longer be code.
            yield "\n---\n" * block[0].isspace() + f"\n{block}\n"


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


def _block(part: Part, role: Role) -> str:
    if isinstance(part, TextPart):
        text = part.text + "\n"
        return inert(text) if role == "assistant" else inert_unless_idle(as_said(text))
    if isinstance(part, ToolCallPart):
        return call_markdown(part)
    if isinstance(part, ContextSourcesPart):
        notes = (_note(tr("Attached: {name}", name=name_of(it))) for it in part.items)
        return "\n\n".join(notes)
    if isinstance(part, ImagePart):
        size = max(len(part.data) * 3 // 4 // 1024, 1)
        return _note(tr("Image: {type}, {size} KB", type=part.media_type, size=size))
    return approval_markdown(part) if isinstance(part, ApprovalPart) else ""


def _ending(ending: Ending) -> str:
    words = {
        Outcome.INTERRUPTED: tr("Interrupted"),
        Outcome.FAILED: tr("The reply failed: {cause}", cause=ending.in_words),
        Outcome.POSSIBLY_INCOMPLETE: tr("Possibly incomplete"),
        Outcome.OUTPUT_LIMIT: tr("Stopped at the model's output limit"),
        Outcome.COMPACTED: tr("The conversation was compacted"),
    }
    return _note(words[ending.outcome]) if ending.outcome in words else ""


def _note(text: str) -> str:
    return f"> {inert_line(text)}"
