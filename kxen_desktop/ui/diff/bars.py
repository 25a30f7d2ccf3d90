"""These widgets stand between the lines of a diff: a hunk's heading, a comment, and its editor."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QFrame, QWidget

from kxen_desktop.engine.workspace.patches import Hunk
from kxen_desktop.store.base.text import with_visible_controls
from kxen_desktop.store.checkpoints.reviews import LineComment
from kxen_desktop.ui.theme.tokens import small_font
from kxen_desktop.ui.widgets.buttons import Button, RemoveButton
from kxen_desktop.ui.widgets.labels import ElidedLabel, IconLabel, Label
from kxen_desktop.ui.widgets.layouts import Stretch, column, row
from kxen_desktop.ui.widgets.text_input import MessageEdit


class HunkBar(QFrame):
    def __init__(self, hunk: Hunk, *, is_kept: bool, has_buttons: bool) -> None:
        super().__init__()
        self.setObjectName("hunk")
        self.hunk = hunk
        self.keep_button = Button(self.tr("Kept") if is_kept else self.tr("Keep"), "check", "quiet")
        self.revert_button = Button(self.tr("Revert"), "undo-2", "quiet")
        place = self.tr("Line {line}").format(line=hunk.new.start + 1)
        heading = "  ·  ".join(filter(None, (place, with_visible_controls(hunk.heading))))
        label = ElidedLabel(heading, "success" if is_kept else "muted", small_font())
        margin = 1 if has_buttons else 5
        row(
            (label, 1),
            self.revert_button,
            self.keep_button,
            on=self,
            gap=0,
            margins=(10, margin, 4, margin),
        )
        self.keep_button.setVisible(has_buttons)
        self.revert_button.setVisible(has_buttons and not is_kept)
        for button in (self.keep_button, self.revert_button):
            button.setFont(small_font())


class CommentBar(QFrame):
    def __init__(self, comment: LineComment, *, shows_quote: bool) -> None:
        super().__init__()
        self.setObjectName("comment")
        self.edit_button = Button(self.tr("Edit the comment"), "pencil", "quiet", icon_only=True)
        self.remove_button = RemoveButton(self.tr("Remove the comment"))
        texts = column(Label(comment.text, wrap=True, selectable=True), gap=2, margins=(0, 4, 0, 4))
        if shows_quote:
            texts.insertWidget(
                0, ElidedLabel(f"{comment.line}: {comment.quote.strip()}", "muted", small_font())
            )
        icon = IconLabel("message-square", "accent", 14)
        row(
            icon,
            8,
            (texts, 1),
            self.edit_button,
            self.remove_button,
            on=self,
            gap=0,
            margins=(10, 3, 4, 3),
        )


class CommentEditor(QFrame):
    cancelled = Signal()

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setObjectName("comment")
        self.edit = MessageEdit(self.tr("Comment"))
        self.edit.setObjectName("well")
        self.edit.setPlaceholderText(self.tr("What should change here?"))
        self.edit.setFixedHeight(self.edit.fontMetrics().height() * 3 + 8)
        self.save_button, cancel = (
            Button(self.tr("Comment"), kind="primary"),
            Button(self.tr("Cancel")),
        )
        column(self.edit, row(Stretch, cancel, self.save_button, gap=8), on=self, gap=6, margins=8)
        self.edit.submitted.connect(self.save_button.click)
        cancel.clicked.connect(self.cancelled)
        self.hide()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.cancelled.emit()
