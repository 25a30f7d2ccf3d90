"""This module keeps `cache/search.sqlite`.

The file is opened for each use, so it can be deleted at any time.
"""

import sqlite3
import zlib
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from kxen_desktop.cancel import Cancelled
from kxen_desktop.disk.durable import before_commit, make_folders
from kxen_desktop.disk.errors import KxenError
from kxen_desktop.language import tr
from kxen_desktop.store.base.storage import Storage

_VERSION = 2
_WAIT_SECONDS = 30
_NOT_THE_FILES_FAULT = ("BUSY", "LOCKED", "FULL", "READONLY", "CANTOPEN", "PERM", "NOMEM", "IOERR")
_SETTINGS = """
PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON; PRAGMA wal_autocheckpoint = 4000
"""
# A search reads every sieve but few blocks, so they lie apart, under the same key.
_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS sessions (
    key INTEGER PRIMARY KEY, id TEXT UNIQUE, directory TEXT, above TEXT, title TEXT,
    created_at INT, updated_at INT, stamps TEXT, size INT, checksum INT
);
CREATE TABLE IF NOT EXISTS sieves (
    key INTEGER PRIMARY KEY, session INT, oldest INT, newest INT, roles INT, checksum INT,
    alphabet BLOB, bitmap BLOB
);
CREATE INDEX IF NOT EXISTS by_time ON sieves (newest);
CREATE INDEX IF NOT EXISTS by_session ON sieves (session);
CREATE TABLE IF NOT EXISTS blocks (key INTEGER PRIMARY KEY, packed BLOB);
PRAGMA user_version = {_VERSION};
COMMIT;
"""


class Spoiled(KxenError):
    """This error means that the index does not hold what it should.

    The index is thrown away and built again.
    """


class Database:
    def __init__(self, storage: Storage, folder: Path | None = None) -> None:
        self.path = (folder or storage.layout / "cache") / "search.sqlite"
        self._storage = storage
        self._seal = self.path.with_suffix(".seal")

    @contextmanager
    def opened(self) -> Iterator[sqlite3.Connection]:
        fs = self._storage.fs
        make_folders(fs, self.path.parent)
        with before_commit(self.path), suppress(FileExistsError):
            fs.create(self.path, b"")  # SQLite would let other users read it.
        try:
            with closing(sqlite3.connect(self.path, _WAIT_SECONDS, isolation_level=None)) as db:
                db.executescript(_SETTINGS)
                if (version := db.execute("PRAGMA user_version").fetchone()[0]) == 0:
                    db.executescript(f"PRAGMA journal_mode = WAL; {_SCHEMA}")
                elif version != _VERSION:
                    raise spoiled(f"user_version={version}")
                yield db
        except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
            code = getattr(error, "sqlite_errorname", "").removeprefix("SQLITE_")
            kind = KxenError if code.startswith(_NOT_THE_FILES_FAULT) else Spoiled
            raise kind(_failure(error)) from None

    def discard(self) -> None:
        with before_commit(self.path):
            for path in (self._seal, *(Path(f"{self.path}{it}") for it in ("-wal", "-shm", ""))):
                with suppress(FileNotFoundError):
                    self._storage.fs.unlink(path)

    def seal(self) -> None:
        """Note the file as we leave it. SQLite itself notices only some damage."""
        with suppress(OSError):
            if not self._is_sealed():
                with suppress(FileNotFoundError):
                    self._storage.fs.unlink(self._seal)
                self._storage.fs.create(self._seal, self._stamp())

    def verify_unless_sealed(
        self, is_cancelled: Callable[[], bool], step: Callable[[], None]
    ) -> None:
        if self._is_sealed():
            return
        with self.opened() as db:
            db.set_progress_handler(is_cancelled, 100_000)
            try:
                if db.execute("PRAGMA integrity_check(1)").fetchone() != ("ok",):
                    raise spoiled("integrity_check")
                for checksum, *values in db.execute(
                    "SELECT checksum, oldest, newest, roles, alphabet, bitmap, packed"
                    " FROM sieves LEFT JOIN blocks USING (key)"
                ):
                    step()
                    if is_cancelled():
                        raise Cancelled
                    if checksum != checksum_of(*values):
                        raise spoiled("checksum")
            except sqlite3.DatabaseError:
                if is_cancelled():
                    raise Cancelled from None
                raise

    def _is_sealed(self) -> bool:
        with suppress(OSError):
            return self._storage.fs.read(self._seal) == self._stamp()
        return False

    def _stamp(self) -> bytes:
        return repr(self._storage.fs.stamp(self.path)).encode()


def checksum_of(*values: object) -> int:
    checksum = 0
    for it in values:
        checksum = zlib.crc32(it if isinstance(it, bytes) else repr(it).encode(), checksum)
    return checksum


def spoiled(cause: object) -> Spoiled:
    return Spoiled(_failure(cause))


def _failure(cause: object) -> str:
    return tr(
        "The search index cannot be used: {cause}. Your sessions are not affected.", cause=cause
    )
