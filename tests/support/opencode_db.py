"""A database in the shape that opencode writes, with only the columns that are read."""

import json
import sqlite3
from itertools import count

from tests.support.foreign import START

_TABLES = """
PRAGMA journal_mode = wal;
CREATE TABLE session (id PRIMARY KEY, parent_id, directory, title, time_created, time_updated);
CREATE TABLE message (id PRIMARY KEY, session_id, time_created, time_updated, data);
CREATE TABLE part (id PRIMARY KEY, message_id, session_id, time_created, time_updated, data);
"""
TOKENS = {"input": 10, "output": 5, "reasoning": 2, "cache": {"read": 60, "write": 30}}


class Opencode:
    def __init__(self, folder):
        folder.mkdir(parents=True)
        self.database = sqlite3.connect(folder / "opencode.db", isolation_level=None)
        self.database.executescript(_TABLES)
        self._clock = count(START, 1000)

    def session(self, name, title="New session - 2025-10-09", parent=None):
        at = next(self._clock)
        self._put("session", name, parent, "/work/shop", title, at, at)

    def user(self, session, text):
        self.message(session, {"role": "user"}, {"type": "text", "text": text})

    def reply(self, session, *parts, is_done=True, **fields):
        whose = {"role": "assistant", "providerID": "lab", "modelID": "m"}
        done = {"time": {"completed": 1}, "tokens": TOKENS} if is_done else {}
        parts = [{"type": "text", "text": it} if isinstance(it, str) else it for it in parts]
        return self.message(session, whose | done | fields, *parts)

    def message(self, session, data, *parts, again=None):
        at = next(self._clock)
        name, created = again or (f"msg_{at}", at)
        self._put("message", name, session, created, at, json.dumps(data))
        for number, part in enumerate(parts):
            self._put("part", f"prt_{name}{number}", name, session, created, at, json.dumps(part))
        return name, created

    def fork(self, source, name):
        self.session(name, "A fork")
        copy = (
            "SELECT 'f' || id, {} ?, time_created, time_updated, data FROM {} WHERE session_id = ?"
        )
        for table, more in (("message", ""), ("part", "'f' || message_id,")):
            self.database.execute(f"INSERT INTO {table} {copy.format(more, table)}", [name, source])

    def _put(self, table, *row):
        self.database.execute(f"REPLACE INTO {table} VALUES ({', '.join('?' * len(row))})", row)
