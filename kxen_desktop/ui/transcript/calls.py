"""This module turns tool calls and approvals into blocks."""

from collections.abc import Sequence
from dataclasses import replace

from PySide6.QtCore import QCoreApplication

from kxen_desktop.store.sessions.records import ApprovalPart, ToolCallPart
from kxen_desktop.store.sessions.results import CallStatus
from kxen_desktop.tools.todo import checklist_in
from kxen_desktop.ui import display
from kxen_desktop.ui.chat.live import LiveReply
from kxen_desktop.ui.theme.tokens import Tone
from kxen_desktop.ui.transcript.entries import Block, Code, Fold, Remark
from kxen_desktop.ui.transcript.highlight import as_html
from kxen_desktop.ui.transcript.outcomes import (
    COMMANDS,
    Cut,
    as_json,
    details_html,
    failure_html,
    file_of,
    input_html,
    verdict_of,
)

translate = QCoreApplication.translate

_LIVE_LINES = 12
_ALLOWING = ("allow", "rule_allow")
_DOT = "  ·  "
_MARKS = {"pending": "○", "in_progress": "◐", "completed": "●"}
_TOOL_ICONS = {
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
    **dict.fromkeys(COMMANDS, "terminal"),
}


def call_block(call: ToolCallPart, cut: Cut, decision: ApprovalPart | None = None) -> Fold:
    icon, verdict = (
        _TOOL_ICONS.get(call.name.lower().partition("__")[0], "wrench"),
        verdict_of(call),
    )
    if (items := checklist_in(call)) is not None:
        html = as_html("\n".join(f"{_MARKS[it.status]}  {it.content}" for it in items))
        progress = translate("Transcript", "{done} of {count} done").format(
            done=sum(it.status == "completed" for it in items), count=len(items)
        )
        return Fold(icon, translate("Transcript", "Plan"), progress, "", html)
    words, tone, notes = [verdict.text], verdict.tone, []
    if decision:
        _, said, its_tone = _look_of(decision)
        if decision.decision in _ALLOWING:
            words.insert(0, said)
        else:
            words, tone = [said], its_tone
        notes.append(approval_block(decision).text)
    if sandbox := call.result.sandbox:
        notes.append(confinement := display.confinement(sandbox))
        words.insert(0, display.one_line(confinement, 36))
    if call.started_at and call.finished_at and call.finished_at >= call.started_at:
        notes.append(display.duration(call.finished_at - call.started_at))
    small_print = f'<br><br><span class="comment">{as_html(_DOT.join(notes))}</span>' * bool(notes)
    return Fold(
        icon,
        display.tool_name(call.name),
        display.one_line(call.input if isinstance(call.input, str) else as_json(call.input)),
        _DOT.join(filter(None, words)),
        details_html(call, cut) + small_print,
        True,
        tone,
        call.sub_agent_id,
        file_of(call),
        failure_html(call, cut) if verdict.has_failed else "",
        call.result.agents,
    )


def decisions_on(
    calls: Sequence[ToolCallPart], decisions: Sequence[ApprovalPart]
) -> tuple[list[ApprovalPart | None], list[ApprovalPart]]:
    """Return each call's decision, and those that are left, such as a sub-agent's.

    A decision is stored apart from its call, and names only what was asked.
    """
    left, found = list(decisions), list[ApprovalPart | None]()
    for call in calls:
        found.append(own := next((it for it in left if _is_about(it, call)), None))
        if own:
            left.remove(own)
    return found, left


def live_call_blocks(reply: LiveReply, cut: Cut, decisions: Sequence[ApprovalPart]) -> list[Block]:
    blocks: list[Block] = []
    own, left = decisions_on(reply.calls, decisions)
    for call, decision in zip(reply.calls, own, strict=True):
        block = call_block(call, cut, decision)
        if call.status is CallStatus.NOT_RUN and not reply.unsaved:
            aside = translate("Transcript", "Running…") if call.started_at else ""
            block = replace(block, aside=aside, tone="accent", html=input_html(call, cut))
        blocks.append(block)
    blocks += map(approval_block, left)
    if reply.output.strip():
        tail = "\n".join(line[:200] for line in reply.output.rstrip().split("\n")[-_LIVE_LINES:])
        blocks.append(Code(translate("Transcript", "Output so far"), reply.output, as_html(tail)))
    return blocks


def approval_block(part: ApprovalPart) -> Remark:
    icon, verdict, tone = _look_of(part)
    is_routine = part.decision == "allow"
    reason = f" ({part.reason})" if part.reason and not is_routine else ""
    text = translate("Transcript", "{verdict}: {command}").format(
        verdict=verdict, command=part.command + reason
    )
    return Remark(icon, display.one_line(text), tone)


def _look_of(part: ApprovalPart) -> tuple[str, str, Tone]:
    verdicts: dict[str, tuple[str, str, Tone]] = {
        "allow": ("shield-check", translate("Transcript", "Allowed"), "success"),
        "rule_allow": ("shield-check", translate("Transcript", "Allowed by a rule"), "success"),
        "deny": ("shield-x", translate("Transcript", "Denied"), "danger"),
        "timeout": ("shield-alert", translate("Transcript", "Not answered in time"), "warning"),
        "cancel": ("shield-off", translate("Transcript", "Cancelled"), "muted"),
    }
    return verdicts.get(part.decision, ("shield", part.decision, "muted"))


def _is_about(decision: ApprovalPart, call: ToolCallPart) -> bool:
    given = call.args.values() if isinstance(call.args, dict) else [call.input]
    texts = [it.strip() for it in given if isinstance(it, str)]
    verb, _, target = (asked := decision.command.strip()).partition(" ")
    if asked in (call.name, call.input, *texts):
        return True
    is_same_tool = call.name.lower().endswith(verb.lower())
    return bool(target) and is_same_tool and any(target in it for it in texts)
