"""This module holds the one object that opens the data root and hands out its stores."""

import errno
import logging
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Self, TypeVar

from kxen_desktop.bulk_work import BulkGate
from kxen_desktop.cancel import CancelToken
from kxen_desktop.disk.durable import make_private_folder, take_lock
from kxen_desktop.disk.errors import KxenError, LockBusy, NotSaved
from kxen_desktop.disk.filesystem import FileSystem, HeldLock
from kxen_desktop.disk.local import LocalFileSystem
from kxen_desktop.language import tr
from kxen_desktop.store.agent.watch import AgentWatch
from kxen_desktop.store.backups.last_good import LastGoodCopies
from kxen_desktop.store.backups.store import Backups
from kxen_desktop.store.base.errors import Damaged, RootInUse, RootReadOnly
from kxen_desktop.store.base.feed import Feed
from kxen_desktop.store.base.findings import (
    Finding,
    FindingKind,
    Remedy,
    Resolved,
    Store,
    TroubleChanged,
)
from kxen_desktop.store.base.gitignore import IgnoreFiles
from kxen_desktop.store.base.layout import Layout
from kxen_desktop.store.base.lazy import LazyStore
from kxen_desktop.store.base.private import PrivateState
from kxen_desktop.store.base.storage import Storage
from kxen_desktop.store.base.ways_out import aside_remedy
from kxen_desktop.store.checkpoints.authors import Authors
from kxen_desktop.store.checkpoints.reviews import ReviewNotes, Reviews
from kxen_desktop.store.checkpoints.rewind import Rewinds
from kxen_desktop.store.checkpoints.store import Checkpoints
from kxen_desktop.store.checkpoints.unused import UnusedCheckpoints
from kxen_desktop.store.deletion.kxen_shares import GoalFiles, TeamFiles
from kxen_desktop.store.deletion.share import SessionShare
from kxen_desktop.store.deletion.store import Deletions
from kxen_desktop.store.deletion.strays import StrayFiles
from kxen_desktop.store.footprint import Footprint
from kxen_desktop.store.goals.store import Goals
from kxen_desktop.store.hosting.agents import HostedAgents
from kxen_desktop.store.hosting.places import Places
from kxen_desktop.store.knowledge.store import Knowledge
from kxen_desktop.store.mcp.store import McpSettings
from kxen_desktop.store.mirrors import Mirrors
from kxen_desktop.store.notifications import Notifications
from kxen_desktop.store.recovery.disk_support import DiskSupport
from kxen_desktop.store.recovery.kept_copies import KeptCopies
from kxen_desktop.store.recovery.store import Recovery
from kxen_desktop.store.schedules.store import Schedules
from kxen_desktop.store.search.store import Search
from kxen_desktop.store.secrets import secrets_of
from kxen_desktop.store.sessions.archive import SessionArchive
from kxen_desktop.store.sessions.calls import UnknownOutcomes
from kxen_desktop.store.sessions.drafts import Drafts
from kxen_desktop.store.sessions.first_rows import SessionList
from kxen_desktop.store.sessions.queue import Queues
from kxen_desktop.store.sessions.replies import ReplyJournals
from kxen_desktop.store.sessions.store import Sessions
from kxen_desktop.store.sessions.sub_agents import SubAgents
from kxen_desktop.store.settings.approval_rules import ApprovalRules
from kxen_desktop.store.settings.options import Options
from kxen_desktop.store.settings.preferences import PreferencesFile
from kxen_desktop.store.settings.store import Settings
from kxen_desktop.store.usage.budgets import Budgets
from kxen_desktop.store.usage.deleted import DeletedSpending
from kxen_desktop.store.usage.imports import Imports
from kxen_desktop.store.usage.rebuilding import Rebuilder
from kxen_desktop.store.usage.store import UsageStore
from kxen_desktop.store.workspaces import Workspaces

if TYPE_CHECKING:
    from kxen_desktop.store.bots.store import Bots
    from kxen_desktop.store.teams.store import Teams
    from kxen_desktop.store.workflows.store import WorkflowStore

S = TypeVar("S", bound=Store)

_NOT_WRITABLE = (errno.EROFS, errno.EACCES, errno.EPERM)
_log = logging.getLogger(__name__)


class DataRoot:
    """Making a DataRoot touches nothing and is enough to read.

    Writers `claim` and `recover` first.
    """

    usage_kind = UsageStore

    def __init__(self, layout: Layout, fs: FileSystem | None = None) -> None:
        self.layout = layout
        bulk_gate = BulkGate()
        self.fs = fs or LocalFileSystem(bulk_gate.give_way)
        self.feed = Feed()
        self.storage = storage = Storage(self.fs, layout, self.feed, bulk_gate)
        self._stores: list[Store] = []
        self._late_stores: list[Store] = []
        self._shares: list[SessionShare] = []
        add = self._add

        # Each store is registered here, in the order of start-up recovery.
        self.backups = add(Backups(storage, lambda: secrets_of(self), self.findings))
        self.disk_support = add(DiskSupport(storage))
        ignore_files = add(IgnoreFiles(storage))
        self.settings = add(Settings(storage))
        self.preferences = add(PreferencesFile(storage))
        self.workspaces = add(Workspaces(storage, ignore_files))
        self.sessions = sessions = add(Sessions(storage))
        self.deletions = add(Deletions(storage, sessions, self._shares))
        self.goals = Goals(storage)
        self.usage = add(self.usage_kind(storage, self.goals))
        # Restored before spending: kxen does not start while a charge is owed to a missing goal.
        add(self.goals, share=GoalFiles(storage))
        self.deleted_spending = add(DeletedSpending(storage, self.usage))
        self.private = PrivateState(storage)
        self.checkpoints = Checkpoints(storage, self.private, sessions)
        self.authors = Authors(storage, sessions, self.checkpoints)
        self.reviews = add(Reviews(storage, sessions, ReviewNotes()))
        add(StrayFiles(storage, sessions), is_late=True)
        self.queues = add(Queues(storage, sessions), is_late=True)
        self.drafts = add(Drafts(storage, sessions, self.queues), is_late=True)
        self.unknown_outcomes = add(UnknownOutcomes(storage, sessions), is_late=True)
        self.replies = add(ReplyJournals(storage, sessions, self.unknown_outcomes), is_late=True)
        self.sub_agents = add(SubAgents(storage, sessions))
        self.rewinds = add(Rewinds(storage, sessions, self.checkpoints), is_late=True)
        self.teams = add(
            LazyStore(storage, layout / "teams", self._make_teams),
            share=TeamFiles(storage),
            is_late=True,
        )
        self.workflows = add(
            LazyStore(storage, layout / "workflow-journals", self._make_workflows), is_late=True
        )
        self.bots = add(LazyStore(storage, layout / "bots", self._make_bots), is_late=True)
        self.approval_rules = add(ApprovalRules(storage, self.settings.trust))
        self.schedules = add(Schedules(storage))
        self.knowledge = Knowledge(storage, self.private, self.settings.trust, sessions, self.usage)
        add(self.knowledge, share=self.knowledge.consolidation)
        self.mcp = add(McpSettings(storage, self.settings))
        self.hosted_agents = add(HostedAgents(storage))
        self.places = add(Places(storage, sessions))
        self.agent_runs = add(AgentWatch(storage))
        self.archive = add(SessionArchive(storage))
        self.notifications = add(Notifications(storage))
        self.options = add(Options(storage, sessions, self.settings.trust))
        self.budgets = add(Budgets(storage, self.settings, self.usage.trend))
        self.imports = add(Imports(storage))
        Rebuilder(self.usage, self.deleted_spending, sessions, self.imports)
        self.mirrors = add(Mirrors(storage))
        last_good = LastGoodCopies(storage, sessions, self.backups).remedies
        self.recovery = add(
            Recovery(storage, sessions, self.queues, self.replies, self.deletions.delete, last_good)
        )
        add(KeptCopies(storage))
        add(UnusedCheckpoints(storage, sessions, self.deletions, self.workspaces))

        # These have nothing to recover or to report.
        self.session_list = SessionList(storage, sessions)
        self.search = Search(storage, sessions)
        self.footprint = Footprint(storage)

        self._unrecovered: list[Finding] = []
        self._logged_findings: set[str] = set()
        self._instance_lock: HeldLock | None = None
        self.is_read_only = False
        self._scratch: TemporaryDirectory[str] | None = None

    def passed_to_tools(self) -> set[str]:
        """Return the variables, in capitals, that the user has passed on to commands by name."""
        return {it.upper() for it in self.settings.config_file.read_or_empty().config.pass_env}

    def for_tools(self, environment: dict[str, str]) -> dict[str, str]:
        """Return what a command or an MCP server gets of an environment with no provider's key."""
        return environment

    def claim(self) -> None:
        """Make the root if need be and become its only writer. Raises RootInUse or RootReadOnly."""
        root = self.layout.root
        if not self.fs.can_write_in(root):
            raise RootReadOnly(root)
        try:
            for folder in (root, self.layout / "cache"):
                make_private_folder(self.fs, folder)
            # A killed holder's lock lives on for a moment in any child that it was starting.
            self._instance_lock = take_lock(self.fs, self.layout / "instance.lock", 0.3)
        except LockBusy:
            raise RootInUse(root) from None
        except NotSaved as failure:
            if failure.cause.errno in _NOT_WRITABLE and self.fs.names(root):
                raise RootReadOnly(root) from None
            raise

    def open_read_only(self) -> None:
        """Take the place of `claim` and `recover` for a root that is only to be browsed."""
        self.is_read_only = True
        self.fs.refuse_writes([self.layout.root, *self.layout.moved.values()])
        self._scratch = TemporaryDirectory(prefix="kxen-search-", ignore_cleanup_errors=True)
        self.search.keep_index_in(Path(self._scratch.name))

    def recover(self) -> None:
        """Finish what a crash cut off. Sends no request, and one store's trouble stops no other."""
        self.recover_root()
        self.recover_sessions()

    def recover_root(self) -> None:
        """Run the first half of recovery, after which everything can be read."""
        self._unrecovered = []
        self._recover([it for it in self._stores if it not in self._late_stores])

    def recover_sessions(self) -> None:
        """Run the second half of recovery, which looks into each session's own folder.

        No write may come before it.
        """
        self.storage.bulk_gate.step()
        with self.sessions.listed_once():
            self._recover(self._late_stores)
        self.feed.publish(TroubleChanged())

    def check(self) -> None:
        """Have every store look for trouble, without reading the logs through. Reads only."""
        with self.sessions.listed_once():
            for store in self._stores:
                with suppress(KxenError, OSError):  # `findings` meets it too.
                    store.check()
        self.feed.publish(TroubleChanged())

    def check_everything(self, cancel: CancelToken, progress: Callable[[int, int], None]) -> None:
        """Check the stores, and also read every byte of every session.

        `progress` gets the number of sessions done, and the total.
        """
        self.check()
        with suppress(Damaged):
            ids = self.recovery.all_ids()
            for done, session_id in enumerate(ids):
                cancel.check()
                progress(done, len(ids))
                self.recovery.finding(session_id, on_line=lambda _: cancel.check())

    def findings(self) -> list[Finding]:
        """Return the findings, the most pressing first."""
        found = list(self._unrecovered)
        with self.sessions.listed_once():
            for store in self._stores:
                self.storage.bulk_gate.step()
                try:
                    found += store.findings()
                except (KxenError, OSError) as error:
                    found.append(self._store_failure(error))
        unique = {finding.id: self._without_secrets(finding) for finding in found}
        for new in (unique[it] for it in unique.keys() - self._logged_findings):
            _log.warning("Finding %s: %s %s: %s", new.id, new.kind, new.subject, new.headline)
        self._logged_findings = set(unique)
        return sorted(unique.values(), key=lambda finding: list(FindingKind).index(finding.kind))

    def _add(self, store: S, *, share: SessionShare | None = None, is_late: bool = False) -> S:
        """Register a store.

        One that looks into every session or run is late, and recovers once the window is open.
        """
        self._stores.append(store)
        self._late_stores += [store] * is_late
        if share := store if isinstance(store, SessionShare) else share:
            self._shares.append(share)
        return store

    def _make_teams(self) -> "Teams":
        from kxen_desktop.store.teams.store import Teams

        return Teams(self.storage, self.sessions, self.unknown_outcomes)

    def _make_workflows(self) -> "WorkflowStore":
        from kxen_desktop.store.workflows.store import WorkflowStore

        return WorkflowStore(self.storage, self.sessions)

    def _make_bots(self) -> "Bots":
        from kxen_desktop.store.bots.store import Bots

        return Bots(self.storage, self.workspaces, lambda: self._instance_lock is not None)

    def _recover(self, stores: Iterable[Store]) -> None:
        for store in stores:
            try:
                store.recover()
            except (KxenError, OSError) as error:
                _log.warning("%s could not recover", type(store).__name__, exc_info=error)
                self._unrecovered.append(self._store_failure(error))

    def _store_failure(self, error: Exception) -> Finding:
        path = getattr(error, "path", None) or getattr(error, "filename", None) or self.layout.root
        path, subject = Path(path), self.layout.subject(Path(path))

        def ending(remedy: Remedy) -> Remedy:
            def run() -> Resolved:
                done = remedy.run()
                self._unrecovered = [it for it in self._unrecovered if it.subject != subject]
                self.feed.publish(TroubleChanged())
                return done

            return replace(remedy, run=run)

        # Recovery cannot run again now: it would take work that is under way for a crash's.
        later = Resolved(tr("What is unfinished is tried again at the next start."))
        remedies = [Remedy("retry", tr("Check Again"), lambda: later)]
        if self.layout.root in path.parents:
            cost = tr("What it held is no longer used.")
            remedies.append(aside_remedy(self.storage, path, cost))
        return self.storage.finding(FindingKind.UNFINISHED, path, error, *map(ending, remedies))

    def _without_secrets(self, finding: Finding) -> Finding:
        redact = self.settings.credentials.redact
        shown = finding.evidence
        evidence = replace(shown, excerpt=redact(shown.excerpt), cause=redact(shown.cause))
        return replace(finding, reason=redact(finding.reason), evidence=evidence)

    def close(self) -> None:
        self.backups.close()
        if self._scratch:
            self._scratch.cleanup()
        if self._instance_lock:
            self._instance_lock.release()
            self._instance_lock = None

    def __enter__(self) -> Self:
        self.claim()
        self.recover()
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
