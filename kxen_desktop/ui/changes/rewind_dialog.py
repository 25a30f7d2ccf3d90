"""This dialog shows what a rewind would do, before it does it."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QFont
from PySide6.QtWidgets import QCheckBox, QDialog, QWidget

from kxen_desktop.engine.workspace.files import Difference, RewindPreview
from kxen_desktop.ui import display
from kxen_desktop.ui.changes.browser import DiffBrowser
from kxen_desktop.ui.context import AppContext
from kxen_desktop.ui.theme.tokens import font, letters, small_font
from kxen_desktop.ui.widgets.buttons import Button
from kxen_desktop.ui.widgets.labels import ElidedLabel, Label
from kxen_desktop.ui.widgets.layouts import Stretch, column, row


class RewindDialog(QDialog):
    def __init__(
        self,
        context: AppContext,
        session_id: str,
        message_id: str,
        start: Callable[[str | None, Difference, list[str]], None],
        parent: QWidget,
    ) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(self.tr("Rewind to this message"))
        self._message_id = message_id
        self._start = start
        self.conversation, self.files = (
            QCheckBox(self.tr("The conversation")),
            QCheckBox(self.tr("The files")),
        )
        self.quote = ElidedLabel(tone="muted")
        self._conversation_note = Label("", "muted", small_font(), wrap=True)
        self.files_note = Label(self.tr("Comparing…"), "muted", small_font(), wrap=True)
        self.browser = DiffBrowser(context)
        self.rewind_button, cancel = (
            Button(self.tr("Rewind"), kind="primary"),
            Button(self.tr("Cancel")),
        )
        for note in (self._conversation_note, self.files_note):
            note.setContentsMargins(25, 0, 0, 8)
        saved = Label(
            self.tr("The present state is saved first, so this can be undone."), "muted", wrap=True
        )
        column(
            Label(self.windowTitle(), font=font(1.3, QFont.Weight.DemiBold)),
            self.quote,
            8,
            self.conversation,
            self._conversation_note,
            self.files,
            self.files_note,
            (self.browser, 100),
            Stretch,
            8,
            row((saved, 1), cancel, self.rewind_button, gap=8),
            on=self,
            gap=4,
            margins=22,
        )
        self.resize(min(parent.width() - 40, 980), min(parent.height() - 30, 640))
        self.browser.hide()
        for box in (self.conversation, self.files):
            box.setEnabled(False)
            box.toggled.connect(self._update)
        self._update()
        self.browser.ticked.connect(self._update)
        cancel.clicked.connect(self.reject)
        cancel.setFocus()
        self.rewind_button.clicked.connect(self._rewind)

        def fail(error: Exception) -> None:
            self.files_note.setText(str(error))

        context.tasks.run(
            partial(context.engine.files.preview, session_id, message_id),
            owner=self,
            done=self._show,
            failed=fail,
        )

    def _show(self, preview: RewindPreview) -> None:
        self.quote.setText(f"“{display.one_line(preview.text, 300)}”" * bool(preview.text))
        dropped = self.tr(
            "Later messages, {count} in all, move to a branch. This one stays, and is answered "
            "again only if you ask."
        ).format(count=preview.dropped)
        self._conversation_note.setText(
            dropped if preview.dropped else self.tr("No message follows it.")
        )
        files = preview.files or Difference()
        undone = self.tr("The ticked files go back to how they were at the start of that turn.")
        note = (
            undone if files.changes else preview.obstacle or self.tr("No file has changed since.")
        )
        self.files_note.setText(f"{note} {files.note}".strip())
        self.browser.show_difference(files)
        self.browser.setVisible(bool(files.changes))
        if not files.changes:
            place, width = self.geometry(), min(self.width(), letters(76))
            centre = place.center()
            place.setSize(QSize(width, self.heightForWidth(width)))
            place.moveCenter(centre)
            self.setGeometry(place)
        for box, possible in (
            (self.conversation, preview.dropped > 0),
            (self.files, bool(files.changes)),
        ):
            box.setEnabled(possible)
            box.setChecked(possible)

    def _update(self) -> None:
        self.browser.setEnabled(self.files.isChecked())
        self.rewind_button.setEnabled(self.conversation.isChecked() or bool(self._paths()))

    def _paths(self) -> list[str]:
        return self.browser.ticked_paths if self.files.isChecked() else []

    def _rewind(self) -> None:
        self.accept()
        last_kept = self._message_id if self.conversation.isChecked() else None
        self._start(last_kept, self.browser.difference, self._paths())
