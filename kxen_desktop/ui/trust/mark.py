"""This mark stands beside a session's title if its workspace has something untrusted."""

from collections.abc import Callable

from kxen_desktop.engine.workspace.trust import TrustState
from kxen_desktop.store.base.document import DocumentChanged
from kxen_desktop.store.base.feed import Change
from kxen_desktop.ui.context import AppContext
from kxen_desktop.ui.display import tooltip
from kxen_desktop.ui.tasks import CoalescedRead
from kxen_desktop.ui.trust.dialog import review_trust
from kxen_desktop.ui.widgets.buttons import Button


class TrustMark(Button):
    def __init__(self, context: AppContext) -> None:
        super().__init__("", kind="quiet")
        self.set_face(self.tr("Not trusted"), "shield-off")
        self.setToolTip(tooltip(self.tr("This workspace's own settings are not in use.")))
        self.hide()
        self._context = context
        self._directory = ""
        self._read = CoalescedRead(context.tasks, self, self._prepare_read, self._show)
        self.clicked.connect(lambda: review_trust(context, self.window(), self._directory))
        context.changed.connect(self._follow)

    def show_workspace(self, directory: str) -> None:
        if directory != self._directory:
            self._directory = directory
            self.hide()
        self._read.request()

    def _follow(self, change: Change) -> None:
        if change == DocumentChanged(self._context.root.settings.trust.path):
            self._read.request()

    def _prepare_read(self) -> Callable[[], TrustState | None]:
        directory = self._directory
        return lambda: self._context.engine.trusting.state(directory) if directory else None

    def _show(self, state: TrustState | None) -> None:
        if state and state.directory == self._directory:
            self.setVisible(bool(state.offer) and not state.trusted)
