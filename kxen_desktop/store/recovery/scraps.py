"""This module finds the whole messages in text that is not a valid log."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from kxen_desktop.language import tr
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.base.json_read import parse_record, validate_record
from kxen_desktop.store.base.json_write import compact
from kxen_desktop.store.base.text import well_formed
from kxen_desktop.store.sessions.records import Message

_START = re.compile(r'\{\s*"(?:id|session_id|role|parts|created_at)"\s*:')
_DECODER = json.JSONDecoder(strict=False)


def messages_in(text: str) -> Iterator[Message | None]:
    """Yield the messages in order, with None wherever something had to be left out."""
    end = 0
    for start in _START.finditer(text):
        if start.start() < end:
            continue
        with suppress(ValueError, RecursionError, Invalid):
            fields, stop = _DECODER.raw_decode(text, start.start())
            message, is_whole = _readable_part(fields)
            if _is_content(text[end : start.start()]):
                yield None
            end = stop
            yield from [message] if is_whole else [message, None]
    if _is_content(text[end:]):
        yield None


def _is_content(text: str) -> bool:
    return bool(text.strip("\ufeff \t\r\n"))


def _readable_part(fields: dict[str, Any]) -> tuple[Message, bool]:
    """Return what can be read of a message.

    A part that the format does not allow costs that part only.
    """
    parts = fields.get("parts")
    if not isinstance(parts, list):
        raise Invalid(tr("it is not a message"))
    for part in parts:
        if isinstance(part, dict) and part.get("type") == "tool_call" and part.get("input") is None:
            part["input"] = ""
    kept = [part for part in parts if _is_valid(fields | {"parts": [part]})]
    text = well_formed(json.dumps(fields | {"parts": kept}, ensure_ascii=False))
    message = parse_record(Message, text.encode())
    compact(message)  # Raises for what cannot be stored.
    return message, len(kept) == len(parts)


def _is_valid(fields: dict[str, Any]) -> bool:
    with suppress(Invalid):
        validate_record(Message, fields)
        return True
    return False
