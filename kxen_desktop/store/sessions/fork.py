"""This module makes a branch, which is a full session made from the start of another."""

from itertools import islice

from kxen_desktop.disk.errors import KxenError
from kxen_desktop.store.base.ids import new_id, now_ms
from kxen_desktop.store.sessions.errors import NoSuchMessage
from kxen_desktop.store.sessions.records import ForkKind, ForkPoint, ForkPosition, SessionMeta
from kxen_desktop.store.sessions.store import Sessions

TITLE_PREFIXES: dict[ForkKind, str] = {
    "manual": "分支: ",
    "edit": "编辑分支: ",
    "rerun": "重新生成: ",
}
PARENT_TITLE_LENGTH = 24


def fork(
    sessions: Sessions,
    parent_id: str,
    message_id: str,
    position: ForkPosition = "after",
    kind: ForkKind = "manual",
    *,
    branch_id: str | None = None,
    directory: str | None = None,
    with_the_rest: bool = False,
) -> SessionMeta:
    """Make a branch.

    The parent is only read, and its compaction, queue, files and usage are not copied.

    `with_the_rest` copies the later messages too, for a parent that is about to drop them.
    """
    sessions.check_live(parent_id)
    with sessions.exclusively(parent_id):
        sessions.check_live(parent_id)
        parent = sessions.meta(parent_id)
        chosen = sessions.find(parent_id, message_id)
        if chosen is None:
            raise NoSuchMessage(message_id)
        point = ForkPoint(
            message_id=message_id,
            message_index=sessions.sound_index(parent_id).rows[message_id] + 1,
            message_created_at=chosen.created_at,
            position=position,
        )
        now = now_ms()
        copied = len(sessions.sound_index(parent_id)) if with_the_rest else point.shared_messages
        branch = SessionMeta(
            id=branch_id or new_id("ses"),
            title=branch_title(kind, parent),
            directory=directory or parent.directory,
            parent_id=parent_id,
            branch_root_id=parent.branch_root_id or _top_of(sessions, parent),
            fork_point=point,
            fork_kind=kind,
            created_at=now,
            updated_at=now,
            message_revision=copied,
            model=parent.model,
        )
        copies = (
            message.model_copy(update={"id": new_id("msg"), "session_id": branch.id})
            for message in islice(sessions.messages(parent_id), copied)
        )
        return sessions.publish(branch, copies, copied_from=parent_id)


def branch_title(kind: ForkKind, parent: SessionMeta) -> str:
    return TITLE_PREFIXES[kind] + parent.title[:PARENT_TITLE_LENGTH]


def _top_of(sessions: Sessions, meta: SessionMeta) -> str:
    """Return the oldest ancestor, or the first that cannot be read."""
    visited = {meta.id}
    while (parent_id := meta.parent_id) and parent_id not in visited:
        visited.add(parent_id)
        try:
            meta = sessions.meta(parent_id)
        except KxenError:
            return parent_id
    return meta.id
