"""This module decodes images on a worker."""

import base64

from PySide6.QtCore import QBuffer, QByteArray, QSize, Qt
from PySide6.QtGui import QImage, QImageReader

# The bytes choose the decoder, not a name or type. SVG is left out: it can name files to load.
_SIGNATURES = {
    b"\x89PNG": "png",
    b"\xff\xd8": "jpeg",
    b"GIF8": "gif",
    b"RIFF": "webp",
    b"BM": "bmp",
    b"II*\0": "tiff",
    b"MM\0*": "tiff",
}
_MOST_MEGABYTES = 512  # Decoded: about 11,000 pixels square.


def image_kind(content: bytes) -> str | None:
    return next((kind for start, kind in _SIGNATURES.items() if content.startswith(start)), None)


def read_image(content: bytes) -> QImage | None:
    if (kind := image_kind(content)) is None:
        return None
    buffer = QBuffer()
    buffer.setData(QByteArray(content))
    QImageReader.setAllocationLimit(_MOST_MEGABYTES)
    reader = QImageReader(buffer, kind.encode())
    reader.setAutoDetectImageFormat(False)
    reader.setAutoTransform(True)
    image = reader.read()
    del reader  # It must not outlive its buffer.
    return None if image.isNull() else image


def decode_picture(data: str, within: QSize) -> QImage | None:
    try:
        image = read_image(base64.b64decode(data))
    except ValueError:
        return None
    if image is None or image.size().boundedTo(within) == image.size():
        return image
    size = image.size().scaled(within, Qt.AspectRatioMode.KeepAspectRatio).expandedTo(QSize(1, 1))
    return image.scaled(size, mode=Qt.TransformationMode.SmoothTransformation)
