"""The Agent runs page shows what `kxen-agent` is doing and has done.

It rereads while it is in sight.
"""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QHideEvent, QShowEvent, QStandardItemModel
from PySide6.QtWidgets import QWidget

from kxen_desktop.store.base.findings import TroubleChanged
from kxen_desktop.ui.agent.journal import JournalView, status_of
from kxen_desktop.ui.agent.listing import Shown, in_bundle, in_state_root
from kxen_desktop.ui.context import AppContext
from kxen_desktop.ui.tasks import CoalescedRead
from kxen_desktop.ui.theme.tokens import PAGE_MARGIN
from kxen_desktop.ui.widgets.buttons import Button
from kxen_desktop.ui.widgets.file_dialogs import choose_files
from kxen_desktop.ui.widgets.labels import Label
from kxen_desktop.ui.widgets.layouts import column, row
from kxen_desktop.ui.widgets.notice import Notice
from kxen_desktop.ui.widgets.page import lay_out_page
from kxen_desktop.ui.widgets.rows import Row, RowList, show_rows

_REREAD_MS = 1000


class AgentRunsPage(QWidget):
    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self.shown: list[Shown] = []
        self._context = context
        self._bundles: list[Shown] = []
        self.open_button = Button(self.tr("Open a Bundle…"), "folder-open")
        self.notice = Notice()
        self.rows = QStandardItemModel(self)
        self.list = RowList(self.tr("Agent sessions"), self.rows)
        self.journal = JournalView(context)
        self.hint = Label(self.tr("Loading…"), "muted", wrap=True, selectable=True)
        self.hint.setAlignment(Qt.AlignmentFlag.AlignCenter)
        panes, body = row((self.list, 2), (self.journal, 3), (self.hint, 1), gap=16), QWidget()
        column(self.notice, (panes, 1), on=body, margins=(PAGE_MARGIN, 14, PAGE_MARGIN, 16))
        lay_out_page(self, self.tr("Agent runs"), [self.open_button], body)
        self.list.hide()
        self.journal.hide()

        self._read = CoalescedRead(
            context.tasks, self, lambda: partial(in_state_root, context.root), self._take
        )
        self._timer = QTimer(self, interval=_REREAD_MS)
        self._timer.timeout.connect(self._read.request)
        self.list.selectionModel().currentChanged.connect(self._show_current)
        self.open_button.clicked.connect(
            lambda: choose_files(self, self.tr("Open a bundle"), Path.home(), self._open)
        )
        context.closing.connect(self._timer.stop)

    def showEvent(self, event: QShowEvent) -> None:
        self._read.request()
        self._timer.start()

    def hideEvent(self, event: QHideEvent) -> None:
        self._timer.stop()

    def _take(self, found: list[Shown], wanted: Shown | None = None) -> None:
        self.hint.setText(
            self.tr("Tasks that scripts run with kxen-agent appear here, with each tool call.")
            + '\n\nkxen-agent --task "…"'
        )
        shown, place = self._bundles + found, self.list.currentIndex().row()
        if shown == self.shown and not wanted:
            return
        wanted = wanted or (self.shown[place] if 0 <= place < len(self.shown) else None)
        if [it.is_live for it in shown] != [it.is_live for it in self.shown]:
            self._context.root.feed.publish(TroubleChanged())  # One may have died in a call.
        self.shown = shown
        show_rows(self.rows, [self._row(it) for it in shown])
        for widget in (self.list, self.journal):
            widget.setVisible(bool(shown))
        self.hint.setVisible(not shown)
        places = (number for number, it in enumerate(shown) if wanted and it.key == wanted.key)
        self.list.setCurrentIndex(self.rows.index(next(places, 0), 0))
        self._show_current()

    def _row(self, shown: Shown) -> Row:
        title, icon, aside = shown.session.agent.definition.metadata.name, "bot", ""
        if shown.runs:
            title = shown.runs[0].state.input
            icon, aside = status_of(shown.runs[-1].state, is_live=shown.is_live)
        if shown.bundle:
            icon, aside = "package", self.tr("Bundle")
        return Row(icon, title, aside)

    def _show_current(self) -> None:
        if 0 <= (place := self.list.currentIndex().row()) < len(self.shown):
            self.journal.show_session(self.shown[place])

    def _open(self, paths: list[Path]) -> None:
        def opened(bundle: Shown) -> None:
            self._bundles = [bundle, *(it for it in self._bundles if it.key != bundle.key)]
            self._take([it for it in self.shown if not it.bundle], bundle)

        def refuse(error: Exception) -> None:
            self.notice.show_text("danger", self.tr("That bundle cannot be opened"), str(error))

        self.notice.hide()
        for path in paths:
            read = partial(in_bundle, self._context.root, path)
            self._context.tasks.read(read, owner=self, done=opened, failed=refuse)
