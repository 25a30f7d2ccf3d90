"""This module defines a transcript as both readers leave it.

That is a tree of messages, and the calls that were paid for.
"""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from kxen_desktop.engine.importing.spool import Spool, Spooled, digest
from kxen_desktop.store.base.json_read import validate_record
from kxen_desktop.store.base.records import ModelRef, normalise
from kxen_desktop.store.base.text import well_formed
from kxen_desktop.store.sessions.endings import Ending
from kxen_desktop.store.sessions.records import CallDetail, Message, Role, ToolCallPart
from kxen_desktop.store.sessions.results import CUT_OFF_CALL, CallResult, CallStatus

_TELLING_ARGUMENTS = ("command", "cmd", "file_path", "pattern", "url", "query", "description")
_SUMMARY_LENGTH, _TITLE_LENGTH = 200, 80
_EXTRA = "desktop_extra"  # This field marks a stored part that came from an entry's extras.
_DOCUMENT = "document"  # No stored part has this type. It becomes a file and a mention of it.


class ModelCall(NamedTuple):
    at: int
    model: ModelRef
    input: int  # With the cached tokens.
    cache_read: int
    cache_write: int
    output: int


@dataclass(slots=True)
class ImportedPart:
    part: Spooled
    result: Spooled | None = None  # The fields that a tool call's result adds to it.
    status: CallStatus = CallStatus.UNKNOWN  # That of its result.


@dataclass(eq=False, slots=True)
class ImportedEntry:
    key: str  # The same in every file that holds a copy of it, and while it is still growing.
    role: Role
    at: int
    parent: "ImportedEntry | None"
    model: ModelRef | None = None
    pieces: list[ImportedPart] = field(default_factory=list)
    # These are no part of `content`, so a session that was imported without them is still known.
    extras: list[Spooled] = field(default_factory=list)
    children: "list[ImportedEntry]" = field(default_factory=list)
    summary: Spooled | None = None  # Of the conversation before it. Such an entry is no message.
    is_aside: bool = False  # It makes no branch by itself.
    is_command: bool = False  # It is kept only if the model answered it.
    title: str = ""

    @property
    def content(self) -> str:
        return digest([(it.part.digest, it.result and it.result.digest) for it in self.pieces])

    def is_further_than(self, stored: Message) -> bool:
        answered = sum(
            isinstance(it, ToolCallPart) and it.status is not CallStatus.UNKNOWN
            for it in stored.parts
        )
        parts = sum(_EXTRA not in (it.model_extra or {}) for it in stored.parts)
        return sum(1 + bool(it.result) for it in self.pieces) > parts + answered

    def branch(self) -> "Branch":
        """Return the conversation that ends at this entry."""
        entries: list[ImportedEntry] = []
        entry: ImportedEntry | None = self
        summary, after_summary = None, 0
        while entry:
            is_answered = bool(entries) and entries[-1].role == "assistant"
            if (entry.pieces or entry.extras) and (is_answered or not entry.is_command):
                entries.append(entry)
            elif entry.summary and not summary:
                summary, after_summary = entry.summary, len(entries)
            entry = entry.parent
        return Branch(entries[::-1], summary, len(entries) - after_summary)


class Branch(NamedTuple):
    path: list[ImportedEntry]
    summary: Spooled | None
    summarised: int  # So many of its first entries.


@dataclass
class Transcript:
    spool: Spool
    at: int  # The time of the record being read; the file's own until one has a time.
    id: str = ""
    directory: str = ""
    title: str = ""
    started_at: int = 0
    is_recognised: bool = False
    is_sub_agent: bool = False
    started_by: str = ""  # The conversation whose sub-agent it is, if that is known.
    side_chains: "list[Transcript]" = field(default_factory=list)  # Sub-agents in the same file.
    forked_from: str = ""
    base: tuple[str, int] | None = None  # The file that holds its start, and up to which ordinal.
    titles_by_leaf: dict[str, str] = field(default_factory=dict)  # Often another file's.
    tip: ImportedEntry | None = None  # The end of the branch in use.
    entries: list[ImportedEntry] = field(default_factory=list)
    calls: dict[str, ModelCall] = field(default_factory=dict)
    _waiting: dict[str, tuple[ImportedEntry, ImportedPart]] = field(default_factory=dict)
    _early_extras: list[Spooled] = field(default_factory=list)  # They go with the next prompt.

    def note_time(self, at: int | None) -> None:
        self.at = at or self.at
        self.started_at = self.started_at or at or 0

    def add_entry(
        self, key: str, role: Role, parent: ImportedEntry | None, model: ModelRef | None = None
    ) -> ImportedEntry:
        entry = ImportedEntry(key, role, self.at, parent, model)
        if parent:
            parent.children.append(entry)
        if role == "user":
            entry.extras, self._early_extras = self._early_extras, []
        self.entries.append(entry)
        return entry

    def add_ending(self, key: str, parent: ImportedEntry | None, ending: Ending) -> ImportedEntry:
        entry = self.add_entry(key, "assistant", parent)
        entry.is_aside = True
        self.add_text(entry, ending.marker)
        return entry

    def add_text(self, entry: ImportedEntry, text: str, kind: str = "text") -> None:
        if text.strip():
            entry.pieces.append(ImportedPart(self.spool.put({"type": kind, "text": text})))
            if entry.role == "user" and kind == "text" and not entry.title:
                entry.title = as_title(text)

    def add_image(self, entry: ImportedEntry, media_type: str, data: str) -> None:
        if media_type.startswith("image/") and data:
            part = {"type": "image", "media_type": media_type, "data": data}
            entry.pieces.append(ImportedPart(self.spool.put(part)))

    def add_extra(self, below: ImportedEntry | None, part: dict[str, str]) -> None:
        """It joins the prompt of its turn, since only there does a model take it as given."""
        while below and below.role != "user" and not below.summary:
            below = below.parent
        extras = below.extras if below and not below.summary else self._early_extras
        extras.append(self.spool.put(part))

    def add_context(self, below: ImportedEntry | None, text: str) -> None:
        if text.strip():
            self.add_extra(below, {"type": "context", "text": text})

    def add_document(self, below: ImportedEntry | None, name: str, data: str) -> None:
        if data:
            self.add_extra(below, {"type": _DOCUMENT, "name": name, "data": data})

    def add_call(self, entry: ImportedEntry, call_id: str, name: str, arguments: Any) -> None:
        try:
            arguments = normalise({} if arguments is None else arguments)
        except ValueError:  # Nested too deeply for the log, or with a number that it cannot hold.
            arguments = json.dumps(arguments, ensure_ascii=False)
        part = {
            "type": "tool_call",
            "name": name or "tool",
            "input": _summary(arguments),
            "output": CUT_OFF_CALL.output,
            "args": arguments,
            "id": call_id or None,
        }
        entry.pieces.append(piece := ImportedPart(self.spool.put(part)))
        self._waiting[call_id] = entry, piece

    def add_result(
        self, call_id: str, output: str, *, failed: bool = False
    ) -> ImportedEntry | None:
        """Returns the entry that made the call."""
        if call_id not in self._waiting:
            return None
        entry, piece = self._waiting.pop(call_id)
        piece.status = CallStatus.FAILED if failed else CallStatus.OK
        piece.result = self.spool.put({"output": CallResult(output, piece.status).output})
        return entry

    def add_summary(
        self, key: str, parent: ImportedEntry | None, summary: str
    ) -> ImportedEntry | None:
        """Add a summary. Where what was summarised is missing, the summary stands in for it."""
        if not summary.strip():
            return parent
        entry = self.add_entry(key, "system", parent)
        if parent:
            entry.summary = self.spool.put(summary)
        else:
            self.add_text(entry, summary)
        return entry

    def branches(self) -> Iterator[Branch]:
        """Yield the branches, beginning with the one in use."""
        seen: set[ImportedEntry] = set()
        for end in filter(None, (self.tip, *(it for it in self.entries if not it.children))):
            branch = end.branch()
            if any(it not in seen and not it.is_aside for it in branch.path):
                seen.update(branch.path)
                yield branch

    def message(
        self,
        entry: ImportedEntry,
        message_id: str,
        session_id: str,
        keep: Callable[[str, str], list[dict[str, Any]]],
    ) -> Message:
        """Return an entry as a message.

        `keep` stores a document from its name and data, and returns the parts that name it.
        """
        get = self.spool.get
        parts = [get(it.part) for it in entry.pieces]
        for part, piece in zip(parts, entry.pieces, strict=True):
            if piece.result:
                detail = CallDetail(status=piece.status).model_dump(mode="json")
                part |= get(piece.result) | {"desktop": detail}
        for extra in map(get, entry.extras):
            made = keep(extra["name"], extra["data"]) if extra["type"] == _DOCUMENT else [extra]
            parts += [it | {_EXTRA: True} for it in made]
        fields = {"id": message_id, "session_id": session_id, "role": entry.role, "parts": parts}
        return validate_record(Message, fields | {"model": entry.model, "created_at": entry.at})


def as_title(text: str) -> str:
    return well_formed(" ".join(text[: _TITLE_LENGTH * 8].split())[:_TITLE_LENGTH])


def model_ref(provider: str, model: str) -> ModelRef | None:
    return ModelRef(provider=well_formed(provider), model=well_formed(model)) if model else None


def _summary(arguments: Any) -> str:
    if isinstance(arguments, dict):
        telling = (arguments[it] for it in _TELLING_ARGUMENTS if arguments.get(it))
        arguments = next(telling, None) or next(iter(arguments.values()), "")
    if isinstance(arguments, list) and all(isinstance(it, str) for it in arguments):
        arguments = " ".join(arguments)
    text = arguments if isinstance(arguments, str) else json.dumps(arguments, ensure_ascii=False)
    return text[:_SUMMARY_LENGTH]
