"""This module describes a tool call as an editor shows it."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from acp import schema

from kxen_desktop.cli.acp.content import image_block, text_block, tool_content
from kxen_desktop.store.sessions.records import ToolCallPart
from kxen_desktop.store.sessions.results import CallStatus

ToolKind = Literal["read", "edit", "delete", "search", "execute", "think", "fetch", "other"]
ToolStatus = Literal["pending", "in_progress", "completed", "failed"]
ToolContent = list[
    schema.ContentToolCallContent
    | schema.FileEditToolCallContent
    | schema.TerminalToolCallContent
    | schema.ToolCallContentSession
]

_KINDS: dict[str, ToolKind] = {
    "read": "read",
    "edit": "edit",
    "write": "edit",
    "delete": "delete",
    "glob": "search",
    "grep": "search",
    "exec": "execute",
    "task": "execute",
    "todo": "think",
    "agent": "think",
    "webfetch": "fetch",
    "websearch": "fetch",
}
_OF_ONE_FILE = ("read", "edit", "write", "delete")


@dataclass
class EditorCall:
    id: str
    call: ToolCallPart
    workspace: Path
    is_over: bool = False  # Its round is saved, so if it has not run, it never will.
    asked_diff: ToolContent = field(default_factory=list)  # What the user was asked to approve.

    @property
    def status(self) -> ToolStatus:
        if self.call.status is CallStatus.NOT_RUN and not self.is_over:
            return "in_progress" if self.call.started_at else "pending"
        return "completed" if self.call.status is CallStatus.OK else "failed"

    @property
    def arguments(self) -> dict[str, Any]:
        return self.call.args if isinstance(self.call.args, dict) else {}

    @property
    def path(self) -> str | None:
        given = self.arguments.get("path") if self.call.name in _OF_ONE_FILE else None
        return os.path.normpath(self.workspace / given) if isinstance(given, str) else None

    def start(self) -> schema.ToolCallStart:
        call, offset = self.call, self.arguments.get("offset")
        line = offset if isinstance(offset, int) and 0 < offset < 2**32 else None
        return schema.ToolCallStart(
            tool_call_id=self.id,
            title=title_of(call),
            kind=_KINDS.get(call.name, "other"),
            status=self.status,
            locations=[schema.ToolCallLocation(path=self.path, line=line)] if self.path else [],
            raw_input=call.args,
            content=self._content(),
        )

    def progress(self) -> schema.ToolCallProgress:
        return schema.ToolCallProgress(
            tool_call_id=self.id, status=self.status, content=self._content()
        )

    def _content(self) -> ToolContent:
        if self.status in ("pending", "in_progress"):
            return self.asked_diff
        result = self.call.result
        if result.status is CallStatus.NOT_RUN:
            return [tool_content(text_block("It was not run."))]
        diff, text = self._diff_and_text() if result.status is CallStatus.OK else ([], result.text)
        images = [tool_content(image_block(it.data, it.media_type)) for it in result.attachments]
        return [*diff, *verbatim(text), *images]

    def _diff_and_text(self) -> tuple[ToolContent, str]:
        text, written = self.call.result.text, self.arguments.get("content")
        if self.path and self.call.name == "edit":
            diff, text = split_diff(self.path, text)
            return self.asked_diff or diff, text
        if self.path and isinstance(written, str) and not self.asked_diff:
            return [schema.FileEditToolCallContent(path=self.path, new_text=written)], text
        return self.asked_diff, text


def title_of(call: ToolCallPart) -> str:
    if call.name == "exec" and isinstance(call.args, dict) and call.args.get("command"):
        return str(call.args["command"])  # Whole, since it is what the user approves.
    if call.name == "todo":
        return "Update the plan"
    if call.name.startswith("mcp__"):
        return call.name.removeprefix("mcp__").replace("__", ": ", 1)
    return f"{call.name.replace('_', ' ').capitalize()} {call.input}".strip()


def verbatim(text: str) -> ToolContent:
    """Return the text in a fence, since editors read it as Markdown and would load its images."""
    fence = "```"
    while fence in text:
        fence += fence
    return [tool_content(text_block(f"{fence}\n{text.rstrip()}\n{fence}"))] if text.strip() else []


def split_diff(path: str, text: str) -> tuple[ToolContent, str]:
    """Return each hunk of the unified diff in a text, and the lines that belong to none."""
    hunks: list[list[str]] = []
    others: list[str] = []
    is_in_hunk = False
    for line in text.split("\n"):
        if line.startswith("@@ "):
            hunks.append([])
            is_in_hunk = True
        elif is_in_hunk := is_in_hunk and line.startswith((" ", "-", "+")):
            hunks[-1].append(line)
        else:
            others.append(line)
    diff: ToolContent = [
        schema.FileEditToolCallContent(
            path=path, old_text=_side(hunk, "-") or None, new_text=_side(hunk, "+")
        )
        for hunk in hunks
    ]
    return diff, "\n".join(others)


def _side(hunk: list[str], mark: str) -> str:
    return "".join(f"{line[1:]}\n" for line in hunk if line[0] in (" ", mark))
