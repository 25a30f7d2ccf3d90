"""Firing schedules. It compares the wall clock, so a sleep only delays a run."""

from PySide6.QtCore import QObject, QTimer, Signal

from kxen_desktop.store.base.document import DocumentChanged
from kxen_desktop.store.base.errors import Damaged
from kxen_desktop.store.base.feed import Change
from kxen_desktop.store.base.ids import now_ms
from kxen_desktop.ui.chat.runs import Runs
from kxen_desktop.ui.context import AppContext

_TICK_MS = 15_000


class ScheduleClock(QObject):
    unconfirmed_counted = Signal(int)

    def __init__(self, context: AppContext, runs: Runs, parent: QObject) -> None:
        super().__init__(parent)
        self._context, self._runs = context, runs
        self._timer = QTimer(self, interval=_TICK_MS)
        self._timer.timeout.connect(self.tick)
        context.changed.connect(self._follow)

    def tick(self) -> None:
        if self._context.is_open:
            fire = self._context.engine.scheduler.tick
            self._context.tasks.save(lambda: fire(now_ms()), owner=self, done=self._deliver)
            self._look()

    def _deliver(self, session_ids: set[str]) -> None:
        for session_id in session_ids:
            self._runs.advance(session_id)

    def _follow(self, change: Change) -> None:
        schedules = self._context.root.schedules
        if change == DocumentChanged(schedules.confirmed.path):
            self.tick()
        elif change == DocumentChanged(schedules.path):
            self._look()

    def _look(self) -> None:
        """With no job to fire, the timer rests."""

        def read() -> tuple[bool, int]:
            try:
                waiting = [it for it in self._context.root.schedules.unconfirmed() if it.enabled]
            except Damaged:  # It is a finding. Once it is mended, a tick meets its jobs.
                return True, 0
            return bool(self._context.engine.scheduler.armed()), len(waiting)

        def take(result: tuple[bool, int]) -> None:
            if result[0] != self._timer.isActive():
                (self._timer.start if result[0] else self._timer.stop)()
            self.unconfirmed_counted.emit(result[1])

        if self._context.is_open:
            self._context.tasks.save(read, owner=self, done=take)
