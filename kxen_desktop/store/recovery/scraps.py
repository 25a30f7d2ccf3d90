"""This module finds the whole messages in text that is not a valid log."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import jiter

from kxen_desktop.language import tr
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.base.json_read import parse_record, validate_record
from kxen_desktop.store.base.json_write import compact
from kxen_desktop.store.base.text import well_formed
from kxen_desktop.store.sessions.endings import Ending, Outcome, reply_parts
from kxen_desktop.store.sessions.records import Message, new_message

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


def torn_message(tail: bytes, session_id: str) -> Message | None:
    """Return what can be read of the text of a record that breaks off, as a message of its own."""
    text = tail.partition(b"\0")[0].decode(errors="ignore")
    try:
        fields = jiter.from_json(text.encode(), partial_mode="trailing-strings")
    except ValueError:
        return None
    parts = _parts_with_text(fields)
    said, thought = (
        "\n\n".join(it["text"] for it in parts if it.get("type") == kind)
        for kind in ("text", "reasoning")
    )
    if not (said + thought).strip() or fields.get("role") not in ("user", "assistant"):
        return None
    ending = Ending(
        Outcome.POSSIBLY_INCOMPLETE if fields["role"] == "assistant" else Outcome.COMPLETE
    )
    return new_message(session_id, fields["role"], reply_parts(thought, said, ending))


def _parts_with_text(fields: Any) -> list[dict[str, Any]]:
    parts = fields.get("parts") if isinstance(fields, dict) else None
    objects = [it for it in parts if isinstance(it, dict)] if isinstance(parts, list) else []
    return [it for it in objects if isinstance(it.get("text"), str)]
