"""The files of one session."""

from dataclasses import dataclass
from pathlib import Path

from kxen_desktop.language import tr
from kxen_desktop.store.errors import Invalid
from kxen_desktop.store.ids import is_id

WAITING_META = ".new.json"


@dataclass(frozen=True)
class SessionPaths:
    meta: Path
    waiting_meta: Path  # While the session is being made.
    log: Path
    compaction: Path
    queue: Path
    artifacts: Path
    desktop: Path  # Inside the session's folder, so that it travels to the trash and back.
    tombstone: Path
    lock: Path
    run_lock: Path

    @classmethod
    def of(cls, folder: Path, session_id: str) -> "SessionPaths":
        if not is_id(session_id):
            raise Invalid(tr("{session_id!r} is not a session id.", session_id=session_id))
        return cls(
            meta=folder / f"{session_id}.json",
            waiting_meta=folder / f"{session_id}{WAITING_META}",
            log=folder / f"{session_id}.jsonl",
            compaction=folder / f"{session_id}.compact.json",
            queue=folder / f"{session_id}.queue.json",
            artifacts=folder / session_id,
            desktop=folder / f"{session_id}/desktop",
            tombstone=folder / f".deleted/{session_id}.deleting",
            lock=folder / f".locks/{session_id}.lock",
            run_lock=folder / f".run-locks/{session_id}.lock",
        )
