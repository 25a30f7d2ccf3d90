"""Decoding stored images, on a worker."""

import base64

from PySide6.QtCore import QBuffer, QByteArray, QSize, Qt
from PySide6.QtGui import QImage, QImageReader

# The bytes choose the decoder, not the stored type. SVG is left out: it can name files to load.
_SIGNATURES = {b"\x89PNG": b"png", b"\xff\xd8": b"jpeg", b"GIF8": b"gif", b"RIFF": b"webp"}


def decode_picture(data: str, within: QSize) -> QImage | None:
    try:
        content = base64.b64decode(data)
    except ValueError:
        return None
    kind = next((kind for start, kind in _SIGNATURES.items() if content.startswith(start)), None)
    if kind is None:
        return None
    buffer = QBuffer()
    buffer.setData(QByteArray(content))
    reader = QImageReader(buffer, kind)
    reader.setAutoDetectImageFormat(False)
    reader.setAutoTransform(True)
    image = reader.read()
    if image.isNull():
        return None
    if image.width() > within.width() or image.height() > within.height():
        smooth = Qt.TransformationMode.SmoothTransformation
        return image.scaled(within, Qt.AspectRatioMode.KeepAspectRatio, smooth)
    return image
