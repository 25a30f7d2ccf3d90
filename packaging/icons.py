"""The app's icon in each system's format, drawn from the one SVG."""

import struct
from pathlib import Path

from PySide6.QtCore import QBuffer, Qt
from PySide6.QtGui import QImage, QImageWriter, QPainter
from PySide6.QtSvg import QSvgRenderer

from kxen_desktop.assets import resource

SVG = resource("kxen-desktop.svg")
_ICO_SIZES = (16, 24, 32, 48, 64, 256)
_ICNS_SIZES = {b"ic11": 32, b"ic12": 64, b"ic07": 128, b"ic08": 256, b"ic09": 512, b"ic10": 1024}


def png(size: int, margin: float = 0) -> bytes:
    image = QImage(size, size, QImage.Format.Format_ARGB32_Premultiplied)
    image.fill(Qt.GlobalColor.transparent)
    inset = size * margin
    with QPainter(image) as painter:
        area = image.rect().toRectF().adjusted(inset, inset, -inset, -inset)
        QSvgRenderer(str(SVG)).render(painter, area)
    buffer = QBuffer()
    QImageWriter(buffer, b"png").write(image)
    return bytes(buffer.data().data())


def installer_panel(path: Path) -> None:
    """The picture beside the Windows installer's first and last pages, at twice its size."""
    image = QImage(328, 628, QImage.Format.Format_RGB888)
    image.fill("#eeeefc")
    with QPainter(image) as painter:
        painter.drawImage(74, 90, QImage.fromData(png(180)))
    image.save(str(path))


def ico() -> bytes:
    directory, images = struct.pack("<3H", 0, 1, len(_ICO_SIZES)), b""
    for size in _ICO_SIZES:
        image, offset = png(size), 6 + 16 * len(_ICO_SIZES) + len(images)
        directory += struct.pack("<4B2H2I", size % 256, size % 256, 0, 0, 1, 32, len(image), offset)
        images += image
    return directory + images


def icns() -> bytes:
    def chunk(kind: bytes, content: bytes) -> bytes:
        return kind + struct.pack(">I", len(content) + 8) + content

    # Icons in the Dock keep a margin.
    return chunk(b"icns", b"".join(chunk(it, png(size, 0.055)) for it, size in _ICNS_SIZES.items()))
