"""This window sets branches side by side: the reply, the files changed and the cost of each."""

from collections.abc import Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QFont, QStandardItemModel
from PySide6.QtWidgets import QDialog, QFrame, QWidget

from kxen_desktop.engine.reports.branches import BranchSummary, summaries_of
from kxen_desktop.store.base.feed import Change
from kxen_desktop.store.sessions.events import MessageAppended
from kxen_desktop.store.sessions.records import Message, SessionMeta
from kxen_desktop.ui import display
from kxen_desktop.ui.context import AppContext
from kxen_desktop.ui.tasks import CoalescedRead
from kxen_desktop.ui.theme.tokens import font, letters, small_font
from kxen_desktop.ui.transcript.side_transcript import SideTranscript
from kxen_desktop.ui.widgets.buttons import Button
from kxen_desktop.ui.widgets.captions import captioned_beside
from kxen_desktop.ui.widgets.labels import ElidedLabel, Label
from kxen_desktop.ui.widgets.layouts import column, row, rule
from kxen_desktop.ui.widgets.rows import Row, RowList, show_rows
from kxen_desktop.ui.widgets.text_input import ComboBox

_FILES_IN_SIGHT = 4


class BranchColumn(QFrame):
    def __init__(self, context: AppContext, names: Sequence[str], first: int) -> None:
        super().__init__()
        self.setObjectName("well")
        self._summaries: list[BranchSummary] = []
        self._messages: Sequence[Message] = ()
        self.choice = ComboBox(self.tr("Branch"))
        self.choice.addItems(names)
        self.choice.setCurrentIndex(first)
        self.open_button = Button(self.tr("Open"))
        self.model_name = ElidedLabel(font=font(1, QFont.Weight.DemiBold))
        self.cost = Label(tone="muted", font=small_font(), wrap=True)
        self.reply = SideTranscript(context.tasks, lambda: self._messages)
        self.changed = Label(font=font(1, QFont.Weight.DemiBold))
        self.files = QStandardItemModel(self)
        self._list = RowList(self.tr("Changed files"), self.files)
        top = column(
            row((captioned_beside(self.choice), 1), self.open_button, gap=8),
            4,
            self.model_name,
            self.cost,
            gap=2,
            margins=12,
        )
        foot = column(self.changed, self._list, gap=4, margins=12)
        column(top, rule(), (self.reply, 1), rule(), foot, on=self, gap=0, margins=1)
        self.choice.currentIndexChanged.connect(lambda: self.show_summaries(self._summaries))

    def show_summaries(self, summaries: list[BranchSummary]) -> None:
        if not summaries:
            return
        self._summaries, it = summaries, summaries[self.choice.currentIndex()]
        self._messages = it.messages
        self.reply.refresh()
        self.reply.scroll_to_row(0)
        model = next((each.model for each in reversed(it.messages) if each.model), it.meta.model)
        self.model_name.setText(model.model or model.provider if model else self.tr("No reply yet"))
        spent = [display.spent(it.spent), display.cost(it.spent)] if it.spent else ["UNKNOWN"] * 2
        self.cost.setText(
            self.tr("{tokens}  ·  Cost: {cost}").format(tokens=spent[0], cost=spent[1])
        )
        self.changed.setText(display.files_changed(len(it.files)))
        rows = [
            Row("file-pen", path, display.line_counts(*counts)) for path, counts in it.files.items()
        ]
        show_rows(self.files, rows[:2_000])
        self._list.fit_rows(_FILES_IN_SIGHT)


class CompareDialog(QDialog):
    session_picked = Signal(str)

    def __init__(
        self, context: AppContext, branches: dict[str, SessionMeta], first: int, parent: QWidget
    ) -> None:
        """`branches` are by the names to show. The columns begin at the one numbered `first`."""
        super().__init__(window := parent.window())
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(self.tr("Compare branches"))
        self._metas = metas = list(branches.values())
        self.resize(window.width() - 40, window.height() - 40)
        count = min(len(metas), max(self.width() // letters(48), 2), 4)
        start = min(first, len(metas) - count)
        self.columns = [BranchColumn(context, list(branches), start + it) for it in range(count)]
        row(*((it, 1) for it in self.columns), on=self, gap=12, margins=14)
        for each in self.columns:
            each.open_button.clicked.connect(lambda _=False, it=each: self._open(it))
        self._read = CoalescedRead(
            context.tasks, self, lambda: lambda: summaries_of(context.root, metas), self._show
        )
        context.changed.connect(self._follow)
        self._read.request()

    def _follow(self, change: Change) -> None:
        if isinstance(change, MessageAppended) and any(
            it.id == change.message.session_id for it in self._metas
        ):
            self._read.request()

    def _show(self, summaries: list[BranchSummary]) -> None:
        for each in self.columns:
            each.show_summaries(summaries)

    def _open(self, its_column: BranchColumn) -> None:
        self.session_picked.emit(self._metas[its_column.choice.currentIndex()].id)
        self.accept()
