"""This child reads one PDF, since PDFium is not thread-safe and a bad file can hang or crash it.

It imports nothing of ours, so it starts quickly. Its input is a line of JSON and then the file.
"""

import base64
import json
import sys
from io import BytesIO
from typing import Any

import pypdfium2 as pdfium

_LONGEST_SIDE = 1600
_STAMP_CHARACTERS = 60  # A scanner may add a page number or its name as text.


def _is_picture(page: Any, text: str) -> bool:
    if len(text) > _STAMP_CHARACTERS:
        return False
    return any(page.get_objects([pdfium.raw.FPDF_PAGEOBJ_IMAGE] if text else None))


def _rendered(page: Any) -> str:
    image = page.render(scale=_LONGEST_SIDE / max(page.get_size())).to_pil()
    image.convert("RGB").save(buffer := BytesIO(), "JPEG", quality=85)
    return base64.b64encode(buffer.getvalue()).decode()


def _read(content: bytes, wanted: dict[str, int]) -> dict[str, Any]:
    document = pdfium.PdfDocument(content)
    document.init_forms()  # Without it, a picture of a form lacks what was filled in.
    pages: list[dict[str, Any]] = []
    room, images = wanted["characters"], wanted["images"]
    for index in range(len(document))[wanted["first"] - 1 :][: wanted["pages"]]:
        try:
            page = document[index]
            text = page.get_textpage().get_text_bounded().replace("\r\n", "\n").strip()
            is_picture = bool(wanted["as_images"]) or _is_picture(page, text)
            if pages and len(text) > room:
                break
            image = _rendered(page) if is_picture and images else ""
        except (pdfium.PdfiumError, ValueError, ZeroDivisionError):
            pages.append({"is_damaged": True})
            continue
        pages.append({"text": text, "is_picture": is_picture, "image": image})
        room, images = room - len(text), images - bool(image)
    return {"count": len(document), "pages": pages}


def main() -> int:
    with open(0, "rb") as parent, open(1, "w", encoding="ascii") as answer:
        wanted = json.loads(parent.readline())
        try:
            json.dump(_read(parent.read(), wanted), answer)
        except pdfium.PdfiumError as error:
            locks = (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY)
            json.dump({"is_encrypted": error.err_code in locks}, answer)
    return 0


if __name__ == "__main__":
    sys.exit(main())
