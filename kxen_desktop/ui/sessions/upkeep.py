"""When a session starts to answer, it gets a title that reads well and leaves the archive."""

from contextlib import suppress
from functools import partial

from PySide6.QtCore import QObject

from kxen_desktop.disk.errors import KxenError
from kxen_desktop.engine.events import ReplyStarted
from kxen_desktop.store.base.feed import Change
from kxen_desktop.store.sessions.titles import may_be_cut
from kxen_desktop.ui.context import AppContext
from kxen_desktop.ui.sessions.model import SessionListModel


class SessionUpkeep(QObject):
    def __init__(self, context: AppContext, listed: SessionListModel) -> None:
        super().__init__(listed)
        self._save, self._edits, self._listed = context.tasks.save, context.edits.sessions, listed
        self._named: set[str] = set()
        context.changed.connect(self._follow)

    def _follow(self, change: Change) -> None:
        if not isinstance(change, ReplyStarted) or change.session_id not in self._listed.metas:
            return
        meta = self._listed.metas[change.session_id]
        if meta.id in self._listed.archived:
            self._save(partial(self._edits.archive, self._listed.with_branches(meta.id), False))
        if meta.id not in self._named and (meta.fork_kind or may_be_cut(meta.title)):
            self._named.add(meta.id)
            family = [it.session_id for it in self._listed.lineage.family(meta.id) if it.meta]
            model = change.model.model if change.model else ""
            self._save(partial(self._name, meta.id, family.index(meta.id) + 1, model))

    def _name(self, session_id: str, number: int, model: str) -> None:
        with suppress(KxenError):  # The turn meets the same trouble, and reports it.
            self._edits.name_after_prompt(session_id, number, model)
