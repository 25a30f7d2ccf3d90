"""This module shows the draft's attachments as chips that wrap."""

from PySide6.QtCore import Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QWidget

from kxen_desktop.store.sessions.drafts import Attachment
from kxen_desktop.store.sessions.records import PathItem
from kxen_desktop.ui.display import tooltip
from kxen_desktop.ui.theme.tokens import small_font
from kxen_desktop.ui.widgets.buttons import RemoveButton
from kxen_desktop.ui.widgets.labels import ElidedLabel, IconLabel
from kxen_desktop.ui.widgets.layouts import row

_GAP = 6
_WIDEST = 220
_ICONS = {"dir": "folder", "file": "file", "note": "plug"}


class Chip(QFrame):
    def __init__(self, attachment: Attachment, parent: QWidget) -> None:
        super().__init__(parent)
        self.setObjectName("card")
        source = attachment.source
        icon = _ICONS.get(source.type, "globe") if source else "image"
        self.label = ElidedLabel(attachment.name, font=small_font())
        self.setToolTip(tooltip(source.path if isinstance(source, PathItem) else attachment.name))
        name = self.tr("Remove {name}").format(name=attachment.name)
        self.remove_button = RemoveButton(name)
        row(
            IconLabel(icon, size=14),
            self.label,
            self.remove_button,
            on=self,
            gap=5,
            margins=(8, 1, 1, 1),
        )


class ChipBar(QWidget):
    removed = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.chips: list[Chip] = []
        self._shown: tuple[Attachment, ...] = ()
        self.hide()

    def show_attachments(self, attachments: tuple[Attachment, ...]) -> None:
        if attachments == self._shown:
            return
        for chip in self.chips:
            chip.hide()
            chip.deleteLater()
        self._shown, self.chips = attachments, [Chip(it, self) for it in attachments]
        for chip, attachment in zip(self.chips, attachments, strict=True):
            chip.remove_button.clicked.connect(lambda _=False, it=attachment: self.removed.emit(it))
            chip.show()
        self.setVisible(bool(attachments))
        self._wrap()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._wrap()

    def _wrap(self) -> None:
        left = top = height = 0
        for chip in self.chips:
            width, height = min(chip.sizeHint().width(), _WIDEST), chip.sizeHint().height()
            if left and left + width > self.width():
                left, top = 0, top + height + _GAP
            chip.setGeometry(left, top, width, height)
            left += width + _GAP
        self.setFixedHeight(top + height + 4)
