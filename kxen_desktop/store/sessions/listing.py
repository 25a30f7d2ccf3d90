"""This module lists what the sessions' folder holds at one moment, by names alone."""

from contextlib import suppress
from functools import cached_property
from pathlib import Path

from kxen_desktop.disk.errors import describe
from kxen_desktop.language import tr
from kxen_desktop.store.base.errors import Damaged
from kxen_desktop.store.base.ids import is_id
from kxen_desktop.store.base.storage import Storage


class SessionsListing:
    def __init__(self, storage: Storage, folder: Path) -> None:
        self._storage = storage
        self._folder = folder
        try:
            if (stamp := storage.fs.stamp(folder)) and not stamp.is_folder:
                raise Damaged(folder, tr("it is a file, not a folder"))
            self._names = storage.fs.names(folder)
        except OSError as error:
            raise Damaged(folder, describe(error)) from error

    @property
    def has_temp_file(self) -> bool:
        return any(name.endswith(".tmp") for name in self._names)

    def ids_with(self, suffix: str) -> list[str]:
        stems = [name.removesuffix(suffix) for name in self._names if name.endswith(suffix)]
        return [stem for stem in stems if stem.startswith("ses_") and is_id(stem)]

    def with_own_file(self, starts: tuple[str, ...]) -> list[str]:
        return list(dict.fromkeys(it for it, name in self._own_files if name.startswith(starts)))

    @cached_property
    def _own_files(self) -> list[tuple[str, str]]:
        found = []
        for session_id in [it for it in self._names if "." not in it and is_id(it)]:
            self._storage.bulk_gate.step()
            with suppress(OSError):  # A folder that cannot be listed holds up no other.
                names = self._storage.fs.names(self._folder / f"{session_id}/desktop")
                found += [(session_id, name) for name in names]
        return found
