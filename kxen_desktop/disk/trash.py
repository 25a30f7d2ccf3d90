"""This module reads the system trash, which send2trash can only fill."""

import os
import sys
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote_to_bytes

from kxen_desktop.disk.filesystem import Trashed

_RECORD_SUFFIX = ".trashinfo"


def trashed_from(folder: Path) -> list[Trashed] | None:
    if sys.platform == "win32":
        return None
    if sys.platform == "darwin":
        # It keeps no origins that we can read, and listing it needs Full Disk Access.
        try:
            return [Trashed(path, None) for path in (Path.home() / ".Trash").iterdir()]
        except OSError:
            return None
    origin = Path(os.path.realpath(folder))
    return [item for trash, base in _trashes(origin) for item in _items(trash, base, origin)]


def _trashes(folder: Path) -> list[tuple[Path, Path]]:
    """Return the freedesktop.org trash folders for `folder`.

    Each comes with the base of its relative paths.
    """
    if sys.platform == "win32":
        return []
    home = Path(os.environ.get("XDG_DATA_HOME") or "~/.local/share").expanduser()
    volume = next(above for above in (folder, *folder.parents) if os.path.ismount(above))
    user = os.getuid()
    return [
        (home / "Trash", home),
        (volume / ".Trash" / str(user), volume),
        (volume / f".Trash-{user}", volume),
    ]


def _items(trash: Path, base: Path, origin: Path) -> list[Trashed]:
    items = []
    for record in (trash / "info").glob(f"*{_RECORD_SUFFIX}"):
        with suppress(OSError, StopIteration):  # Another program's record is not our trouble.
            lines = record.read_bytes().splitlines()
            quoted = next(
                line.removeprefix(b"Path=") for line in lines if line.startswith(b"Path=")
            )
            came_from = base / os.fsdecode(unquote_to_bytes(quoted))
            path = trash / "files" / record.name.removesuffix(_RECORD_SUFFIX)
            if Path(os.path.realpath(came_from.parent)) == origin and path.exists():
                items.append(Trashed(path, record))
    return items
