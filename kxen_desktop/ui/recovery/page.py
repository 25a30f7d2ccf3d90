"""The Recovery Center shows every store's findings. It knows nothing of any one store."""

from collections.abc import Callable

from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QProgressBar, QWidget

from kxen_desktop.cancel import Cancelled, CancelToken
from kxen_desktop.engine.reports.diagnostics import diagnostics
from kxen_desktop.store.base.findings import Finding
from kxen_desktop.ui import display
from kxen_desktop.ui.backups.section import BackupsSection
from kxen_desktop.ui.context import AppContext
from kxen_desktop.ui.recovery.card import FindingCard
from kxen_desktop.ui.recovery.trouble import Trouble
from kxen_desktop.ui.theme.tokens import Tone
from kxen_desktop.ui.widgets.buttons import Button
from kxen_desktop.ui.widgets.labels import Label
from kxen_desktop.ui.widgets.layouts import column, empty
from kxen_desktop.ui.widgets.notice import Notice
from kxen_desktop.ui.widgets.page import heading, lay_out_page, scrolling
from kxen_desktop.ui.window.export import Exporter

_CARDS_AT_A_TIME = 30


class RecoveryPage(QWidget):
    session_requested = Signal(str)
    _progressed = Signal(int, int)

    def __init__(
        self,
        context: AppContext,
        trouble: Trouble,
        exporter: Exporter,
        title_of: Callable[[str], str | None],
    ) -> None:
        super().__init__()
        self.cards: list[FindingCard] = []
        self._context = context
        self._trouble = trouble
        self._title_of = title_of
        self._most_cards = _CARDS_AT_A_TIME
        self._checking: CancelToken | None = None
        self._last_check = self.tr("Check Everything reads every byte of every session.")

        self.check_button = Button(self.tr("Check Everything"), "scan-search")
        self.export_button = Button(self.tr("Export Diagnostics…"))
        self.export_button.setToolTip(
            display.tooltip(self.tr("It holds no keys and no message text."))
        )
        self.cancel_button = Button(self.tr("Cancel"))
        self.status = Notice()
        self.status.add_buttons(self.cancel_button)
        self._progress = QProgressBar(textVisible=False)
        self._progress.setAccessibleName(self.tr("Sessions checked"))
        self._list = column(gap=12)
        self._more_button = Button(self.tr("Show more"))
        self.backups = BackupsSection(context)
        self.backups.session_requested.connect(self.session_requested)
        findings = self.status, self._progress, self._list, self._more_button
        self._body = scrolling(column(*findings, self.backups, gap=12))
        lay_out_page(self, self.tr("Recovery"), [self.export_button, self.check_button], self._body)
        self.setFocusProxy(self.check_button)

        self.check_button.clicked.connect(self._check_everything)
        self.cancel_button.clicked.connect(self.cancel_check)
        self.export_button.clicked.connect(
            lambda: exporter.save(
                self.tr("Export diagnostics"),
                "kxen-diagnostics.md",
                lambda: [diagnostics(context.root)],
            )
        )
        self._more_button.clicked.connect(self._show_more)
        self._progressed.connect(self._show_progress)
        trouble.changed.connect(self._update)
        context.closing.connect(self.cancel_check)

    def reveal(self, finding: Finding) -> None:
        for card in self.cards:
            if card.finding.id == finding.id:
                card.show_evidence(True)
                card.evidence_button.setFocus()
                self._body.ensureWidgetVisible(card)

    def cancel_check(self) -> None:
        if self._checking:
            self._checking.cancel()

    def showEvent(self, event: QShowEvent) -> None:
        self._trouble.refresh()
        self._update()

    def _check_everything(self) -> None:
        cancel = self._checking = CancelToken()

        def end(outcome: str) -> None:
            self._checking, self._last_check = None, outcome
            # If Cancel had the focus as it went, the page would scroll to the next button.
            self.check_button.setEnabled(True)
            self.setFocus()
            self._trouble.refresh()
            self._update()

        def failed(error: Exception) -> None:
            end(self.tr("The check did not finish, so the rest is UNKNOWN."))
            if not isinstance(error, Cancelled):
                self._context.tasks.report(error)

        self._show_progress(0, 0)
        self._update()
        self.cancel_button.setFocus()
        self._context.tasks.run(
            lambda: self._context.root.check_everything(cancel, self._progressed.emit),
            owner=self,
            done=lambda _: end(self.tr("Every byte of every session has been read.")),
            failed=failed,
        )

    def _show_progress(self, done: int, total: int) -> None:
        self._progress.setRange(0, total)
        self._progress.setValue(done)
        if self._checking:
            count = self.tr("{done} of {total} sessions").format(
                done=display.count(done), total=display.count(total)
            )
            self.status.show_text(
                "muted", self.tr("Checking…"), count if total else "", "scan-search"
            )

    def _show_more(self) -> None:
        self._most_cards *= 2
        self._update()

    def _update(self) -> None:
        checking, pressing = self._checking is not None, len(self._trouble.pressing)
        self.check_button.setEnabled(not checking)
        self.cancel_button.setVisible(checking)
        self._progress.setVisible(checking)
        if not self._trouble.loaded:
            self.status.show_text("muted", self.tr("Looking…"))
        elif not checking:
            tone: Tone = "muted" if pressing else "success"
            self.status.show_text(tone, display.attention(pressing), self._last_check)
        if self.isVisible():
            self._show_cards()

    def _show_cards(self) -> None:
        shown = self._trouble.findings[: self._most_cards]
        self._more_button.setVisible(len(shown) < len(self._trouble.findings))
        if shown == [card.finding for card in self.cards]:
            return
        opened = {card.finding.id for card in self.cards if card.evidence.isVisible()}
        empty(self._list)
        self.cards = []
        for finding in shown:
            if not finding.needs_attention and all(it.finding.needs_attention for it in self.cards):
                self._list.addWidget(heading(self.tr("Kept copies")))
                self._list.addWidget(
                    Label(self.tr("None is ever removed unless you ask."), "muted")
                )
            title = self._title_of(finding.session_id) if finding.session_id else None
            card = FindingCard(finding, self._trouble, title)
            card.show_evidence(finding.id in opened)
            card.session_requested.connect(self.session_requested)
            self.cards.append(card)
            self._list.addWidget(card)
