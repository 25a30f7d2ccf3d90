"""This module puts files into a new backup, storing only what its parent lacks."""

import io
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future
from typing import BinaryIO
from zlib import crc32

from kxen_desktop.disk.filesystem import PRIVATE_FILE
from kxen_desktop.store.backups.archive import PIECE, ArchiveWriter, Index, IndexEntry

_PIECE_AHEAD = 1 << 21  # After each piece, that thread must wait for its turn.
_ALWAYS_READ = "-"  # This is the mark of content that is not simply a file's.


class Copier:
    def __init__(
        self, writer: ArchiveWriter, inherited: dict[str, str], step: Callable[[], None]
    ) -> None:
        self.inherited = inherited
        self.files = dict(inherited)  # This is the state so far, by name.
        self.index: Index = {}
        self.changed: set[str] = set()  # These differ in more than their marks.
        self._writer, self._step = writer, step
        self._ahead: dict[tuple[str, str], Future[int]] = {}  # These are by name and mark.

    def put_bytes(
        self, name: str, data: bytes, mode: int = PRIVATE_FILE, mark: str = _ALWAYS_READ
    ) -> None:
        self.put(name, io.BytesIO(data), len(data), mode, mark)

    def put(self, name: str, file: BinaryIO, size: int, mode: int, mark: str) -> None:
        """Store the first `size` bytes of a file. If it only grew, that is just the new ones."""
        before = IndexEntry.parse(self.files[name]) if name in self.files else None
        if before and before.size <= size and self._starts_with(file, before, (name, mark)):
            if (before.size, before.mode, before.mark) == (size, mode, mark):
                return
            entry = (
                before if name in self.index else before._replace(inherited=before.size, spans=())
            )
        else:
            file.seek(0)
            before, entry = None, IndexEntry(0, 0, mode, 0, (), mark)
        start, checksum, spans = entry.size, entry.checksum, entry.spans

        def pieces() -> Iterator[bytes]:
            nonlocal checksum
            for piece in self._pieces(file, size - start):
                checksum = crc32(piece, checksum)
                yield piece

        if size > start or before is None:
            spans += ((self._writer.add(name, start, size - start, pieces(), mode), size - start),)
            self.changed.add(name)
        text = IndexEntry(size, checksum, mode, entry.inherited, spans, mark).text()
        self.files[name] = self.index[name] = text

    def remove(self, names: Iterable[str]) -> None:
        for name in names:
            if self.files.pop(name, None):
                self.index[name] = None
                self.changed.add(name)

    def read_ahead(self, pool: Executor, name: str, file: BinaryIO, mark: str) -> None:
        """Begin to check, beside the scan, that a large file still starts as it did."""
        before = IndexEntry.parse(self.files[name])
        self._ahead[name, mark] = pool.submit(self._checksum, file, before.size, _PIECE_AHEAD)

    def _starts_with(self, file: BinaryIO, before: IndexEntry, state: tuple[str, str]) -> bool:
        if ahead := self._ahead.pop(state, None):
            file.seek(before.size)
            return ahead.result() == before.checksum
        return self._checksum(file, before.size) == before.checksum

    def _checksum(self, file: BinaryIO, size: int, most: int = PIECE) -> int:
        checksum = 0
        for piece in self._pieces(file, size, most):
            checksum = crc32(piece, checksum)
        return checksum

    def _pieces(self, file: BinaryIO, size: int, most: int = PIECE) -> Iterator[bytes]:
        while size and (piece := file.read(min(size, most))):
            self._step()
            size -= len(piece)
            yield piece
