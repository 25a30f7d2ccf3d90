"""This module finds in the index what matches a query. The newest comes first."""

import heapq
import sqlite3
from collections.abc import Iterator
from typing import NamedTuple

from kxen_desktop.store.search.blocks import ROLE_BITS, TextBlock
from kxen_desktop.store.search.database import spoiled
from kxen_desktop.store.search.query import SearchQuery
from kxen_desktop.store.search.sieve import SieveProbe

_SIEVES = """
SELECT key, newest, alphabet, bitmap FROM sieves INDEXED BY by_time
WHERE newest >= :since AND oldest <= :until AND roles & :roles
    AND (:directory IS NULL OR session IN (SELECT key FROM sessions WHERE directory = :directory))
ORDER BY newest DESC
"""  # English
_BLOCK = """
SELECT packed, s.key, s.id, s.created_at FROM blocks b CROSS JOIN sieves v CROSS JOIN sessions s
WHERE b.key = ? AND v.key = b.key AND s.key = v.session
"""


class Candidate(NamedTuple):
    rank: tuple[int, int, int, int]  # Of a family's copies, that of the oldest session is first.
    session_id: str
    start: int
    size: int


def titled(db: sqlite3.Connection, query: SearchQuery) -> list[str]:
    if query.role:
        return []
    rows = db.execute(
        "SELECT id FROM sessions WHERE instr(title, :needle)"
        " AND (:directory IS NULL OR directory = :directory)"
        " AND updated_at BETWEEN :since AND :until ORDER BY updated_at DESC",
        vars(query) | {"needle": query.needle},
    )
    return [session_id for (session_id,) in rows]


def candidates(db: sqlite3.Connection, query: SearchQuery) -> Iterator[Candidate]:
    """Yield the messages that held the needle when they were indexed.

    Blocks overlap in time, so a message waits until no block that is left can have a newer one.
    """
    needle, waiting = query.needle.encode(), list[Candidate]()
    roles = ROLE_BITS[query.role] if query.role else sum(ROLE_BITS.values())
    passes = SieveProbe(needle).passes
    try:
        for key, newest, alphabet, bitmap in db.execute(_SIEVES, vars(query) | {"roles": roles}):
            while waiting and -waiting[0].rank[0] > newest:
                yield heapq.heappop(waiting)
            if passes(alphabet, bitmap):
                packed, session, session_id, began = db.execute(_BLOCK, (key,)).fetchone()
                for _, at, role, start, size in TextBlock.unpacked(packed).holding(needle):
                    if role & roles and query.since <= at <= query.until:
                        rank = -at, began, -session, -start
                        heapq.heappush(waiting, Candidate(rank, session_id, start, size))
    except (TypeError, IndexError) as error:  # A row is missing, or not what was written.
        raise spoiled(error) from None
    yield from sorted(waiting)


def family_of(db: sqlite3.Connection, session_id: str) -> str:
    line = [session_id]
    while row := db.execute("SELECT above FROM sessions WHERE id = ?", line[-1:]).fetchone():
        if row[0] is None or row[0] in line:
            return line[-1] if row[0] is None else min(line[line.index(row[0]) :])
        line.append(row[0])
    return line[-1]
