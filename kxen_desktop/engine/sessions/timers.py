"""The driver's timers fire schedules and the bots' routines.

They compare the wall clock, so a sleep only delays a run. With nothing to fire, they rest.
"""

from collections.abc import Callable

from kxen_desktop.engine.core import Engine
from kxen_desktop.engine.sessions.driver_events import BotsCounted, SchedulesCounted
from kxen_desktop.engine.sessions.executor import Executor
from kxen_desktop.store.base.document import DocumentChanged
from kxen_desktop.store.base.errors import Damaged
from kxen_desktop.store.base.ids import now_ms

_TICK_SECONDS = 15


class _Ticker:
    def __init__(self, executor: Executor, tick: Callable[[], None]) -> None:
        self._executor, self._tick = executor, tick
        self._is_wanted = self._is_waiting = False

    def set_wanted(self, is_wanted: bool) -> None:
        self._is_wanted = is_wanted
        if is_wanted and not self._is_waiting:
            self._is_waiting = True
            self._executor.call_later(_TICK_SECONDS, self._ring)

    def _ring(self) -> None:
        self._is_waiting = False
        if self._is_wanted:
            self.set_wanted(True)
            self._tick()


class ScheduleTimer:
    def __init__(
        self,
        engine: Engine,
        executor: Executor,
        may_go_on: Callable[[], bool],
        advance: Callable[[str], None],
    ) -> None:
        self._root, self._scheduler = engine.root, engine.scheduler
        self._executor, self._may_go_on, self._advance = executor, may_go_on, advance
        self._ticker = _Ticker(executor, self.tick)

    def tick(self) -> None:
        if self._may_go_on():
            self._executor.save(lambda: self._scheduler.tick(now_ms()), done=self._deliver)
            self._count()

    def follow(self, change: DocumentChanged) -> None:
        schedules = self._root.schedules
        if change == DocumentChanged(schedules.confirmed.path):
            self.tick()
        elif change == DocumentChanged(schedules.path):
            self._count()

    def _deliver(self, session_ids: set[str]) -> None:
        for session_id in session_ids:
            self._advance(session_id)

    def _count(self) -> None:
        def read() -> tuple[bool, int]:
            try:
                waiting = [it for it in self._root.schedules.unconfirmed() if it.enabled]
            except Damaged:  # It is a finding. Once it is mended, a tick meets its jobs.
                return True, 0
            return bool(self._scheduler.armed()), len(waiting)

        def take(result: tuple[bool, int]) -> None:
            self._ticker.set_wanted(result[0])
            self._root.feed.publish(SchedulesCounted(result[1]))

        if self._may_go_on():
            self._executor.save(read, done=take)


class BotTimer:
    def __init__(self, engine: Engine, executor: Executor, may_go_on: Callable[[], bool]) -> None:
        self._root, self._bots = engine.root, engine.bots
        self._executor, self._may_go_on = executor, may_go_on
        self._ticker = _Ticker(executor, self.tick)
        self._is_counting = self._is_count_stale = False

    def tick(self) -> None:
        def fire() -> bool:
            if has_bots := self._root.bots.has_data:  # Without any, their code is not imported.
                self._bots().tick(now_ms())
            return has_bots

        if self._may_go_on():
            self._executor.save(fire, done=lambda has_bots: self.count() if has_bots else None)

    def count(self) -> None:
        """Count what waits for the user. Requests that come during a count share the next."""
        self._is_count_stale = self._is_counting
        if self._may_go_on() and not self._is_counting:
            self._is_counting = True
            self._executor.read(self._read, done=self._take, failed=self._fail)

    def _read(self) -> tuple[int, bool]:
        bots = self._bots()
        waiting = sum(bots.waits_for_user(it) for it in bots.store.open_runs())
        return waiting + bool(bots.routines.unconfirmed()), bool(bots.store.routines.all())

    def _take(self, result: tuple[int, bool]) -> None:
        self._end_count()
        if result[1]:
            self._ticker.set_wanted(True)
        self._root.feed.publish(BotsCounted(result[0]))

    def _fail(self, error: Exception) -> None:
        self._end_count()
        self._executor.report(error)

    def _end_count(self) -> None:
        self._is_counting = False
        if self._is_count_stale:
            self.count()
