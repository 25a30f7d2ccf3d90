"""Output that is too long for a result waits in a file, which the model can page through.

The files have no name on disk, so they go when the app does, however it ends.
"""

import re
import tempfile
import threading
from contextlib import suppress
from typing import IO
from uuid import uuid4

from kxen_desktop.store.base.errors import Invalid

PREFIX = "output:"
NAME = re.compile(PREFIX + "[0-9a-f]{8}")
MOST_BYTES = 10 * 2**20
_MOST_KEPT = 40


class LongOutput:
    def __init__(self) -> None:
        self.name = PREFIX + uuid4().hex[:8]
        self.is_whole = True
        self._guard, self._size = threading.Lock(), 0
        self._file: IO[bytes] = tempfile.SpooledTemporaryFile(2**16)  # noqa: SIM115 (`close` does)

    def add(self, data: bytes) -> None:
        with self._guard:
            fitting = data[: MOST_BYTES - self._size] * self.is_whole
            self.is_whole = False
            with suppress(OSError, ValueError):  # A full disk must not stop the command.
                self._file.seek(self._size)
                self._size += self._file.write(fitting)
                self.is_whole = len(fitting) == len(data)

    def read(self) -> bytes:
        with self._guard:
            self._file.seek(0)
            return self._file.read(self._size)

    def close(self) -> None:
        with self._guard, suppress(OSError):
            self._file.close()


class LongOutputs:
    def __init__(self) -> None:
        self._guard = threading.Lock()
        self._kept: dict[tuple[str, str], LongOutput] = {}

    def keep(self, session_id: str, output: LongOutput) -> str:
        """Return the line that tells the model where it is."""
        with self._guard:
            self._kept[session_id, output.name] = output
            for key in list(self._kept)[:-_MOST_KEPT]:
                self._kept.pop(key).close()
        part = "All of it" if output.is_whole else "Its start"
        return f'({part} is kept. Give the path "{output.name}" to read or grep.)'

    def keep_text(self, session_id: str, text: str) -> str:
        (output := LongOutput()).add(text.encode(errors="replace"))
        return self.keep(session_id, output)

    def read(self, session_id: str, name: str) -> bytes:
        with self._guard:
            if output := self._kept.get((session_id, name)):
                return output.read()
        raise Invalid(f"{name} is no longer kept.")
