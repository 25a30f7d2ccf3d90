"""This module keeps the search index in step with the sessions, behind the window."""

from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal

from kxen_desktop.cancel import CancelToken
from kxen_desktop.disk.errors import KxenError
from kxen_desktop.store.base.feed import Change
from kxen_desktop.store.search.store import IndexDiscarded, session_changed_by
from kxen_desktop.store.sessions.events import MetaSaved
from kxen_desktop.ui.context import AppContext

_DELAY_MS = 2_000  # Appends come in bursts.


class Indexer(QObject):
    changed = Signal()
    _progressed = Signal(float)

    def __init__(self, context: AppContext, parent: QObject) -> None:
        super().__init__(parent)
        self.share_done = 0.0  # Of a pass over all sessions. It is 1 between those.
        self.failure = ""
        self._context = context
        self._waiting: set[str] = set()
        self._wants_all = self._has_seen_all = False
        self._running: CancelToken | None = None
        self._timer = QTimer(self, singleShot=True, interval=_DELAY_MS)
        self._timer.timeout.connect(self.hurry)
        self._progressed.connect(self._note_progress)
        context.changed.connect(self._follow)
        context.closing.connect(self._stop)

    @property
    def is_current(self) -> bool:
        return self.share_done == 1 and not (self._running or self._waiting or self._wants_all)

    def catch_up(self) -> None:
        self._wants_all = True
        self.hurry()

    def hurry(self) -> None:
        self._timer.stop()
        if self._running or not (self._wants_all or self._waiting) or not self._context.is_open:
            return
        ids = None if self._wants_all else self._waiting
        self._waiting, self._wants_all, self._running = set(), False, CancelToken()

        def progress(done: int, total: int) -> None:
            self._progressed.emit(min(done / max(total, 1), 0.999))

        self._context.tasks.run(
            partial(self._context.root.search.refresh, self._running, ids, progress),
            owner=self,
            done=lambda _: self._end(ids is None, ""),
            failed=lambda error: self._end(False, str(error) * isinstance(error, KxenError)),
        )

    def _follow(self, change: Change) -> None:
        if isinstance(change, IndexDiscarded) and not self.failure:
            self._wants_all |= self.share_done == 1
            self.hurry()
        elif session_id := session_changed_by(change):
            self._waiting.add(session_id)
            if not isinstance(change, MetaSaved):  # Text may have to leave.
                self.hurry()
            elif not self._timer.isActive():
                self._timer.start()

    def _note_progress(self, share: float) -> None:
        if self._running:
            self.share_done = share
            self.changed.emit()

    def _end(self, was_all: bool, failure: str) -> None:
        self._running, self.failure = None, failure
        self._has_seen_all |= was_all
        self.share_done = float(self._has_seen_all)
        self.changed.emit()
        if failure:
            self._wants_all = True  # With the next change, or the next search.
        elif not self._timer.isActive():
            self.hurry()

    def _stop(self) -> None:
        self._timer.stop()
        if self._running and self.share_done < 1:
            self._running.cancel()
