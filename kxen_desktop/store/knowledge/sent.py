"""This module records what knowledge went with each turn.

It writes to `sessions/<id>/desktop/sent/`.

A turn's file lists its pieces. Their texts are files of their own, so a rule is stored once.
"""

import hashlib
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

from kxen_desktop.disk.errors import KxenError
from kxen_desktop.store.base.json_write import pretty
from kxen_desktop.store.base.records import Id, OwnRecord, Record
from kxen_desktop.store.base.storage import Storage
from kxen_desktop.store.knowledge.concepts import Scope
from kxen_desktop.store.sessions.store import Sessions

Why = Literal["always", "file", "relevant", "listed", "invoked"]


class SentPiece(NamedTuple):
    scope: Scope
    id: str
    why: Why
    text: str


class _Stored(Record):
    scope: Scope
    id: str
    why: Why
    digest: Id


class _Turn(OwnRecord):
    pieces: list[_Stored]


class SentKnowledge:
    def __init__(self, storage: Storage, sessions: Sessions) -> None:
        self._storage = storage
        self._sessions = sessions

    def add(self, session_id: str, prompt_id: str, pieces: list[SentPiece]) -> None:
        """Record what was sent. A turn goes on even if this cannot be saved."""
        with suppress(KxenError, OSError), self._sessions.alive(session_id):
            path = self._path(session_id, prompt_id)
            stored = before = self._stored(path)
            for scope, concept_id, why, text in pieces:
                piece = _Stored(scope=scope, id=concept_id, why=why, digest=_digest(text))
                if piece not in stored:
                    stored = [*stored, piece]
                    if not self._storage.fs.stamp(
                        its_path := path.with_name(f"{piece.digest}.txt")
                    ):
                        self._storage.save(its_path, text.encode())
            if stored != before:
                self._storage.save(path, pretty(_Turn(pieces=stored)))

    def of(self, session_id: str, prompt_id: str) -> list[SentPiece]:
        path, pieces = self._path(session_id, prompt_id), []
        for it in self._stored(path):
            data = self._storage.load(path.with_name(f"{it.digest}.txt"), bytes) or b""
            pieces.append(SentPiece(it.scope, it.id, it.why, data.decode(errors="replace")))
        return pieces

    def _stored(self, path: Path) -> list[_Stored]:
        turn = self._storage.record(path, _Turn)
        return turn.pieces if turn else []

    def _path(self, session_id: str, prompt_id: str) -> Path:
        return self._sessions.paths(session_id).desktop / "sent" / f"{_digest(prompt_id)}.json"


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:32]
