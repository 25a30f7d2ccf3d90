"""Copies that a repair made, and files that were set aside. None is ever removed unasked."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from uuid import uuid4

from kxen_desktop.disk.durable import (
    make_folders,
    make_private_folder,
    move,
    replace_file,
    sweep_temp_files,
)
from kxen_desktop.disk.errors import describe
from kxen_desktop.disk.trees import pieces_of
from kxen_desktop.language import tr
from kxen_desktop.store.errors import Invalid
from kxen_desktop.store.findings import (
    Finding,
    FindingKind,
    Remedy,
    Resolved,
    Store,
    TroubleChanged,
)
from kxen_desktop.store.place import Place

SET_ASIDE, _LOG_COPY = ".set-aside", ".bak"


def set_aside(place: Place, path: Path) -> Path:
    """Rename a file out of the way, to where it is listed. A project's stays beside itself."""
    stays = path.parent in _listed_folders(place) or not path.is_relative_to(place.layout.root)
    folder = path.parent if stays else place.layout.desktop
    kept = folder / f"{path.name}.{uuid4().hex[:8]}{SET_ASIDE}"
    make_folders(place.fs, kept.parent)
    move(place.fs, path, kept)
    place.feed.publish(TroubleChanged())
    return kept


def back_up_log(place: Place, log: Path, session_id: str) -> Path:
    folder = _log_copies(place)
    make_private_folder(place.fs, folder)
    copy = folder / f"{session_id}.messages.{uuid4()}{_LOG_COPY}"
    replace_file(place.fs, copy, pieces_of(place.fs, log))
    return copy


def back_up(place: Place, path: Path) -> Path:
    """A copy of a file that is about to be repaired, out of kxen's sight."""
    name = place.layout.subject(path).replace("\\", "/").split("/")[-2:]
    copy = _other_copies(place) / f"{'.'.join(name)[-160:]}.{uuid4().hex[:8]}{_LOG_COPY}"
    make_folders(place.fs, copy.parent)
    replace_file(place.fs, copy, pieces_of(place.fs, path))
    return copy


def trash_remedy(place: Place, path: Path, effect: str) -> Remedy:
    return Remedy("trash", tr("Move to Trash"), partial(_trash, place, path), effect)


class Backups(Store):
    def __init__(self, place: Place) -> None:
        self._place = place

    def recover(self) -> None:
        for folder in (_log_copies(self._place), _other_copies(self._place)):
            sweep_temp_files(self._place.fs, folder)

    def findings(self) -> list[Finding]:
        return [self._finding(path) for path in self._paths()]

    def _paths(self) -> Iterator[Path]:
        folders = _listed_folders(self._place)
        copies = _log_copies(self._place), _other_copies(self._place)
        wanted = dict.fromkeys(folders, SET_ASIDE) | dict.fromkeys(copies, _LOG_COPY)
        for folder, suffix in wanted.items():
            with suppress(OSError):
                yield from (
                    folder / it for it in self._place.fs.names(folder) if it.endswith(suffix)
                )

    def _finding(self, path: Path) -> Finding:
        effect = tr("The copy goes to the system trash. Nothing else depends on it.")
        session_id = (
            path.name.partition(".")[0] if path.parent == _log_copies(self._place) else None
        )
        if path.suffix == _LOG_COPY:
            headline, reason = (
                tr("A backup from a repair"),
                tr("It holds the file exactly as it was before."),
            )
        else:
            headline = tr("{name} was set aside", name=path.name.rsplit(".", 2)[0])
            reason = tr("It could not be read, and is kept under another name.")
        remedy = trash_remedy(self._place, path, effect)
        finding = self._place.finding(FindingKind.BACKUP, path, reason, remedy, headline=headline)
        return replace(finding, session_id=session_id)


def _listed_folders(place: Place) -> list[Path]:
    layout = place.layout
    return [layout.root, layout.desktop, *(it.parent for it in layout.moved.values())]


def _other_copies(place: Place) -> Path:
    return place.layout.desktop / "backups"


def _log_copies(place: Place) -> Path:
    return place.layout / "sessions" / ".recovery"


def _trash(place: Place, path: Path) -> Resolved:
    try:
        place.fs.trash(path)
    except OSError as error:
        raise Invalid(
            tr("It is kept, because the trash did not take it: {cause}.", cause=describe(error))
        ) from error
    place.feed.publish(TroubleChanged())
    return Resolved(tr("{name} is in the system trash.", name=path.name))
