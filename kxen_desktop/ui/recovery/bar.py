"""This bar shows findings that no session's banner would show.

It stands above any page but the Recovery Center.
"""

from PySide6.QtWidgets import QWidget

from kxen_desktop.store.base.findings import Finding, FindingKind
from kxen_desktop.ui.recovery.trouble import Trouble
from kxen_desktop.ui.widgets.buttons import Button
from kxen_desktop.ui.widgets.layouts import column, is_roomy
from kxen_desktop.ui.widgets.notice import Notice


class TroubleBar(QWidget):
    def __init__(self, trouble: Trouble) -> None:
        super().__init__()
        self.finding: Finding | None = None
        self._trouble = trouble
        self._seen: set[str] = set()
        self._recovery_is_open = False
        self.open_button = Button(self.tr("Open Recovery"))
        self.dismiss_button = Button(self.tr("Dismiss"), "x", "quiet", icon_only=True)
        self.notice = Notice()
        self.notice.add_buttons(self.open_button, self.dismiss_button)
        column(self.notice, on=self, margins=(12, 10, 12, 0))
        self.hide()
        self.dismiss_button.clicked.connect(self._dismiss)
        trouble.changed.connect(self._update)

    def set_recovery_open(self, is_open: bool) -> None:
        self._recovery_is_open = is_open
        self._update()

    def _dismiss(self) -> None:
        self._seen |= {finding.id for finding in self._trouble.pressing}
        self._update()

    def _update(self) -> None:
        present = [it for it in self._trouble.pressing if not _is_in_a_banner(it)]
        ids = {finding.id for finding in present}
        self._seen = ids if self._recovery_is_open else self._seen & ids
        self.finding = next((it for it in present if it.id not in self._seen), None)
        self.setVisible(self.finding is not None)
        if self.finding:
            self.notice.show_text("warning", self.finding.headline, self.finding.reason)
            self.notice.detail.setVisible(is_roomy(self))


def _is_in_a_banner(finding: Finding) -> bool:
    is_of_a_call = bool(finding.session_id) and finding.kind is FindingKind.UNKNOWN
    return is_of_a_call or finding.subject == finding.session_id
