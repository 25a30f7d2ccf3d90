"""This module reads a message log by offset.

One validator serves appending, loading and inspecting.
"""

import hashlib
from array import array
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from kxen_desktop.disk.errors import KxenError, describe
from kxen_desktop.disk.filesystem import FileSystem, Stamp
from kxen_desktop.disk.lines import bounded_lines
from kxen_desktop.frozen import frozen
from kxen_desktop.language import tr
from kxen_desktop.store.base.errors import Damaged, Invalid
from kxen_desktop.store.base.json_read import parse_record
from kxen_desktop.store.base.json_write import Fields, compact
from kxen_desktop.store.sessions.records import Message

MOST_LINE_BYTES = 128 * 2**20

_SCAN_TRIES = 4
_NEWEST_MESSAGES, _NEWEST_BYTES = 16, 2**16


@frozen
class Gap:
    """A Gap is a line that holds no valid message."""

    line: int  # From 1.
    reason: str


class LogChanged(KxenError):
    def __init__(self, path: Path) -> None:
        super().__init__(tr("{name} changed while it was being read. Try again.", name=path.name))


@dataclass
class LogIndex:
    """A LogIndex says where each line lies.

    It is trusted while the file keeps `stamp`, and is only ever extended.
    """

    path: Path
    stamp: Stamp | None
    bounds: "array[int]" = field(default_factory=lambda: array("Q", [0]))
    rows: dict[str, int] = field(default_factory=dict)  # By message id.
    gaps: dict[int, Gap] = field(default_factory=dict)  # By row.
    unterminated: bool = False  # The last line has no line feed.

    def __len__(self) -> int:
        return len(self.bounds) - 1

    @property
    def problem(self) -> str | None:
        first = next(iter(self.gaps.values()), None)
        if self.unterminated and (first is None or first.line == len(self)):
            return tr("the last message was only partly saved")
        return (
            tr("line {line} is damaged: {reason}", line=first.line, reason=first.reason)
            if first
            else None
        )

    def add(self, message_id: str, size: int) -> None:
        self.rows[message_id] = len(self)
        self.bounds.append(self.bounds[-1] + size)

    def add_gap(self, reason: str, size: int) -> None:
        self.gaps[len(self)] = Gap(len(self) + 1, reason)
        self.bounds.append(self.bounds[-1] + size)


def encode_line(message: Message) -> bytes:
    return compact(message) + b"\n"


def check_line(line: bytes, session_id: str, earlier_ids: dict[str, int]) -> Message:
    if len(line) > MOST_LINE_BYTES:
        raise Invalid(tr("the message is larger than the limit of 128 MB"))
    message = parse_record(Message, line)
    if message.session_id != session_id:
        raise Invalid(
            tr("the message belongs to session {session_id}", session_id=message.session_id)
        )
    if message.id in earlier_ids:
        raise Invalid(tr("the message id {id} is used twice", id=message.id))
    return message


def scan(
    fs: FileSystem, path: Path, session_id: str, on_line: Callable[[int], None] | None = None
) -> LogIndex:
    """Validate every line and keep none. Takes no lock, so it can never make a write fail."""
    try:
        for _ in range(_SCAN_TRIES):
            index = _scan_once(fs, path, session_id, on_line)
            # Damage in a file that moved meanwhile may be an append caught half-way.
            if index.problem is None or fs.stamp(path) == index.stamp:
                return index
    except OSError as error:
        raise Damaged(path, describe(error)) from error
    raise LogChanged(path)


def _scan_once(
    fs: FileSystem, path: Path, session_id: str, on_line: Callable[[int], None] | None
) -> LogIndex:
    index = LogIndex(path, fs.stamp(path))
    if index.stamp is None:
        return index
    with fs.open(path) as file:
        for line, size, is_ended in bounded_lines(file, MOST_LINE_BYTES, b"\n"):
            if on_line:
                on_line(size)
            try:
                index.add(check_line(line, session_id, index.rows).id, size)
            except Invalid as error:
                reason = str(error).replace("at line 1 column", "at column")  # English
                index.add_gap(reason, size)
            if not is_ended:
                index.unterminated = True
                break
    return index


def read_rows(fs: FileSystem, index: LogIndex, start: int, stop: int) -> Iterator[Message | Gap]:
    stop = min(stop, len(index))
    if start >= stop:
        return
    try:
        with fs.open(index.path) as file:
            file.seek(index.bounds[start])
            for row in range(start, stop):
                line = file.read(index.bounds[row + 1] - index.bounds[row])
                yield index.gaps.get(row) or _indexed_message(index, row, line)
    except OSError as error:
        raise Damaged(index.path, describe(error)) from error


def read_newest(fs: FileSystem, path: Path, session_id: str) -> list[Message]:
    """Read the newest messages from the end, only as far back as the lines are sound."""
    with fs.open(path) as file:
        size, wanted, lines = file.seek(0, 2), _NEWEST_BYTES, list[bytes]()
        while not lines and wanted < 4 * min(size, MOST_LINE_BYTES):
            file.seek(max(size - wanted, 0))
            lines, wanted = file.read(wanted).split(b"\n")[1:-1], wanted * 4
    newest: list[Message] = []
    with suppress(Invalid):
        for line in reversed(lines[-_NEWEST_MESSAGES:]):
            newest.insert(0, check_line(line, session_id, {}))
    return newest


def read_line(fs: FileSystem, index: LogIndex, row: int) -> bytes:
    try:
        with fs.open(index.path) as file:
            file.seek(index.bounds[row])
            return file.read(index.bounds[row + 1] - index.bounds[row])
    except OSError as error:
        raise Damaged(index.path, describe(error)) from error


def _indexed_message(index: LogIndex, row: int, line: bytes) -> Message:
    try:
        message = parse_record(Message, line)
    except Invalid:
        raise LogChanged(index.path) from None
    if index.rows.get(message.id) != row:
        raise LogChanged(index.path)
    return message


def canonical(message: Message) -> bytes:
    """Return the bytes by which kxen compares and hashes a message."""
    return compact(message, Fields.KNOWN)


def cursor_of(messages: Iterable[Message]) -> str:
    digest = hashlib.sha256()
    for message in messages:
        data = canonical(message)
        digest.update(len(data).to_bytes(8, "little"))
        digest.update(data)
    return f"sha256:{digest.hexdigest()}"
