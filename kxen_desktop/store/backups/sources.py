"""This module finds the files that a backup is made of, and gives each its name there."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from kxen_desktop.disk.filesystem import FOLDER_MARK, LINK_MARK
from kxen_desktop.store.backups.archive import KNOWLEDGE, ROOT
from kxen_desktop.store.backups.choosing import KEY_FILES, SETTINGS_FILES, Chooser, Treatment
from kxen_desktop.store.base.secret_files import is_secret_name
from kxen_desktop.store.base.storage import Storage

SESSIONS = ROOT + "sessions/"
META_OR_LOG = re.compile(SESSIONS + r"[\w-]+\.jsonl?")


@dataclass
class SourceFolder:
    name: str  # It ends in a slash.
    path: Path
    followed: tuple[Path, ...] = ()  # These links led here.
    marks: dict[str, str] | None = None  # They are of files in or below it, or None if unreadable.
    is_empty: bool = False
    is_checkpoints: bool = False


class BackupSources:
    def __init__(
        self, storage: Storage, chooser: Chooser, backups: Iterable[Path], step: Callable[[], None]
    ) -> None:
        layout, self._fs = storage.layout, storage.fs
        self._chooser, self._step = chooser, step
        self._root = self._fs.resolve(layout.root)
        self.moved = {ROOT + name: path for name, path in layout.moved.items()}
        self.tops = {ROOT: layout.root, KNOWLEDGE: layout.personal}
        self._kept_apart = {self._root, *map(self._fs.resolve, backups)}
        private = [self._fs.resolve(layout / it) for it in (*KEY_FILES, *SETTINGS_FILES)]
        self._key_paths = {*private}
        # A variable or a link can put these anywhere. They count only under their usual names.
        elsewhere = [*private, *self._kept_apart, *map(self._fs.resolve, layout.moved.values())]
        usual = {ROOT, *(ROOT + it for it in (*KEY_FILES, *SETTINGS_FILES, *layout.moved))}
        reals = {top: self._fs.resolve(folder) for top, folder in self.tops.items()}
        self._other_names = tuple(
            name
            for path in elsewhere
            for top, real in reals.items()
            if path.is_relative_to(real) and path != real
            if (name := top + path.relative_to(real).as_posix()) not in usual
        )
        self._bases = [
            (name.rstrip("/"), it)
            for name, path in (*self.moved.items(), *self.tops.items())
            for it in (path, self._fs.resolve(path))
        ]

    def path_of(self, name: str) -> Path:
        """Return the path of something at the top of the root."""
        return self.moved.get(name) or self.tops[ROOT] / name.removeprefix(ROOT)

    def treatment(self, name: str) -> Treatment:
        return Treatment.SKIP if self._is_other_name(name) else self._chooser.treatment(name)

    def name_of(self, path: Path) -> str | None:
        """Return the name of a path that was written, or None if no scan would reach it."""
        for base, folder in self._bases:
            if path.is_relative_to(folder):
                parts = [base, *path.relative_to(folder).parts]
                above = ("/".join(parts[:end]) + "/" for end in range(1, len(parts) + 1))
                is_reached = all(
                    self._enters(it) and not self._chooser.is_checkpoints(it) for it in above
                )
                return "/".join(parts) if is_reached else None
        return None

    def folders(
        self, name: str, path: Path, touched: set[str] | None = None
    ) -> Iterator[SourceFolder]:
        """Yield a folder, and each one below it that belongs in a backup.

        Of the files directly in the sessions' folder, those that `touched` lacks may be left out.
        """
        waiting = [SourceFolder(name, path)]
        while waiting:
            folder = waiting.pop()
            folder.is_checkpoints = self._chooser.is_checkpoints(folder.name)
            only = touched if folder.name == SESSIONS else None
            try:
                marks = {} if folder.is_checkpoints else self._listing(folder, only)
            except OSError:
                yield folder
                continue
            if "instance.lock" in marks and folder.name.startswith(KNOWLEDGE):
                continue  # It is a data root, with keys of its own.
            folder.marks, folder.is_empty = marks, not marks and only is None
            for child in [it for it, mark in marks.items() if len(mark) == 1]:
                waiting += self._look_into(folder, child, marks)
            yield folder

    def _look_into(
        self, folder: SourceFolder, child: str, marks: dict[str, str]
    ) -> list[SourceFolder]:
        """Take a subfolder or a link out of `marks`, and return it if it is to be entered."""
        name, mark = folder.name + child, marks.pop(child)
        path, followed = self.moved.get(name) or folder.path / child, folder.followed
        if mark == LINK_MARK:
            mark = self._behind_link(name, path, followed)
            followed += (self._fs.resolve(path),)
        if len(mark) > 1:
            marks[child] = mark
        is_entered = mark == FOLDER_MARK and self._enters(f"{name}/")
        return [SourceFolder(f"{name}/", path, followed)] if is_entered else []

    def _listing(self, folder: SourceFolder, only: set[str] | None) -> dict[str, str]:
        def may_enter(inner: str) -> bool:
            """The sessions' thousands of small folders are listed in one go, which is quicker."""
            if folder.name != SESSIONS:  # It may be listed while writes are held, so no step.
                return False
            self._step()
            return self._enters(SESSIONS + inner)

        marks = self._fs.marks(folder.path, may_enter, only)
        for moved, its_path in self.moved.items() if folder.name == ROOT else ():
            marks.pop(child := moved.removeprefix(ROOT), None)
            if stamp := self._fs.stamp(its_path):
                marks[child] = stamp.mark
        return marks

    def _enters(self, folder: str) -> bool:
        return self._chooser.enters(folder) and not self._is_other_name(folder)

    def _is_other_name(self, name: str) -> bool:
        """This also holds for what lies below such a name, and for its copies."""
        if not name.startswith(self._other_names) or name.endswith(".md"):
            return False
        rests = (name[len(it) :] for it in self._other_names if name.startswith(it))
        return any(it[:1] in ("", "/", ".", "~") for it in rests)

    def _behind_link(self, name: str, link: Path, followed: tuple[Path, ...]) -> str:
        """Return the mark of what a link leads to, or nothing if it is not to be followed.

        People link settings and knowledge into their dotfiles, and sessions to another disk.
        """
        try:
            stamp, real = self._fs.stamp(link), self._fs.resolve(link)
        except OSError:
            return ""
        if stamp is None or not (stamp.is_folder or stamp.size):  # A pipe has no size.
            return ""
        if self._chooser.is_settings(name):
            return stamp.mark
        around = (self._fs.resolve(link.parent), Path.home(), *self._kept_apart, *followed)
        is_refused = (
            any(it.is_relative_to(real) for it in around)
            or any(map(real.is_relative_to, self._kept_apart))
            or real in self._key_paths
            or is_secret_name(real.as_posix() + "/" * stamp.is_folder)
            or (name.startswith(ROOT) and name.count("/") > 1 and not META_OR_LOG.fullmatch(name))
        )
        return "" if is_refused else stamp.mark
