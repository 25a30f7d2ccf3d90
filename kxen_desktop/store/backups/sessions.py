"""This module reads single sessions out of a backup."""

from collections.abc import Callable, Iterator
from contextlib import suppress

from kxen_desktop.store.backups.archive import BackupDamaged
from kxen_desktop.store.backups.chain import Chain
from kxen_desktop.store.backups.taking import META
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.base.json_read import parse_record
from kxen_desktop.store.sessions.log import check_line
from kxen_desktop.store.sessions.records import Message, SessionMeta


def log_name(session_id: str) -> str:
    return f"root/sessions/{session_id}.jsonl"


def meta_in(chain: Chain, session_id: str) -> SessionMeta | None:
    """Return a session's meta, or None if the backup has none that can be read."""
    with suppress(KeyError, Invalid, BackupDamaged):
        meta = parse_record(SessionMeta, chain.read(f"root/sessions/{session_id}.json"))
        return meta if meta.id == session_id else None
    return None


def metas_in(chain: Chain, step: Callable[[], None]) -> list[SessionMeta]:
    metas = []
    for name in chain.files:
        step()
        if (found := META.fullmatch(name)) and (meta := meta_in(chain, found[1])):
            metas.append(meta)
    return sorted(metas, key=lambda it: -it.updated_at)


def messages_in_backup(chain: Chain, session_id: str) -> Iterator[Message]:
    """Yield a session's messages. Raises Invalid or BackupDamaged unless all are sound."""
    seen: dict[str, int] = {}
    for line in chain.lines(name) if (name := log_name(session_id)) in chain.files else ():
        message = check_line(line, session_id, seen)
        seen[message.id] = len(seen)
        yield message
