"""This module draws Lucide icons in the theme's colours."""

import math
import sqlite3
from contextlib import suppress
from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QGuiApplication, QIcon, QImage, QPainter, QPixmap
from PySide6.QtSvg import QSvgRenderer

from kxen_desktop.assets import resource
from kxen_desktop.ui.theme.tokens import ICON_SIZE, Tone, colours

FILLED = "-filled"  # After a name, this gives the shape as a smaller, solid one.
_SHRUNK = "0 0 24 24", "-3 -3 30 30"


def app_icon() -> QIcon:
    return QIcon(str(resource("kxen-desktop.svg")))


def icon(name: str, tone: Tone = "muted") -> QIcon:
    theme, screens = colours(), QGuiApplication.screens()
    scales = frozenset(math.ceil(it.devicePixelRatio()) for it in screens)
    return _icon(name, theme.of(tone), theme.faint, scales)


@cache
def blank_icon() -> QIcon:
    pixmap = QPixmap(ICON_SIZE, ICON_SIZE)
    pixmap.fill(Qt.GlobalColor.transparent)
    return QIcon(pixmap)


def paint_icon(
    painter: QPainter, area: QRect, name: str, tone: Tone, size: int = ICON_SIZE
) -> None:
    """Paint it in the middle of `area`."""
    target = QRect(0, 0, size, size)
    target.moveCenter(area.center())
    pixels = round(size * painter.device().devicePixelRatioF())
    painter.drawImage(target, _drawn(name, colours().of(tone), pixels))


@lru_cache(maxsize=256)
def _icon(name: str, colour: str, disabled_colour: str, scales: frozenset[int]) -> QIcon:
    result = QIcon()
    for scale in scales:
        for mode, it in ((QIcon.Mode.Normal, colour), (QIcon.Mode.Disabled, disabled_colour)):
            result.addPixmap(QPixmap.fromImage(_drawn(name, it, ICON_SIZE * scale)), mode)
    return result


@cache
def _collection() -> sqlite3.Connection:
    package = find_spec("lucide")
    path = Path((package and package.origin) or "").absolute().parent / "data" / "lucide-icons.db"
    return sqlite3.connect(
        f"{path.as_uri()}?immutable=1&mode=ro", uri=True, check_same_thread=False
    )


@lru_cache(maxsize=256)
def _source(name: str) -> str:
    """Straight from the package's data if it can, since importing it slows the start by 5%."""
    if name.endswith(FILLED):
        solid = 'fill="currentColor"'
        return _source(name.removesuffix(FILLED)).replace('fill="none"', solid).replace(*_SHRUNK)
    with suppress(sqlite3.Error):
        for (svg,) in _collection().execute("SELECT svg FROM icons WHERE name = ?", (name,)):
            return str(svg)
    from lucide import lucide_icon

    return str(lucide_icon(name))


@lru_cache(maxsize=512)
def _drawn(name: str, colour: str, pixels: int) -> QImage:
    image = QImage(pixels, pixels, QImage.Format.Format_ARGB32_Premultiplied)
    image.fill(Qt.GlobalColor.transparent)
    with QPainter(image) as painter:
        QSvgRenderer(_source(name).replace("currentColor", colour).encode()).render(painter)
    return image
