"""This module names the files of one session."""

from pathlib import Path

from kxen_desktop.language import tr
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.base.ids import is_id

WAITING_META = ".new.json"
SUB_AGENT = "sub-agent-"


class _Spelled:
    """This descriptor makes a path on first use.

    Start-up meets thousands of sessions, and needs one path of each.
    """

    def __init__(self, pattern: str) -> None:
        self._pattern = pattern

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, paths: "SessionPaths", owner: type) -> Path:
        path = vars(paths)[self._name] = paths.folder / self._pattern.format(paths.session_id)
        return path


class SessionPaths:
    meta = _Spelled("{}.json")
    waiting_meta = _Spelled("{}" + WAITING_META)  # While the session is being made.
    log = _Spelled("{}.jsonl")
    compaction = _Spelled("{}.compact.json")
    queue = _Spelled("{}.queue.json")
    artifacts = _Spelled("{}")
    desktop = _Spelled("{}/desktop")  # Inside the session's folder, so it travels to the trash.
    trim = _Spelled("{}/desktop/trim.json")
    tombstone = _Spelled(".deleted/{}.deleting")
    lock = _Spelled(".locks/{}.lock")
    run_lock = _Spelled(".run-locks/{}.lock")

    def __init__(self, folder: Path, session_id: str) -> None:
        if not is_id(session_id):
            raise Invalid(tr("{session_id!r} is not a session id.", session_id=session_id))
        self.folder, self.session_id = folder, session_id

    def sub_agent(self, agent_id: str) -> Path:
        return self.desktop / f"{SUB_AGENT}{agent_id}.jsonl"
