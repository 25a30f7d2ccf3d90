"""This banner shows the open session's finding above the Composer.

It is hidden while the session is healthy.
"""

from collections.abc import Callable

from PySide6.QtCore import Signal

from kxen_desktop.store.base.feed import Change
from kxen_desktop.store.base.findings import Finding, FindingKind, TroubleChanged
from kxen_desktop.store.sessions.events import HistoryChanged
from kxen_desktop.store.sessions.queue import QueueChanged
from kxen_desktop.ui.context import AppContext
from kxen_desktop.ui.recovery.remedies import RemedyButtons, look_of
from kxen_desktop.ui.recovery.trouble import Trouble
from kxen_desktop.ui.tasks import CoalescedRead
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
        self._trouble = trouble
        self._session_id = ""
        trouble.changed.connect(self.inspect)
        self._read = CoalescedRead(context.tasks, self, self._prepare_read, self._show)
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
        # Its files may be sound while another store has something to say of it.
        others = (
            it
            for it in self._trouble.pressing
            if it.session_id == session_id
            and (it.subject != session_id or it.kind is FindingKind.UNKNOWN)
        )
        finding = finding or next(others, None)
        if session_id != self._session_id or finding == self.finding:
            return
        self.finding = finding
        if finding:
            self.remedies.offer(finding)
            what = finding.evidence.excerpt if finding.kind is FindingKind.UNKNOWN else ""
            detail = "\n".join(filter(None, (what, finding.reason, finding.safe)))
            self.show_text(look_of(finding)[1], finding.headline, detail)
        else:
            self.hide()
        self.inspected.emit()
