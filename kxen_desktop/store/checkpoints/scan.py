"""A walk through a workspace sorts what a snapshot holds from what it leaves out."""

import os
import time
from collections.abc import Collection, Iterable
from contextlib import suppress
from operator import attrgetter
from pathlib import Path
from stat import S_IMODE, S_ISDIR, S_ISLNK, S_ISREG

from kxen_desktop.cancel import CancelToken
from kxen_desktop.disk.durable import is_temp_name
from kxen_desktop.disk.filesystem import FileSystem
from kxen_desktop.store.base.private import PrivateState
from kxen_desktop.store.checkpoints.git import GitTooSlow
from kxen_desktop.store.checkpoints.ignoring import IGNORE_FILE, PACKAGES
from kxen_desktop.store.checkpoints.states import TOP, folders_above

MOST_FILE_BYTES = 20 * 2**20
LISTING_SECONDS = 20

_BUILD_FOLDER = "target/"
_COARSEST_CLOCK_NS = 2 * 10**9  # That of FAT. A change within one tick of another may not show.
stamp_of = attrgetter("st_mode", "st_ino", "st_size", "st_mtime_ns", "st_ctime_ns")


def is_generated(name: str) -> bool:
    return name.startswith(_BUILD_FOLDER) or f"/{PACKAGES}/" in f"/{name}"


class Scan:
    def __init__(self, fs: FileSystem, private: PrivateState, workspace: Path) -> None:
        self.files: dict[str, os.stat_result] = {}
        self.folders: dict[str, int] = {}
        self.ignore_files: dict[str, bytes] = {}
        self.left_out: list[str] = []
        self.not_covered: list[str] = []  # The user would not expect these to be left out.
        self._fs, self._workspace = fs, workspace
        self._began_ns = time.time_ns()
        self._seen: dict[str, tuple[int, ...]] = {}  # By path: all that decided the outcome.
        self._is_private = private.predicate(workspace)
        self._private_names = {it.name.casefold() for it in private.locations(workspace)} | {"kxen"}

    def still_holds(self) -> bool:
        """Return whether scanning again would surely find the same, which is quicker to learn."""
        settled = self._began_ns - _COARSEST_CLOCK_NS
        with suppress(OSError):
            return all(
                stamp_of(os.lstat(path)) == it and it[-1] < settled and it[-2] < settled
                for path, it in self._seen.items()
            )
        return False

    def walk(
        self, tops: Iterable[str], ignored: Collection[str], cancel: CancelToken | None = None
    ) -> None:
        deadline, waiting = time.monotonic() + LISTING_SECONDS, list(tops)
        while waiting:
            if cancel:
                cancel.check()
            if time.monotonic() > deadline:
                raise GitTooSlow
            folder = waiting.pop()
            try:
                status = self._look_at(self._workspace / folder)
                with os.scandir(self._workspace / folder) as listing:
                    entries = list(listing)
            except (FileNotFoundError, NotADirectoryError):
                continue
            except OSError:
                if folder == TOP:
                    raise
                self._cannot_cover(folder)
                continue
            if folder != TOP and any(it.name == ".git" for it in entries):
                self._cannot_cover(folder)
                continue
            self.folders[folder] = S_IMODE(status.st_mode)
            for entry in entries:
                try:
                    waiting += self._take(folder.removeprefix(TOP) + entry.name, entry, ignored)
                except FileNotFoundError:
                    continue

    def add(self, names: Iterable[str]) -> None:
        """Take these whatever the rules say, unless they are private or lie behind a link."""
        for name in names:
            path = self._workspace / name
            is_git = ".git" in name.casefold().split("/")
            if name in self.files or name in self.folders or is_git or self._is_private(path):
                continue
            with suppress(OSError):
                is_reached = all(map(self._add_folder, folders_above(name)))
                if is_reached and name.endswith("/"):
                    self._add_folder(name)
                elif is_reached and not S_ISDIR((status := self._look_at(path)).st_mode):
                    self._add_file(name, str(path), status)

    def _take(self, name: str, entry: os.DirEntry[str], ignored: Collection[str]) -> list[str]:
        """Return the entry's name if it is a folder to go into."""
        if entry.name[0] == "." and (entry.name.casefold() == ".git" or is_temp_name(entry.name)):
            return []
        is_folder = entry.is_dir(follow_symlinks=False)
        name += "/" * is_folder
        if entry.name == IGNORE_FILE and entry.is_file(follow_symlinks=False):
            with suppress(OSError):
                self._look_at(Path(entry))
                self.ignore_files[name] = self._fs.read(Path(entry))
        is_private = entry.name.casefold() in self._private_names and self._is_private(Path(entry))
        if is_private or name in ignored or (is_folder and is_generated(name)):
            self.left_out.append(name)
        elif not is_folder:
            self._add_file(name, entry.path, os.lstat(entry.path))
        elif self._fs.is_link(Path(entry)):  # It is a junction, which git cannot store.
            self._cannot_cover(name)
        else:
            return [name]
        return []

    def _add_folder(self, name: str) -> bool:
        if name not in self.folders:
            path = self._workspace / name
            if self._fs.is_link(path) or not S_ISDIR(mode := self._look_at(path).st_mode):
                return False
            self.folders[name] = S_IMODE(mode)
        return True

    def _add_file(self, name: str, path: str, status: os.stat_result) -> None:
        self._seen[path] = stamp_of(status)
        fits = S_ISREG(status.st_mode) and status.st_size <= MOST_FILE_BYTES
        if S_ISLNK(status.st_mode) or (fits and os.access(path, os.R_OK)):
            self.files[name] = status
        elif name not in self.not_covered:
            self._cannot_cover(name)

    def _look_at(self, path: Path) -> os.stat_result:
        self._seen[str(path)] = stamp_of(status := path.lstat())
        return status

    def _cannot_cover(self, name: str) -> None:
        self.left_out.append(name)
        self.not_covered.append(name)
