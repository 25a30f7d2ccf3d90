"""A PDF reaches a model as the text of each page, and as an image of each page that has none."""

import base64
import json
from dataclasses import asdict
from typing import Any

from kxen_desktop.cancel import CancelToken
from kxen_desktop.disk.own_child import OwnChild
from kxen_desktop.frozen import frozen
from kxen_desktop.language import tr
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.base.text import well_formed
from kxen_desktop.store.sessions.results import InlineImage
from kxen_desktop.tools.media.images import fit_image

_CHILD = OwnChild("kxen_desktop.tools.media.pdf_child", "--read-pdf")
PDF_SECONDS = 30.0
_LONGEST_PAGE = 200_000
_SHOWN, _NOT_SHOWN = "(This page is given as an image.)", "(This page's image is left out.)"


@frozen
class PagesWanted:
    """This record says which pages are wanted.

    The defaults are the limits of a document that goes with a message.
    """

    first: int = 1
    pages: int = 100
    characters: int = 200_000
    images: int = 8
    as_images: bool = False  # Pages that have text are drawn too.


@frozen
class PdfExcerpt:
    text: str
    images: tuple[InlineImage, ...]
    is_whole: bool


def read_pdf(content: bytes, wanted: PagesWanted, cancel: CancelToken) -> PdfExcerpt:
    """Raise Invalid with the cause, as a clause, if the file cannot be read."""
    answer = _ask_child(content, wanted, cancel) if b"%PDF-" in content[:2048] else {}
    if answer.get("is_encrypted"):
        raise Invalid(tr("it is encrypted, and needs a password"))
    if "count" not in answer:
        raise Invalid(tr("it is damaged, or not a PDF"))
    count, pages = answer["count"], answer["pages"]
    if not pages:
        return PdfExcerpt(f"(the PDF has {count} pages)", (), is_whole=False)  # English
    pieces = [
        f"--- page {number} of {count} ---\n{_described(page)}"  # English
        for number, page in enumerate(pages, wanted.first)
    ]
    if len(pages) < count:
        last = wanted.first + len(pages) - 1
        pieces.append(f"(pages {wanted.first} to {last} of {count})")  # English
    images = [fit_image(base64.b64decode(it["image"])) for it in pages if it.get("image")]
    is_whole = len(pages) == count and len(images) == sum(it.get("is_picture", 0) for it in pages)
    return PdfExcerpt(well_formed("\n\n".join(pieces)), tuple(images), is_whole)


def _described(page: dict[str, Any]) -> str:
    if page.get("is_damaged"):
        return "(This page is damaged.)"  # English
    text: str = page["text"].replace("\0", "")
    if len(text) > _LONGEST_PAGE:
        text = f"{text[:_LONGEST_PAGE]}\n(The rest of this page is left out.)"  # English
    if page["is_picture"]:
        return f"{text}\n{_SHOWN if page['image'] else _NOT_SHOWN}".lstrip()
    return text or "(This page is blank.)"  # English


def _ask_child(content: bytes, wanted: PagesWanted, cancel: CancelToken) -> dict[str, Any]:
    question = json.dumps(asdict(wanted)).encode() + b"\n" + content
    try:
        output = _CHILD.ask(question, PDF_SECONDS, cancel)
    except TimeoutError:
        cause = tr("reading it took more than {seconds:g} seconds", seconds=PDF_SECONDS)
        raise Invalid(cause) from None
    if output is None:
        raise Invalid(tr("the PDF reader failed on it"))
    answer: dict[str, Any] = json.loads(output)
    return answer
