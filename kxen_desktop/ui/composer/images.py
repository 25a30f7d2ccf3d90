"""A pasted image is pixels, which become the bytes of a file here, on a worker."""

from PySide6.QtCore import QBuffer, QIODevice
from PySide6.QtGui import QImage, QImageWriter


def as_png(image: QImage) -> bytes:
    """Return the image as PNG bytes, which are empty for an empty image."""
    buffer = QBuffer()
    buffer.open(QIODevice.OpenModeFlag.WriteOnly)
    writer = QImageWriter(buffer, b"png")
    writer.write(image)
    del writer  # It must not outlive its buffer.
    return bytes(buffer.data().data())
