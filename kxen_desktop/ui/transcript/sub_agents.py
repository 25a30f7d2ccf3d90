"""A sub-agent's steps open in a window of their own, while it works and afterwards."""

from functools import partial

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QFont
from PySide6.QtWidgets import QDialog, QWidget

from kxen_desktop.engine.events import SubAgentSaid
from kxen_desktop.store.base.errors import Damaged
from kxen_desktop.store.base.feed import Change
from kxen_desktop.store.sessions.endings import Outcome, split_ending
from kxen_desktop.store.sessions.events import SessionRemoved
from kxen_desktop.store.sessions.records import Message
from kxen_desktop.store.sessions.sub_agents import StepsReader, SubAgentChanged, SubAgentSteps
from kxen_desktop.ui import display
from kxen_desktop.ui.chat.live import LiveReplies
from kxen_desktop.ui.chat.runs import Runs
from kxen_desktop.ui.context import AppContext
from kxen_desktop.ui.tasks import CoalescedRead
from kxen_desktop.ui.theme.tokens import font, small_font
from kxen_desktop.ui.tools.approval import ApprovalCard
from kxen_desktop.ui.transcript.side_transcript import SideTranscript
from kxen_desktop.ui.widgets.labels import ElidedLabel
from kxen_desktop.ui.widgets.layouts import column, rule
from kxen_desktop.ui.widgets.notice import Notice


class SubAgentWindows(QObject):
    """This object follows every sub-agent, so that a window can open in the middle of a reply."""

    def __init__(self, context: AppContext, runs: Runs, page: QWidget) -> None:
        super().__init__(page)
        self._context, self._runs, self._page = context, runs, page
        self._replies = context.lasting("sub-agents", LiveReplies())
        context.changed.connect(self._follow)

    def open(self, session_id: str, agent_id: str) -> None:
        key = session_id, agent_id
        shown = (it for it in self._page.findChildren(SubAgentDialog) if it.isVisible())
        dialog = next((it for it in shown if it.key == key), None) or SubAgentDialog(
            self._context, self._runs, key, self._replies, self._page
        )
        dialog.show()
        dialog.raise_()
        dialog.activateWindow()

    def _follow(self, change: Change) -> None:
        if isinstance(change, SubAgentSaid):
            self._replies.take(change.agent_id, change.change)
        elif isinstance(change, SubAgentChanged) and not change.is_at_work:
            self._replies.pop(change.agent_id, None)


class SubAgentDialog(QDialog):
    def __init__(
        self,
        context: AppContext,
        runs: Runs,
        key: tuple[str, str],
        replies: LiveReplies,
        parent: QWidget,
    ) -> None:
        """`key` is the session and the sub-agent."""
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(self.tr("Sub-agent"))
        self.key, self._context, self._runs = key, context, runs
        self._asker: str | None = None  # Its name, while it is at work.
        reader = context.root.sub_agents.reader(*key)
        self.title = ElidedLabel(self.windowTitle(), font=font(1.1, QFont.Weight.DemiBold))
        self.about = ElidedLabel(tone="muted", font=small_font())
        self.transcript = SideTranscript(
            context.tasks, partial(_messages, reader), lambda: replies.get(key[1])
        )
        self.notice, self.approval = Notice(), ApprovalCard(context)
        column(
            column(self.title, self.about, gap=2, margins=(20, 12, 20, 12)),
            rule(),
            (self.transcript, 1),
            column(self.notice, self.approval, gap=8, margins=(20, 4, 20, 16)),
            on=self,
            gap=0,
        )
        self.resize(720, min(620, parent.height()))
        self.notice.hide()

        self._read = CoalescedRead(context.tasks, self, lambda: partial(_steps, reader), self._show)
        context.changed.connect(self._follow)
        runs.approval_changed.connect(self._show_approval)
        self._read.request()
        self._show_approval()

    def _follow(self, change: Change) -> None:
        if change == SessionRemoved(self.key[0]):
            self.close()
        elif not self._context.is_open:
            return
        elif isinstance(change, SubAgentSaid) and change.agent_id == self.key[1]:
            self.transcript.refresh_soon()
        elif isinstance(change, SubAgentChanged) and change.agent_id == self.key[1]:
            self.transcript.refresh()
            self._read.request()

    def _show(self, steps: SubAgentSteps | Damaged | None) -> None:
        self.notice.hide()
        if steps is None:
            self.notice.show_text("muted", self.tr("No steps of it are stored with this session"))
        elif damage := steps if isinstance(steps, Damaged) else steps.damage:
            self.notice.show_text("warning", self.tr("Some steps cannot be read"), str(damage))
        if isinstance(steps, SubAgentSteps):
            brief, roles = steps.brief, {role: it for it, role in display.working_roles()}
            self.setWindowTitle(brief.name)
            self.title.setText(brief.name)
            tools = ", ".join(map(display.tool_name, brief.tools)) or self.tr("Only reads")
            tools = self.tr("The session's tools") if brief.has_all_tools else tools
            about = self._state(steps), roles.get(brief.role, brief.role), tools
            self.about.setText("  ·  ".join(about))
            self._asker = brief.name if steps.is_at_work else None
            self._show_approval()

    def _state(self, steps: SubAgentSteps) -> str:
        if steps.closing is None:
            return self.tr("Working") if steps.is_at_work else self.tr("Cut off")
        if (ending := split_ending(steps.closing)[1]).answered:
            return self.tr("Finished")
        return self.tr("Stopped") if ending.outcome is Outcome.INTERRUPTED else self.tr("Failed")

    def _show_approval(self) -> None:
        pending = self._runs.approvals.get(self.key[0])
        self.approval.show_pending(
            pending if pending and pending.question.asker == self._asker else None
        )


def _steps(reader: StepsReader) -> SubAgentSteps | Damaged | None:
    try:
        return reader.read()
    except Damaged as damage:
        return damage


def _messages(reader: StepsReader) -> list[Message]:
    return steps.messages if isinstance(steps := _steps(reader), SubAgentSteps) else []
