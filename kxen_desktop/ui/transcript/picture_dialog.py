"""This dialog shows a message's image, as large as the screen allows."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QImage, QPixmap
from PySide6.QtWidgets import QDialog, QWidget

from kxen_desktop.ui.tasks import Tasks
from kxen_desktop.ui.transcript.pictures import decode_picture
from kxen_desktop.ui.widgets.labels import Label
from kxen_desktop.ui.widgets.layouts import column


class PictureDialog(QDialog):
    def __init__(self, tasks: Tasks, data: str, parent: QWidget) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(self.tr("Image"))
        self.picture = Label(self.tr("Loading…"), "muted")
        self.picture.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.picture.setMinimumSize(320, 200)
        column(self.picture, on=self, margins=12)
        room = self.screen().availableSize() * 0.85 * self.devicePixelRatioF()
        tasks.read(lambda: decode_picture(data, room), owner=self, done=self._show)

    def _show(self, image: QImage | None) -> None:
        if image is None:
            self.picture.setText(self.tr("This image cannot be shown."))
            return
        image.setDevicePixelRatio(self.devicePixelRatioF())
        self.picture.setPixmap(QPixmap.fromImage(image))
        self.resize(self.sizeHint())
