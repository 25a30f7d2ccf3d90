"""This module works out who made each change since a turn began."""

from itertools import takewhile

from kxen_desktop.frozen import frozen
from kxen_desktop.store.base.text import well_formed
from kxen_desktop.store.checkpoints.authors import ChangedFile, TurnChanges, changed_file
from kxen_desktop.store.checkpoints.git import FileChange
from kxen_desktop.store.root import DataRoot
from kxen_desktop.store.sessions.records import Message, SessionMeta, calls_in
from kxen_desktop.store.sessions.results import CallStatus

_FILE_CHANGERS = ("edit", "write", "delete", "exec", "agent", "workflow", "mcp")


@frozen
class Authorship:
    is_ours: bool = False
    others: tuple[SessionMeta, ...] = ()
    is_by_hand: bool = False  # The user, or a program of theirs, has changed it.
    or_by_deleted: bool = False  # A session that was deleted since has taken its notes along.
    is_unknown: bool = False  # A turn of this session left no note, and may have changed it.
    known: frozenset[str] = frozenset()  # The contents that the file had in between.

    @property
    def is_only_ours(self) -> bool:
        return self.is_ours and not (self.others or self.is_by_hand)


def authors_of(
    root: DataRoot, session: SessionMeta, prompt: Message | SessionMeta, changes: list[FileChange]
) -> dict[str, Authorship]:
    """A branch counts as its own what its parent did for the prompts that they share.

    With the session in place of a prompt, it goes back to the session's start.
    """
    if not changes:
        return {}
    since, noted = prompt.created_at, dict[str, list[tuple[SessionMeta, ChangedFile]]]()
    messages = [*takewhile(lambda it: it.id != prompt.id, root.sessions.backwards(session.id))]
    prompts = {since, *(it.created_at for it in messages if it.role == "user")}
    under_way = root.authors.under_way(session.directory, changes)
    own_turns: list[TurnChanges] = []
    for other in root.sessions.catalog().sessions:
        if other.directory == session.directory:
            files = [(other, changed_file(it)) for it in under_way.get(other.id, [])]
            is_recent = other.updated_at >= since or other.id == session.id
            turns = root.authors.of(other.id) if is_recent else []
            for turn in (it for it in turns if it.at >= since):
                is_ours = other.id == session.id or turn.prompt_at in prompts
                own_turns += [turn] * is_ours
                files += [(session if is_ours else other, it) for it in turn.files]
            for author, file in files:
                noted.setdefault(file.path, []).append((author, file))
    has_gaps = session.id not in under_way and any(_is_unnoted(it, own_turns) for it in messages)
    has_deleted = root.deletions.may_have_deleted_since(since)
    return {
        it.path: _authorship(
            session.id, it, noted.get(well_formed(it.path), []), has_gaps, has_deleted
        )
        for it in changes
    }


def _is_unnoted(message: Message, turns: list[TurnChanges]) -> bool:
    may_have_changed = any(
        it.name.partition("__")[0] in _FILE_CHANGERS
        and it.status in (CallStatus.OK, CallStatus.UNKNOWN)
        and not it.sub_agent_id
        for it in calls_in(message)
    )
    return may_have_changed and not any(it.prompt_at <= message.created_at <= it.at for it in turns)


def _authorship(
    session_id: str,
    change: FileChange,
    noted: list[tuple[SessionMeta, ChangedFile]],
    has_gaps: bool,
    has_deleted: bool,
) -> Authorship:
    authors = {author.id: author for author, _ in noted}
    made = {change.old_blob, *(it.new for _, it in noted)}
    is_explained = bool(noted) and made >= {change.new_blob, *(it.old for _, it in noted)}
    return Authorship(
        is_ours=authors.pop(session_id, None) is not None,
        others=tuple(authors.values()),
        is_by_hand=not (is_explained or has_gaps),
        or_by_deleted=has_deleted and not (is_explained or has_gaps),
        is_unknown=has_gaps and not is_explained,
        known=frozenset(blob for _, it in noted for blob in (it.old, it.new) if blob),
    )
