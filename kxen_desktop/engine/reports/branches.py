"""This module sums up each of a family's branches, so that they can be compared."""

from collections.abc import Sequence
from itertools import islice

from kxen_desktop.engine.reports.usage import Spent, usage_report
from kxen_desktop.frozen import frozen
from kxen_desktop.store.root import DataRoot
from kxen_desktop.store.sessions.endings import text_of
from kxen_desktop.store.sessions.records import Message, SessionMeta, calls_in

_MOST_ROWS_READ = 2_000


@frozen
class BranchSummary:
    meta: SessionMeta
    messages: list[Message]  # Its latest prompt, and the closing reply to that.
    files: dict[str, tuple[int, int]]  # The lines that its own turns added and removed.
    spent: Spent | None  # None if the ledger cannot be read.


def summaries_of(root: DataRoot, sessions: Sequence[SessionMeta]) -> list[BranchSummary]:
    by_scope = usage_report(root).by_scope
    return [
        BranchSummary(
            it,
            _latest_exchange(root, it.id),
            _files(root, it.id),
            None if by_scope is None else by_scope.get(it.id, Spent()),
        )
        for it in sessions
    ]


def _latest_exchange(root: DataRoot, session_id: str) -> list[Message]:
    reply: list[Message] = []
    for message in islice(root.sessions.backwards(session_id), _MOST_ROWS_READ):
        if message.role == "user":
            return [message, *reply]
        if not reply and text_of(message).strip() and (message.stats or not calls_in(message)):
            reply = [message]
    return reply


def _files(root: DataRoot, session_id: str) -> dict[str, tuple[int, int]]:
    totals: dict[str, tuple[int, int]] = {}
    by_prompt = {
        (turn.prompt_at, it.path): it for turn in root.authors.of(session_id) for it in turn.files
    }
    for file in by_prompt.values():
        added, removed = totals.get(file.path, (0, 0))
        totals[file.path] = added + file.added, removed + file.removed
    return totals
