"""This module reads the JSON records of another program's transcript.

It copes with the damage that real transcripts have.
"""

import io
import json
import re
import sys
from collections.abc import Callable, Generator
from contextlib import ExitStack, suppress
from datetime import UTC, datetime
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any

from kxen_desktop.disk.filesystem import FileSystem
from kxen_desktop.disk.lines import bounded_lines
from kxen_desktop.language import tr
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.base.text import encoding_of
from kxen_desktop.store.sessions.log import MOST_LINE_BYTES

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

__all__ = ["DAMAGE", "Json", "milliseconds", "read_records", "zstd"]

Json = dict[str, Any]

DAMAGE: Json = {"type": "damage"}  # Stands where something is lost.

_DECODER = json.JSONDecoder()
_BETWEEN = re.compile(r"[\s\0\ufeff]*")
_OBJECT = re.compile(r'\{\s*"')
_MARKS_OF_A_RECORD = ("uuid", "sessionId", "leafUuid", "payload")
_SEARCH_BUDGET = 2**28  # Characters that may be read in looking for the record after a cut.
_DEEPEST = 500  # Well within what Python can write again.
_LATEST_SECOND = 2**35


def read_records(
    fs: FileSystem,
    path: Path,
    on_damage: Callable[[int], object] = lambda _: None,
    on_line: Callable[[int], object] = lambda _: None,
    start: int = 0,
) -> Generator[Json, None, None]:
    """Yield a file's records, from the line at byte `start` on.

    `on_damage` gets the number of each bad line, and `on_line` the bytes read so far.
    """
    with ExitStack() as stack:
        raw = stack.enter_context(fs.open(path))
        file: IO[bytes] = raw
        number = 0
        try:
            if path.suffix == ".zst":
                file = stack.enter_context(zstd.ZstdFile(raw))  # type: ignore[arg-type]
            encoding = encoding_of(file.read(3))
            file.seek(start)
            text = io.TextIOWrapper(file, encoding, "replace")
            stack.callback(text.detach)
            for number, (line, size, _) in enumerate(bounded_lines(text, MOST_LINE_BYTES, "\n"), 1):
                on_line(raw.tell())
                records, is_whole = _records_in(line) if size == len(line) else ([], False)
                if not is_whole:
                    on_damage(number)
                    yield DAMAGE
                yield from records
        except (zstd.ZstdError, EOFError):
            if not number:
                raise Invalid(tr("it cannot be decompressed")) from None
            on_damage(number + 1)


def milliseconds(timestamp: object) -> int | None:
    if isinstance(timestamp, str):
        with suppress(ValueError, OverflowError):
            when = datetime.fromisoformat(timestamp)
            seconds = when.replace(tzinfo=when.tzinfo or UTC).timestamp()
            return round(seconds * 1000) if 86_400 < seconds < _LATEST_SECOND else None
    return None


def _records_in(line: str) -> tuple[list[Json], bool]:
    records: list[Json] = []
    at, is_whole = _past_filler(line, 0), True
    while at < len(line):
        found = _object_at(line, at)
        if found is None:
            is_whole, found = False, _next_record(line, at + 1)
        if found is None:
            break
        records.append(found[0])
        at = found[1]
    return records, is_whole


def _next_record(line: str, start: int) -> tuple[Json, int] | None:
    """Find the next record in a line.

    An object inside the record that was cut does not count, and is known by the comma or bracket
    after it.
    """
    for opening in islice(_OBJECT.finditer(line, start), _SEARCH_BUDGET // len(line)):
        if found := _object_at(line, opening.start()):
            record, end = found
            if line[end : end + 1] in "{" and any(it in record for it in _MARKS_OF_A_RECORD):
                return found
    return None


def _object_at(line: str, at: int) -> tuple[Json, int] | None:
    try:
        value, end = _DECODER.raw_decode(line, at)
    except (ValueError, RecursionError):
        return None
    if line.count("[", at, end) + line.count("{", at, end) > _DEEPEST and _is_too_deep(value):
        return None
    return (value, _past_filler(line, end)) if isinstance(value, dict) else None


def _is_too_deep(value: object) -> bool:
    level = [value]
    for _ in range(_DEEPEST):
        inner = (
            it.values() if isinstance(it, dict) else it
            for it in level
            if isinstance(it, dict | list)
        )
        if not (level := list(chain.from_iterable(inner))):
            return False
    return True


def _past_filler(line: str, at: int) -> int:
    filler = _BETWEEN.match(line, at)
    return filler.end() if filler else at
