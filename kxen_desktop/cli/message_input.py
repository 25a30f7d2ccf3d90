"""This module reads the JSON lines that `session append` is given."""

from collections.abc import Iterator
from io import BufferedReader
from itertools import chain

from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.base.ids import new_id, now_ms
from kxen_desktop.store.base.json_read import parse_value, validate_record
from kxen_desktop.store.base.records import normalise
from kxen_desktop.store.base.text import decode_text, encoding_of
from kxen_desktop.store.sessions.reader import SessionReader
from kxen_desktop.store.sessions.records import Message


def numbered_lines(source: BufferedReader) -> Iterator[tuple[int, bytes]]:
    """Yield each line that is not blank, with its number, as soon as it has arrived."""
    first = source.readline()
    if encoding_of(first).startswith("utf-16"):  # A file from Windows PowerShell.
        lines = iter(decode_text(first + source.read()).encode().split(b"\n"))
    else:
        lines = chain([first], source)
    for number, line in enumerate(lines, start=1):
        if content := line.removeprefix(b"\xef\xbb\xbf").strip():
            yield number, content


def message_from(line: bytes, session_id: str, sessions: SessionReader) -> Message:
    fields = parse_value(line)
    if not isinstance(fields, dict):
        raise Invalid('expected an object with "role" and "parts"')
    try:
        normalise(fields, depth=1)  # Unknown fields are stored too, and kxen must get past them.
    except ValueError as error:
        raise Invalid(f"the message {error}") from None
    given = {name: value for name, value in fields.items() if value is not None}
    message_id = given.setdefault("id", new_id("msg"))
    if "created_at" not in given:
        # A line that is fed again after a crash is the same message, so it keeps its time.
        stored = sessions.find(session_id, message_id) if isinstance(message_id, str) else None
        given["created_at"] = stored.created_at if stored else now_ms()
    return validate_record(Message, given | {"session_id": session_id})
