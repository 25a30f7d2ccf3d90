"""This module defines what the stores may ask of a disk. Tests swap in a disk that loses power."""

from collections.abc import Callable, Container, Sequence
from enum import Enum, auto
from pathlib import Path
from typing import BinaryIO, NamedTuple, Protocol

from kxen_desktop.disk.write_watch import WriteWatch
from kxen_desktop.frozen import frozen

PRIVATE_FILE = 0o600
PRIVATE_FOLDER = 0o700
FOLDER_MARK, LINK_MARK = "/", ">"


class Stamp(NamedTuple):
    """A Stamp is a file's identity and state.

    While it stays equal, the content is taken to be the same.
    """

    is_folder: bool
    mode: int
    size: int
    inode: int
    modified_ns: int
    changed_ns: int
    links: int = 1

    @property
    def mark(self) -> str:
        """Return the short text by which a listing tells whether a file has changed."""
        return (
            FOLDER_MARK if self.is_folder else f"@{self.size}:{self.modified_ns}:{self.changed_ns}"
        )


@frozen
class Trashed:
    path: Path  # Where it lies in the trash.
    record: Path | None  # The trash's own note of it, to be removed with it.


class Lack(Enum):
    """A Lack is something that some network and removable disks cannot do."""

    LOCKS = auto()
    FOLDER_SYNC = auto()


class HeldLock(Protocol):
    def release(self) -> None:
        """Release the lock. Any thread may do so, and more than once."""


class FileSystem(Protocol):
    """A FileSystem makes single system calls.

    Each raises OSError, and none is durable until it is synced.
    """

    def stamp(self, path: Path) -> Stamp | None:
        """Return the stamp of `path`, following links, or None if nothing is there."""

    def stamp_of(self, file: BinaryIO) -> Stamp:
        """Return the stamp of a file from `open`, even if another has taken its name."""

    def is_link(self, path: Path) -> bool: ...

    def resolve(self, path: Path) -> Path:
        """Return the absolute path with links resolved. The path need not exist."""

    def names(self, folder: Path) -> list[str]:
        """Return the folder's entries in sorted order. A missing folder has none."""

    def marks(
        self, folder: Path, may_enter: Callable[[str], bool], only: Container[str] | None = None
    ) -> dict[str, str]:
        """Return the mark of each file, folder and link in `folder`, in no order.

        It is several times quicker than a path and a stamp for each. A missing folder has none.
        A subfolder that `may_enter` allows, asked as in `a/b/`, may be replaced by its entries.
        With `only`, the folder's own files may be left out unless it names them.
        """

    def read(self, path: Path) -> bytes: ...

    def open(self, path: Path) -> BinaryIO:
        """Open for reading by offset."""

    def create(self, path: Path, data: bytes, mode: int = PRIVATE_FILE) -> None:
        """Create a file, and fail if the name is taken."""

    def append(self, path: Path, data: bytes) -> None:
        """Append to a file, and fail if the file is missing."""

    def truncate(self, path: Path) -> None:
        """Empty a file, which keeps its other names."""

    def rename(self, source: Path, target: Path) -> None:
        """Rename `source`, replacing an existing target atomically."""

    def unlink(self, path: Path) -> None: ...

    def mkdir(self, path: Path) -> None:
        """Make one private folder."""

    def rmdir(self, path: Path) -> None: ...

    def trash(self, path: Path) -> None:
        """Move to the system trash. Where there is none it fails, and never erases."""

    def trashed_from(self, folder: Path) -> list[Trashed] | None:
        """Return what may have gone to the trash from `folder`.

        The result is None if the trash cannot be read.
        """

    def chmod(self, path: Path, mode: int) -> None:
        """Set the mode. On Windows too, a mode for the owner alone shuts other users out."""

    def others_can_read(self, path: Path) -> bool: ...

    def can_write_in(self, folder: Path) -> bool:
        """Say whether `folder` is writable. One that is not there yet counts as writable."""

    def refuse_writes(self, folders: Sequence[Path]) -> None:
        """Make every later change at or below these folders fail, as on a read-only disk."""

    def sync_file(self, path: Path) -> None: ...

    def sync_folder(self, path: Path) -> None: ...

    def lock(self, path: Path, wait_seconds: float = 0) -> HeldLock:
        """Take the lock that kxen takes on this file, or raise LockBusy."""

    def write_watch(self, folder: Path) -> WriteWatch:
        """Return the watch that sees every change which this object makes below `folder`."""

    def lacks(self, folder: Path) -> set[Lack]:
        """Return what has proved unsupported in or below `folder`. Work goes on without it."""
