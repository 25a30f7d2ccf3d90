"""This module decides which of the engine's news reaches the user, and how."""

from collections.abc import Callable

from PySide6.QtCore import QObject

from kxen_desktop.engine.events import BudgetWarning, TurnNote
from kxen_desktop.store.base.feed import Change
from kxen_desktop.ui.chat.runs import Runs
from kxen_desktop.ui.context import AppContext
from kxen_desktop.ui.notifications.notifier import Notifier
from kxen_desktop.ui.sessions.model import SessionListModel
from kxen_desktop.ui.widgets.toast import Toast


class RunWatch(QObject):
    def __init__(
        self,
        context: AppContext,
        runs: Runs,
        sessions: SessionListModel,
        notifier: Notifier,
        toast: Toast,
        open_session: Callable[[], str],
    ) -> None:
        super().__init__(toast)
        self._runs = runs
        self._sessions = sessions
        self._notifier = notifier
        self._toast = toast
        self._open_session = open_session
        self._told: set[str] = set()
        runs.ended.connect(self._ended)
        runs.approval_changed.connect(self._asked)
        context.changed.connect(self._follow)

    def _ended(self, session_id: str, answered: bool) -> None:
        self._tell(
            session_id,
            self.tr("Reply finished: {title}") if answered else self.tr("Reply broke off: {title}"),
        )

    def _asked(self, session_id: str) -> None:
        if session_id in self._runs.approvals:
            self._tell(session_id, self.tr("Waiting for your approval: {title}"))

    def _tell(self, session_id: str, text: str) -> None:
        is_watched = session_id == self._open_session() and self._toast.isActiveWindow()
        if (title := self._sessions.title_of(session_id)) and not is_watched:
            self._notifier.notify(text.format(title=title), session_id)

    def _follow(self, change: Change) -> None:
        if isinstance(change, BudgetWarning | TurnNote) and change.text not in self._told:
            self._told.add(change.text)
            if isinstance(change, TurnNote) and change.session_id != self._open_session():
                self._notifier.notify(change.text, change.session_id)
            else:
                self._toast.say(change.text, lingers=True)
