"""A write that the disk did not confirm stays in doubt across a restart.

After a failed sync the bytes can still be read, from pages that may never reach the disk. An empty
file beside them says so. It needs no sync of its own: a power cut that takes it also takes those
pages, and what is read after that is what the disk holds.
"""

from contextlib import suppress
from pathlib import Path

from kxen_desktop.disk.durable import before_commit, replace_file
from kxen_desktop.disk.filesystem import FileSystem
from kxen_desktop.disk.trees import pieces_of

IN_DOUBT = ".unconfirmed"


def note_doubt(fs: FileSystem, path: Path) -> None:
    with suppress(OSError):  # The writer is blocked all the same, for as long as it lives.
        fs.create(_mark_of(path), b"")


def is_in_doubt(fs: FileSystem, path: Path) -> bool:
    with before_commit(path):
        return fs.stamp(_mark_of(path)) is not None


def end_doubt(fs: FileSystem, path: Path) -> None:
    with suppress(OSError):  # A mark that stays costs one more copy.
        if fs.stamp(_mark_of(path)):
            fs.unlink(_mark_of(path))


def write_afresh(fs: FileSystem, *paths: Path) -> None:
    """Replace each file that exists with its own bytes, which then last."""
    for path in paths:
        with before_commit(path):
            if stamp := fs.stamp(path):
                replace_file(fs, path, pieces_of(fs, path), stamp.mode)


def _mark_of(path: Path) -> Path:
    return path.with_name(path.name + IN_DOUBT)
