"""An MCP server's answer becomes one of our typed results."""

import json
import re

import mcp_types as types

from kxen_desktop.store.sessions.results import CallResult, CallStatus, InlineImage

_IMAGE_TYPES = ("image/png", "image/jpeg", "image/gif", "image/webp")
_MOST_IMAGES, _LARGEST_IMAGE = 4, 2_800_000  # In base64: 2 MB, as for an attachment.
_BASE64 = re.compile(r"[A-Za-z0-9+/]+={,2}")


def result_of(answer: types.CallToolResult) -> CallResult:
    pieces: list[str] = []
    images: list[InlineImage] = []
    for block in answer.content:
        if len(images) < _MOST_IMAGES and (image := _as_image(block)):
            images.append(image)
            pieces.append("[image]")
            continue
        source = getattr(block, "resource", block)
        left_out = f"[{block.type} {getattr(source, 'uri', '')}]".replace(" ]", ", left out]")
        pieces.append(getattr(source, "text", left_out))
    structured = answer.structured_content
    text = "\n".join(pieces) or (
        "" if structured is None else json.dumps(structured, ensure_ascii=False)
    )
    return CallResult(text, CallStatus.FAILED if answer.is_error else CallStatus.OK, tuple(images))


def _as_image(block: object) -> InlineImage | None:
    if not (isinstance(block, types.ImageContent) and block.mime_type in _IMAGE_TYPES):
        return None
    is_usable = len(block.data) <= _LARGEST_IMAGE and _BASE64.fullmatch(block.data)
    return InlineImage(media_type=block.mime_type, data=block.data) if is_usable else None
