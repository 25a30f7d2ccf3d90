"""This module joins a backup with those that it builds on, which gives the files of that moment."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple, Self
from zlib import crc32

from kxen_desktop.disk.filesystem import FileSystem
from kxen_desktop.language import tr
from kxen_desktop.store.backups.archive import SUFFIX, Archive, BackupDamaged, Index, IndexEntry


class Extent(NamedTuple):
    archive: Archive
    offset: int
    length: int


class Chain:
    def __init__(self, fs: FileSystem, path: Path) -> None:
        self.archives = [Archive(fs, path)]  # The newest comes first.
        self.summary = self.archives[0].summary
        self.indexes: list[Index] = []
        try:
            self.indexes.append(self.archives[0].index())
            while parent := self.archives[-1].summary.parent:
                self._add_parent(fs, path.with_name(parent + SUFFIX))
        except BaseException:
            self.close()
            raise
        self.files: dict[str, str] = {}
        for index in reversed(self.indexes):
            self.files.update(index)  # type: ignore[arg-type]  # The Nones are removed next.
            for name in [name for name, entry in index.items() if entry is None]:
                del self.files[name]

    def entry(self, name: str) -> IndexEntry:
        return IndexEntry.parse(self.files[name])

    def extents(self, name: str) -> list[Extent]:
        """Return where the file's bytes lie, in their order."""
        found: list[Extent] = []
        for archive, index in zip(self.archives, self.indexes, strict=True):
            if text := index.get(name):
                entry = IndexEntry.parse(text)
                found[:0] = [Extent(archive, *it) for it in entry.spans]
                if not entry.inherited:
                    break
        return found

    def pieces(self, name: str) -> Iterator[bytes]:
        """Yield a file's bytes. If they are damaged, BackupDamaged follows the last."""
        checksum = 0
        for archive, offset, length in self.extents(name):
            for piece in archive.pieces(offset, length):
                checksum = crc32(piece, checksum)
                yield piece
        if checksum != self.entry(name).checksum:
            reason = tr("{name} differs from what was written", name=name)
            raise BackupDamaged(self.summary.id, reason)

    def read(self, name: str) -> bytes:
        return b"".join(self.pieces(name))

    def lines(self, name: str) -> Iterator[bytes]:
        """Yield a file's lines, of which only the last may lack its line feed."""
        begun: list[bytes] = []
        for piece in self.pieces(name):
            *ended, rest = piece.split(b"\n")
            for line in ended:
                yield b"".join([*begun, line, b"\n"])
                begun = []
            begun.append(rest)
        if any(begun):
            yield b"".join(begun)

    def close(self) -> None:
        for archive in self.archives:
            archive.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _add_parent(self, fs: FileSystem, path: Path) -> None:
        try:
            if any(it.id == path.stem for it in self.archives):
                raise BackupDamaged(path.stem, tr("its list of files is garbled"))
            self.archives.append(Archive(fs, path))
            self.indexes.append(self.archives[-1].index())
        except BackupDamaged as damage:
            reason = tr(
                "it builds on {name}, which cannot be read ({reason})",
                name=path.name,
                reason=damage.reason,
            )
            raise BackupDamaged(self.summary.id, reason) from damage
