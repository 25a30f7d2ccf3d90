"""This module turns a stored message into the entry that shows it. It runs on a worker."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from PySide6.QtCore import QCoreApplication, QSize

from kxen_desktop.frozen import frozen
from kxen_desktop.language import tr
from kxen_desktop.providers.errors import Problem
from kxen_desktop.store.checkpoints.authors import TurnChanges
from kxen_desktop.store.sessions.endings import Ending, Outcome, awaits_reply, split_ending
from kxen_desktop.store.sessions.log import Gap
from kxen_desktop.store.sessions.prompt import name_of
from kxen_desktop.store.sessions.records import (
    ApprovalPart,
    Compaction,
    ContextSourcesPart,
    ImagePart,
    Message,
    NoteItem,
    Part,
    ReasoningPart,
    TextPart,
    ToolCallPart,
)
from kxen_desktop.store.sessions.titles import as_said
from kxen_desktop.store.teams import FAILURE, PLAN, mail_in
from kxen_desktop.ui import display
from kxen_desktop.ui.chat.live import LiveReply
from kxen_desktop.ui.display import one_line
from kxen_desktop.ui.theme.tokens import Tone
from kxen_desktop.ui.transcript.calls import (
    approval_block,
    call_block,
    decisions_on,
    live_call_blocks,
)
from kxen_desktop.ui.transcript.entries import (
    Activity,
    Alert,
    Block,
    Bubble,
    Fold,
    Picture,
    Remark,
    Shortcut,
    TranscriptEntry,
)
from kxen_desktop.ui.transcript.gist import gist
from kxen_desktop.ui.transcript.highlight import as_html
from kxen_desktop.ui.transcript.markdown import markdown_blocks
from kxen_desktop.ui.transcript.pictures import decode_picture
from kxen_desktop.ui.transcript.steps import CallRun

translate = QCoreApplication.translate

# Laying text out blocks the GUI thread, about a millisecond a kilobyte, so long text is cut.
CHARACTERS_AT_FIRST = 16_000
_THUMBNAIL = QSize(720, 480)  # Twice what is shown, for dense screens.
_SUMMARY_CHARACTERS = 200
_CONNECTION_PROBLEMS = (
    Problem.NO_MODEL,
    Problem.NO_KEY,
    Problem.WRONG_KEY,
    Problem.UNKNOWN_PROVIDER,
)
_SOURCE_ICONS = {"file": "file", "dir": "folder", "web": "globe", "docs": "book-open"}


class _Cutter:
    """A _Cutter cuts each text to the limit, and counts what it held back."""

    def __init__(self, limit: int) -> None:
        self.limit = limit
        self.hidden = 0

    def __call__(self, text: str) -> str:
        if len(text) <= self.limit:
            return text
        self.hidden += len(text) - self.limit
        return text[: self.limit] + "…"


@frozen
class Surroundings:
    """This record holds what a row shows of the rows around it."""

    decisions: Sequence[ApprovalPart] = ()
    run: CallRun | None = None  # It begins in this row.
    is_run_open: bool = False
    changes: TurnChanges | None = None  # Of the turn that ends here.


_ALONE = Surroundings()


def present(
    row: Message | Gap,
    limit: int = CHARACTERS_AT_FIRST,
    compaction: Compaction | None = None,
    around: Surroundings = _ALONE,
) -> TranscriptEntry:
    if isinstance(row, Gap):
        headline = translate("Transcript", "Line {line} of this conversation cannot be read")
        advice = translate("Transcript", "Its bytes are kept. Recovery has the details.")
        alert = Alert("warning", headline.format(line=row.line), advice)
        return TranscriptEntry("", "gap", (alert,), text=alert.headline)
    parts, ending = split_ending(row)
    cut = _Cutter(limit)
    if mail := mail_in(row):
        fold, text = _report(*mail, cut), mail[1]
        changed = [_changed_files(around.changes)] if around.changes else []
        return TranscriptEntry(
            row.id, "system", (fold, *changed), text=text, awaits_reply=True, is_stored=True
        )
    blocks = _all_blocks(parts, row.role, cut, around)
    if ending.outcome is not Outcome.COMPLETE:
        blocks.append(_ending_block(ending))
    if around.changes and row.role == "assistant":
        blocks.append(_changed_files(around.changes))
    is_step = any(isinstance(part, ToolCallPart | ApprovalPart) for part in parts)
    return TranscriptEntry(
        message_id=row.id,
        role=row.role,
        blocks=tuple(blocks),
        text="\n\n".join(part.text for part in parts if isinstance(part, TextPart)),
        footer="" if row.role == "system" or (is_step and not row.stats) else _footer(row),
        hidden_characters=cut.hidden,
        awaits_reply=awaits_reply(row),
        needs_connection=any(ending.error.startswith(it.value) for it in _CONNECTION_PROBLEMS),
        is_stored=True,
        can_regenerate=row.role == "assistant" and ending.outcome is not Outcome.COMPACTED,
        summary=_summary(cut(compaction.summary))
        if compaction and compaction.upto_message_id == row.id
        else None,
    )


def unconfirmed(entry: TranscriptEntry) -> TranscriptEntry:
    """Mark an entry as unconfirmed. Its line is in the log, but it must not look saved."""
    text = translate("Transcript", "Not confirmed as saved")
    mark = Remark("circle-alert", text, "danger", on_right=entry.role == "user")
    return replace(entry, blocks=(*entry.blocks, mark))


def present_live(reply: LiveReply, decisions: Sequence[ApprovalPart] = ()) -> TranscriptEntry:
    blocks: list[Block] = []
    if reply.reasoning.strip():
        blocks.append(_reasoning(reply.reasoning[-CHARACTERS_AT_FIRST:], writing=not reply.text))
    blocks += markdown_blocks(reply.text)
    blocks += live_call_blocks(reply, _Cutter(CHARACTERS_AT_FIRST), decisions)
    if reply.unsaved:
        headline = translate("Transcript", "This reply is not in the conversation yet")
        detail = translate(
            "Transcript", "Saving it failed. Its text is kept, and goes in once saving works."
        )
        blocks.append(Alert("danger", headline, detail))
    else:
        blocks.append(Activity(_activity(reply)))
    return TranscriptEntry(reply.message_id, "assistant", tuple(blocks), text=reply.text)


def _activity(reply: LiveReply) -> str:
    if reply.stopping:
        return translate("Transcript", "Stopping…")
    if reply.awaits_approval:
        return translate("Transcript", "Waiting for your answer…")
    if reply.calls:
        return ""
    if reply.retry:
        return translate("Transcript", "Waiting to try again…")
    if reply.throttled:
        return translate("Transcript", "Waiting for its turn under your limits…")
    if reply.compacting:
        return translate("Transcript", "Summarising the earlier messages…")
    if reply.text:
        return ""
    if reply.reasoning:
        return translate("Transcript", "Thinking…")
    return translate("Transcript", "Waiting for {model}…").format(model=reply.model.model)


def _all_blocks(parts: list[Part], role: str, cut: _Cutter, around: Surroundings) -> list[Block]:
    calls = {at: it for at, it in enumerate(parts) if isinstance(it, ToolCallPart)}
    own, left = decisions_on([*calls.values()], around.decisions)
    decisions, blocks = dict(zip(calls, own, strict=True)), list[Block]()
    first, last = min(calls, default=-1), max(calls, default=-1)
    for at, part in enumerate(parts):
        if around.run and at == first:
            blocks.append(_run_line(around.run, around.is_run_open))
        if around.run and not around.is_run_open and first <= at <= last:
            continue
        blocks += (
            [call_block(calls[at], cut, decisions[at])] if at in calls else _blocks(part, role, cut)
        )
        blocks += map(approval_block, left * (at == last))
    return blocks


def _run_line(run: CallRun, is_open: bool) -> Shortcut:
    title = translate("Transcript", "{count} tool calls").format(count=run.names.total())
    names = (f"{display.tool_name(name)} ×{count}" for name, count in run.names.most_common(6))
    failed = translate("Transcript", "{count} failed").format(count=run.failed) * bool(run.failed)
    summary = one_line(", ".join(names))
    tone: Tone = "warning" if failed else "muted"
    return Shortcut("TOGGLE_RUN", "layers", title, summary, failed, tone, is_open)


def _changed_files(changes: TurnChanges) -> Shortcut:
    files = changes.files
    names = ", ".join(it.path.rstrip("/").rpartition("/")[2] for it in files[:12])
    counts = display.line_counts(sum(it.added for it in files), sum(it.removed for it in files))
    title, first = display.files_changed(len(files)), files[0].path if files else ""
    line = Shortcut("REVIEW", "file-diff", title, one_line(names), counts, "accent", path=first)
    return replace(line, action="REVIEW_SESSION") if changes.is_of_team else line


def _blocks(part: Part, role: str, cut: _Cutter) -> Iterator[Block]:
    if isinstance(part, TextPart) and part.text.strip():
        if role == "assistant":
            yield from markdown_blocks(cut(part.text), part.text)
        elif role == "user":
            yield Bubble(as_html(as_said(cut(part.text))))
        else:
            yield Alert("muted", cut(part.text))
    elif isinstance(part, ReasoningPart) and part.text.strip():
        yield _reasoning(cut(part.text), writing=False)
    elif isinstance(part, ApprovalPart):
        yield approval_block(part)
    elif isinstance(part, ImagePart):
        yield _picture(part, on_right=role == "user")
    elif isinstance(part, ContextSourcesPart):
        for item in part.items:
            icon = "sticky-note" if isinstance(item, NoteItem) else _SOURCE_ICONS[item.type]
            yield Remark(icon, one_line(name_of(item)), on_right=role == "user")


def _report(sender: str, text: str, cut: _Cutter) -> Fold:
    aside = ""
    tone: Tone = "muted"
    if text.startswith(PLAN):
        aside, text = translate("Transcript", "Plan"), text.removeprefix(PLAN)
    elif text.startswith(FAILURE):
        aside, tone = translate("Transcript", "Failed"), "danger"
        text = Ending(Outcome.FAILED, text.removeprefix(FAILURE)).in_words
    return Fold("users", sender, gist(text), aside, as_html(cut(text)), tone=tone)


def _picture(part: ImagePart, *, on_right: bool) -> Block:
    if thumbnail := decode_picture(part.data, _THUMBNAIL):
        return Picture(part.data, thumbnail, on_right)
    text = translate("Transcript", "An image that cannot be shown ({type})")
    return Remark("image-off", text.format(type=one_line(part.media_type)), on_right=on_right)


def _reasoning(text: str, *, writing: bool) -> Fold:
    lines = text.strip().splitlines()
    summary = one_line(lines[-1][-_SUMMARY_CHARACTERS // 2 :] if writing else lines[0]).strip("*")
    return Fold("brain", translate("Transcript", "Reasoning"), summary, "", as_html(text.strip()))


def _summary(text: str) -> Fold:
    note = translate("Transcript", "The model sees this in place of the messages above")
    return Fold(
        "shrink", translate("Transcript", "Summary"), note, "", as_html(text), tone="accent"
    )


def _ending_block(ending: Ending) -> Block:
    if ending.outcome is Outcome.INTERRUPTED:
        return Remark("circle-stop", translate("Transcript", "Interrupted"), "warning")
    if ending.outcome is Outcome.COMPACTED:
        return Remark("shrink", translate("Transcript", "The conversation was compacted"))
    if ending.outcome is Outcome.OUTPUT_LIMIT:
        return Remark("scissors", translate("Transcript", "Stopped at the model's output limit"))
    if ending.outcome is Outcome.POSSIBLY_INCOMPLETE:
        text = translate(
            "Transcript", "Possibly incomplete: the server did not say it had finished"
        )
        return Remark("triangle-alert", text, "warning")
    advice, _, detail = ending.error.partition("\n")
    if advice == Problem.ASKED_AGAIN.value:
        return Remark("refresh-cw", tr(advice))
    if any(advice == problem.value for problem in Problem):
        return Alert("danger", tr(advice), detail)
    return Alert("danger", translate("Transcript", "The reply failed"), ending.error[:2000])


def _footer(message: Message) -> str:
    pieces = [message.model.model] if message.model else []
    pieces.append(display.day_and_time(message.created_at))
    if stats := message.stats:
        if stats.duration_ms:
            pieces.append(display.duration(stats.duration_ms))
        if stats.input_tokens or stats.output_tokens:
            at_least = "" if stats.usage_complete else "≥ "
            pieces.append(
                translate("Transcript", "{input} tokens in, {output} out").format(
                    input=at_least + display.count(stats.input_tokens),
                    output=at_least + display.count(stats.output_tokens),
                )
            )
        elif not stats.usage_complete:
            pieces.append(translate("Transcript", "tokens UNKNOWN"))
    return "  ·  ".join(pieces)
