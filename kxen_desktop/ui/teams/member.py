"""This module shows one teammate's transcript, and what the user can say or do to it."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QFont
from PySide6.QtWidgets import QDialog, QWidget

from kxen_desktop.engine.events import CrewChanged, MemberSaid
from kxen_desktop.store.base.errors import Damaged
from kxen_desktop.store.base.feed import Change
from kxen_desktop.store.sessions.events import SessionRemoved
from kxen_desktop.store.sessions.records import Message
from kxen_desktop.store.teams import TeamChanged
from kxen_desktop.store.teams.records import OBSERVER, USER
from kxen_desktop.ui import display
from kxen_desktop.ui.chat.live import LiveReplies, LiveReply
from kxen_desktop.ui.chat.runs import Runs
from kxen_desktop.ui.context import AppContext
from kxen_desktop.ui.tasks import CoalescedRead
from kxen_desktop.ui.teams.snapshot import ShownMember, TeamSnapshot, take_snapshot
from kxen_desktop.ui.theme.tokens import font, small_font
from kxen_desktop.ui.tools.approval import ApprovalCard
from kxen_desktop.ui.transcript.entries import Remark, TranscriptEntry
from kxen_desktop.ui.transcript.gist import gist
from kxen_desktop.ui.transcript.side_transcript import SideTranscript
from kxen_desktop.ui.widgets.buttons import Button
from kxen_desktop.ui.widgets.dialogs import confirm
from kxen_desktop.ui.widgets.edit_dialog import EditDialog
from kxen_desktop.ui.widgets.labels import ElidedLabel
from kxen_desktop.ui.widgets.layouts import column, row, rule
from kxen_desktop.ui.widgets.message_bar import MessageBar
from kxen_desktop.ui.widgets.notice import Notice

translate = display.translate


def look_of(shown: ShownMember) -> tuple[str, str]:
    """Return an icon and a word for the teammate."""
    if shown.problem:
        return "circle-alert", translate("Team", "Stopped by an error")
    return {
        "working": ("loader", translate("Team", "Working")),
        "idle": ("coffee", translate("Team", "Idle")),
        "plan": ("clipboard-list", translate("Team", "Has a plan")),
        "stopped": ("circle-pause", translate("Team", "Stopped")),
        "left": ("log-out", translate("Team", "Left")),
    }[shown.state]


class MemberDialog(QDialog):
    def __init__(
        self,
        context: AppContext,
        runs: Runs,
        key: tuple[str, str],
        replies: LiveReplies,
        parent: QWidget,
    ) -> None:
        """`key` is the session and the name."""
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.key, (session_id, name) = key, key
        self.shown: ShownMember | None = None
        self._context, self._runs, self._replies = context, runs, replies
        self._crew = crew = context.engine.crew()
        self.setWindowTitle(name)
        self.about = ElidedLabel(tone="muted", font=small_font())
        self.stop_button = Button(self.tr("Stop"), "square")
        self.resume_button = Button(self.tr("Resume"), "play", "primary")
        self.dismiss_button = Button(self.tr("Remove"), "log-out", "quiet")
        self.transcript = SideTranscript(context.tasks, self._history, self._live)
        self.notice, self.approval = Notice(), ApprovalCard(context)
        self.reject_button = Button(self.tr("Ask for Changes…"))
        self.approve_button = Button(self.tr("Approve"), kind="primary")
        self.notice.add_buttons(self.reject_button, self.approve_button)
        prompt = self.tr("Message {name}…").format(name=name)
        self.bar = MessageBar(context, key, prompt, self._send)
        title = column(ElidedLabel(name, font=font(1.1, QFont.Weight.DemiBold)), self.about, gap=2)
        buttons = self.dismiss_button, self.stop_button, self.resume_button
        column(
            row((title, 1), *buttons, gap=8, margins=(20, 12, 20, 12)),
            rule(),
            (self.transcript, 1),
            column(self.notice, self.approval, self.bar, gap=8, margins=(20, 4, 20, 16)),
            on=self,
            gap=0,
        )
        self.resize(720, min(620, parent.height()))
        self.bar.setFocus()

        snapshot = partial(take_snapshot, crew, session_id)
        self._read = CoalescedRead(context.tasks, self, lambda: snapshot, self._show)
        self.stop_button.clicked.connect(lambda: crew.stop(*key))
        self.resume_button.clicked.connect(lambda: self._do(crew.resume))
        self.dismiss_button.clicked.connect(self._dismiss)
        self.approve_button.clicked.connect(
            lambda: self._do(partial(crew.decide_plan, approved=True, feedback=""))
        )
        self.reject_button.clicked.connect(self._ask_for_changes)
        context.changed.connect(self._follow)
        runs.approval_changed.connect(self._show_approval)
        for button in buttons:
            button.hide()
        self._read.request()
        self._show_approval()

    def _history(self) -> list[Message | TranscriptEntry]:
        team, name = self._crew.team(self.key[0]), self.key[1]
        try:
            history, waiting = team.history(name).read(), team.unread(name)
        except Damaged:  # The notice says why.
            return []
        rows: list[Message | TranscriptEntry] = list(history)
        for mail in waiting:
            text = translate("Team", "Waiting, from {sender}: {text}").format(
                sender=mail.sender, text=gist(mail.text)
            )
            remark = Remark("mail", text, on_right=True)
            rows.append(TranscriptEntry(mail.transcript_id, "system", (remark,), text=mail.text))
        return rows

    def _live(self) -> LiveReply | None:
        return self._replies.get(self.key) if self.shown and self.shown.state == "working" else None

    def _follow(self, change: Change) -> None:
        session_id = self.key[0]
        if change == SessionRemoved(session_id):
            self.close()
        elif not self._context.is_open:
            return
        elif isinstance(change, MemberSaid) and (change.session_id, change.name) == self.key:
            self.transcript.refresh_soon()
        elif change in (TeamChanged(session_id), CrewChanged(session_id)):
            self._read.request()

    def _show(self, snapshot: TeamSnapshot | None) -> None:
        members = snapshot.members if snapshot else []
        self.shown = shown = next((it for it in members if it.member.name == self.key[1]), None)
        self.transcript.refresh()
        if shown is None:
            return
        roles = {role: label for label, role in display.working_roles()}
        role = (roles | {OBSERVER: self.tr("Observer")}).get(shown.member.role, shown.member.role)
        self.about.setText("  ·  ".join((look_of(shown)[1], role, shown.member.model.model)))
        if shown.state == "left" and not self.bar.isHidden():
            self.transcript.setFocus()  # Or it would pass from the box to Resume.
        self.stop_button.setVisible(shown.is_awake)
        self.resume_button.setVisible(not shown.is_awake)
        self.dismiss_button.setVisible(shown.state != "left")
        self.bar.setVisible(shown.state != "left")
        for button in (self.approve_button, self.reject_button):
            button.setVisible(shown.state == "plan")
        if shown.state == "plan":
            self.notice.show_text("muted", self.tr("It waits for a verdict on its plan"))
        elif shown.problem and not self.transcript.rows.entries:
            self.notice.show_text("danger", look_of(shown)[1], shown.problem)
        else:
            self.notice.hide()

    def _show_approval(self) -> None:
        pending = self._runs.approvals.get(self.key[0])
        self.approval.show_pending(
            pending if pending and pending.question.asker == self.key[1] else None
        )

    def _send(self, text: str) -> None:
        self._crew.heard_from_user(self.key[0])
        self._crew.send(self.key[0], USER, self.key[1], text)

    def _do(self, action: Callable[[str, str], object]) -> None:
        self._crew.heard_from_user(self.key[0])
        self._context.tasks.save(partial(action, *self.key))

    def _dismiss(self) -> None:
        confirm(
            self,
            self.tr("Remove {name} from the team?").format(name=self.key[1]),
            self.tr("Its tasks go back on the board. Its transcript stays."),
            self.tr("Remove"),
            lambda: self._context.tasks.run(partial(self._crew.dismiss, *self.key)),
        )

    def _ask_for_changes(self) -> None:
        def submit(dialog: EditDialog) -> None:
            self._crew.heard_from_user(self.key[0])
            self._context.tasks.save(
                partial(self._crew.decide_plan, *self.key, approved=False, feedback=dialog.text()),
                owner=dialog,
                done=lambda _: dialog.accept(),
                failed=dialog.fail,
            )

        note = self.tr("It revises its plan, and still may only read.")
        EditDialog(self, self.tr("What should change?"), note, "", self.tr("Send"), submit).open()
