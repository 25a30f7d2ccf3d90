"""This module keeps the folders that the user works in.

It covers `workspaces.json`, and each folder's private project root.
"""

import sys
from contextlib import suppress
from pathlib import Path

from kxen_desktop.disk.durable import make_folders
from kxen_desktop.disk.errors import NotSaved
from kxen_desktop.disk.paths import display_path, extended_windows_path
from kxen_desktop.language import marked, tr
from kxen_desktop.store.base.document import JsonDocument
from kxen_desktop.store.base.errors import Blocked, Damaged, Invalid
from kxen_desktop.store.base.gitignore import IgnoreFiles
from kxen_desktop.store.base.ids import now_ms
from kxen_desktop.store.base.layout import project_root, worktree_around
from kxen_desktop.store.base.records import Record, UInt
from kxen_desktop.store.base.storage import Storage
from kxen_desktop.store.base.text import well_formed

_KEPT = 20


class RecentWorkspace(Record):
    path: str
    last_used: UInt = 0


def display_name(directory: str) -> str:
    path = display_path(directory)
    separated = path if path.startswith("/") else path.replace("\\", "/")
    above, inside, name = separated.rpartition("/.agents/kxen/worktrees/")
    if inside:
        return f"{display_name(above)} › {name}"
    return separated.rstrip("/").rpartition("/")[2] or path


class Workspaces(JsonDocument[list[RecentWorkspace]]):
    cost_of_setting_aside = marked(
        "The list of recent folders starts empty. No session is affected."
    )

    def __init__(self, storage: Storage, ignore_files: IgnoreFiles) -> None:
        super().__init__(storage, storage.layout / "workspaces.json", list[RecentWorkspace], [])
        self._ignore_files = ignore_files

    def recent(self) -> list[RecentWorkspace]:
        return _newest_first(self.read_or_empty())

    def canonical(self, folder: Path) -> str:
        """Return an existing folder's path as sessions and the trust list store it."""
        fs = self._storage.fs
        resolved = fs.resolve(folder)
        try:
            stamp = fs.stamp(resolved)
        except OSError as error:
            raise Invalid(
                tr(
                    "The folder {folder} cannot be opened: {strerror}.",
                    folder=folder,
                    strerror=error.strerror,
                )
            ) from None
        if stamp is None:
            raise Invalid(tr("The folder {folder} does not exist.", folder=folder))
        if not stamp.is_folder:
            raise Invalid(tr("{folder} is a file. Choose a folder.", folder=folder))
        directory = str(resolved)
        if well_formed(directory) != directory:
            raise Invalid(
                tr(
                    "The name of {directory} is not valid UTF-8. Rename it.",
                    directory=well_formed(directory),
                )
            )
        return extended_windows_path(directory) if sys.platform == "win32" else directory

    def open(self, folder: Path) -> str:
        """Prepare `folder` for work and return its canonical path."""
        fs, directory = self._storage.fs, self.canonical(folder)
        resolved = fs.resolve(folder)
        if worktree_around(resolved):  # It is no recent folder, and its files are left alone.
            return directory
        with suppress(NotSaved):  # A read-only project can still be talked about.
            make_folders(fs, project_root(resolved))
            self._ignore_files.hide_project_root(resolved)
        with suppress(Damaged, Blocked):  # Already a finding; sessions do not depend on the list.
            self.update(lambda known: _with_first(known, directory))
        return directory


def _newest_first(workspaces: list[RecentWorkspace]) -> list[RecentWorkspace]:
    return sorted(workspaces, key=lambda workspace: -workspace.last_used)


def _with_first(known: list[RecentWorkspace], directory: str) -> list[RecentWorkspace]:
    used = next(
        (entry for entry in known if entry.path == directory), RecentWorkspace(path=directory)
    )
    others = [entry for entry in _newest_first(known) if entry.path != directory]
    return [used.model_copy(update={"last_used": now_ms()}), *others][:_KEPT]
