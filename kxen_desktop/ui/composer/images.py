"""Making an image fit to send, on a worker."""

import base64

from PySide6.QtCore import QBuffer, QCoreApplication, QIODevice, QSize, Qt
from PySide6.QtGui import QImage, QImageWriter, QPainter

from kxen_desktop.engine.sessions.attachments import NotAttached
from kxen_desktop.store.sessions.drafts import Attachment
from kxen_desktop.store.sessions.results import InlineImage
from kxen_desktop.ui.transcript.pictures import image_kind, read_image

IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".bmp", ".tif", ".tiff")
MOST_FILE_BYTES = 50 * 2**20
# Every provider takes this much, even with several images in one request.
_LARGEST = QSize(2000, 2000)
_MOST_BYTES = 2 * 2**20
_SENDABLE = ("png", "jpeg", "gif", "webp")


def image_from_file(name: str, content: bytes) -> Attachment:
    kind, image = image_kind(content), read_image(content)
    if kind is None or image is None:
        raise NotAttached(
            name,
            QCoreApplication.translate(
                "Files", "it is damaged, too large to open, or not an image"
            ),
        )
    if kind in _SENDABLE and len(content) <= _MOST_BYTES and _fits(image):
        return _attachment(name, kind, content)
    return image_from_pixels(name, image)


def image_from_pixels(name: str, image: QImage) -> Attachment:
    if image.isNull():
        raise NotAttached(name, QCoreApplication.translate("Files", "it is empty"))
    if not _fits(image):
        size = (
            image.size()
            .scaled(_LARGEST, Qt.AspectRatioMode.KeepAspectRatio)
            .expandedTo(QSize(1, 1))
        )
        image = image.scaled(size, mode=Qt.TransformationMode.SmoothTransformation)
    if len(sharp := _encoded(image, "png")) <= _MOST_BYTES:
        return _attachment(name, "png", sharp)
    opaque = QImage(image.size(), QImage.Format.Format_RGB32)
    opaque.fill(Qt.GlobalColor.white)
    with QPainter(opaque) as painter:
        painter.drawImage(opaque.rect(), image)
    for quality in (85, 60, 30):
        if len(small := _encoded(opaque, "jpeg", quality)) <= _MOST_BYTES:
            return _attachment(name, "jpeg", small)
    raise NotAttached(
        name, QCoreApplication.translate("Files", "it cannot be made small enough to send")
    )


def _fits(image: QImage) -> bool:
    return image.size().boundedTo(_LARGEST) == image.size()


def _encoded(image: QImage, kind: str, quality: int = -1) -> bytes:
    buffer = QBuffer()
    buffer.open(QIODevice.OpenModeFlag.WriteOnly)
    writer = QImageWriter(buffer, kind.encode())
    writer.setQuality(quality)
    writer.write(image)
    del writer  # It must not outlive its buffer.
    return bytes(buffer.data().data())


def _attachment(name: str, kind: str, content: bytes) -> Attachment:
    image = InlineImage(media_type=f"image/{kind}", data=base64.b64encode(content).decode())
    return Attachment(name=name, image=image)
