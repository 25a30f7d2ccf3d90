"""An in-memory file system that forgets what was not synced, and can fail any call."""

import errno
import io
import itertools
import math
import os
import re
from dataclasses import dataclass, field
from pathlib import Path

from kxen_desktop.disk.errors import LockBusy
from kxen_desktop.disk.filesystem import PRIVATE_FILE, PRIVATE_FOLDER, Stamp, Trashed
from kxen_desktop.disk.write_watch import WriteWatch

TOP = Path(Path.cwd().anchor)
OTHER_DISK = TOP / "mounted"
TRASH = TOP / "trash"
HARD_LINKED = "hard-linked"  # A file of this name has a second one.
_RANDOM_PART = re.compile(
    r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|\.[0-9a-f]{32}|\.[0-9a-f]{8}(?=\.set-)"
)
_EXHAUSTIVE_UP_TO = 64


class PowerLoss(BaseException):
    """No error handler may swallow it."""


@dataclass(eq=False)
class Node:
    mode: int
    inode: int
    entries: dict | None = None  # None for a file.
    synced_entries: dict = field(default_factory=dict)
    data: bytes = b""
    synced_data: bytes = b""
    version: int = 0
    dropped: range = range(0)  # Bytes that a failed sync marked clean. No later sync writes them.

    def survivors(self):
        """What a power cut can leave of a file: lost, whole, torn or zero-filled."""
        kept, unsynced = self.synced_data, self.data[len(self.synced_data) :]
        torn = unsynced[: len(unsynced) // 2]
        whole = self.on_disk()
        return list(
            dict.fromkeys([kept, whole[: len(kept + torn)], kept + bytes(len(unsynced)), whole])
        )

    def on_disk(self):
        return (
            self.data[: self.dropped.start]
            + bytes(len(self.dropped))
            + self.data[self.dropped.stop :]
        )


@dataclass
class Held:
    locks: set
    path: Path

    def release(self):
        self.locks.discard(self.path)


def _error(number, path):
    return OSError(number, os.strerror(number), str(path))


class CrashFS:
    """`content` maps each path to its bytes, or to None for a folder, all of it synced.

    Calls that change something are counted as steps. At step `crash_at` the power goes; the steps
    in `fail_at` raise `fail_with` instead; a sync whose step is `skip_at` does nothing.
    """

    def __init__(self, content=None, crash_at=None, fail_at=(), fail_with=errno.EIO, skip_at=None):
        self.crash_at, self.fail_at, self.fail_with = crash_at, fail_at, fail_with
        self.skip_at = skip_at
        self.steps = []
        self.crashed = False
        self._inodes = itertools.count(1)
        self._top = self._new(PRIVATE_FOLDER, entries={})
        self._unsynced = []  # (folders still to sync, [(folder, name, node or None)])
        self._locks = set()
        for path, data in sorted((content or {}).items()):
            folder = self._top
            for name in path.parts[1:-1]:
                folder = self._preload(folder, name, None)
            self._preload(folder, path.name, data)

    # The FileSystem interface.

    def stamp(self, path):
        node = self._find(path)
        if node is None:
            return None
        is_folder = node.entries is not None
        links = 2 if path.name == HARD_LINKED else 1
        return Stamp(
            is_folder, node.mode, len(node.data), node.inode, node.version, node.version, links
        )

    def stamp_of(self, file):
        return file.stamp

    def is_link(self, path):
        return False

    def resolve(self, path):
        return path

    def names(self, folder):
        node = self._find(folder)
        return sorted(node.entries) if node and node.entries else []

    def marks(self, folder, may_enter, only=None):
        return {name: self.stamp(folder / name).mark for name in self.names(folder)}

    def write_watch(self, folder):
        return WriteWatch()

    def read(self, path):
        node = self._existing(path)
        if node.entries is not None:
            raise _error(errno.EISDIR, path)
        return node.data

    def open(self, path):
        file = io.BytesIO(self.read(path))
        file.stamp = self.stamp(path)
        return file

    def create(self, path, data, mode=PRIVATE_FILE):
        self._step("create", path)
        node = self._new(mode)
        node.data = data
        self._add(path, node)

    def append(self, path, data):
        node = self._existing(path)
        node.version += 1
        try:
            self._step("append", path)
        except OSError:
            node.data += data[: len(data) // 2]  # A full disk takes what fits.
            raise
        node.data += data

    def truncate(self, path):
        node = self._existing(path)
        self._step("truncate", path)
        node.data = node.synced_data = b""  # The worst case: it reaches the disk at once.
        node.version += 1

    def rename(self, source, target):
        if source.is_relative_to(OTHER_DISK) != target.is_relative_to(OTHER_DISK):
            raise _error(errno.EXDEV, source)
        self._step("rename", target)
        node, folder = self._existing(source), self._existing(target.parent)
        if (present := self._find(target)) and present.entries:
            raise _error(errno.ENOTEMPTY, target)
        self._change((self._find(source.parent), source.name, None), (folder, target.name, node))

    def unlink(self, path):
        self._existing(path)
        self._step("unlink", path)
        self._change((self._find(path.parent), path.name, None))

    def mkdir(self, path):
        self._step("mkdir", path)
        self._add(path, self._new(PRIVATE_FOLDER, entries={}))

    def rmdir(self, path):
        if self._existing(path).entries:
            raise _error(errno.ENOTEMPTY, path)
        self.unlink(path)

    def trash(self, path):
        self.rename(path, TRASH / f"{len(self.names(TRASH))} {path.name}")

    def trashed_from(self, folder):
        return [Trashed(TRASH / name, None) for name in self.names(TRASH)]

    def chmod(self, path, mode):
        self._existing(path).mode = mode

    def others_can_read(self, path):
        return bool(self._existing(path).mode & 0o077)

    def sync_file(self, path):
        node = self._existing(path)
        try:
            if self._step("sync_file", path):
                node.synced_data = node.on_disk()
        except OSError:
            node.dropped = node.dropped or range(len(node.synced_data), len(node.data))
            raise

    def sync_folder(self, path):
        if not self._step("sync_folder", path):
            return
        folder = self._existing(path)
        for waiting, changes in self._unsynced:
            waiting.discard(folder)
            if not waiting:
                _apply(changes, lambda node: node.synced_entries)
        self._unsynced = [entry for entry in self._unsynced if entry[0]]

    def lock(self, path, wait_seconds=0):
        self._existing(path.parent)
        if path in self._locks:
            raise LockBusy(path)
        self._locks.add(path)
        return Held(self._locks, path)

    def can_write_in(self, folder):
        return True

    def lacks(self, folder):
        return set()

    # For tests.

    def content(self):
        """What is visible now, which is what a killed process leaves."""
        nodes = _walk(self._top, TOP, lambda node: node.entries)
        return {path: None if node.entries is not None else node.data for path, node in nodes}

    def possible_disks(self):
        """What a power cut now could leave. Temp files are left in one state: none is ever read."""
        for kept in _combinations([(False, True)] * len(self._unsynced)):
            folders = {}

            def entries_of(node, folders=folders):
                return folders.setdefault(node, dict(node.synced_entries))

            for _, changes in itertools.compress(self._unsynced, kept):
                _apply(changes, entries_of)
            nodes = dict(_walk(self._top, TOP, entries_of))
            choices = [
                [None]
                if node.entries is not None
                else node.survivors()[: 1 if _is_temp(path) else None]
                for path, node in nodes.items()
            ]
            for datas in _combinations(choices):
                yield dict(zip(nodes, datas, strict=True))

    def _step(self, name, path):
        step = len(self.steps)
        self.crashed |= step == self.crash_at
        if self.crashed:
            raise PowerLoss
        self.steps.append((name, path))
        if step in self.fail_at:
            raise _error(self.fail_with, path)
        return step != self.skip_at

    def _new(self, mode, entries=None):
        return Node(mode, next(self._inodes), entries)

    def _preload(self, folder, name, data):
        if name not in folder.entries:
            node = self._new(PRIVATE_FILE, entries={} if data is None else None)
            node.data = node.synced_data = data or b""
            folder.entries[name] = folder.synced_entries[name] = node
        return folder.entries[name]

    def _find(self, path):
        if self.crashed:
            raise PowerLoss
        node = self._top
        for name in path.parts[1:]:
            node = node.entries.get(name) if node and node.entries else None
        return node

    def _existing(self, path):
        if (node := self._find(path)) is None:
            raise _error(errno.ENOENT, path)
        return node

    def _add(self, path, node):
        if self._find(path):
            raise _error(errno.EEXIST, path)
        self._change((self._existing(path.parent), path.name, node))

    def _change(self, *changes):
        _apply(changes, lambda node: node.entries)
        self._unsynced.append(({folder for folder, _, _ in changes}, changes))


def fingerprint(content):
    """Equal for two disks that differ only in their temp files' names and content."""
    return frozenset(
        (_RANDOM_PART.sub("", str(path)), None if _is_temp(path) else data)
        for path, data in content.items()
        if not _is_temp(path.parent)
    )


def _is_temp(path):
    return any(part.endswith(".tmp") for part in path.parts)


def _combinations(choices):
    """All of them, or if they are too many: each extreme, and every single departure from it."""
    if math.prod(map(len, choices)) <= _EXHAUSTIVE_UP_TO:
        return itertools.product(*choices)
    extremes = [[options[end] for options in choices] for end in (0, -1)]
    return dict.fromkeys(
        (*extreme[:place], option, *extreme[place + 1 :])
        for extreme in extremes
        for place, options in enumerate(choices)
        for option in options
    )


def _apply(changes, entries_of):
    for folder, name, node in changes:
        if node is None:
            entries_of(folder).pop(name, None)
        else:
            entries_of(folder)[name] = node


def _walk(folder, path, entries_of):
    for name, node in entries_of(folder).items():
        yield path / name, node
        if node.entries is not None:
            yield from _walk(node, path / name, entries_of)
