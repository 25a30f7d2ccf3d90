"""This module keeps where a root's backups go, and how the latest went.

The choice of folder is kept outside the root, since it is needed most once the root is gone.
"""

import threading
from functools import cached_property
from pathlib import Path

from pydantic import Field

from kxen_desktop.disk.durable import sweep_temp_files
from kxen_desktop.store.backups.listing import place_of, random_part, series_name
from kxen_desktop.store.base.feed import Change
from kxen_desktop.store.base.json_write import pretty
from kxen_desktop.store.base.records import OwnRecord, UInt
from kxen_desktop.store.base.storage import Storage

STATE_FILE = "backup-state.json"


class BackupsChanged(Change):
    """This event says that the backups, or the plan for them, have changed."""


class BackupChoice(OwnRecord):
    folder: str = ""  # It is empty for the usual folder.
    is_automatic: bool = True


class BackupState(OwnRecord):
    series: str = Field("", pattern="^([0-9a-f]{8})?$")
    release: str = ""  # This release took the latest backup.
    current_at: UInt = 0  # The latest backup was last known to hold everything then.
    taken_at: UInt = 0
    verified_at: UInt = 0
    failure: str = ""
    failing_since: UInt = 0
    knows_of_earlier: bool = False  # The backups of an earlier root at this path were offered.
    restored_from: UInt = (
        0  # This is that backup's time, until the user has seen what is left to do.
    )


class DamagedBackups(OwnRecord):
    ids: list[str] = Field(default_factory=list)


def _own_folder() -> Path:
    import platformdirs  # The import is late, for a quick start.

    return platformdirs.user_data_path("kxen-desktop", appauthor=False)


def usual_folder() -> Path:
    return _own_folder() / "backups"


class BackupPlan:
    """A file of the plan that is damaged counts as missing, so that backups go on."""

    def __init__(self, storage: Storage) -> None:
        self._storage = storage
        self._guard = threading.RLock()

    @cached_property
    def real_root(self) -> Path:
        return self._storage.fs.resolve(self._storage.layout.root)

    @property
    def place(self) -> str:
        return place_of(self.real_root)

    @property
    def state_path(self) -> Path:
        return self._storage.layout.desktop / STATE_FILE

    def choice(self) -> BackupChoice:
        return self._storage.hint(self._choice_path, BackupChoice) or BackupChoice.model_construct()

    def folder(self) -> Path:
        return Path(self.choice().folder or usual_folder())

    def folders(self) -> list[Path]:
        return list(dict.fromkeys((self.folder(), usual_folder())))

    def state(self) -> BackupState:
        return self._storage.hint(self.state_path, BackupState) or BackupState.model_construct()

    def series(self) -> str | None:
        """Return the name of this root's subfolder, if it has ever had one."""
        return ((random := self.state().series) and series_name(self.real_root, random)) or None

    def begin_series(self) -> str:
        with self._guard:
            if not self.state().series:
                self.note(series=random_part())
            return series_name(self.real_root, self.state().series)

    def choose(self, **values: object) -> None:
        with self._guard:
            self._storage.save(self._choice_path, pretty(self.choice().model_copy(update=values)))
        self._storage.feed.publish(BackupsChanged())

    def note(self, **values: object) -> None:
        with self._guard:
            if (after := (before := self.state()).model_copy(update=values)) != before:
                self._storage.save(self.state_path, pretty(after))
        self._storage.feed.publish(BackupsChanged())

    def damaged(self) -> set[str]:
        noted = self._storage.hint(self._damage_path, DamagedBackups)
        return set(noted.ids if noted else ())

    def note_damage(self, read: set[str], damaged: set[str]) -> None:
        """This is in `cache/`, because verifying is open to a process that only reads."""
        with self._guard:
            before = self.damaged()
            after = before - read | damaged
            if after != before and self._storage.fs.stamp(self._damage_path.parent):
                self._storage.save(self._damage_path, pretty(DamagedBackups(ids=sorted(after))))
        self._storage.feed.publish(BackupsChanged())

    def sweep(self) -> None:
        sweep_temp_files(self._storage.fs, self.state_path.parent, of=STATE_FILE)

    @property
    def _choice_path(self) -> Path:
        return _own_folder() / "backup-choices" / f"{self.place}.json"

    @property
    def _damage_path(self) -> Path:
        return self._storage.layout / "cache" / "damaged-backups.json"
