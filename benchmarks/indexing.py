"""The search index: its size beside its text, and its build beside SQLite's own trigram index."""

import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from measure import Row, milliseconds

from kxen_desktop.cancel import CancelToken
from kxen_desktop.store.root import DataRoot
from kxen_desktop.store.search.text import folded, text_of
from kxen_desktop.store.sessions.log import check_line

_BATCH_BYTES = 2**20
_TRIGRAMS = """
PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON;
CREATE TABLE messages (
    key INTEGER PRIMARY KEY, session INT, role TEXT, created_at INT, start INT, size INT
);
CREATE INDEX by_time ON messages (created_at);
CREATE INDEX by_session ON messages (session);
CREATE TABLE texts (key INTEGER PRIMARY KEY, text TEXT);
CREATE VIRTUAL TABLE trigrams USING fts5 (
    text, content=texts, content_rowid=key, detail=none, columnsize=0,
    tokenize='trigram case_sensitive 1'
);
"""


def rows(root: DataRoot, scratch_file: Path) -> Iterator[Row]:
    cache, sizes = root.layout / "cache", list[int]()
    shutil.rmtree(cache, ignore_errors=True)
    ours = milliseconds(lambda: root.search.refresh(CancelToken()))
    theirs = milliseconds(lambda: sizes.extend(_index_by_trigrams(root, scratch_file)))
    scratch_file.unlink()
    yield Row(f"Index build, {len(sizes):,} messages", ours, theirs, 0.2)
    size = sum(it.stat().st_size for it in cache.glob("search.*"))
    yield Row(f"Index size, {len(sizes):,} messages", size / 1e6, sum(sizes) / 1e6, 1, "MB")


def _index_by_trigrams(root: DataRoot, path: Path) -> Iterator[int]:
    """Index each message, committing as often as the app does, and yield the size of its text."""
    uncommitted = 0
    with closing(sqlite3.connect(path)) as db:
        db.executescript(_TRIGRAMS)
        for number, session_id in enumerate(root.sessions.ids_with(".json")):
            meta, start = root.sessions.meta(session_id), 0
            with root.sessions.paths(meta.id).log.open("rb") as log:
                for line in log:
                    message = check_line(line, meta.id, {})
                    text = folded(text_of(message))
                    place = number, message.role, message.created_at, start, len(line)
                    added = db.execute("INSERT INTO messages VALUES (NULL, ?, ?, ?, ?, ?)", place)
                    for table in ("texts (key, text)", "trigrams (rowid, text)"):
                        db.execute(f"INSERT INTO {table} VALUES (?, ?)", (added.lastrowid, text))
                    start, uncommitted = start + len(line), uncommitted + len(line)
                    if uncommitted > _BATCH_BYTES:
                        db.commit()
                        uncommitted = 0
                    yield len(text.encode())
        db.commit()
