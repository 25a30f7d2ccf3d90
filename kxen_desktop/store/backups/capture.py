"""This module copies a root that is in use, as it was at one instant.

It copies everything once, then what this process has written meanwhile, until little is left. For
the last few files it holds the process's writes, but only while it opens them: a store replaces a
file or appends to it, so an open file and its size are a snapshot.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import ExitStack, suppress
from itertools import filterfalse
from pathlib import Path
from typing import BinaryIO, NamedTuple

from kxen_desktop.disk.filesystem import PRIVATE_FOLDER, FileSystem, Stamp
from kxen_desktop.disk.trees import private_mode
from kxen_desktop.store.backups.archive import ROOT
from kxen_desktop.store.backups.checkpoints import CheckpointReader
from kxen_desktop.store.backups.choosing import Chooser, Treatment
from kxen_desktop.store.backups.copying import Copier
from kxen_desktop.store.backups.sources import SESSIONS, BackupSources, SourceFolder
from kxen_desktop.store.checkpoints.git import GitFailed

_OTHERS_WRITE_IN = (ROOT + "agent", ROOT + "editors")
_IN_SESSIONS = re.compile(SESSIONS + "[^/]*")
_MOST_OPEN_FILES, _MOST_ROUNDS = 100, 8
_MOST_EXAMINED_BYTES = 1 << 25  # A larger file is no settings file and no note.


class _OpenFile(NamedTuple):
    file: BinaryIO
    stamp: Stamp
    treatment: Treatment


def _named(touched: set[str]) -> list[str]:
    return [SESSIONS + it for it in touched]


class Capture:
    def __init__(
        self,
        fs: FileSystem,
        sources: BackupSources,
        chooser: Chooser,
        copier: Copier,
        step: Callable[[], None],
    ) -> None:
        self.unread: set[str] = set()
        self._fs, self._sources, self._chooser = fs, sources, chooser
        self._copier, self._step = copier, step

    def run(self, ask_touched: Callable[[], set[str] | None]) -> None:
        """`ask_touched` names the sessions' files that may differ from the parent's, if known."""
        watch, written = self._fs.write_watch(self._sources.tops[ROOT]), set[Path]()
        with watch.telling(written.update):
            touched = ask_touched()  # A write between this and the watching would be missed.
            with ExitStack() as files, ThreadPoolExecutor(1) as pool:
                self._read_long_logs_ahead(pool, files, touched)
                self._scan(self._sources.tops, touched)
            self._settle_other_processes()
            for rounds_left in reversed(range(_MOST_ROUNDS)):
                with ExitStack() as files:
                    with watch.held():
                        names = {name: it for it in written if (name := self._sources.name_of(it))}
                        written.clear()
                        present = dict(self._present(names))
                        is_last = len(present) <= _MOST_OPEN_FILES or not rounds_left
                        opened = {
                            name: self._open(name, path, files)
                            for name, path in (present.items() if is_last else ())
                        }
                    self._remove_missing(names, present)
                    for name, path in present.items():
                        if is_last:
                            self._store(name, opened[name])
                        else:
                            self._copy(name, path)
                if is_last:
                    return

    def _read_long_logs_ahead(
        self, pool: Executor, files: ExitStack, touched: set[str] | None
    ) -> None:
        known = self._copier.files
        names = known.keys() if touched is None else known.keys() & _named(touched)
        # An entry starts with its size, so one without a space there is of 10 MB or more.
        large = [name for name in names if " " not in known[name][:8]]
        for name in [it for it in large if it.startswith(SESSIONS)][:_MOST_OPEN_FILES]:
            path = self._sources.path_of(SESSIONS[:-1]) / name.removeprefix(SESSIONS)
            opened = self._open(name, path, files)
            if opened and not known[name].endswith(opened.stamp.mark):
                self._copier.read_ahead(pool, name, opened.file, opened.stamp.mark)

    def _settle_other_processes(self) -> None:
        """Their writes cannot be held, so their folders are scanned until two scans agree."""
        folders = {f"{it}/": self._sources.path_of(it) for it in _OTHERS_WRITE_IN}
        folders = {name: path for name, path in folders.items() if self._fs.stamp(path)}
        for _ in range(_MOST_ROUNDS if folders else 0):
            before = dict(self._copier.index)
            self._scan(folders)
            if self._copier.index == before:
                return

    def _scan(self, tops: dict[str, Path], touched: set[str] | None = None) -> None:
        files, seen = self._copier.files, set[str]()
        for top, path in tops.items():
            for folder in self._sources.folders(top, path, touched):
                self._step()
                seen.update(self._take_folder(folder))
        sought: Iterable[str] = files
        if touched is not None:
            sought = [*filterfalse(_IN_SESSIONS.fullmatch, files), *_named(touched)]
        prefixes = tuple(tops)
        self._copier.remove([it for it in sought if it not in seen and it.startswith(prefixes)])

    def _take_folder(self, folder: SourceFolder) -> list[str]:
        """Return the names that stay in the backup."""
        files, prefix = self._copier.files, folder.name
        if folder.is_checkpoints:
            with suppress(OSError, GitFailed):
                return self._take_checkpoints(folder)
        if folder.is_checkpoints or folder.marks is None:
            self.unread.add(prefix)
            return [it for it in files if it.startswith(prefix)]
        if folder.is_empty and prefix not in self._sources.tops:
            self._copier.put_bytes(prefix, b"", PRIVATE_FOLDER)
            return [prefix]
        names = [prefix + it for it in folder.marks]
        changed = [
            name
            for name, mark in zip(names, folder.marks.values(), strict=True)
            if not files.get(name, "").endswith(mark)
        ]
        # A meta sorts before its log, so it never counts more messages than the copy has.
        for name in sorted(changed):
            self._copy(name, self._sources.moved.get(name) or folder.path / name[len(prefix) :])
        return names

    def _take_checkpoints(self, folder: SourceFolder) -> list[str]:
        reader = CheckpointReader(self._fs, folder.path, self._chooser, self._step)
        known = [it[len(folder.name) :] for it in self._copier.files if it.startswith(folder.name)]
        held = set(filter(reader.still_has, known))
        added = []
        try:
            for name, data in reader.files(held):
                mode = PRIVATE_FOLDER if name.endswith("/") else 0o600
                self._copier.put_bytes(folder.name + name, data, mode)
                added.append(folder.name + name)
        except (OSError, GitFailed):
            self._copier.remove(added)  # A held tree is taken to have all of its files.
            raise
        return [*added, *(folder.name + it for it in held)]

    def _present(self, names: dict[str, Path]) -> Iterator[tuple[str, Path]]:
        for name, path in names.items():
            with suppress(OSError):
                if (stamp := self._fs.stamp(path)) and not stamp.is_folder:
                    yield name, path
                elif stamp:
                    for folder in self._sources.folders(f"{name}/", path):
                        yield from (
                            (folder.name + it, folder.path / it) for it in folder.marks or ()
                        )

    def _remove_missing(self, names: dict[str, Path], present: dict[str, Path]) -> None:
        if gone := names.keys() - present.keys():
            folders = tuple(f"{it}/" for it in gone)
            below = (it for it in self._copier.files if it.startswith(folders))
            kept = (it for it in below if it not in present and "/shadow/" not in it)
            self._copier.remove([*gone, *kept])

    def _copy(self, name: str, path: Path) -> None:
        with ExitStack() as files:
            self._store(name, self._open(name, path, files))

    def _open(self, name: str, path: Path, files: ExitStack) -> _OpenFile | None:
        """Return None if the file is not to be stored."""
        if (treatment := self._sources.treatment(name)) is Treatment.SKIP:
            return None
        try:
            if not name.endswith(".lock") or ((stamp := self._fs.stamp(path)) and stamp.size):
                file = files.enter_context(self._fs.open(path))
                self.unread.discard(name)
                return _OpenFile(file, self._fs.stamp_of(file), treatment)
        except (FileNotFoundError, NotADirectoryError):
            pass
        except OSError:
            self.unread.add(name)
        return None

    def _store(self, name: str, opened: _OpenFile | None) -> None:
        if opened is None:
            self._copier.remove({name} - self.unread)
            return
        file, stamp, treatment = opened
        if treatment is Treatment.COPY or stamp.size > _MOST_EXAMINED_BYTES:
            self._copier.put(name, file, stamp.size, private_mode(stamp), stamp.mark)
        elif (data := self._chooser.cleaned(name, file.read(stamp.size))) is None:
            self._copier.remove([name])
        else:
            self._copier.put_bytes(name, data, private_mode(stamp), stamp.mark)
