"""This module turns tool calls and approvals into blocks."""

import json
from collections.abc import Callable
from dataclasses import replace

from PySide6.QtCore import QCoreApplication

from kxen_desktop.store.sessions.records import ApprovalPart, ToolCallPart
from kxen_desktop.store.sessions.results import CallStatus
from kxen_desktop.tools.todo import checklist_in
from kxen_desktop.ui import display
from kxen_desktop.ui.chat.live import LiveReply
from kxen_desktop.ui.theme.tokens import Tone
from kxen_desktop.ui.transcript.entries import Block, Code, Fold, Remark
from kxen_desktop.ui.transcript.highlight import as_html, highlighted

translate = QCoreApplication.translate

_LIVE_LINES = 12
_MARKS = {"pending": "○", "in_progress": "◐", "completed": "●"}
_TOOL_ICONS = {
    "exec": "terminal",
    "read": "file-text",
    "edit": "pencil",
    "write": "file-plus",
    "delete": "trash",
    "grep": "search",
    "glob": "search",
    "webfetch": "globe",
    "websearch": "globe",
    "browser": "globe",
    "task": "terminal",
    "todo": "list-checks",
    "knowledge": "book-open",
    "goal": "target",
    "team": "users",
    "agent": "split",
    "git_log": "git-commit-horizontal",
    "ask_owner": "message-circle",
    "workflow": "workflow",
    "mcp": "plug",
    **dict.fromkeys(("bash", "shell", "shell_command", "exec_command"), "terminal"),  # Imported.
}


def call_block(call: ToolCallPart, cut: Callable[[str], str]) -> Fold:
    icon, (aside, tone) = (
        _TOOL_ICONS.get(call.name.lower().partition("__")[0], "wrench"),
        _verdict(call),
    )
    if (items := checklist_in(call)) is not None:
        html = as_html("\n".join(f"{_MARKS[it.status]}  {it.content}" for it in items))
        progress = translate("Transcript", "{done} of {count} done").format(
            done=sum(it.status == "completed" for it in items), count=len(items)
        )
        return Fold(icon, translate("Transcript", "Plan"), progress, "", html)
    if sandbox := call.result.sandbox:
        aside = "  ·  ".join(
            filter(None, (display.one_line(display.confinement(sandbox), 36), aside))
        )
    summary = call.input if isinstance(call.input, str) else _json(call.input, None)
    return Fold(
        icon,
        display.tool_name(call.name),
        display.one_line(summary),
        aside,
        _details(call, cut),
        True,
        tone,
        call.sub_agent_id,
    )


def live_call_blocks(reply: LiveReply, cut: Callable[[str], str]) -> list[Block]:
    blocks: list[Block] = []
    for call in reply.calls:
        block = call_block(call, cut)
        if call.status is CallStatus.NOT_RUN and not reply.unsaved:
            aside = translate("Transcript", "Running…") if call.started_at else ""
            block = replace(block, aside=aside, tone="accent", html=_input(call, cut))
        blocks.append(block)
    if reply.output.strip():
        tail = "\n".join(line[:200] for line in reply.output.rstrip().split("\n")[-_LIVE_LINES:])
        blocks.append(Code(translate("Transcript", "Output so far"), reply.output, as_html(tail)))
    return blocks


def approval_block(part: ApprovalPart) -> Remark:
    verdicts: dict[str, tuple[str, str, Tone]] = {
        "allow": ("shield-check", translate("Transcript", "Allowed"), "success"),
        "rule_allow": ("shield-check", translate("Transcript", "Allowed by a rule"), "success"),
        "deny": ("shield-x", translate("Transcript", "Denied"), "danger"),
        "timeout": ("shield-alert", translate("Transcript", "Not answered in time"), "warning"),
        "cancel": ("shield-off", translate("Transcript", "Cancelled"), "muted"),
    }
    icon, verdict, tone = verdicts.get(part.decision, ("shield", part.decision, "muted"))
    is_routine = part.decision == "allow"
    reason = f" ({part.reason})" if part.reason and not is_routine else ""
    text = translate("Transcript", "{verdict}: {command}").format(
        verdict=verdict, command=part.command + reason
    )
    return Remark(icon, display.one_line(text), tone)


def _verdict(call: ToolCallPart) -> tuple[str, Tone]:
    status = call.output.partition("\n")[0].split()[:2] if call.name == "exec" else []
    if call.status is CallStatus.UNKNOWN:
        return translate("Transcript", "UNKNOWN"), "warning"
    if call.status in (CallStatus.NOT_RUN, CallStatus.DENIED):
        return translate("Transcript", "Not run"), "muted"
    if call.status is CallStatus.FAILED:
        return translate("Transcript", "Failed"), "danger"
    if status[:1] == ["exit"] and status[1:] != ["0"]:
        return translate("Transcript", "exit {status}").format(status=status[-1]), "warning"
    if call.started_at and call.finished_at and call.finished_at >= call.started_at:
        return display.duration(call.finished_at - call.started_at), "muted"
    return "", "muted"


def _details(call: ToolCallPart, cut: Callable[[str], str]) -> str:
    output = cut(call.output.rstrip()) or translate("Transcript", "(no output)")
    if call.name == "edit" and "\n@@" in output and call.status is CallStatus.OK:
        return highlighted(output.partition("\n")[2], "diff")
    heading = f'<span class="comment">{as_html(translate("Transcript", "Output"))}</span>'
    return f"{_input(call, cut)}<br><br>{heading}<br>{as_html(output)}"


def _input(call: ToolCallPart, cut: Callable[[str], str]) -> str:
    arguments = call.arguments
    if isinstance(arguments, dict):  # Text is shown as text, not as an escaped string.
        arguments = "\n".join(
            f"{name}: {it if isinstance(it, str) else _json(it, None)}"
            for name, it in arguments.items()
        )
    heading = f'<span class="comment">{as_html(translate("Transcript", "Input"))}</span>'
    text = arguments if isinstance(arguments, str) else _json(arguments, 2)
    return f"{heading}<br>{as_html(cut(text))}"


def _json(value: object, indent: int | None) -> str:
    return json.dumps(value, ensure_ascii=False, indent=indent)
