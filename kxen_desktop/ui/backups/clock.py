"""This clock has the daily backup taken behind the window."""

from functools import partial

from PySide6.QtCore import QObject, QTimer

from kxen_desktop.cancel import CancelToken
from kxen_desktop.engine.backups.routine import back_up_if_due
from kxen_desktop.engine.edits.backups import BackupPlanChosen
from kxen_desktop.store.base.feed import Change
from kxen_desktop.store.sessions.events import MessageAppended
from kxen_desktop.ui.context import AppContext

_AFTER_START_MS, _AFTER_FIRST_MESSAGE_MS, _BETWEEN_LOOKS_MS = 2_000, 20_000, 600_000


class BackupClock(QObject):
    def __init__(self, context: AppContext, first_look_ms: int = _AFTER_START_MS) -> None:
        super().__init__(context)
        self._context = context
        self._running: CancelToken | None = None
        self._has_seen_a_message = False
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._look)
        self._timer.start(first_look_ms)
        context.changed.connect(self._follow)
        context.closing.connect(lambda: self._running and self._running.cancel())

    def _look(self) -> None:
        self._timer.start(_BETWEEN_LOOKS_MS)
        if self._context.is_open and not self._running:
            self._running = CancelToken()
            work = partial(back_up_if_due, self._context.root, self._running)
            self._context.tasks.after_saves(work, owner=self, done=self._end, failed=self._end)

    def _end(self, _: object) -> None:
        self._running = None

    def _follow(self, change: Change) -> None:
        if isinstance(change, BackupPlanChosen):  # The disk may be unplugged in a moment.
            self._look()
        elif isinstance(change, MessageAppended) and not self._has_seen_a_message:
            # A root that was empty at the start has something to lose from now on.
            self._has_seen_a_message = True
            self._timer.start(min(self._timer.remainingTime(), _AFTER_FIRST_MESSAGE_MS))
