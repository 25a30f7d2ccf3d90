"""This module marks in the session list what would otherwise go unseen."""

from PySide6.QtCore import QObject

from kxen_desktop.store.base.feed import Change
from kxen_desktop.store.sessions.queue import QueueChanged
from kxen_desktop.ui.chat.runs import Runs
from kxen_desktop.ui.context import AppContext
from kxen_desktop.ui.recovery.trouble import Trouble
from kxen_desktop.ui.sessions.model import ASKING, SessionListModel
from kxen_desktop.ui.tasks import CoalescedRead


class SessionMarks(QObject):
    def __init__(
        self, context: AppContext, sessions: SessionListModel, trouble: Trouble, runs: Runs
    ) -> None:
        super().__init__(sessions)
        self._sessions = sessions
        self._trouble = trouble
        self._runs = runs
        runs.approval_changed.connect(self._update)
        self._waiting: list[str] = []
        self._read = CoalescedRead(
            context.tasks, self, lambda: context.root.queues.sessions, self._take
        )
        context.changed.connect(self._follow)
        trouble.changed.connect(self._update)
        self._read.request()

    def _follow(self, change: Change) -> None:
        if isinstance(change, QueueChanged):
            self._read.request()

    def _take(self, waiting: list[str]) -> None:
        self._waiting = waiting
        self._update()

    def _update(self) -> None:
        troubled = [it.session_id for it in self._trouble.pressing if it.session_id]
        self._sessions.set_marks(
            dict.fromkeys(self._waiting, "pause")
            | dict.fromkeys(troubled, "triangle-alert")
            | dict.fromkeys(self._runs.approvals, ASKING)
        )
