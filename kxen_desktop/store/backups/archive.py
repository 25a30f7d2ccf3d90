"""This module reads and writes the tar file of one backup.

The files come first, under `root/` and `knowledge/`. What was added to a file of the parent backup
is a member of its own, named after the byte where it starts. Four members of ours end the file:
the names that are gone, the index, the summary, and a seal of fixed size that holds the checksums.
"""

import json
import tarfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple
from uuid import uuid4
from zlib import crc32

from pydantic import Field

from kxen_desktop.disk.durable import after_commit, before_commit
from kxen_desktop.disk.errors import KxenError, describe
from kxen_desktop.disk.filesystem import PRIVATE_FILE, FileSystem
from kxen_desktop.language import tr
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.base.json_read import parse_record
from kxen_desktop.store.base.json_write import pretty
from kxen_desktop.store.base.records import Id, OwnRecord, UInt

SUFFIX = ".tar"
ROOT, KNOWLEDGE = "root/", "knowledge/"
PIECE = 1 << 18

_BLOCK = tarfile.BLOCKSIZE
_SEAL_BYTES = 4 * _BLOCK  # Its header, its text, and the two empty blocks that end a tar file.
_WRITE_BYTES = 1 << 22


class BackupDamaged(KxenError):
    def __init__(self, backup_id: str, reason: str) -> None:
        super().__init__(tr("The backup {id} is damaged: {reason}.", id=backup_id, reason=reason))
        self.reason = reason


class BackupSummary(OwnRecord):
    id: Id
    parent: Id | None  # It is None for a backup that holds everything itself.
    number: UInt  # It orders one root's backups, whatever the clock did.
    created_at: UInt
    root: str
    release: str
    sessions: UInt
    # These are the subjects of the root's UNKNOWN findings, or None if it had not recovered yet.
    unknown: list[str] | None = None
    unread: list[str] = Field(default_factory=list)  # These keep their state from the parent.


class IndexEntry(NamedTuple):
    """An IndexEntry is stored as one string, which a scan compares without parsing it."""

    size: int
    checksum: int  # The CRC-32 of the whole file.
    mode: int
    inherited: int  # This many bytes come from the parent.
    spans: tuple[tuple[int, int], ...]  # The rest lies at these offsets, with these lengths.
    mark: str

    @classmethod
    def parse(cls, text: str) -> "IndexEntry":
        *words, mark = text.split(" ")
        size, checksum, mode, inherited, *rest = map(int, words)
        spans = tuple(zip(rest[::2], rest[1::2], strict=True))
        return cls(size, checksum, mode, inherited, spans, mark)

    def text(self) -> str:
        spans = "".join(f"{offset} {length} " for offset, length in self.spans)
        return f"{self.size} {self.checksum} {self.mode} {self.inherited} {spans}{self.mark}"


Index = dict[str, str | None]  # A name that is gone has None. That of an empty folder ends in "/".


class _Seal(NamedTuple):
    index_at: int
    index_size: int
    index_checksum: int
    summary_at: int
    summary_size: int
    summary_checksum: int
    checksum: int  # Of every byte before the seal.

    def as_bytes(self) -> bytes:
        text = " ".join(map(str, self))
        text = f"{text} {crc32(text.encode())}".ljust(_BLOCK - 1) + "\n"
        return _header("seal.txt", _BLOCK, PRIVATE_FILE, 0) + text.encode() + bytes(2 * _BLOCK)


class ArchiveWriter:
    """An ArchiveWriter fills a temp file. Commit point: the rename in `publish`."""

    def __init__(self, fs: FileSystem, path: Path, created_at: int) -> None:
        self._fs, self._path, self._seconds = fs, path, created_at // 1000
        self._temp = path.with_name(f".{path.name}.{uuid4()}.tmp")
        self._waiting = bytearray()
        self._written = self._checksum = 0
        self._additions: dict[str, list[str]] = {}
        self._outdated: list[str] = []

    def add(
        self, name: str, start: int, length: int, pieces: Iterable[bytes], mode: int = PRIVATE_FILE
    ) -> int:
        """Add the bytes of a file from `start` on, and return where they lie."""
        if start:
            member = f"{name}.kxen-from-{start:012}"
            self._additions.setdefault(name, []).append(member)
        else:
            member = name
            self._outdated += self._additions.pop(name, ())
        self._waiting += _header(member, length, mode, self._seconds)
        offset = self._written + len(self._waiting)
        for piece in pieces:
            self._waiting += piece
            if len(self._waiting) > _WRITE_BYTES:
                self._flush()
        if self._written + len(self._waiting) - offset != length:
            raise Invalid(tr("{name} changed while it was being read. Try again.", name=name))
        self._waiting += bytes(-length % _BLOCK)
        return offset

    def publish(self, index: Index, summary: BackupSummary) -> None:
        gone = [name for name, entry in index.items() if entry is None and not name.endswith("/")]
        gone += [*self._outdated, *(it for name in gone for it in self._additions.get(name, ()))]
        self._add_own("removed.txt", _encoded("".join(f"{it}\n" for it in gone)))
        places = (
            *self._add_own("index.json", _index_as_json(index)),
            *self._add_own("backup.json", pretty(summary)),
        )
        self._waiting += _Seal(*places, crc32(self._waiting, self._checksum)).as_bytes()
        self._flush()
        with before_commit(self._path):
            self._fs.sync_file(self._temp)
            self._fs.rename(self._temp, self._path)
        with after_commit(self._path):
            self._fs.sync_folder(self._path.parent)

    def discard(self) -> None:
        with suppress(OSError):
            if self._fs.stamp(self._temp):
                self._fs.unlink(self._temp)

    def _add_own(self, name: str, data: bytes) -> tuple[int, int, int]:
        return self.add(name, 0, len(data), [data]), len(data), crc32(data)

    def _flush(self) -> None:
        data, self._waiting = bytes(self._waiting), bytearray()
        with before_commit(self._path):
            (self._fs.append if self._written else self._fs.create)(self._temp, data)
        self._written += len(data)
        self._checksum = crc32(data, self._checksum)


class Archive:
    """An Archive keeps its file open, so thinning may replace that file meanwhile."""

    def __init__(self, fs: FileSystem, path: Path) -> None:
        self.id = path.name.removesuffix(SUFFIX)
        try:
            self._file = fs.open(path)
        except OSError as error:
            raise BackupDamaged(self.id, describe(error)) from error
        try:
            self.size = self._file.seek(0, 2)
            self._seal = self._read_seal()
            self.summary = self._read_summary()
        except BaseException:
            self.close()
            raise

    def index(self) -> Index:
        index: Index = json.loads(self._checked(*self._seal[:3]))
        return index

    def pieces(self, offset: int, length: int) -> Iterator[bytes]:
        for start in range(offset, offset + length, PIECE):
            yield self._read(start, min(PIECE, offset + length - start))

    def checks(self) -> Iterator[None]:
        """Read every byte, yielding after each piece. Raises BackupDamaged."""
        checksum = 0
        for piece in self.pieces(0, self.size - _SEAL_BYTES):
            checksum = crc32(piece, checksum)
            yield
        ending = self._read(self.size - _SEAL_BYTES, _SEAL_BYTES)
        if checksum != self._seal.checksum or ending != self._seal.as_bytes():
            raise BackupDamaged(self.id, tr("its content differs from what was written"))

    def close(self) -> None:
        self._file.close()

    def _read_seal(self) -> _Seal:
        with suppress(ValueError, TypeError):
            text = self._read(max(self.size - 3 * _BLOCK, 0), min(self.size, _BLOCK))
            numbers, _, checksum = text.strip().rpartition(b" ")
            if crc32(numbers) == int(checksum):
                return _Seal(*map(int, numbers.split()))
        raise BackupDamaged(self.id, tr("its end is missing or garbled"))

    def _read_summary(self) -> BackupSummary:
        try:
            summary = parse_record(BackupSummary, self._checked(*self._seal[3:6]))
        except Invalid:
            raise BackupDamaged(self.id, tr("a later version of Kxen Desktop made it")) from None
        if summary.id != self.id:
            raise BackupDamaged(
                self.id, tr("its file should be called {name}", name=summary.id + SUFFIX)
            )
        return summary

    def _checked(self, offset: int, length: int, checksum: int) -> bytes:
        if crc32(data := self._read(offset, length)) != checksum:
            raise BackupDamaged(self.id, tr("its list of files is garbled"))
        return data

    def _read(self, offset: int, length: int) -> bytes:
        try:
            self._file.seek(offset)
            data = self._file.read(length)
        except OSError as error:
            raise BackupDamaged(self.id, describe(error)) from error
        if len(data) < length:
            raise BackupDamaged(self.id, tr("its end is missing or garbled"))
        return data


def _header(name: str, size: int, mode: int, seconds: int) -> bytes:
    """Fill in a blank header where the values fit, as `tarfile` takes longer than a small file."""
    encoded = _encoded(name)
    if len(encoded) > tarfile.LENGTH_NAME or size >= 8**11 or name.endswith("/"):
        return _any_header(name, size, mode, seconds)
    blank, checksum = _blank_header(mode, seconds)
    digits = b"%011o" % size
    checksum += sum(encoded) + sum(digits) - 11 * ord("0")
    start = encoded.ljust(tarfile.LENGTH_NAME, b"\0")
    return b"%b%b%b%b%06o%b" % (
        start,
        blank[100:124],
        digits,
        blank[135:148],
        checksum,
        blank[154:],
    )


@lru_cache(8)
def _blank_header(mode: int, seconds: int) -> tuple[bytes, int]:
    blank = _any_header("", 0, mode, seconds)
    return blank, int(blank[148:154], 8)


def _any_header(name: str, size: int, mode: int, seconds: int) -> bytes:
    member = tarfile.TarInfo(name)
    member.size, member.mode, member.mtime = size, mode, seconds
    if name.endswith("/"):
        member.type = tarfile.DIRTYPE
    return member.tobuf(tarfile.GNU_FORMAT, "utf-8", "surrogateescape")


def _encoded(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def _index_as_json(index: Index) -> bytes:
    """Encode it line by line, since one long call would hold up the window's thread."""
    lines = [f"{json.dumps(name)}:{json.dumps(entry)}" for name, entry in index.items()]
    return ("{\n" + ",\n".join(lines) + "\n}").encode()
