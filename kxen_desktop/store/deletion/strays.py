"""Some files of a session lie outside its folder: workflow journals, and copies from repairs.

They move into its `desktop` folder for the way to the trash, and out again once it is back. kxen
restores that folder without knowing what is in it, and the next start here then unpacks it.
"""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from kxen_desktop.disk.durable import before_commit, make_folders, remove_file, replace_file
from kxen_desktop.disk.trees import is_part_of, pieces_of
from kxen_desktop.store.base.findings import Store
from kxen_desktop.store.base.storage import Storage
from kxen_desktop.store.deletion.share import SessionShare
from kxen_desktop.store.recovery.kept_copies import SET_ASIDE, log_copies, other_copies
from kxen_desktop.store.sessions.store import Sessions

_PACKED = "packed-"
_JOURNAL = re.compile(r"[0-9a-f]{64}\.jsonl")
_RUN_ID = re.compile(rb'"run_id":\s*("(?:[^"\\]|\\.)*")|(wf_[0-9a-f]{32})')


class StrayFiles(Store, SessionShare):
    def __init__(self, storage: Storage, sessions: Sessions) -> None:
        self._fs, self._sessions = storage.fs, sessions
        self._folders = {
            "journal": storage.layout / "workflow-journals",
            "log": log_copies(storage),
            "copy": other_copies(storage),
            "aside": storage.layout.desktop,
        }

    def settle(self, session_id: str) -> None:
        folder = self._sessions.paths(session_id).desktop
        with before_commit(folder):
            for kind, name in list(self._strays(session_id)):
                self._move(self._folders[kind] / name, folder / f"{_PACKED}{kind}-{name}")

    def resume(self, session_id: str) -> None:
        folder = self._sessions.paths(session_id).desktop
        with before_commit(folder):
            for packed in [it for it in self._fs.names(folder) if it.startswith(_PACKED)]:
                kind, _, name = packed.removeprefix(_PACKED).partition("-")
                if kind in self._folders and name.endswith((".jsonl", ".bak", SET_ASIDE)):
                    self._move(folder / packed, self._folders[kind] / name)

    def recover(self) -> None:
        for session_id in self._sessions.with_own_file(_PACKED):
            if self._fs.stamp(self._sessions.paths(session_id).meta):
                self.resume(session_id)

    def _move(self, source: Path, target: Path) -> None:
        """It copies, since the two may be on different disks. Of two that differ, both stay."""
        fs = self._fs
        if not fs.stamp(target) or is_part_of(fs, target, source):
            make_folders(fs, target.parent)
            replace_file(fs, target, pieces_of(fs, source))
        if is_part_of(fs, source, target):
            remove_file(fs, source)

    def _strays(self, session_id: str) -> Iterator[tuple[str, str]]:
        journals = self._journals(session_id)
        yield from (("journal", it) for it in journals)
        for kind in ("log", "copy", "aside"):
            for name in self._fs.names(self._folders[kind]):
                is_ours = name.startswith(f"{session_id}.") or any(it in name for it in journals)
                if is_ours and name.endswith((".bak", SET_ASIDE)):
                    yield kind, name

    def _journals(self, session_id: str) -> list[str]:
        """Our lines name their session. kxen's journal is known by a run's id in the log."""
        folder = self._folders["journal"]
        if not (names := list(filter(_JOURNAL.fullmatch, self._fs.names(folder)))):
            return []
        from kxen_desktop.store.workflows.journal import digest  # Late, for a quick start.

        named = {f"{digest(session_id, it)}.jsonl" for it in self._run_ids(session_id)}
        mark = f'"session_id":"{session_id}"'.encode()
        return [it for it in names if it in named or mark in self._fs.read(folder / it)]

    def _run_ids(self, session_id: str) -> Iterator[str]:
        with (
            suppress(FileNotFoundError),
            self._fs.open(self._sessions.paths(session_id).log) as log,
        ):
            for line in log:
                for quoted, bare in _RUN_ID.findall(line) if b'"workflow"' in line else ():
                    with suppress(ValueError):
                        yield json.loads(quoted).encode().decode() if quoted else bare.decode()
