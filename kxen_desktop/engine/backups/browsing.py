"""This module looks into a backup, and brings one session of it back into the root."""

from collections import deque
from contextlib import suppress
from itertools import zip_longest

from kxen_desktop.disk.durable import before_commit, make_private_folder
from kxen_desktop.disk.trees import remove_tree
from kxen_desktop.engine.backups.unpacking import unpack
from kxen_desktop.frozen import frozen
from kxen_desktop.language import tr
from kxen_desktop.store.backups.archive import KNOWLEDGE, ROOT, BackupDamaged
from kxen_desktop.store.backups.chain import Chain
from kxen_desktop.store.backups.listing import Backup
from kxen_desktop.store.backups.sessions import log_name, messages_in_backup, meta_in, metas_in
from kxen_desktop.store.backups.store import SCRATCH
from kxen_desktop.store.base.errors import Damaged, Invalid
from kxen_desktop.store.base.ids import new_id, now_ms
from kxen_desktop.store.base.json_read import parse_record
from kxen_desktop.store.base.layout import Layout
from kxen_desktop.store.deletion.bundle import SUFFIX, Conflict
from kxen_desktop.store.root import DataRoot
from kxen_desktop.store.sessions.records import Message, SessionMeta, TextPart, new_message
from kxen_desktop.store.sessions.titles import readable

SHOWN_MESSAGES = 100
# A session's bundle takes its part of these.
_SHARED = tuple(
    ROOT + it
    for it in (
        "usage.json",
        "schedule.json",
        "notifications.json",
        "goals/",
        "workflow-journals/",
        "consolidate.json",
        "consolidation-attempts/",
    )
)


@frozen
class BackupContents:
    sessions: list[SessionMeta]
    missing: set[str]  # These are the ids of those that the root does not have now.
    knowledge_files: int


def contents_of_backup(root: DataRoot, backup: Backup) -> BackupContents:
    with Chain(root.fs, backup.path) as chain:
        metas = metas_in(chain, root.backups.stepper(None))
        notes = sum(it.startswith(KNOWLEDGE) and it.endswith(".md") for it in chain.files)
    return BackupContents(
        metas, {it.id for it in metas} - {*root.sessions.ids_with(".json")}, notes
    )


def latest_messages(root: DataRoot, backup: Backup, session_id: str) -> list[Message]:
    """Return the end of a session as it is in the backup. A damaged line is passed by."""
    messages, name = [], log_name(session_id)
    try:
        with Chain(root.fs, backup.path) as chain:
            lines = deque(chain.lines(name) if name in chain.files else (), SHOWN_MESSAGES)
    except BackupDamaged as damage:  # An error's dialog would open at each key in the filter.
        return [new_message(session_id, "system", [TextPart(text=str(damage))])]
    for line in lines:
        with suppress(Invalid):
            messages.append(parse_record(Message, line))
    return messages


def bring_back(root: DataRoot, backup: Backup, session_id: str) -> str:
    """Bring a session back, and return the id that it has in the root.

    One that is gone returns with its spending, goals, schedules and team. It comes from the trash
    if it is there, since that copy is newer and could not return beside the backup's. If the root
    then has another state of it, that stays, and the backup's messages go into a new session.
    """
    paths = root.sessions.paths(session_id)
    with Chain(root.fs, backup.path) as chain:
        if (meta := meta_in(chain, session_id)) is None:
            raise Invalid(
                tr("The backup {backup} has no session {id}.", backup=backup.id, id=session_id)
            )
        if root.fs.stamp(paths.meta):
            if _holds_the_backup(root, chain, session_id, may_have_more=False):
                return session_id
        elif _came_from_the_trash(root, session_id):
            if _holds_the_backup(root, chain, session_id, may_have_more=True):
                return session_id
        else:
            with suppress(Conflict):  # Files of it that differ were left behind.
                return _as_from_the_trash(root, chain, session_id)
        return _as_a_copy(root, chain, meta)


def _came_from_the_trash(root: DataRoot, session_id: str) -> bool:
    with suppress(Invalid, Damaged, Conflict):  # It is not there, or cannot return.
        root.deletions.restore(session_id)
        return True
    return False


def _as_from_the_trash(root: DataRoot, chain: Chain, session_id: str) -> str:
    fs, scratch = root.fs, root.layout / "cache" / f"{SCRATCH}{session_id}.tmp"
    own = tuple(f"{ROOT}{it}/{session_id}{end}" for it in ("sessions", "teams") for end in "./")
    names = [it for it in chain.files if it.startswith((*own, *_SHARED))]
    try:
        with before_commit(scratch):
            remove_tree(fs, scratch)
            make_private_folder(fs, scratch)
            damaged = unpack(fs, chain, names, scratch, root.backups.stepper(None))
        if lost := next((it for it in damaged if it.startswith(own)), None):
            reason = tr("{name} differs from what was written", name=lost)
            raise BackupDamaged(chain.summary.id, reason)
        earlier = DataRoot(Layout(scratch, personal=scratch / "personal"), fs)
        earlier.deletions.bundle_up(session_id, bundle := scratch / (session_id + SUFFIX))
        return root.deletions.restore_from(bundle, session_id)
    finally:
        with suppress(OSError):
            remove_tree(fs, scratch)


def _holds_the_backup(
    root: DataRoot, chain: Chain, session_id: str, *, may_have_more: bool
) -> bool:
    with suppress(Damaged):
        pairs = zip_longest(
            messages_in_backup(chain, session_id), root.sessions.messages(session_id)
        )
        return all(then == now or (may_have_more and then is None) for then, now in pairs)
    return False


def _as_a_copy(root: DataRoot, chain: Chain, meta: SessionMeta) -> str:
    copy = SessionMeta(
        id=new_id("ses"),
        title=tr("From a backup: {title}", title=readable(meta.title)),
        directory=meta.directory,
        created_at=meta.created_at,
        updated_at=now_ms(),
        message_revision=sum(1 for _ in messages_in_backup(chain, meta.id)),
        model=meta.model,
    )
    messages = (
        it.model_copy(update={"id": new_id("msg"), "session_id": copy.id})
        for it in messages_in_backup(chain, meta.id)
    )
    return root.sessions.publish(copy, messages, copied_from=meta.id).id
