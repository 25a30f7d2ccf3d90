"""This module looks after every team.

It covers start-up, findings, and the journals of the replies that members are writing.
"""

import threading
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from kxen_desktop.disk.durable import remove_file, sweep_temp_files
from kxen_desktop.disk.errors import KxenError
from kxen_desktop.language import tr
from kxen_desktop.store.base.errors import Damaged, Invalid
from kxen_desktop.store.base.findings import Finding, FindingKind, Store
from kxen_desktop.store.base.ids import is_id, new_id, now_ms
from kxen_desktop.store.base.records import ModelRef
from kxen_desktop.store.base.storage import Storage
from kxen_desktop.store.recovery.kept_copies import trash_remedy
from kxen_desktop.store.sessions.calls import UnknownOutcomes
from kxen_desktop.store.sessions.journal import CutOffReply, ReplyHeader, ReplyJournal
from kxen_desktop.store.sessions.replies import unknown_calls
from kxen_desktop.store.sessions.store import Sessions
from kxen_desktop.store.teams import board
from kxen_desktop.store.teams.records import AWAKE, LEAD
from kxen_desktop.store.teams.team import Team

_JOURNAL = "team-"


class Teams(Store):
    def __init__(self, storage: Storage, sessions: Sessions, unknown: UnknownOutcomes) -> None:
        self._storage, self._sessions, self._unknown = storage, sessions, unknown
        self._guard = threading.Lock()
        self._teams: dict[str, Team] = {}
        self._stranded: dict[Path, Finding] = {}

    def of(self, session_id: str) -> Team:
        with self._guard:
            if session_id not in self._teams:
                self._teams[session_id] = Team(self._storage, self._sessions, session_id)
            return self._teams[session_id]

    def begin_reply(self, team: Team, name: str, closing_id: str, model: ModelRef) -> ReplyJournal:
        last = team.history(name).read()[-1].id
        header = ReplyHeader(message_id=closing_id, follows=last, model=model, created_at=now_ms())
        path = self._journal_folder(team) / f"{_JOURNAL}{name}.{new_id('reply')}.jsonl"
        with team.changing():
            return ReplyJournal(self._storage, path, header)

    def recover_member(self, team: Team, name: str) -> None:
        """Put back what it was writing when it was cut off. It may not be at work."""
        team.history(name).recover()
        folder = self._journal_folder(team)
        for entry in self._storage.fs.names(folder):
            if entry.startswith(f"{_JOURNAL}{name}.") and entry.endswith(".jsonl"):
                try:
                    self._put_back(team, name, folder / entry)
                    self._stranded.pop(folder / entry, None)
                except (Damaged, Invalid) as error:
                    self._stranded[folder / entry] = self._stranding(team, folder / entry, error)

    def recover(self) -> None:
        """Recovery starts nobody.

        A team that cannot be read is a finding, and holds up no other.
        """
        for team in self._all():
            with suppress(KxenError, OSError):
                self._recover(team)

    def findings(self) -> list[Finding]:
        found = [it for path, it in self._stranded.copy().items() if self._storage.fs.stamp(path)]
        for team in self._all():
            own = team.roster.findings() + team.tasks.findings() + team.inbox(LEAD).findings()
            for member in team.roster.read_or_empty().members:
                own += team.inbox(member.name).findings() + team.history(member.name).findings()
            found += [replace(it, session_id=team.session_id) for it in own]
        return found

    def _all(self) -> list[Team]:
        fs = self._storage.fs
        ids = [it for it in fs.names(self._storage.layout / "teams") if is_id(it)]
        paths = map(self._sessions.paths, ids)
        return [self.of(it.session_id) for it in paths if fs.stamp(it.meta)]

    def _recover(self, team: Team) -> None:
        fs = self._storage.fs
        for folder in (team.folder, team.folder / "inboxes", self._journal_folder(team)):
            sweep_temp_files(fs, folder)
        team.tasks.read()
        for member in team.members:
            with suppress(KxenError):
                self.recover_member(team, member.name)
                team.apply_verdict(member.name)
            if team.member(member.name).status in AWAKE:
                team.set(member.name, status="blocked")
        team.change_tasks(board.interrupted)

    def _put_back(self, team: Team, name: str, path: Path) -> None:
        cut_off = CutOffReply.read(self._storage, path)
        if cut_off is None or cut_off.header is None:
            raise Damaged(path, tr("its first line is damaged"))
        history, reply = team.history(name).read(), cut_off.message(team.session_id)
        stored = next((it for it in history if it.id == reply.id), None)
        if calls := unknown_calls(stored or reply):
            self._unknown.add(team.session_id, reply.id, f"{name}: {calls}")
        if not stored and (not history or history[-1].id not in cut_off.may_follow):
            raise Invalid(tr("The conversation has moved on since."))
        if reply.id == cut_off.header.message_id:
            team.finish(name, stored or reply)
        else:
            team.remember(name, reply)
        remove_file(self._storage.fs, path)

    def _stranding(self, team: Team, path: Path, error: KxenError) -> Finding:
        found = self._storage.finding(
            FindingKind.UNFINISHED,
            path,
            error,
            trash_remedy(self._storage, path, tr("The teammate goes on without that reply.")),
            headline=tr("A reply that was cut off could not be put back"),
            safe=tr("Its text is kept."),
        )
        return replace(found, session_id=team.session_id)

    def _journal_folder(self, team: Team) -> Path:
        return self._sessions.paths(team.session_id).desktop
