"""Lucide icons in the theme's colours."""

from functools import lru_cache

from lucide import lucide_icon
from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QIcon, QImage, QPainter, QPixmap
from PySide6.QtSvg import QSvgRenderer

from kxen_desktop.assets import resource
from kxen_desktop.ui.theme.tokens import ICON_SIZE, Tone, colours


def app_icon() -> QIcon:
    return QIcon(str(resource("kxen-desktop.svg")))


def icon(name: str, tone: Tone = "muted") -> QIcon:
    result = QIcon()
    for scale in (1, 2, 3):
        for mode, its_tone in ((QIcon.Mode.Normal, tone), (QIcon.Mode.Disabled, "faint")):
            image = _drawn(name, getattr(colours(), its_tone), ICON_SIZE * scale)
            result.addPixmap(QPixmap.fromImage(image), mode)
    return result


def paint_icon(
    painter: QPainter, area: QRect, name: str, tone: Tone, size: int = ICON_SIZE
) -> None:
    """Paint it in the middle of `area`."""
    target = QRect(0, 0, size, size)
    target.moveCenter(area.center())
    pixels = round(size * painter.device().devicePixelRatioF())
    painter.drawImage(target, _drawn(name, colours().of(tone), pixels))


@lru_cache(maxsize=512)
def _drawn(name: str, colour: str, pixels: int) -> QImage:
    image = QImage(pixels, pixels, QImage.Format.Format_ARGB32_Premultiplied)
    image.fill(Qt.GlobalColor.transparent)
    with QPainter(image) as painter:
        QSvgRenderer(lucide_icon(name, stroke=colour).encode()).render(painter)
    return image
