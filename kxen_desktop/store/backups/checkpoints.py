"""This module takes a repository of checkpoints into a backup, without its secret files.

It follows the refs to the objects, so that it knows the path of each file. Loose objects are read
without git. Only kxen packs them, and for those git is needed.
"""

import re
import zlib
from collections.abc import Callable, Container, Iterator
from contextlib import suppress
from pathlib import Path

from kxen_desktop.disk.filesystem import FOLDER_MARK, LINK_MARK, FileSystem
from kxen_desktop.store.backups.choosing import Chooser
from kxen_desktop.store.base.secret_files import is_secret_name
from kxen_desktop.store.checkpoints.git import Git
from kxen_desktop.store.checkpoints.shadow import FROM_BACKUP

_NOT_NEEDED = re.compile(r"objects|hooks|logs|(?:desktop-(?:uncovered-)?)?index|.*\.(?:lock|tmp)")
_OBJECT_ID = re.compile(rb"^(?:tree |parent |object |\^)?([0-9a-f]{40})\b", re.MULTILINE)
_TREE_ENTRY = re.compile(rb"(\d+) ([^\0]+)\0(.{20})", re.DOTALL)
_EMPTY_BLOB = "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391"
_AT_A_TIME = 32


class CheckpointReader:
    """The names that it yields are relative to the repository."""

    def __init__(
        self, fs: FileSystem, path: Path, chooser: Chooser, step: Callable[[], None]
    ) -> None:
        self._fs, self._path, self._chooser, self._step = fs, path, chooser, step
        self._is_packed = any(it.endswith(".pack") for it in fs.names(path / "objects/pack"))
        self._small = dict(self._small_files(path, ""))
        self._loose = {
            f"objects/{start}/{rest}"
            for start in fs.names(path / "objects")
            for rest in fs.names(path / "objects" / start)
        }

    def still_has(self, name: str) -> bool:
        return name in self._loose or (self._is_packed and name.startswith("objects/"))

    def files(self, held: Container[str]) -> Iterator[tuple[str, bytes]]:
        """Yield the objects that are not `held` already, and then all other files."""
        refs = (it for name, it in self._small.items() if re.match(r"refs/|packed-refs|HEAD", name))
        waiting = {found.decode(): "" for it in refs for found in _OBJECT_ID.findall(it)}
        seen, blobs, secret = set(waiting), dict[str, str](), set[str]()
        while waiting:
            level, waiting = waiting, {}
            for object_id, whole in self._objects([it for it in level if _file(it) not in held]):
                yield _file(object_id), self._stored(object_id, whole)
                for child, path in _children(whole, level[object_id]):
                    if path and not path.endswith("/"):
                        blobs[child] = path
                        secret.update([child] * (is_secret_name(path) and child != _EMPTY_BLOB))
                    elif child not in seen:
                        seen.add(child)
                        waiting[child] = path
        wanted = [it for it in blobs if it not in secret and _file(it) not in held]
        for object_id, whole in self._objects(wanted):
            if not self._chooser.holds_keys(blobs[object_id], whole.partition(b"\0")[2]):
                yield _file(object_id), self._stored(object_id, whole)
        yield from (self._small | {FROM_BACKUP: b"", "objects/": b""}).items()

    def _small_files(self, folder: Path, prefix: str) -> Iterator[tuple[str, bytes]]:
        for name, mark in self._fs.marks(folder, lambda _: False).items():
            if _NOT_NEEDED.fullmatch(name) or mark == LINK_MARK:
                if prefix and name == "objects":  # git wants the folder of the inner repository.
                    yield f"{prefix}objects/", b""
            elif mark == FOLDER_MARK:
                yield f"{prefix}{name}/", b""
                yield from self._small_files(folder / name, f"{prefix}{name}/")
            else:
                with suppress(FileNotFoundError):
                    yield prefix + name, self._fs.read(folder / name)

    def _objects(self, ids: list[str]) -> Iterator[tuple[str, bytes]]:
        """Yield each object with its header. One that is gone, as after a restore, is passed by."""
        packed = []
        for object_id in ids:
            self._step()
            try:
                yield object_id, zlib.decompress(self._fs.read(self._path / _file(object_id)))
            except (FileNotFoundError, zlib.error):
                packed += [object_id] * self._is_packed
        git = Git(self._path, (f"--git-dir={self._path}",))
        for start in range(0, len(packed), _AT_A_TIME):
            self._step()
            asked = "".join(f"{it}\n" for it in packed[start : start + _AT_A_TIME])
            yield from _answers(git("cat-file", "--batch", stdin=asked.encode()))

    def _stored(self, object_id: str, whole: bytes) -> bytes:
        with suppress(FileNotFoundError):
            return self._fs.read(self._path / _file(object_id))
        return zlib.compress(whole, 1)


def _file(object_id: str) -> str:
    return f"objects/{object_id[:2]}/{object_id[2:]}"


def _children(whole: bytes, folder: str) -> Iterator[tuple[str, str]]:
    """Yield the id and path of each object that this one names. A folder's path ends in "/"."""
    header, _, content = whole.partition(b"\0")
    if header.startswith(b"tree "):
        for mode, name, raw in _TREE_ENTRY.findall(content):
            if mode != b"160000":  # A nested repository is only named.
                yield raw.hex(), folder + name.decode(errors="replace") + "/" * (mode == b"40000")
    elif not header.startswith(b"blob "):
        yield from ((it.decode(), "") for it in _OBJECT_ID.findall(content.partition(b"\n\n")[0]))


def _answers(output: bytes) -> Iterator[tuple[str, bytes]]:
    at = 0
    while at < len(output):
        end = output.index(b"\n", at)
        object_id, _, header = output[at:end].partition(b" ")
        at = end + 1
        if header != b"missing":
            size = int(header.split()[1])
            yield object_id.decode(), header + b"\0" + output[at : at + size]
            at += size + 1
