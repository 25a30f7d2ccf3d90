"""The log's files are private, rotate, and are shared by every process of one user."""

import logging
import os
from contextlib import suppress
from io import TextIOWrapper
from logging.handlers import RotatingFileHandler
from pathlib import Path

import platformdirs
from filelock import FileLock

from kxen_desktop.disk.filesystem import PRIVATE_FILE, PRIVATE_FOLDER

MOST_BYTES = 2_000_000
_OLDER_FILES = 4
_LOCK_SECONDS = 1


def log_path() -> Path:
    chosen = os.environ.get("KXEN_LOG_DIR")
    folder = Path(chosen or platformdirs.user_log_dir("kxen-desktop", appauthor=False))
    return folder.absolute() / "kxen.log"


def logged_lines(*levels: str) -> list[str]:
    """Return the lines of these levels from the two newest files, oldest first."""
    lines = []
    for path in (Path(f"{log_path()}.1"), log_path()):
        with suppress(OSError):
            lines += path.read_text("utf-8", "replace").splitlines()
    return [line for line in lines if any(word in levels for word in line.split(" ", 2)[1:2])]


class LogFile(RotatingFileHandler):
    """A LogFile is open only under the lock, so any process can rotate it, on Windows too."""

    def __init__(self, path: Path) -> None:
        super().__init__(path, maxBytes=MOST_BYTES, backupCount=_OLDER_FILES, delay=True)
        self.is_writable = True
        self._path = path
        self._turn = FileLock(path.with_suffix(".lock"), _LOCK_SECONDS, PRIVATE_FILE)

    def emit(self, record: logging.LogRecord) -> None:
        # An error that escaped would end the writing thread.
        try:
            text = self.format(record)
            self._path.parent.mkdir(PRIVATE_FOLDER, parents=True, exist_ok=True)
            with self._turn:
                self._append(text)
            self.is_writable = True
        except Exception:  # noqa: BLE001
            self.is_writable = False

    def _append(self, text: str) -> None:
        with suppress(OSError):  # It is new, or a viewer on Windows has it open.
            if self._path.stat().st_size >= self.maxBytes:
                self.doRollover()
        with self._open() as file:
            file.write(text + "\n")

    def _open(self) -> TextIOWrapper:
        return open(
            self._path,
            "a",
            encoding="utf-8",
            errors="backslashreplace",
            opener=lambda path, flags: os.open(path, flags, PRIVATE_FILE),
        )
