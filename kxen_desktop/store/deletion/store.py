"""This module follows kxen's deletion protocol.

At every moment the session is live, in a bundle, or in the trash.

A tombstone marks a deletion in progress. The bundle is made, the live files go, a backup of the
bundle is made, and the bundle goes to the trash. Removing the backup commits: before that, any
failure or crash brings the session back.
"""

import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from kxen_desktop.disk.durable import before_commit, make_folders, remove_file, sweep_temp_files
from kxen_desktop.disk.errors import KxenError, describe
from kxen_desktop.disk.filesystem import Trashed
from kxen_desktop.disk.trees import (
    UNFINISHED,
    erase_folder,
    is_part_of,
    publish_folder,
    remove_tree,
    sync_tree,
)
from kxen_desktop.frozen import frozen
from kxen_desktop.language import tr
from kxen_desktop.store.base.errors import Damaged, Invalid
from kxen_desktop.store.base.findings import (
    Finding,
    FindingKind,
    Remedy,
    Resolved,
    Store,
    TroubleChanged,
)
from kxen_desktop.store.base.ids import is_id, now_ms
from kxen_desktop.store.base.json_write import pretty
from kxen_desktop.store.base.storage import Storage
from kxen_desktop.store.deletion.bundle import (
    LOG,
    MANIFEST,
    META,
    SUFFIX,
    Conflict,
    Incomplete,
    SessionBundle,
    bundled_paths,
    contents_of,
)
from kxen_desktop.store.deletion.share import BundleManifest, SessionShare
from kxen_desktop.store.recovery.kept_copies import trash_remedy
from kxen_desktop.store.recovery.salvage import salvage
from kxen_desktop.store.sessions.records import SessionMeta
from kxen_desktop.store.sessions.store import Sessions

_TOMBSTONE = ".deleting"
_RUN_WAIT_SECONDS = 12  # Stop cannot cut a connection that is still being made.


@frozen
class DeletedSession:
    session_id: str
    meta: SessionMeta | None
    deleted_at: int
    item: Trashed


class Deletions(Store):
    def __init__(
        self, storage: Storage, sessions: Sessions, shares: Sequence[SessionShare]
    ) -> None:
        self.folder = sessions.folder / ".deleted"
        self._backups = self.folder / ".backup"
        self._storage = storage
        self._fs = storage.fs
        self._sessions = sessions
        self._shares = shares
        self._guard = threading.RLock()
        self._stuck: dict[Path, Finding] = {}
        # For what runs without the run lock. Raising refuses the deletion.
        self.before_each: list[Callable[[str], None]] = []  # They end work beside the session.

    def delete(self, session_id: str) -> None:
        """Stop the session's run first: this waits for it to save its reply and end."""
        run_lock = self._sessions.hold_for_run(session_id, _RUN_WAIT_SECONDS)
        try:
            for end_side_work in self.before_each:
                end_side_work(session_id)
            with self._guard:
                try:
                    self._move_to_trash(session_id)
                finally:
                    # The same steps as after a crash: finish if committed, else bring it back.
                    self._attempt(self._tombstone(session_id), partial(self._resolve, session_id))
        finally:
            run_lock.release()

    def notice_changes(self, session_id: str) -> None:
        """Notice a session's changes, but not amid a deletion.

        The files are gone then, but come back if the trash refuses.
        """
        with self._guard:
            self._sessions.notice_changes(session_id)

    def in_trash(self) -> list[DeletedSession] | None:
        """Newest first, and without the sessions that are live. None if it cannot be read."""
        deleted = self._bundles_in_trash()
        if deleted is None:
            return None
        newest = {it.session_id: it for it in reversed(deleted)}
        gone = [it for it in newest.values() if not self._exists(it.session_id)]
        return sorted(gone, key=lambda it: -it.deleted_at)

    def restore(self, session_id: str) -> None:
        """Restore a session from the system trash. One that is live already is left as it is."""
        if self._exists(session_id):
            return
        deleted = self.in_trash()
        if deleted is None:
            raise Invalid(
                tr("The trash cannot be read here. Put the session back with your file manager.")
            )
        item = next((it.item for it in deleted if it.session_id == session_id), None)
        if item is None:
            raise Invalid(
                tr("The session {session_id} is not in the trash.", session_id=session_id)
            )
        self.restore_from(item.path, session_id)
        with suppress(KxenError, OSError):  # A spare copy in the trash does no harm.
            erase_folder(self._fs, item.path)
            if item.record:
                self._fs.unlink(item.record)

    def restore_from(self, source: Path, expected: str | None = None) -> str:
        """Restore a session from a bundle anywhere, and return its id.

        The bundle is left as it is.
        """
        with self._guard:
            bundle = SessionBundle(self._storage, source)
            session_id = bundle.session_id
            if expected not in (None, session_id):
                raise Invalid(
                    tr(
                        "{source} holds the session {session_id}, not {expected}.",
                        source=source,
                        session_id=session_id,
                        expected=expected,
                    )
                )
            if self._fs.stamp(self._tombstone(session_id)):
                self._resolve(session_id)
            bundle.check(self._entries(session_id), self._shares)
            if self._exists(session_id):
                return session_id
            # From its usual place, a crash in the middle is finished at the next start.
            staged = self._bundle(session_id)
            if self._fs.resolve(source) != self._fs.resolve(staged):
                make_folders(self._fs, self.folder)
                publish_folder(self._fs, staged, {"": source})
            self._import(staged)
            return session_id

    def copy_from(self, source: Path) -> str:
        """Put a bundle's messages into a new session, and return its id."""
        session_id = source.name.partition(".")[0].partition(" ")[0]
        with suppress(Damaged):
            session_id = SessionBundle(self._storage, source).session_id
        return salvage(self._storage, self._sessions, session_id, source / META, source / LOG).id

    def may_have_deleted_since(self, when: int) -> bool:
        """Each deletion changes the folder, whatever becomes of the trash afterwards."""
        stamp = self._fs.stamp(self.folder)
        return stamp is not None and stamp.modified_ns >= when * 10**6

    def bundle_up(self, session_id: str, target: Path) -> None:
        """Make a bundle of a session in a scratch root, which is of no more use afterwards."""
        manifest = pretty(self._manifest(session_id))
        publish_folder(self._fs, target, {**self._entries(session_id), MANIFEST: manifest})

    def recover(self) -> None:
        """Finish or undo each deletion that was cut off, and import each bundle put back."""
        with self._guard:
            sweep_temp_files(self._fs, self.folder)
            for folder in (self.folder, self._backups):
                for name in self._fs.names(folder):
                    if SUFFIX in name and name.endswith(UNFINISHED):
                        with suppress(OSError):
                            remove_tree(self._fs, folder / name)
            before, self._stuck = self._stuck, {}
            for name in self._fs.names(self.folder):
                if name.endswith(_TOMBSTONE) and is_id(session_id := name.removesuffix(_TOMBSTONE)):
                    self._attempt(self.folder / name, partial(self._resolve, session_id))
            for name in self._fs.names(self.folder):
                deleting = self._fs.stamp(self.folder / (name.removesuffix(SUFFIX) + _TOMBSTONE))
                if name.endswith(SUFFIX) and not deleting:
                    self._attempt(
                        self.folder / name, partial(self._import_if_whole, self.folder / name)
                    )
            if before:
                self._storage.feed.publish(TroubleChanged())

    def check(self) -> None:
        with self._guard:
            for name in self._fs.names(self.folder):
                path = self.folder / name
                if path in self._stuck:
                    continue
                if name.endswith(_TOMBSTONE) and is_id(name.removesuffix(_TOMBSTONE)):
                    self._note(path, Invalid(tr("It is finished or undone at the next start.")))
                elif name.endswith(SUFFIX) and not self._fs.stamp(path.with_suffix(_TOMBSTONE)):
                    self._attempt(path, partial(self._check_bundle, path))

    def trouble_with(self, session_id: str) -> list[Finding]:
        self._sessions.paths(session_id)  # Refuses what is not an id.
        return [it for it in self.findings() if f"/{session_id}." in it.subject]

    def findings(self) -> list[Finding]:
        return [found for path, found in self._stuck.copy().items() if self._fs.stamp(path)]

    def _check_bundle(self, path: Path) -> None:
        bundle = SessionBundle(self._storage, path)
        bundle.check_whole()
        bundle.check(self._entries(bundle.session_id), self._shares)

    def _move_to_trash(self, session_id: str) -> None:
        bundle, backup = self._bundle(session_id), self._backups / (session_id + SUFFIX)
        with before_commit(bundle):
            if self._fs.stamp(bundle) or self._fs.stamp(backup):
                raise Invalid(
                    tr("An earlier copy of this session waits to be restored. See Recovery first.")
                )
        with self._sessions.alive(session_id):
            self._storage.save(self._tombstone(session_id), b"version=1\n")
        manifest = self._manifest(session_id)

        entries = self._entries(session_id)
        with self._sessions.exclusively(session_id):
            with before_commit(bundle):
                manifest = manifest.model_copy(update={"desktop": contents_of(self._fs, entries)})
            publish_folder(self._fs, bundle, {**entries, MANIFEST: pretty(manifest)})
            with before_commit(bundle):
                for path in entries.values():
                    remove_tree(self._fs, path)
                for folder in {path.parent for path in entries.values()}:
                    if self._fs.stamp(folder):
                        self._fs.sync_folder(folder)

        make_folders(self._fs, self._backups)
        publish_folder(self._fs, backup, {"": bundle})
        self._trash(bundle, session_id)
        erase_folder(self._fs, backup)

    def _manifest(self, session_id: str) -> BundleManifest:
        fields = {"version": 1, "session_id": session_id, "created_at": now_ms()}
        for share in self._shares:
            share.settle(session_id)
        for share in self._shares:
            fields |= share.capture(session_id)
        return BundleManifest.model_validate(fields)

    def _trash(self, bundle: Path, session_id: str) -> None:
        try:
            self._fs.trash(bundle)
            # A trash on another disk is filled by copying, and nobody else syncs that copy.
            for deleted in self._bundles_in_trash() or []:
                if deleted.session_id == session_id:
                    sync_tree(self._fs, deleted.item.path)
                    self._fs.sync_folder(deleted.item.path.parent)
                    if deleted.item.record:
                        self._fs.sync_file(deleted.item.record)
                        self._fs.sync_folder(deleted.item.record.parent)
            self._fs.sync_folder(self.folder)
        except OSError as error:
            cause = describe(error)
            raise Invalid(
                tr("The session is kept, because the trash did not take it: {cause}.", cause=cause)
            ) from error

    def _resolve(self, session_id: str) -> None:
        tombstone, bundle = self._tombstone(session_id), self._bundle(session_id)
        with before_commit(bundle):
            if not self._fs.stamp(tombstone):
                return
            self._take_back_backup(bundle)
            if self._fs.stamp(bundle):
                self._import(bundle)
            elif self._exists(session_id):
                self._resume(session_id)
            else:
                if self._fs.stamp(self._backups):
                    self._fs.sync_folder(self._backups)  # The commit must last before shares go.
                self._sessions.notice_changes(session_id)
                for share in reversed(self._shares):
                    share.remove(session_id)
        remove_file(self._fs, tombstone)
        self._sessions.notice_changes(session_id)

    def _take_back_backup(self, bundle: Path) -> None:
        """Leave one whole copy. kxen, or a move between disks, can leave either half-made."""
        backup = self._backups / bundle.name
        if not self._fs.stamp(backup):
            return
        if self._fs.stamp(bundle):
            if is_part_of(self._fs, backup, bundle):
                erase_folder(self._fs, backup)
                return
            if not is_part_of(self._fs, bundle, backup):
                raise Conflict(backup, bundle)
            erase_folder(self._fs, bundle)
        self._fs.rename(backup, bundle)
        self._fs.sync_folder(self.folder)
        self._fs.sync_folder(self._backups)

    def _import_if_whole(self, path: Path) -> None:
        SessionBundle(self._storage, path).check_whole()
        self._import(path)

    def _import(self, path: Path) -> None:
        bundle = SessionBundle(self._storage, path)
        with self._sessions.exclusively(bundle.session_id):
            bundle.install(self._entries(bundle.session_id), self._shares)
            try:
                erase_folder(self._fs, path)
                self._resume(bundle.session_id)
            finally:
                self._sessions.notice_changes(bundle.session_id)

    def _resume(self, session_id: str) -> None:
        for share in self._shares:
            share.resume(session_id)

    def _attempt(self, path: Path, step: Callable[[], None]) -> None:
        try:
            step()
        except KxenError as error:
            self._note(path, error)

    def _note(self, path: Path, error: KxenError) -> None:
        kinds = {Conflict: FindingKind.CONFLICT, Damaged: FindingKind.DAMAGED}
        kind = kinds.get(type(error), FindingKind.UNFINISHED)
        remedies = [Remedy("retry", tr("Try Again"), partial(self._retry, path))]
        if path.name.endswith(_TOMBSTONE):
            headline = tr("A deletion could not be finished")
        else:
            headline = tr("A deleted session could not be restored")
            effect = tr(
                "This copy goes to the system trash. The session in the list stays as it is."
            )
            if self._fs.stamp(path / LOG):
                remedies.insert(
                    0, Remedy("salvage", tr("Open as a New Session"), partial(self._salvage, path))
                )
            if isinstance(error, Incomplete):
                anyway = tr("Whatever has not arrived in the folder by now is left out.")
                remedies.append(
                    Remedy(
                        "restore", tr("Restore Anyway"), partial(self._restore_anyway, path), anyway
                    )
                )
            remedies.append(trash_remedy(self._storage, path, effect))
        safe = tr("Every copy is kept as it is.")
        self._stuck[path] = self._storage.finding(
            kind, path, error, *remedies, headline=headline, safe=safe
        )
        self._storage.feed.publish(TroubleChanged())

    def _retry(self, path: Path) -> Resolved:
        self.recover()
        if still := self._stuck.get(path):
            raise Invalid(still.reason)
        return Resolved(tr("That is finished now."))

    def _restore_anyway(self, path: Path) -> Resolved:
        with self._guard:
            session_id = SessionBundle(self._storage, path).session_id
            self._import(path)
        self._storage.feed.publish(TroubleChanged())
        return Resolved(tr("The session is restored."), session_id=session_id)

    def _salvage(self, path: Path) -> Resolved:
        return Resolved(tr("Its messages are in a new session."), session_id=self.copy_from(path))

    def _bundles_in_trash(self) -> list[DeletedSession] | None:
        items = self._fs.trashed_from(self.folder)
        if items is None:
            return None
        deleted = []
        for item in items:
            if SUFFIX in item.path.name and not item.path.name.endswith(UNFINISHED):
                with suppress(Damaged):
                    bundle = SessionBundle(self._storage, item.path)
                    when = bundle.manifest.created_at
                    deleted.append(DeletedSession(bundle.session_id, bundle.meta(), when, item))
        return sorted(deleted, key=lambda it: -it.deleted_at)

    def _entries(self, session_id: str) -> dict[str, Path]:
        return bundled_paths(self._sessions.paths(session_id), self._shares, session_id)

    def _exists(self, session_id: str) -> bool:
        return self._fs.stamp(self._sessions.paths(session_id).meta) is not None

    def _tombstone(self, session_id: str) -> Path:
        return self._sessions.paths(session_id).tombstone

    def _bundle(self, session_id: str) -> Path:
        return self.folder / (session_id + SUFFIX)
