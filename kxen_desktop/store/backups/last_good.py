"""For a session that is damaged beyond repair, this module offers its last good copy.

The copy is joined with whatever can be read after it, in a new session. The damaged one stays.
"""

import itertools
from collections.abc import Iterator
from contextlib import closing, suppress
from functools import partial
from typing import TYPE_CHECKING

from kxen_desktop.disk.errors import KxenError
from kxen_desktop.language import tr
from kxen_desktop.store.backups.store import Backups
from kxen_desktop.store.base.errors import Damaged, Invalid
from kxen_desktop.store.base.findings import Remedy, Resolved
from kxen_desktop.store.base.ids import new_id, now_ms
from kxen_desktop.store.base.storage import Storage
from kxen_desktop.store.recovery.salvage import readable_in
from kxen_desktop.store.sessions.records import Message, SessionMeta, TextPart, new_message
from kxen_desktop.store.sessions.store import Sessions
from kxen_desktop.store.sessions.titles import readable

if TYPE_CHECKING:
    from kxen_desktop.store.backups.chain import Chain


class LastGoodCopies:
    def __init__(self, storage: Storage, sessions: Sessions, backups: Backups) -> None:
        self._storage, self._sessions, self._backups = storage, sessions, backups
        self._logs: dict[tuple[str, int], set[str]] = {}  # These are by a backup's id and size.

    def remedies(self, session_id: str) -> list[Remedy]:
        if not self._is_backed_up(session_id):
            return []
        effect = tr(
            "A new session gets the last good copy from your backups, and then whatever can still "
            "be read after it. This one stays as it is."
        )
        return [
            Remedy("from-backup", tr("Use the Backup"), partial(self._join, session_id), effect)
        ]

    def _is_backed_up(self, session_id: str) -> bool:
        for backup in self._backups.all():
            from kxen_desktop.store.backups.archive import Archive, BackupDamaged

            if (key := (backup.id, backup.size)) not in self._logs:
                self._logs[key] = set()
                with suppress(BackupDamaged), closing(Archive(self._storage.fs, backup.path)) as it:
                    self._logs[key] = {name for name in it.index() if name.endswith(".jsonl")}
            if f"root/sessions/{session_id}.jsonl" in self._logs[key]:
                return True
        return False

    def _join(self, session_id: str) -> Resolved:
        from kxen_desktop.store.backups.archive import BackupDamaged
        from kxen_desktop.store.backups.chain import Chain
        from kxen_desktop.store.backups.sessions import messages_in_backup, meta_in

        for backup in self._backups.all():
            with suppress(BackupDamaged, Invalid), Chain(self._storage.fs, backup.path) as chain:
                meta = meta_in(chain, session_id)
                ids = {it.id for it in messages_in_backup(chain, session_id)}
                if meta and ids:
                    return self._publish(chain, meta, ids)
        raise Invalid(
            tr("No backup holds a good copy of this session. Salvage keeps what can be read.")
        )

    def _publish(self, chain: "Chain", meta: SessionMeta, ids: set[str]) -> Resolved:
        from kxen_desktop.store.backups.sessions import messages_in_backup

        new_session, later = new_id("ses"), self._after(meta, ids)

        def copies() -> Iterator[Message]:
            for it in itertools.chain(messages_in_backup(chain, meta.id), later):
                if isinstance(it, str):
                    yield new_message(new_session, "system", [TextPart(text=it)])
                else:
                    yield it.model_copy(update={"id": new_id("msg"), "session_id": new_session})

        joined = SessionMeta(
            id=new_session,
            title=tr("Recovered: {title}", title=readable(meta.title)),
            directory=meta.directory,
            created_at=meta.created_at,
            updated_at=now_ms(),
            message_revision=len(ids) + len(later),
            model=meta.model,
        )
        self._sessions.publish(joined, copies(), copied_from=meta.id)
        text = tr(
            "Recovered. Messages from the backup: {copied}. Read after it: {read}.",
            copied=len(ids),
            read=sum(isinstance(it, Message) for it in later),
        )
        return Resolved(text, session_id=new_session)

    def _after(self, copy: SessionMeta, known: set[str]) -> list[Message | str]:
        """Return what the damaged log has beyond the copy, with a note at each gap in that."""
        later: list[Message | str] = []
        gaps: list[str] = []
        with suppress(Damaged):  # The log may be gone altogether.
            for it in readable_in(self._storage, self._sessions.paths(copy.id).log, copy.id):
                if isinstance(it, str):
                    gaps.append(it)
                    continue
                if it.id not in known:
                    later += [*gaps, it]
                gaps = []
        with suppress(KxenError):  # A meta that can be read says whether anything came later.
            since = self._sessions.meta(copy.id).message_revision - copy.message_revision
            if since == 0 and not later:
                return []
            if since > len(later) and not gaps:
                gaps = [tr("Messages that came after the backup may be missing here.")]
        return [*later, *gaps]
