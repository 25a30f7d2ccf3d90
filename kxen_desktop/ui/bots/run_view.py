"""This module shows one run: its request, each tool call, its result and what it waits for."""

from functools import partial

from PySide6.QtCore import QTimer, Signal
from PySide6.QtGui import QFont
from PySide6.QtWidgets import QWidget

from kxen_desktop.engine.bots.journal import as_part, history_of, open_round, untold
from kxen_desktop.engine.events import BotSaid
from kxen_desktop.frozen import frozen
from kxen_desktop.store.base.feed import Change
from kxen_desktop.store.base.text import with_visible_controls
from kxen_desktop.store.bots.run import BotRun
from kxen_desktop.store.bots.values import in_words
from kxen_desktop.store.sessions.endings import text_of
from kxen_desktop.store.sessions.records import Message, Part, Role, TextPart
from kxen_desktop.store.usage.records import BOTS_SCOPE
from kxen_desktop.ui import display
from kxen_desktop.ui.bots.desk import Desk
from kxen_desktop.ui.bots.wording import DOT, run_cause, run_look
from kxen_desktop.ui.chat.live import LiveReply
from kxen_desktop.ui.theme.tokens import font, small_font
from kxen_desktop.ui.transcript.entries import Remark, TranscriptEntry
from kxen_desktop.ui.transcript.side_transcript import SideTranscript
from kxen_desktop.ui.widgets.buttons import Button
from kxen_desktop.ui.widgets.code_view import CodeView
from kxen_desktop.ui.widgets.dialogs import own_window
from kxen_desktop.ui.widgets.labels import ElidedLabel
from kxen_desktop.ui.widgets.layouts import column, row, rule
from kxen_desktop.ui.widgets.message_bar import MessageBar
from kxen_desktop.ui.widgets.notice import Notice

_UNARMED_MS = 400  # A double click on one question must not answer the next.


@frozen
class _ShownRun:
    run: BotRun
    is_stopped: bool
    name: str
    revision: int | None


def open_run(desk: Desk, run_id: str, parent: QWidget) -> None:
    own_window(parent, display.translate("Bots", "Run"), RunView(desk, run_id))


class RunView(QWidget):
    shown = Signal()

    def __init__(self, desk: Desk, run_id: str, *, margin: int = 20) -> None:
        super().__init__()
        self.run: BotRun | None = None
        self._desk, self._id = desk, run_id
        self._asked: object = None
        self._stage: object = None
        self.title = ElidedLabel(font=font(1.1, QFont.Weight.DemiBold))
        self.about = ElidedLabel(tone="muted", font=small_font())
        self.cancel_button = Button(self.tr("Cancel the Run"))
        self.resume_button = Button(self.tr("Resume"), "play", "primary")
        self.transcript = SideTranscript(desk.tasks, self._rows, self._live)
        self.notice, self.detail = Notice(), CodeView(self.tr("What is to be approved"))
        self.detail.setMaximumHeight(self.detail.fontMetrics().lineSpacing() * 6 + 24)
        self.deny_button = Button(self.tr("Deny"))
        self.allow_button = Button(self.tr("Allow Once"), kind="primary")
        self.notice.add_buttons(self.deny_button, self.allow_button)
        self.bar = MessageBar(desk.context, run_id, self.tr("Your answer…"), self._answer)
        top = column(self.title, self.about, gap=2)
        buttons = self.cancel_button, self.resume_button
        column(
            row((top, 1), *buttons, gap=8, margins=(margin, margin * 3 // 5, margin, 10)),
            rule(),
            (self.transcript, 1),
            column(
                self.notice,
                self.detail,
                self.bar,
                gap=8,
                margins=(margin, 4, margin, margin * 4 // 5),
            ),
            on=self,
            gap=0,
        )
        for widget in (*buttons, self.detail, self.bar):
            widget.hide()
        self._arm = QTimer(self, singleShot=True, interval=_UNARMED_MS)
        self._arm.timeout.connect(lambda: self.allow_button.setEnabled(True))
        desk.follow(self, self._read, self._show)
        desk.context.changed.connect(self._follow)
        self.cancel_button.clicked.connect(lambda: desk.do(partial(desk.bots.cancel, run_id)))
        self.resume_button.clicked.connect(lambda: desk.do(partial(desk.bots.resume, run_id)))
        self.allow_button.clicked.connect(lambda: self._decide(True))
        self.deny_button.clicked.connect(lambda: self._decide(False))

    def _read(self) -> _ShownRun | None:
        store = self._desk.store
        if (run := store.runs.find(self._id)) is None:
            return None
        revisions = bot.revisions if (bot := store.bots.find(run.spec.bot_id)) else []
        numbers = (it.revision_number for it in revisions if it.revision_id == run.spec.revision_id)
        is_stopped = self._desk.bots.waits_for_resume(run)
        return _ShownRun(run, is_stopped, store.name_of(run.spec.bot_id), next(numbers, None))

    def _rows(self) -> list[Message | TranscriptEntry]:
        """kxen's runs may have a journal and a result, but no turns."""
        if (run := self._desk.store.runs.find(self._id)) is None:
            return []

        def made(name: str, role: Role, parts: list[Part]) -> list[Message]:
            time = run.created_at_ms if role == "user" else run.updated_at_ms
            made = Message(id=name, session_id=BOTS_SCOPE, role=role, parts=parts, created_at=time)
            return [made] if parts else []

        rounds = [it for it in (*history_of(run), open_round(run)) if it and it.role != "user"]
        rounds += made("journal", "assistant", [as_part(it) for it in untold(run)])
        if run.result and not (rounds and text_of(rounds[-1])):
            rounds += made("result", "assistant", [TextPart(text=in_words(run.result))])
        files = [
            TranscriptEntry(it.artifact_id, "system", (Remark("paperclip", it.display_name),))
            for it in run.artifacts.values()
        ]
        return [*made("input", "user", [TextPart(text=in_words(run.spec.input))]), *rounds, *files]

    def _live(self) -> LiveReply | None:
        """Until it asks for tools, from when the journal has it."""
        reply, run = self._desk.replies.get(self._id), self.run
        is_writing = run and run.status == "running" and self._id in self._desk.store.at_work
        return reply if is_writing and reply and not reply.calls else None

    def _follow(self, change: Change) -> None:
        if isinstance(change, BotSaid) and change.id == self._id and self._desk.context.is_open:
            self.transcript.refresh_soon()

    def _show(self, shown: _ShownRun | None) -> None:
        if shown is None:
            self.title.setText(self.tr("This run cannot be read. Recovery says why."))
            return
        self.run = run = shown.run
        usage = run.usage
        about = [
            run_cause(run),
            shown.revision and self.tr("Revision {number}").format(number=shown.revision),
            display.day_and_time(run.created_at_ms),
            display.spending(
                usage.input_tokens + usage.output_tokens, run.unknown_calls - self._in_flight(shown)
            ),
        ]
        self.title.setText(f"{shown.name}{DOT}{run_look(run, is_stopped=shown.is_stopped)[1]}")
        self.about.setText(DOT.join(it for it in about if it))
        if (stage := (run.status, shown.is_stopped, run.approval)) != self._stage:
            self._stage = stage
            self._show_controls(shown)
        self._show_notice(run)
        self.transcript.refresh()
        self.shown.emit()

    def _show_controls(self, shown: _ShownRun) -> None:
        """Place the focus too. Qt would pass it on to Cancel, where Enter ends the run."""
        self.transcript.setFocus()
        self.cancel_button.setVisible(shown.run.is_open)
        for widget in (self.detail, self.deny_button, self.allow_button):
            widget.setVisible(shown.run.status == "approval_required")
        asks = shown.run.status == "input_required"
        for control, is_next in ((self.resume_button, shown.is_stopped), (self.bar, asks)):
            control.setVisible(is_next)
            if is_next:
                control.setFocus()

    def _in_flight(self, shown: _ShownRun) -> bool:
        """Say whether a call is under way.

        Such a call is noted as UNKNOWN until it ends, in case it never does.
        """
        run = shown.run
        is_running = run.status == "running" and not shown.is_stopped
        return is_running and run.unknown_calls > 0 and open_round(run) is None

    def _show_notice(self, run: BotRun) -> None:
        if run.status == "approval_required" and run.approval:
            subject, _, detail = with_visible_controls(run.approval.summary).partition("\n")
            headline = self.tr("Allow this? {call}").format(call=display.one_line(subject))
            self.notice.show_text(
                "warning", headline, self.tr("Denying ends the run."), "shield-alert"
            )
            self.detail.show_text(detail or subject, is_diff=detail.startswith("@@"))
            if run.approval != self._asked:
                self._asked = run.approval
                self.allow_button.setEnabled(False)
                self._arm.start()
        elif run.status == "input_required" and run.question:
            self.notice.show_text("warning", run.question.prompt[:1000], icon="message-circle")
        elif run.status == "blocked":
            advice = self.tr(
                "It is never tried again by itself. Check what it did, then start a new run."
            )
            is_unknown = run.in_phase("outcome_marked_unknown")
            unknown = self.tr("The outcome of a tool call is UNKNOWN")
            self.notice.show_text(
                "warning", unknown if is_unknown else run.error_message or "", advice
            )
        elif run.status != "completed" and run.error_message:
            self.notice.show_text(
                "danger" if run.status == "failed" else "muted", run.error_message[:1000]
            )
        else:
            self.notice.hide()

    def _decide(self, approved: bool) -> None:
        if self.run and self.run.approval:
            self.transcript.setFocus()  # A disabled button would pass it on to Cancel.
            self.allow_button.setEnabled(False)
            asked = self.run.approval.approval_id
            self._asked = None
            self._desk.do(partial(self._desk.bots.decide, self._id, asked, approved=approved))

    def _answer(self, text: str) -> None:
        if self.run and self.run.question:
            self._desk.bots.answer(self._id, self.run.question.request_id, text)
