"""Every image that goes to a model is checked and scaled here."""

import base64
import zlib
from io import BytesIO
from typing import TYPE_CHECKING

from kxen_desktop.language import tr
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.sessions.results import InlineImage
from kxen_desktop.web import IMPORTING

if TYPE_CHECKING:
    from PIL.Image import Image

IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".bmp", ".tif", ".tiff")
MOST_MEDIA_BYTES = 50 * 2**20
# Every provider takes this much, even with several images in one request.
_LONGEST_SIDE, _MOST_BYTES = 2000, 2 * 2**20
_MOST_PIXELS = 2**27  # That is 512 MB once decoded.
_SENDABLE = ("PNG", "JPEG", "GIF", "WEBP")
_READABLE = (*_SENDABLE, "BMP", "TIFF")  # Some of Pillow's other decoders start programs.
_PNG = b"\x89PNG\r\n\x1a\n"


def fit_image(content: bytes) -> InlineImage:
    """Return the image as it is if every provider takes it, and else a smaller or plainer one."""
    with IMPORTING:
        from PIL import ExifTags, Image, ImageOps

        Image.MAX_IMAGE_PIXELS = None  # It would only warn. The limit is applied below.
        Image.init()
    content = _without_broken_extras(content)
    try:
        image = Image.open(BytesIO(content), formats=_READABLE)
        if image.width * image.height > _MOST_PIXELS:
            raise ValueError(image.size)
        image.load()
        is_plain = image.mode != "CMYK" and not getattr(image, "is_animated", False)
        is_upright = image.getexif().get(ExifTags.Base.Orientation, 1) == 1
        is_small = len(content) <= _MOST_BYTES and max(image.size) <= _LONGEST_SIDE
        if image.format in _SENDABLE and is_plain and is_upright and is_small:
            return _inline(image.format, content)
        ImageOps.exif_transpose(image, in_place=True)
        scaled = _in_eight_bits(image)
        scaled.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE), Image.Resampling.LANCZOS)
    except Exception:  # noqa: BLE001 (each decoder has its own errors for broken data)
        raise Invalid(tr("it is damaged, too large to open, or not an image")) from None
    if len(sharp := _encoded(scaled, "PNG")) <= _MOST_BYTES:
        return _inline("PNG", sharp)
    opaque = Image.new("RGB", scaled.size, "white")
    opaque.paste(scaled, mask=scaled if scaled.mode == "RGBA" else None)
    for quality in (85, 60, 30):
        if len(small := _encoded(opaque, "JPEG", quality=quality)) <= _MOST_BYTES:
            return _inline("JPEG", small)
    raise Invalid(tr("it cannot be made small enough to send"))


def _without_broken_extras(content: bytes) -> bytes:
    """Viewers pass over a PNG's optional chunk with a wrong checksum, but Pillow refuses it."""
    if not content.startswith(_PNG):
        return content
    kept, start = bytearray(_PNG), len(_PNG)
    while start < len(content):
        end = start + 12 + int.from_bytes(content[start : start + 4])
        chunk, start = content[start:end], end
        if not chunk[4:5].islower() or zlib.crc32(chunk[4:-4]) == int.from_bytes(chunk[-4:]):
            kept += chunk
    return bytes(kept)


def _in_eight_bits(image: "Image") -> "Image":
    if image.mode.startswith("I;16"):  # Converting alone would clip it to white.
        image = image.convert("I").point(lambda value: value / 256)
    return image.convert("RGBA" if image.has_transparency_data else "RGB")


def _encoded(image: "Image", kind: str, **options: int) -> bytes:
    image.save(buffer := BytesIO(), kind, icc_profile=None, **options)
    return buffer.getvalue()


def _inline(kind: str, content: bytes) -> InlineImage:
    return InlineImage(media_type=f"image/{kind.lower()}", data=base64.b64encode(content).decode())
