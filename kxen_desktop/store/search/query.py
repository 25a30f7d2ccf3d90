"""This module defines what is looked for, and finds the index rows that may hold it.

The newest come first.
"""

import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from kxen_desktop.store.base.text import well_formed
from kxen_desktop.store.search.indexing import LATEST_TIME
from kxen_desktop.store.search.text import folded
from kxen_desktop.store.sessions.records import Role

_READ_DIRECTLY = 1_500
_MOST_TRIGRAMS, _MOST_EXPANSIONS = 12, 1_000
_FILTERS = "(:directory IS NULL OR s.directory = :directory) AND {time} BETWEEN :since AND :until"


@dataclass(frozen=True)
class SearchQuery:
    text: str  # Plain text, whatever it looks like.
    directory: str | None = None
    role: Role | None = None
    since: int = 0
    until: int = LATEST_TIME

    @property
    def needle(self) -> str:
        return folded(well_formed(self.text))


class Candidate(NamedTuple):
    key: int
    session_id: str
    start: int
    size: int


def titled(db: sqlite3.Connection, query: SearchQuery) -> list[str]:
    if query.role:
        return []
    filters = _FILTERS.format(time="s.updated_at")
    rows = db.execute(
        f"SELECT id FROM sessions s WHERE instr(title, :needle) AND {filters}"
        " ORDER BY updated_at DESC",
        vars(query) | {"needle": query.needle},
    )
    return [session_id for (session_id,) in rows]


def candidates(db: sqlite3.Connection, query: SearchQuery) -> Iterator[Candidate]:
    """Yield the rows that may match.

    A common needle fills a page from the newest messages. The trigrams are for a rare one.
    """
    seen: set[int] = set()

    def unseen(trigrams: str | None, most: int, skipped: int = 0) -> Iterator[Candidate]:
        for candidate in _matching(db, query, trigrams, most, skipped):
            if candidate.key not in seen:
                seen.add(candidate.key)
                yield candidate

    yield from unseen(None, _READ_DIRECTLY)
    if len(seen) > 1:  # At that rate, a little more reading fills a page.
        yield from unseen(None, _READ_DIRECTLY * 30, skipped=_READ_DIRECTLY)
    if (trigrams := _trigrams(db, query.needle)) != "":
        yield from unseen(trigrams, -1)


def family_of(db: sqlite3.Connection, session_id: str) -> str:
    line = [session_id]
    while row := db.execute("SELECT above FROM sessions WHERE id = ?", line[-1:]).fetchone():
        if row[0] is None or row[0] in line:
            return line[-1] if row[0] is None else min(line[line.index(row[0]) :])
        line.append(row[0])
    return line[-1]


def _matching(
    db: sqlite3.Connection, query: SearchQuery, trigrams: str | None, most: int, skipped: int
) -> Iterator[Candidate]:
    source = "messages m INDEXED BY by_time"
    if trigrams:
        source = "trigrams(:trigrams) CROSS JOIN messages m ON m.key = trigrams.rowid"
    # The inner query sorts small rows. The outer reads texts only until the caller has enough,
    # and as bytes, which SQLite compares faster.
    rows = db.execute(
        f"""SELECT c.* FROM (
            SELECT m.key, s.id, m.start, m.size FROM {source} CROSS JOIN sessions s
            WHERE s.key = m.session AND (:role IS NULL OR m.role = :role)
                AND {_FILTERS.format(time="m.created_at")}
            ORDER BY m.created_at DESC, s.created_at, m.key DESC LIMIT :most OFFSET :skipped
        ) c CROSS JOIN texts t WHERE t.key = c.key AND instr(CAST(t.text AS BLOB), :needle)""",
        vars(query)
        | {"needle": query.needle.encode(), "trigrams": trigrams, "most": most, "skipped": skipped},
    )
    return map(Candidate._make, rows)


def _trigrams(db: sqlite3.Connection, needle: str) -> str | None:
    """Return the needle's trigrams as an FTS5 query.

    It is empty if nothing can match, and None if they would be of no help.
    """
    if len(needle) >= 3:
        every = list(dict.fromkeys(needle[at : at + 3] for at in range(len(needle) - 2)))
        return " AND ".join(map(_quoted, every[:: -(-len(every) // _MOST_TRIGRAMS)]))
    rows = db.execute(
        "SELECT term FROM known_trigrams WHERE term BETWEEN ? AND ? LIMIT ?",
        (needle, needle + chr(0x10FFFF) * 2, _MOST_EXPANSIONS + 1),
    ).fetchall()
    return None if len(rows) > _MOST_EXPANSIONS else " OR ".join(_quoted(it) for (it,) in rows)


def _quoted(trigram: str) -> str:
    return '"' + trigram.replace('"', '""') + '"'
