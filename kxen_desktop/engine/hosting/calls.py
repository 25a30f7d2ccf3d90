"""This module turns what an agent says of a tool call into one of our records."""

import json
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from acp import schema

from kxen_desktop.store.base.ids import now_ms
from kxen_desktop.store.base.records import normalise
from kxen_desktop.store.base.text import well_formed
from kxen_desktop.store.sessions.records import ToolCallPart
from kxen_desktop.store.sessions.results import CallResult, CallStatus, InlineImage
from kxen_desktop.tools.diffs import diff_of
from kxen_desktop.tools.interface import Effect, Question, bounded
from kxen_desktop.tools.processes import as_plain_output

# A call is named as our tool of its kind, so that every view shows it in the usual way.
_OUR_NAMES = {
    **{it: it for it in ("read", "edit", "delete", "move")},
    "execute": "exec",
    "search": "grep",
    "fetch": "webfetch",
}
_OWN_EXIT_LINE = "Exit code "  # Claude Code's. It is right, while its field says 1.  # English
_FENCED = re.compile(r"(`{3,20})\w*\n(.*)\n\1", re.DOTALL)
_SUMMARY_CHARACTERS, _MOST_ARGUMENTS, _MOST_KEPT = 80, 200_000, 400_000
_LARGEST_FILE = 2_000_000
_MOST_IMAGES, _MOST_STEPS, _LONGEST_STEP = 4, 50, 500


@dataclass
class AgentCall:
    """An AgentCall gathers the updates on one call, each of which may leave any field out."""

    id: str
    folder: str
    position: int = 0  # Among its round's parts.
    kind: str = ""
    title: str = ""
    tool: str = ""  # The agent's own name for the tool.
    status: str = ""
    path: str = ""
    arguments: Any = None
    content: list[Any] = field(default_factory=list)
    raw_output: Any = None
    terminal: str = ""
    exit_status: int | None = None
    started_at: int = field(default_factory=now_ms)
    finished_at: int | None = None
    verdict: CallResult | None = None  # Our own word on it, unless the agent says that it worked.

    @property
    def is_over(self) -> bool:
        return bool(self.verdict) or self.status in ("completed", "failed")

    @property
    def _name(self) -> str:
        server, tool = _at(self.arguments, "server"), _at(self.arguments, "tool")
        if self.kind == "execute" and server and tool:  # So Codex describes an MCP server's tool.
            return f"mcp__{server}__{tool}"
        if self.tool == "todowrite" and isinstance(
            _at(self.arguments, "todos"), list
        ):  # So opencode sends its plan.
            return "todo"
        return (
            _OUR_NAMES.get(self.kind) or self.tool or ("think" if self.kind == "think" else "tool")
        )

    def take(self, update: Any, *, is_stopping: bool = False) -> str:
        """Take in an update, and return what the call has newly printed."""
        before, extra = self._text(), update.field_meta or {}
        self.kind, self.title = update.kind or self.kind, update.title or self.title
        self.tool = tool_named_in(update) or self.tool
        if not self.tool and self.kind == "other" and self.title.isidentifier():
            self.tool = self.title  # It is opencode's first title for a call.
        exits = _at(extra, "terminal_exit", "exit_code"), _at(update.raw_output, "metadata", "exit")
        self.exit_status = next((it for it in exits if isinstance(it, int)), self.exit_status)
        # Some agents call a command completed when Stop has cut it off.
        if not (is_stopping and self.kind == "execute" and self.exit_status is None):
            self.status = update.status or self.status
        self.arguments = update.raw_input or self.arguments
        self.path = update.locations[0].path if update.locations else self.path
        self.raw_output = self.raw_output if update.raw_output is None else update.raw_output
        if update.content is not None:  # Some agents replace a finished edit's diff by a word.
            has_diff = any(it.type == "diff" for it in update.content)
            self.content = [it for it in self.content if it.type == "diff" and not has_diff]
            self.content += update.content
        if self.is_over:
            self.finished_at = self.finished_at or now_ms()
        printed = str(_at(extra, "terminal_output", "data") or "")
        self.terminal = bounded(self.terminal + printed, _MOST_KEPT)
        return printed or self._text().removeprefix(before)

    def output(self) -> str:
        raw = self.raw_output
        if isinstance(raw, dict):
            raw = next((it for key in ("output", "error") if (it := raw.get(key))), raw)
        spelt = raw if isinstance(raw, str) else json.dumps(raw, ensure_ascii=False) if raw else ""
        return as_plain_output(well_formed(self.terminal).encode()) or self._text() or spelt

    def result(self, redact: Callable[[str], str]) -> CallResult:
        if self.verdict and self.status != "completed":
            return self.verdict
        status = CallStatus.OK if self.status == "completed" else CallStatus.FAILED
        text = self.output()
        if status is CallStatus.OK and (diff := self.diff()):
            text = f"Edited {self._summary()}\n{diff}"  # English
        elif self.exit_status is not None and not text.startswith(_OWN_EXIT_LINE):
            text = f"exit {self.exit_status}\n{text}"
        blocks = [it.content for it in self.content if it.type == "content"]
        images = [image_of(it) for it in blocks if it.type == "image"][:_MOST_IMAGES]
        return CallResult(bounded(redact(text)), status, tuple(images))

    def diff(self) -> str:
        diffs = [it for it in self.content if it.type == "diff"]
        return "\n".join(
            f"--- {self._name_of(it.path)}\n" * (len(diffs) > 1)
            + diff_of(it.old_text or "", it.new_text, self._lines_above(it))
            for it in diffs
        )

    def _lines_above(self, diff: Any) -> int:
        """Some agents send only the text that they replace, so find its place in the file."""
        path = Path(self.folder, diff.path)
        piece = diff.new_text if self.status == "completed" else diff.old_text
        with suppress(OSError, ValueError):
            if piece and diff.old_text and path.is_file() and path.stat().st_size <= _LARGEST_FILE:
                text = path.read_text("utf-8", errors="replace")
                return text.count("\n", 0, text.index(piece)) if text.count(piece) == 1 else 0
        return 0

    def as_part(self, result: CallResult, redact: Callable[[str], str]) -> ToolCallPart:
        line = redact(self._summary()).strip().partition("\n")[0]
        arguments = self.arguments or {"title": self.title}
        if self._name == "todo":
            steps = [
                (_at(it, "content"), _at(it, "status")) for it in _at(arguments, "todos") or ()
            ]
            arguments = {"todos": _checklist(steps)}
        part = ToolCallPart(
            name=well_formed(self._name)[:64],
            input=line[:_SUMMARY_CHARACTERS] + "…" * (len(line) > _SUMMARY_CHARACTERS),
            output="",
            args=_storable(arguments, redact),
            id=well_formed(self.id) or None,
            started_at=self.started_at,
            finished_at=self.finished_at,
        )
        return part.with_result(result)

    def question(self, lasting: tuple[str, ...]) -> Question:
        command = _at(self.arguments, "command")
        if self._name == "exec":
            effect, subject, detail = (
                Effect.COMMAND,
                command if isinstance(command, str) else self.title,
                "",
            )
        elif diff := self.diff():
            effect, subject, detail = Effect.EDIT, f"edit {self._summary()}", diff
        else:
            spelt = (
                json.dumps(self.arguments, indent=2, ensure_ascii=False) if self.arguments else ""
            )
            effect, subject, detail = (
                Effect.AGENT_CALL,
                self.title or str(self.tool),
                self._text() or spelt,
            )
        return Question(
            effect, well_formed(subject), self.folder, well_formed(detail), lasting=lasting
        )

    def _summary(self) -> str:
        paths = dict.fromkeys(it.path for it in self.content if it.type == "diff")
        if not paths and self.kind == "read" and self.path:
            return self._name_of(self.path)
        return ", ".join(map(self._name_of, paths)) or self.title.removeprefix("Read ")  # English

    def _name_of(self, path: str) -> str:
        with suppress(ValueError):
            return Path(path).relative_to(self.folder).as_posix()
        return path

    def _text(self) -> str:
        texts = [text_of(it.content) for it in self.content if it.type == "content"]
        return "\n".join(map(_unfenced, texts)).strip("\r")


def _unfenced(text: str) -> str:
    """Take off the Markdown fence that an agent put round a whole result, which we show plain."""
    fenced = _FENCED.fullmatch(text)
    return fenced[2] if fenced and fenced[1] not in fenced[2] else text


def tool_named_in(update: Any) -> str:
    return str(update.name or _at(update.field_meta, "claudeCode", "toolName") or "")


def text_of(block: Any) -> str:
    if block.type == "resource_link":
        return f"[{block.name}]({block.uri})"
    if block.type == "resource":
        return str(getattr(block.resource, "text", None) or block.resource.uri)
    return str(getattr(block, "text", ""))


def image_of(block: Any) -> InlineImage:
    return InlineImage(media_type=well_formed(block.mime_type), data=well_formed(block.data))


def plan_as_call(plan: schema.AgentPlanUpdate, call_id: str) -> ToolCallPart:
    """Return a plan as a call of our `todo`, which the checklist shows."""
    steps = _checklist([(it.content, it.status) for it in plan.entries])
    done = sum(it["status"] == "completed" for it in steps)
    call = ToolCallPart(name="todo", input="", output="", args={"todos": steps}, id=call_id)
    return call.with_result(CallResult(f"{done} of {len(steps)} done"))  # English


def _checklist(steps: list[tuple[Any, Any]]) -> list[dict[str, str]]:
    """Leave out a step in a state that a checklist lacks, such as a cancelled one."""
    return [
        {"content": well_formed(str(content))[:_LONGEST_STEP], "status": status}
        for content, status in steps
        if status in ("pending", "in_progress", "completed")
    ][:_MOST_STEPS]


def _at(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _storable(arguments: Any, redact: Callable[[str], str]) -> Any:
    spelt = redact(json.dumps(arguments, ensure_ascii=False))
    with suppress(ValueError):
        if len(spelt) <= _MOST_ARGUMENTS and isinstance(arguments, dict):
            return normalise(json.loads(spelt, parse_constant=str), depth=6)
    return {"input": bounded(spelt)}
