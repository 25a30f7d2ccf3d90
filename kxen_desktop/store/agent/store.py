"""This module keeps the agent's files in `sessions/<id>/dcp/` of its state root.

Reading takes no lock.
"""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import takewhile
from pathlib import Path
from typing import TypeVar, cast

from kxen_desktop.disk.durable import (
    append_to_file,
    before_commit,
    is_temp_name,
    locked,
    make_folders,
    remove_file,
    replace_file,
)
from kxen_desktop.disk.errors import KxenError, LockBusy
from kxen_desktop.disk.filesystem import FileSystem, Stamp
from kxen_desktop.language import tr
from kxen_desktop.store.agent.definition import Closed, hash_of
from kxen_desktop.store.agent.records import (
    AgentBundle,
    AgentOperation,
    AgentSession,
    Binding,
    BundledRun,
    RunState,
    ToolJournal,
)
from kxen_desktop.store.base.errors import Damaged, Invalid
from kxen_desktop.store.base.ids import is_id, now_ms
from kxen_desktop.store.base.json_read import parse_record
from kxen_desktop.store.base.json_write import compact, pretty
from kxen_desktop.store.base.record_log import RecordLog
from kxen_desktop.store.base.storage import Storage
from kxen_desktop.store.base.text import decode_text
from kxen_desktop.store.sessions.detail import without_passages
from kxen_desktop.store.sessions.errors import SessionBusy
from kxen_desktop.store.sessions.store import Sessions

R = TypeVar("R", bound=Closed)

_MOST_SETTLED_BYTES = 16_000
_LOCK_WAIT_SECONDS = 1.0  # Whoever only asks whether a run is live holds its lock for a moment.


def read_bundle(storage: Storage, path: Path) -> AgentBundle:
    bundle = storage.load(path, lambda data: parse_record(AgentBundle, decode_text(data).encode()))
    if bundle is None:
        raise Invalid(tr("There is no file {path}.", path=path))
    return bundle


class AgentStore:
    def __init__(self, storage: Storage, sessions: Sessions) -> None:
        self.sessions = sessions
        self._storage = storage
        self._moved_aside: dict[Path, RecordLog[AgentOperation]] = {}
        self._known: dict[Path, tuple[Stamp, Closed]] = {}

    def ids(self) -> list[str]:
        return [
            it
            for it in self.sessions.ids_with(".json")
            if self._storage.fs.stamp(self._session_path(it))
        ]

    def all(self) -> list[AgentSession]:
        """Newest first, without those that cannot be read."""
        found = []
        for session_id in self.ids():
            with suppress(KxenError):
                found.append(self.session(session_id))
        return sorted(found, key=lambda it: -it.updatedAtMs)

    def session(self, session_id: str) -> AgentSession:
        session = self._load(path := self._session_path(session_id), AgentSession)
        if session is None or not self._storage.fs.stamp(self.sessions.paths(session_id).meta):
            raise Invalid(tr("There is no agent session {id}.", id=session_id))
        if session.sessionId != session_id:
            raise Damaged(path, tr("{field} does not fit the rest", field="sessionId"))
        return session

    def save_session(self, session: AgentSession, **values: object) -> AgentSession:
        session = session.model_copy(update=values | {"updatedAtMs": now_ms()})
        self._storage.save(self._session_path(session.sessionId), pretty(session))
        return session

    def run(self, session_id: str, run_id: str) -> RunState:
        run = self._load(path := self.run_folder(session_id, run_id) / "run.json", RunState)
        if run is None:
            raise Invalid(tr("There is no run {id} in that session.", id=run_id))
        if (run.sessionId, run.runId) != (session_id, run_id):
            raise Damaged(path, tr("{field} does not fit the rest", field="runId"))
        return run

    def save_run(self, run: RunState, **values: object) -> RunState:
        run = run.model_copy(update=values | {"updatedAtMs": now_ms()} if values else {})
        self._storage.save(self.run_folder(run.sessionId, run.runId) / "run.json", pretty(run))
        return run

    def journal(self, run: RunState) -> ToolJournal:
        """Return every operation, those that a long run has moved aside included."""
        latest, log = self._latest(run), self._earlier(run)
        with before_commit(log.path):
            earlier = log.all()
        if earlier:
            latest = [*{it.operationId: it for it in (*earlier, *latest)}.values()]
        return ToolJournal.model_construct(schemaVersion=1, operations=latest)

    def change_journal(
        self, run: RunState, how: Callable[[list[AgentOperation]], list[AgentOperation]]
    ) -> None:
        """Change the operations of `tools.json`. Call within `holding`.

        That file is written whole, so once it is large its settled start is moved aside.
        """
        before = self._latest(run)
        after = how(before)
        settled = list(takewhile(lambda it: it.phase == "settled", after))
        size = sum(len(it.argumentsJson) + len(it.output or "") + 300 for it in settled)
        if size > _MOST_SETTLED_BYTES:
            self._earlier(run).add_once(*settled)
            after = after[len(settled) :]
        if after != before:
            self._save_journal(run, after)

    def make_journal_whole(self, run: RunState) -> None:
        """Bring back what was moved aside, for kxen and for scripts. Call within `holding`."""
        if self._storage.fs.stamp(path := self._earlier(run).path):
            self._save_journal(run, self.journal(run).operations)
            remove_file(self._storage.fs, path)

    def _latest(self, run: RunState) -> list[AgentOperation]:
        journal = self._load(self.journal_path(run), ToolJournal)
        return journal.operations if journal else []

    def _earlier(self, run: RunState) -> RecordLog[AgentOperation]:
        path = self.journal_path(run).with_name("tools-settled.jsonl")
        log = RecordLog(self._storage, path, AgentOperation, "operationId")
        return self._moved_aside.setdefault(path, log)

    def _save_journal(self, run: RunState, operations: list[AgentOperation]) -> None:
        journal = ToolJournal(schemaVersion=1, operations=operations)
        self._storage.save(self.journal_path(run), pretty(journal))

    def runs(self, session: AgentSession) -> dict[str, BundledRun]:
        states = (self.run(session.sessionId, it) for it in session.runIds)
        return {it.runId: BundledRun(state=it, tools=self.journal(it)) for it in states}

    @contextmanager
    def holding(
        self, session_id: str, run_id: str, wait_seconds: float = _LOCK_WAIT_SECONDS
    ) -> Iterator[None]:
        """Hold `tools.lock`, which a process keeps for as long as it runs or pays for that run."""
        path = self.run_folder(session_id, run_id) / "tools.lock"
        with ExitStack() as held:
            try:
                held.enter_context(locked(self._storage.fs, path, wait_seconds))
            except LockBusy:
                raise SessionBusy(tr("Another process is working on that run.")) from None
            yield

    def is_live(self, session_id: str, run_id: str) -> bool:
        path = self.run_folder(session_id, run_id) / "tools.lock"
        if self._storage.fs.stamp(path) is None:
            return False
        with suppress(LockBusy), locked(self._storage.fs, path):
            return False
        return True

    def unknown(self, run: RunState) -> list[AgentOperation]:
        """Return the operations of unknown outcome.

        One that is `started` counts too, once its process has gone.
        """
        is_open = any(it.phase == "started" for it in self.journal(run).operations)
        is_dead = is_open and not self.is_live(run.sessionId, run.runId)
        phases = ("outcome_unknown", "started")[: 1 + is_dead]
        return [it for it in self.journal(run).operations if it.phase in phases]

    def resolve(
        self, run: RunState, operation_id: str, output: str, *, is_error: bool
    ) -> AgentOperation:
        """Record what really happened. The tool is not run."""
        with self.holding(run.sessionId, run.runId):
            operations = self.journal(run).operations
            before = next((it for it in operations if it.operationId == operation_id), None)
            if before is None or before.output is not None:
                raise Invalid(tr("That run has no UNKNOWN operation {id}.", id=operation_id))
            after = before.known(output, is_error=is_error)
            self.change_journal(run, lambda all_: [after if it == before else it for it in all_])
            self.make_journal_whole(run)
        return after

    def audit(self, path: Path, category: str, approved: str) -> None:
        """Durable before what it allows is done. It holds a hash, and never the command."""
        record = {"allowedAtMs": now_ms(), "category": category, "commandHash": hash_of(approved)}
        line, fs = compact(record | {"schemaVersion": 1}) + b"\n", self._storage.fs
        with locked(fs, self.sessions.folder / ".locks" / ".audit.lock", 30):
            make_folders(fs, path.parent)
            if fs.stamp(path) is None:
                replace_file(fs, path, line)
            else:
                append_to_file(fs, path, b"\n" * _lacks_line_end(fs, path) + line)

    def bundle(self, session_id: str) -> AgentBundle:
        """Return the session's bundle with every message, compacted or not."""
        self.session(session_id)  # An unknown id gets no lock file.
        with self.sessions.idle(session_id):
            return AgentBundle(
                schemaVersion=1,
                session=self.sessions.meta(session_id),
                messages=list(map(without_passages, self.sessions.messages(session_id))),
                dcp=(session := self.session(session_id)),
                runs=self.runs(session),
            )

    def take_in(self, bundle: AgentBundle, workspace: Binding) -> AgentSession:
        """Commit point: the meta. One that is cut off before it can be repeated."""
        session_id = bundle.session.id
        with self.sessions.idle(session_id):
            if self._storage.fs.stamp(self.sessions.paths(session_id).meta):
                raise Invalid(tr("The session {id} is here already.", id=session_id))
            for run in bundle.runs.values():
                self._storage.save(self.journal_path(self.save_run(run.state)), pretty(run.tools))
            session = self.save_session(bundle.dcp, workspace=workspace)
            meta = bundle.session.model_copy(update={"directory": workspace.root})
            self.sessions.publish(meta, bundle.messages)
        return session

    def sweep_temp_files(self) -> None:
        """Remove the temp files of each session that nobody is working on."""
        fs, folder = self._storage.fs, self.sessions.folder
        strays = [(it.split(".")[1], folder / it) for it in fs.names(folder) if is_temp_name(it)]
        for session_id in filter(is_id, fs.names(folder)):
            with suppress(OSError):
                runs = (own := self._session_path(session_id).parent) / "runs"
                for inner in (own, *(runs / it for it in fs.names(runs) if is_id(it))):
                    strays += [
                        (session_id, inner / it) for it in fs.names(inner) if is_temp_name(it)
                    ]
        for session_id, path in strays:
            with suppress(KxenError), self.sessions.idle(session_id), ExitStack() as held:
                if path.parent.parent.name == "runs":
                    held.enter_context(self.holding(session_id, path.parent.name, wait_seconds=0))
                remove_file(fs, path)

    def run_folder(self, session_id: str, run_id: str) -> Path:
        if not is_id(run_id):
            raise Invalid(tr("There is no run {id} in that session.", id=run_id))
        return self.sessions.paths(session_id).artifacts / "dcp" / "runs" / run_id

    def journal_path(self, run: RunState) -> Path:
        return self.run_folder(run.sessionId, run.runId) / "tools.json"

    def _session_path(self, session_id: str) -> Path:
        return self.sessions.paths(session_id).artifacts / "dcp" / "session.json"

    def _load(self, path: Path, shape: type[R]) -> R | None:
        stamp, known = self._storage.fs.stamp(path), self._known.get(path)
        if known and known[0] == stamp:
            return cast("R", known[1])
        record = self._storage.load(path, lambda data: parse_record(shape, data))
        if stamp and record:
            self._known[path] = stamp, record
        return record


def _lacks_line_end(fs: FileSystem, path: Path) -> bool:
    with fs.open(path) as file:
        file.seek(max(file.seek(0, 2) - 1, 0))
        return file.read() != b"\n"
