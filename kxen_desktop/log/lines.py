"""This module words the log's lines. Only those marked DEBUG may hold what anyone wrote."""

import logging
import re
from collections.abc import Iterator
from datetime import datetime
from traceback import format_exception, walk_tb

from kxen_desktop.frozen import frozen
from kxen_desktop.log.masking import MASK

_ENCODED_FILE = re.compile(r"[A-Za-z0-9+/]{2000,}")


@frozen
class LoggedError:
    """A LoggedError holds no frame, so the writing thread is never the last to hold a widget."""

    kind: str
    places: tuple[str, ...]
    words: str


def chain_of(error: BaseException | None) -> list[LoggedError]:
    """Return the error first, then its causes. No source file is read."""
    seen: list[BaseException] = []
    while error is not None and not any(error is it for it in seen):
        seen.append(error)
        error = error.__cause__ or (None if error.__suppress_context__ else error.__context__)
    return [LoggedError(_kind_of(it), tuple(_places_of(it)), str(it)) for it in seen]


def described(error: BaseException) -> str:
    """Return the whole traceback, for the screen. Masking it reads the disk."""
    MASK.refresh()
    return MASK.apply("".join(format_exception(error)))


class LineFormatter(logging.Formatter):
    """This formatter begins every line with its time and level.

    No text can then pass for another level's.
    """

    def __init__(self, *, debug: bool) -> None:
        super().__init__()
        self._debug = debug

    def format(self, record: logging.LogRecord) -> str:
        if self._debug:
            MASK.refresh()
        when = datetime.fromtimestamp(record.created).astimezone().isoformat("T", "milliseconds")
        source = f"[{record.process}] {record.name.removeprefix('kxen_desktop.')}"
        return "\n".join(
            f"{when} {level} {source}: {line}"
            for level, text in self._parts(record)
            for line in _ENCODED_FILE.sub("[data left out]", MASK.apply(text)).splitlines()
            if line
        )

    def _parts(self, record: logging.LogRecord) -> Iterator[tuple[str, str]]:
        yield record.levelname, record.getMessage()
        for depth, error in enumerate(vars(record)["errors"]):
            yield record.levelname, f"  {'caused by ' * bool(depth)}{error.kind}"
            if record.levelno >= logging.ERROR:
                yield record.levelname, "\n".join(error.places)
            if self._debug:
                yield "DEBUG", f"  {error.words}"


def _kind_of(error: BaseException) -> str:
    number = error.errno if isinstance(error, OSError) else None
    return type(error).__name__ + (f" (errno {number})" if isinstance(number, int) else "")


def _places_of(error: BaseException) -> Iterator[str]:
    for frame, line in walk_tb(error.__traceback__):
        yield f'    File "{frame.f_code.co_filename}", line {line}, in {frame.f_code.co_name}'
