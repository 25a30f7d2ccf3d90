"""Unexpected errors, kept for a bug report: `desktop/errors.log`."""

import platform
import threading
import traceback
from datetime import datetime

from kxen_desktop import __version__
from kxen_desktop.disk.durable import before_commit, make_folders
from kxen_desktop.store.base.storage import Storage
from kxen_desktop.store.base.text import well_formed
from kxen_desktop.store.settings.credentials import Credentials

_MAX_BYTES = 1_000_000


class ErrorLog:
    def __init__(self, storage: Storage, credentials: Credentials) -> None:
        self.path = storage.layout.desktop / "errors.log"
        self._fs = storage.fs
        self._credentials = credentials
        self._guard = threading.Lock()

    def describe(self, error: BaseException) -> str:
        """The traceback, with every saved key taken out."""
        return well_formed(self._credentials.redact("".join(traceback.format_exception(error))))

    def write(self, description: str) -> None:
        when = datetime.now().astimezone().isoformat(timespec="seconds")
        entry = f"{when} Kxen Desktop {__version__} on {platform.platform()}\n{description}\n"
        make_folders(self._fs, self.path.parent)
        with self._guard, before_commit(self.path):
            stamp = self._fs.stamp(self.path)
            if stamp and stamp.size < _MAX_BYTES:
                self._fs.append(self.path, entry.encode())
                return
            if stamp:
                self._fs.rename(self.path, self.path.with_suffix(".old.log"))
            self._fs.create(self.path, entry.encode())
