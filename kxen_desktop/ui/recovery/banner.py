"""Above the Composer: the open session's finding. Hidden while the session is healthy."""

from collections.abc import Callable

from PySide6.QtCore import Signal

from kxen_desktop.store.feed import Change
from kxen_desktop.store.findings import Finding, TroubleChanged
from kxen_desktop.store.queue import QueueChanged
from kxen_desktop.store.sessions.changes import HistoryChanged
from kxen_desktop.ui.context import AppContext
from kxen_desktop.ui.recovery.remedies import RemedyButtons, look_of
from kxen_desktop.ui.recovery.trouble import Trouble
from kxen_desktop.ui.tasks import Latest
from kxen_desktop.ui.widgets.buttons import Button
from kxen_desktop.ui.widgets.notice import Notice


class RecoveryBanner(Notice):
    inspected = Signal()

    def __init__(self, context: AppContext, trouble: Trouble) -> None:
        super().__init__()
        self.finding: Finding | None = None
        self.details_button = Button(self.tr("Details"))
        self.remedies = RemedyButtons(trouble, most=1)
        self.add_buttons(self.details_button, self.remedies)
        self._recovery = context.root.recovery
        self._session_id = ""
        self._read = Latest(context.tasks, self, self._prepare_read, self._show)
        context.changed.connect(self._follow)

    def show_session(self, session_id: str) -> None:
        self._session_id, self.finding = session_id, None
        self.hide()
        self.inspect()

    def inspect(self) -> None:
        if self._session_id:
            self._read.request()

    def _follow(self, change: Change) -> None:
        ours = (HistoryChanged(self._session_id), QueueChanged(self._session_id))
        if isinstance(change, TroubleChanged) or change in ours:
            self.inspect()

    def _prepare_read(self) -> Callable[[], tuple[str, Finding | None]]:
        session_id = self._session_id
        return lambda: (session_id, self._recovery.finding(session_id) if session_id else None)

    def _show(self, result: tuple[str, Finding | None]) -> None:
        session_id, finding = result
        if session_id != self._session_id or finding == self.finding:
            return
        self.finding = finding
        if finding:
            self.remedies.offer(finding)
            self.show_text(
                look_of(finding)[1], finding.headline, f"{finding.reason}\n{finding.safe}"
            )
        else:
            self.hide()
        self.inspected.emit()
