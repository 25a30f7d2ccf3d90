"""A bookmark keeps a transcript as far as it was read, so that only its new lines are read next."""

from dataclasses import dataclass
from pathlib import Path
from typing import IO

from kxen_desktop.disk.filesystem import FileSystem
from kxen_desktop.engine.importing.claude_code import ClaudeReader
from kxen_desktop.engine.importing.codex import CodexReader
from kxen_desktop.engine.importing.transcript import Transcript
from kxen_desktop.store.base.text import encoding_of

_MOST_KEPT, _SAMPLE_BYTES = 8, 4096


@dataclass
class Reading:
    spool: IO[bytes]
    transcript: Transcript
    reader: ClaudeReader | CodexReader
    end: int = 0  # In bytes.


class Bookmarks:
    def __init__(self, fs: FileSystem, most: int = _MOST_KEPT) -> None:
        self._fs, self._most = fs, most
        self._kept: dict[Path, tuple[Reading, bytes]] = {}

    def take(self, path: Path) -> Reading | None:
        """Return the file's reading, if the file has only grown since."""
        reading, sample = self._kept.pop(path, (None, b""))
        if reading and self._sample(path, reading.end) != sample:
            reading.spool.close()
            return None
        return reading

    def keep(self, path: Path, reading: Reading, *, can_go_on: bool) -> None:
        sample = self._sample(path, reading.end) if can_go_on and self._most else b""
        if sample.endswith(b"\n") and path.suffix == ".jsonl" and "8" in encoding_of(sample[:3]):
            self._kept[path] = reading, sample
        else:
            reading.spool.close()
        while len(self._kept) > self._most:
            self._kept.pop(next(iter(self._kept)))[0].spool.close()

    def close(self) -> None:
        while self._kept:
            self._kept.popitem()[1][0].spool.close()

    def _sample(self, path: Path, end: int) -> bytes:
        """Return the file's first bytes, and those before `end`."""
        try:
            with self._fs.open(path) as file:
                first = file.read(size := min(end, _SAMPLE_BYTES))
                file.seek(end - size)
                return first + file.read(size)
        except OSError:
            return b""
