"""This module keeps the copies that a repair made, and files that were set aside.

None is ever removed unasked.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from uuid import uuid4

from kxen_desktop.disk.durable import (
    is_temp_name,
    make_folders,
    make_private_folder,
    move,
    replace_file,
    sweep_temp_files,
)
from kxen_desktop.disk.errors import describe
from kxen_desktop.disk.trees import pieces_of
from kxen_desktop.language import marked, tr
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.base.file_words import headline_about
from kxen_desktop.store.base.findings import (
    Finding,
    FindingKind,
    Remedy,
    Resolved,
    Store,
    TroubleChanged,
)
from kxen_desktop.store.base.storage import Storage

SET_ASIDE, _LOG_COPY = ".set-aside", ".bak"


def set_aside(storage: Storage, path: Path) -> Path:
    """Rename a file out of the way, to where it is listed. A project's stays beside itself."""
    kept = _aside(storage, path)
    move(storage.fs, path, kept)
    storage.feed.publish(TroubleChanged())
    return kept


def keep_aside(storage: Storage, path: Path, data: bytes) -> Path:
    """Keep a version of a file where the file itself would be set aside."""
    storage.save(kept := _aside(storage, path), data)
    return kept


def _aside(storage: Storage, path: Path) -> Path:
    stays = path.parent in _listed_folders(storage) or not path.is_relative_to(storage.layout.root)
    folder = path.parent if stays else storage.layout.desktop
    owner = "" if stays else _owner_prefix(storage, path.parent)
    kept = folder / f"{owner}{path.name}.{uuid4().hex[:8]}{SET_ASIDE}"
    make_folders(storage.fs, kept.parent)
    return kept


def keep_copy_of_log(storage: Storage, log: Path, session_id: str) -> Path:
    folder = log_copies(storage)
    make_private_folder(storage.fs, folder)
    copy = folder / f"{session_id}.messages.{uuid4()}{_LOG_COPY}"
    replace_file(storage.fs, copy, pieces_of(storage.fs, log))
    return copy


def keep_copy(storage: Storage, path: Path) -> Path:
    """Copy a file that is about to be repaired to a place out of kxen's sight."""
    owner, name = _owner_prefix(storage, path.parent.parent), ".".join(path.parts[-2:])[-160:]
    copy = other_copies(storage) / f"{owner}{name}.{uuid4().hex[:8]}{_LOG_COPY}"
    make_folders(storage.fs, copy.parent)
    replace_file(storage.fs, copy, pieces_of(storage.fs, path))
    return copy


def trash_remedy(storage: Storage, path: Path, effect: str) -> Remedy:
    return Remedy("trash", tr("Move to Trash"), partial(_trash, storage, path), effect)


class KeptCopies(Store):
    def __init__(self, storage: Storage) -> None:
        self._storage = storage

    def recover(self) -> None:
        for folder in (log_copies(self._storage), other_copies(self._storage)):
            sweep_temp_files(self._storage.fs, folder)
        for folder in _listed_folders(self._storage):
            with suppress(OSError):
                for name in self._storage.fs.names(folder):
                    if is_temp_name(name) and f"{SET_ASIDE}." in name:
                        self._storage.fs.unlink(folder / name)

    def findings(self) -> list[Finding]:
        return [self._finding(path) for path in self._paths()]

    def _paths(self) -> Iterator[Path]:
        folders = _listed_folders(self._storage)
        copies = log_copies(self._storage), other_copies(self._storage)
        wanted = dict.fromkeys(folders, SET_ASIDE) | dict.fromkeys(copies, _LOG_COPY)
        for folder, suffix in wanted.items():
            with suppress(OSError):
                yield from (
                    folder / it for it in self._storage.fs.names(folder) if it.endswith(suffix)
                )

    def _finding(self, path: Path) -> Finding:
        effect = tr("The copy goes to the system trash. Nothing else depends on it.")
        session_id = (
            path.name.partition(".")[0] if path.parent == log_copies(self._storage) else None
        )
        if path.suffix == _LOG_COPY:
            headline, reason = (
                tr("A copy from before a repair"),
                tr("It holds the file exactly as it was before."),
            )
        else:
            was = path.parent / path.name.rsplit(".", 2)[0]
            headline = headline_about(self._storage.layout, was, marked("{name} was set aside"))
            reason = tr("It could not be read, and is kept under another name.")
        remedy = trash_remedy(self._storage, path, effect)
        finding = self._storage.finding(FindingKind.KEPT, path, reason, remedy, headline=headline)
        return replace(finding, session_id=session_id)


def _owner_prefix(storage: Storage, folder: Path) -> str:
    """Return the prefix for a copy's name.

    A copy bears the id of the session that it belongs to, so that it is deleted with it.
    """
    for top in (storage.layout / "sessions", storage.layout / "teams"):
        if top in folder.parents:
            return f"{folder.relative_to(top).parts[0]}."
    return ""


def _listed_folders(storage: Storage) -> list[Path]:
    layout = storage.layout
    return [layout.root, layout.desktop, *(it.parent for it in layout.moved.values())]


def other_copies(storage: Storage) -> Path:
    return storage.layout.desktop / "backups"


def log_copies(storage: Storage) -> Path:
    return storage.layout / "sessions" / ".recovery"


def _trash(storage: Storage, path: Path) -> Resolved:
    try:
        storage.fs.trash(path)
    except OSError as error:
        raise Invalid(
            tr("It is kept, because the trash did not take it: {cause}.", cause=describe(error))
        ) from error
    storage.feed.publish(TroubleChanged())
    return Resolved(tr("{name} is in the system trash.", name=path.name))
