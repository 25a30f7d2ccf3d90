"""This card shows one finding: what happened, what is safe, the evidence and the actions."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QFont
from PySide6.QtWidgets import QFrame

from kxen_desktop.store.base.findings import Finding
from kxen_desktop.ui.recovery.remedies import RemedyButtons, look_of
from kxen_desktop.ui.recovery.trouble import Trouble, show_in_folder
from kxen_desktop.ui.theme.tokens import code_font, font, small_font
from kxen_desktop.ui.widgets.buttons import Button
from kxen_desktop.ui.widgets.folding_row import FoldingRow
from kxen_desktop.ui.widgets.labels import ElidedLabel, IconLabel, Label
from kxen_desktop.ui.widgets.layouts import Stretch, column, frame, row


class FindingCard(QFrame):
    session_requested = Signal(str)

    def __init__(self, finding: Finding, trouble: Trouble, session_title: str | None) -> None:
        super().__init__()
        self.setObjectName("card")
        self.setAccessibleName(finding.headline)
        self.finding = finding
        self.remedies = RemedyButtons(trouble)
        self.remedies.offer(finding)
        self.evidence = self._evidence_box()
        self.evidence_button = Button(self.tr("Details"), "chevron-right", "quiet")
        self.session_button = Button(session_title or "", "message-square", "quiet")

        headline = Label(finding.headline, font=font(1, QFont.Weight.DemiBold), wrap=True)
        texts = column(headline, gap=6)
        if session_title:
            shown = self.fontMetrics().elidedText(session_title, Qt.TextElideMode.ElideRight, 300)
            self.session_button.set_face(shown, "message-square")
            texts.addLayout(row(self.session_button, Stretch))
        texts.addWidget(Label(finding.reason, wrap=True, selectable=True))
        if finding.safe:
            texts.addWidget(Label(finding.safe, "muted", wrap=True))
        texts.addSpacing(4)
        texts.addWidget(FoldingRow(self.evidence_button, Stretch, self.remedies))
        texts.addWidget(self.evidence)
        row(
            column(1, IconLabel(*look_of(finding)), Stretch),
            (texts, 1),
            on=self,
            gap=12,
            margins=16,
        )
        self.evidence.hide()
        self.evidence_button.clicked.connect(lambda: self.show_evidence(self.evidence.isHidden()))
        self.session_button.clicked.connect(lambda: self.session_requested.emit(finding.session_id))

    def show_evidence(self, shown: bool) -> None:
        self.evidence.setVisible(shown)
        self.evidence_button.set_face(
            self.tr("Details"), "chevron-down" if shown else "chevron-right"
        )

    def _evidence_box(self) -> QFrame:
        evidence = self.finding.evidence
        place = evidence.path.name
        if evidence.line:
            place = self.tr("{file}, line {line}").format(file=place, line=evidence.line)
        self.folder_button = Button(self.tr("Show in Folder"), "folder-open", "quiet")
        self.folder_button.clicked.connect(lambda: show_in_folder(evidence.path))
        box = frame("well")
        rows = column(
            row((ElidedLabel(place), 1), self.folder_button), on=box, gap=4, margins=(12, 6, 6, 10)
        )
        for text, its_font in (
            (str(evidence.path.parent), small_font()),
            (evidence.cause, small_font()),
            (evidence.verdict, small_font()),
            (evidence.excerpt, code_font()),
        ):
            if text:
                rows.addWidget(Label(text, "muted", its_font, wrap=True, selectable=True))
        return box
