"""This module makes a new session from whatever can be read of another.

The other is left untouched.
"""

import hashlib
import io
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from kxen_desktop.disk.errors import describe
from kxen_desktop.language import tr
from kxen_desktop.store.base.errors import Damaged, Invalid
from kxen_desktop.store.base.ids import new_id, now_ms
from kxen_desktop.store.base.json_read import parse_record
from kxen_desktop.store.base.storage import Storage
from kxen_desktop.store.base.text import encoding_of, well_formed
from kxen_desktop.store.recovery.scraps import messages_in
from kxen_desktop.store.sessions import titles
from kxen_desktop.store.sessions.log import canonical, encode_line
from kxen_desktop.store.sessions.records import Message, SessionMeta, TextPart, new_message
from kxen_desktop.store.sessions.store import Sessions


def salvage(
    storage: Storage, sessions: Sessions, session_id: str, meta: Path, log: Path
) -> SessionMeta:
    """Salvage a session.

    `meta` and `log` may lie in a bundle. Each gap is marked by a system message.
    """
    new_session = new_id("ses")

    def copies() -> Iterator[Message]:
        for found in readable_in(storage, log, session_id):
            if isinstance(found, str):
                yield new_message(new_session, "system", [TextPart(text=found)])
            else:
                yield found.model_copy(update={"id": new_id("msg"), "session_id": new_session})

    count = readable = 0
    for found in readable_in(storage, log, session_id):
        count, readable = count + 1, readable + isinstance(found, Message)
    if not readable:
        raise Invalid(
            tr("No message in {name} can be read, so there is nothing to salvage.", name=log.name)
        )
    now, old = now_ms(), _what_is_left_of(storage, meta)
    salvaged = SessionMeta(
        id=new_session,
        title=tr("Salvaged: {title}", title=titles.readable(old.title))
        if old.title
        else tr("Salvaged session"),
        directory=old.directory,
        created_at=now,
        updated_at=now,
        message_revision=count,
        model=old.model,
    )
    return sessions.publish(salvaged, copies(), copied_from=session_id)


def readable_in(storage: Storage, log: Path, session_id: str) -> Iterator[Message | str]:
    """Yield each message that can be read once, and a note in place of what cannot."""
    return _without_repeats(_contents(storage, log, session_id))


def _contents(storage: Storage, log: Path, session_id: str) -> Iterator[Message | str]:
    """Yield the messages, and a note in place of what cannot be read."""
    for first, last, content in _stretches(storage, log):
        where = (
            tr("line {line}", line=first)
            if first == last
            else tr("lines {first} to {last}", first=first, last=last)
        )
        for message in [content] if isinstance(content, Message) else messages_in(content):
            if message is None:
                yield tr(
                    "Something is missing here: {where} of the original could not be read.",
                    where=where,
                )
                continue
            if message.session_id != session_id:
                yield tr(
                    "The next message, from {where} of the original, names another session.",
                    where=where,
                )
            yield message


def _stretches(storage: Storage, log: Path) -> Iterator[tuple[int, int, Message | str]]:
    """Yield each valid line, and each run of others, as an editor may have wrapped a record."""
    run: list[str] = []
    number = 0
    for number, line in enumerate(_lines(storage, log), start=1):
        try:
            message = parse_record(Message, line.encode())
            encode_line(message)
        except Invalid:
            run.append(line)
            continue
        if run:
            yield number - len(run), number - 1, "".join(run)
            run = []
        yield number, number, message
    if run:
        yield number - len(run) + 1, number, "".join(run)


def _lines(storage: Storage, log: Path) -> Iterator[str]:
    try:
        with storage.fs.open(log) as file:
            encoding = encoding_of(file.read(3))
            file.seek(0)
            yield from io.TextIOWrapper(file, encoding, errors="replace", newline="\n")
    except OSError as error:
        raise Damaged(log, describe(error)) from error


def _without_repeats(contents: Iterator[Message | str]) -> Iterator[Message | str]:
    seen: set[bytes] = set()
    for found in contents:
        if isinstance(found, Message):
            digest = hashlib.sha256(canonical(found)).digest()
            if digest in seen:
                continue
            seen.add(digest)
        yield found


def _what_is_left_of(storage: Storage, path: Path) -> SessionMeta:
    text = ""
    with suppress(OSError, Invalid):
        data = storage.fs.read(path)
        text = data.decode(encoding_of(data), "replace")
        return parse_record(SessionMeta, text.encode())
    # A folder that cannot be read is not guessed: a model might be set to work in the wrong one.
    directory = _field(text, "directory") or str(Path.home() / "Salvaged")
    return SessionMeta(
        id="", title=_field(text, "title"), directory=directory, created_at=0, updated_at=0
    )


def _field(text: str, name: str) -> str:
    if found := re.search(rf'"{name}"\s*:\s*("(?:[^"\\]|\\.)*")', text):
        with suppress(ValueError):
            return well_formed(json.loads(found[1]))
    return ""
