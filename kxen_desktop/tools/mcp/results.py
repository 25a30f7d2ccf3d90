"""An MCP server's answer becomes one of our typed results. Images and PDFs make it block."""

import base64
import json
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import mcp_types as types

from kxen_desktop.cancel import CancelToken
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.sessions.results import CallResult, CallStatus, InlineImage
from kxen_desktop.tools.media.images import fit_image
from kxen_desktop.tools.media.pdf import PagesWanted, read_pdf

_MOST_IMAGES = 4


def result_of(answer: types.CallToolResult) -> CallResult:
    result, structured = result_of_contents(answer.content), answer.structured_content
    text = result.text or ("" if structured is None else json.dumps(structured, ensure_ascii=False))
    status = CallStatus.FAILED if answer.is_error else CallStatus.OK
    return CallResult(text, status, result.attachments)


def result_of_contents(blocks: Iterable[Any]) -> CallResult:
    """Each block is a text, a block of content, or the contents of a resource."""
    pieces: list[str] = []
    images: list[InlineImage] = []
    for block in blocks:
        piece = _understood(block, _MOST_IMAGES - len(images))
        pieces.append(piece.text)
        images += piece.attachments
    return CallResult("\n".join(pieces), attachments=tuple(images))


def _understood(block: Any, room_for_images: int) -> CallResult:
    source = getattr(block, "resource", block)
    if isinstance(text := getattr(source, "text", source), str):
        return CallResult(text)
    kind = (getattr(source, "mime_type", None) or "").lower()
    if data := getattr(source, "blob", None) or getattr(source, "data", None):
        with suppress(Invalid, ValueError):
            content = base64.b64decode(data)
            if kind.startswith("image/") and room_for_images:
                return CallResult("[image]", attachments=(fit_image(content),))
            if kind == "application/pdf":
                excerpt = read_pdf(content, PagesWanted(images=room_for_images), CancelToken())
                return CallResult(excerpt.text, attachments=excerpt.images)
            if kind.startswith("text/"):
                return CallResult(content.decode())
    named = f"{getattr(block, 'type', 'resource')} {getattr(source, 'uri', '')}".strip()
    return CallResult(
        f"[{named}]" if isinstance(block, types.ResourceLink) else f"[{named}, left out]"
    )
