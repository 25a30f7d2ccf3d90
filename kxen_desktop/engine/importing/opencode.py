"""This module reads opencode's history from its SQLite file, and writes nothing there."""

import json
import re
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from kxen_desktop.engine.importing.spool import digest
from kxen_desktop.engine.importing.transcript import (
    ImportedEntry,
    ModelCall,
    Transcript,
    as_title,
    model_ref,
)
from kxen_desktop.language import tr
from kxen_desktop.providers.loose_json import pick, pick_count, pick_list, pick_text
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.base.records import ModelRef
from kxen_desktop.store.sessions.endings import Ending, Outcome

# A session's own time is not moved by each step, so its newest message and part are looked at too.
_SESSIONS = """
SELECT id, parent_id, directory, title, time_created, time_updated,
  (SELECT id || ' ' || time_updated FROM message WHERE session_id = session.id
    ORDER BY time_created DESC, id DESC LIMIT 1),
  (SELECT id || ' ' || time_updated FROM part WHERE session_id = session.id
    ORDER BY rowid DESC LIMIT 1),
  (SELECT count(*) FROM part WHERE session_id = session.id)
FROM session"""  # English
_SESSION = "SELECT parent_id, directory, title, time_created FROM session WHERE id = ?"  # English
_MESSAGES = (
    "SELECT id, time_created, data FROM message WHERE session_id = ? ORDER BY time_created, id"
)
_PARTS = "SELECT data FROM part WHERE message_id = ? ORDER BY id"
_OLDER_TIMES = """
SELECT time_created FROM message
WHERE session_id IN (SELECT id FROM session WHERE time_created < ?)"""
_NO_TITLE = re.compile(r"(New|Child) session - \d{4}-")
_DATA_URL = re.compile(r"data:([\w.+/-]+);base64,")
_BUSY_SECONDS, _LATEST_MS = 2, 2**45


class OpencodeSession(NamedTuple):
    id: str
    parent: str
    directory: str
    title: str
    created_at: int
    updated_at: int
    parts: int
    mark: str  # It changes when the session does.


def opencode_sessions(path: Path) -> list[OpencodeSession]:
    with _reading(path) as database:
        return [_session(row) for row in database.execute(_SESSIONS)]


def _session(row: tuple[Any, ...]) -> OpencodeSession:
    session_id, parent, directory, title = (str(it or "") for it in row[:4])
    created_at, updated_at = _time(row[4]), _time(row[5])
    return OpencodeSession(
        session_id, parent, directory, title, created_at, updated_at, row[8], digest(str(row))
    )


def read_opencode(
    path: Path, session_id: str, transcript: Transcript, step: Callable[[], object]
) -> None:
    transcript.is_recognised, transcript.id = True, session_id
    with _reading(path) as database:
        database.execute("BEGIN")  # All is read as of one moment.
        if (row := database.execute(_SESSION, [session_id]).fetchone()) is None:
            return
        parent, transcript.directory, title = (str(it or "") for it in row[:3])
        transcript.is_sub_agent, transcript.started_by = bool(parent), parent
        transcript.title = "" if _NO_TITLE.match(title) else as_title(title)
        messages = database.execute(_MESSAGES, [session_id]).fetchall()
        copied = _copied_times(database, [it[1] for it in messages], _time(row[3]))
        for number, (message_id, at, data) in enumerate(messages, 1):
            step()
            transcript.note_time(_time(at))
            parts = [_parsed(it) for (it,) in database.execute(_PARTS, [message_id])]
            message = _parsed(data)
            _take_message(transcript, str(message_id), message, parts, number == len(messages))
            if at not in copied:
                _count(transcript, str(message_id), message)


@contextmanager
def _reading(path: Path) -> Iterator[sqlite3.Connection]:
    """With no log beside it, even a reader would make files there, unless told nothing changes."""
    how = "mode=ro" if path.with_name(f"{path.name}-wal").exists() else "mode=ro&immutable=1"
    try:
        address = f"{path.absolute().as_uri()}?{how}"
        with closing(sqlite3.connect(address, uri=True, timeout=_BUSY_SECONDS)) as database:
            database.text_factory = lambda it: it.decode(errors="replace")
            yield database
    except sqlite3.Error as error:
        raise Invalid(
            tr("it cannot be read as opencode's database: {cause}", cause=error)
        ) from None


def _copied_times(database: sqlite3.Connection, times: list[Any], created_at: int) -> set[Any]:
    """A fork copies messages with their times and their tokens, which must not count again."""
    if earlier := {it for it in times if _time(it) < created_at}:
        return earlier & {it for (it,) in database.execute(_OLDER_TIMES, [created_at])}
    return set()


def _take_message(
    transcript: Transcript, message_id: str, message: Any, parts: list[Any], is_last: bool
) -> None:
    key, role = digest("opencode", message_id), pick_text(message, "role")
    if role == "user":
        transcript.tip = transcript.add_entry(key, "user", transcript.tip)
        for part in parts:
            _take_users_part(transcript, transcript.tip, part)
    elif role == "assistant":
        is_being_written = is_last and not pick(message, "time", "completed")
        if pick(message, "summary") is True and not pick(message, "error"):
            summary = "\n\n".join(
                pick_text(it, "text") for it in parts if pick(it, "type") == "text"
            )
            transcript.tip = transcript.add_summary(
                key, transcript.tip, summary * (not is_being_written)
            )
            return
        transcript.tip = transcript.add_entry(key, "assistant", transcript.tip, _model(message))
        for part in parts:
            if is_being_written and pick(part, "time", "start") and not pick(part, "time", "end"):
                break  # Its text is still growing.
            _take_replys_part(transcript, transcript.tip, part)
        if error := pick(message, "error"):
            cause = pick_text(error, "data", "message") or pick_text(error, "name")
            was_stopped = pick_text(error, "name") == "MessageAbortedError"
            ending = Ending(Outcome.INTERRUPTED) if was_stopped else Ending(Outcome.FAILED, cause)
            transcript.tip = transcript.add_ending(digest(key), transcript.tip, ending)


def _take_users_part(transcript: Transcript, entry: ImportedEntry, part: Any) -> None:
    if pick(part, "synthetic") is True:
        transcript.add_context(entry, pick_text(part, "text"))
    elif pick(part, "type") in ("text", "subtask"):
        transcript.add_text(entry, pick_text(part, "text") or pick_text(part, "prompt"))
    else:
        _take_file(transcript, entry, part)


def _take_replys_part(transcript: Transcript, entry: ImportedEntry, part: Any) -> None:
    kind, state = pick_text(part, "type"), pick(part, "state")
    status = pick_text(state, "status")
    if kind in ("text", "reasoning"):
        transcript.add_text(entry, pick_text(part, "text"), kind)
    elif kind == "tool" and status != "pending":
        call_id = pick_text(part, "callID")
        transcript.add_call(entry, call_id, pick_text(part, "tool"), pick(state, "input"))
        if status in ("completed", "error"):
            output = pick_text(state, "output") or pick_text(state, "error")
            transcript.add_result(call_id, output, failed=status == "error")
        for attachment in pick_list(state, "attachments"):
            _take_file(transcript, entry, attachment)


def _take_file(transcript: Transcript, entry: ImportedEntry, part: Any) -> None:
    if found := _DATA_URL.match(url := pick_text(part, "url")):
        if found[1] == "application/pdf":
            transcript.add_document(entry, pick_text(part, "filename"), url[found.end() :])
        else:
            transcript.add_image(entry, found[1], url[found.end() :])


def _count(transcript: Transcript, message_id: str, message: Any) -> None:
    tokens = pick(message, "tokens")
    read, written = (pick_count(tokens, "cache", it) for it in ("read", "write"))
    sent, output = pick_count(tokens, "input") + read + written, pick_count(tokens, "output")
    # Some versions count reasoning within the output. The total tells.
    if pick_count(tokens, "total") != sent + output:
        output += pick_count(tokens, "reasoning")
    model = _model(message) or ModelRef(provider="opencode", model="")
    transcript.calls[f"opencode {message_id}"] = ModelCall(
        transcript.at, model, sent, read, written, output
    )


def _model(message: Any) -> ModelRef | None:
    return model_ref(pick_text(message, "providerID"), pick_text(message, "modelID"))


def _time(value: Any) -> int:
    return value if isinstance(value, int) and 0 <= value < _LATEST_MS else 0


def _parsed(data: Any) -> Any:
    with suppress(ValueError, TypeError, RecursionError):
        return json.loads(data)
    return None
