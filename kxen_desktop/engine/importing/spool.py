"""This module holds a transcript's text between reading and storing.

One transcript can pass a gigabyte.
"""

import hashlib
import json
import os
from typing import IO, Any, NamedTuple

from kxen_desktop.store.base.text import well_formed


class Spooled(NamedTuple):
    start: int
    size: int
    digest: str


class Spool:
    def __init__(self, file: IO[bytes]) -> None:
        self._file = file

    def put(self, value: object) -> Spooled:
        text = json.dumps(value, ensure_ascii=False)
        try:
            data = text.encode()
        except UnicodeEncodeError:  # Claude Code cuts long text in the middle of an emoji.
            data = well_formed(text).encode()
        start = self._file.seek(0, os.SEEK_END)
        self._file.write(data)
        return Spooled(start, len(data), hashlib.sha256(data).hexdigest()[:16])

    def get(self, spooled: Spooled) -> Any:
        self._file.seek(spooled.start)
        return json.loads(self._file.read(spooled.size))


def digest(*values: object) -> str:
    """Session and message ids are made from these, so the recipe must never change."""
    return hashlib.sha256(json.dumps(values).encode()).hexdigest()[:32]
