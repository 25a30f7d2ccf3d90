"""The findings that belong to no one session, above whichever page is open."""

from PySide6.QtWidgets import QWidget

from kxen_desktop.store.feed import Change
from kxen_desktop.store.findings import Finding, TroubleChanged
from kxen_desktop.store.ids import is_id
from kxen_desktop.ui.context import AppContext
from kxen_desktop.ui.tasks import Latest
from kxen_desktop.ui.widgets.buttons import Button
from kxen_desktop.ui.widgets.layouts import column
from kxen_desktop.ui.widgets.notice import Notice

_REASONS_SHOWN = 3


class TroubleBar(QWidget):
    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self._findings: list[Finding] = []
        self._dismissed: set[Finding] = set()
        self.dismiss_button = Button(self.tr("Dismiss"), "x", "quiet", icon_only=True)
        self.notice = Notice(self.dismiss_button)
        column(self.notice, on=self, margins=(12, 10, 12, 0))
        self.hide()
        self._read = Latest(context.tasks, self, lambda: context.root.findings, self._show)
        self.dismiss_button.clicked.connect(self._dismiss)
        context.changed.connect(self._follow)
        self.refresh()

    def refresh(self) -> None:
        self._read.request()

    def _follow(self, change: Change) -> None:
        if isinstance(change, TroubleChanged):
            self.refresh()

    def _dismiss(self) -> None:
        self._dismissed.update(self._findings[:_REASONS_SHOWN])
        self._show(self._findings)

    def _show(self, findings: list[Finding]) -> None:
        # A session's own trouble is shown in the list, and above its Composer.
        self._findings = [
            it for it in findings if not is_id(it.subject) and it not in self._dismissed
        ]
        self.setVisible(bool(self._findings))
        if len(self._findings) == 1:
            headline = self.tr("One thing needs your attention")
        else:
            headline = self.tr("{count} things need your attention").format(
                count=len(self._findings)
            )
        reasons = "\n".join(finding.reason for finding in self._findings[:_REASONS_SHOWN])
        self.notice.show_text("warning", headline, reasons)
