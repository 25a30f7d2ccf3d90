"""Blocking work goes to a pool; its ending comes back on the GUI thread."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

import shiboken6
from PySide6.QtCore import QObject, Qt, QThreadPool, QTimer, Signal

from kxen_desktop.bulk_work import BulkGate
from kxen_desktop.cancel import Cancelled
from kxen_desktop.disk.errors import KxenError

T = TypeVar("T")

# A run must never wait for a thread, and spends its life waiting for the network.
_RUN_THREADS = 1024
_READ_THREADS = 32  # Several may be waiting for one long log to be verified.


class Tasks(QObject):
    """This class runs work, then calls `done` or `failed` unless `owner` is gone.

    No error goes unreported.
    """

    unhandled = Signal(object)
    _ended = Signal(object, bool)
    _posted = Signal(object)

    def __init__(self, parent: QObject | None = None, bulk_gate: BulkGate | None = None) -> None:
        super().__init__(parent)
        self._bulk_gate = bulk_gate or BulkGate()
        self._rest = QTimer(self, singleShot=True, interval=0)
        self._rest.timeout.connect(self._bulk_gate.rest)
        self._pools: list[QThreadPool] = []
        self.save = self._lane(1)  # One thread, so writes keep their order.
        self.read = self._lane(_READ_THREADS, is_urgent=True)
        self.run = self._lane(_RUN_THREADS)
        # A turn reports by the feed, so it needs no screen to outlast it.
        self.run_for_engine = self._lane(_RUN_THREADS, is_for_screens=False)
        self._pending = self._pending_for_screens = 0
        self._idle_calls: list[Callable[[], None]] = []
        self._ended.connect(self._deliver, Qt.ConnectionType.QueuedConnection)
        self._posted.connect(self._call, Qt.ConnectionType.QueuedConnection)

    @property
    def idle(self) -> bool:
        return not self._pending

    @property
    def screens_are_idle(self) -> bool:
        return not self._pending_for_screens

    def caller(self, owner: QObject, call: Callable[..., object]) -> Callable[..., None]:
        """Return a function for any thread. It has `call` made on this one, unless `owner` is gone.

        A signal of the owner's own would raise once that is deleted.
        """
        return lambda *values: self._posted.emit(
            lambda: call(*values) if shiboken6.isValid(owner) else None
        )

    def after_saves(
        self,
        work: Callable[[], T],
        *,
        owner: QObject | None = None,
        done: Callable[[T], object] | None = None,
        failed: Callable[[Exception], object] | None = None,
    ) -> None:
        """Run a long write.

        It follows the saves under way, and recovery, but holds up no later save.
        """
        self.save(
            lambda: None, done=lambda _: self.run(work, owner=owner, done=done, failed=failed)
        )

    def go_first(self) -> None:
        """Bulk work waits until the GUI thread has done what it is doing."""
        self._bulk_gate.hurry()
        self._rest.start()

    def report(self, error: Exception) -> None:
        """Report an error for a `failed` handler that has tidied up and has no place to show it."""
        if isinstance(error, KxenError):  # Any other has been reported already.
            self.unhandled.emit(error)

    def when_idle(self, call: Callable[[], None]) -> None:
        """Call once all work has ended, along with any that its endings start."""
        self._idle_calls.append(call)
        self._call_if_idle()

    def wait(self) -> None:
        """Block until the workers are done. Only for after the event loop has ended."""
        for pool in self._pools:
            pool.waitForDone()

    def _lane(
        self, threads: int, *, is_urgent: bool = False, is_for_screens: bool = True
    ) -> "Lane":
        pool = QThreadPool(self)
        pool.setMaxThreadCount(threads)
        self._pools.append(pool)
        return Lane(partial(self._start, pool, is_urgent, is_for_screens))

    def _start(
        self,
        pool: QThreadPool,
        is_urgent: bool,
        is_for_screens: bool,
        work: Callable[[], Any],
        owner: QObject | None,
        done: Callable[[Any], object] | None,
        failed: Callable[[Exception], object] | None,
    ) -> None:
        def wanted() -> bool:
            return owner is None or shiboken6.isValid(owner)

        def succeed(result: object) -> None:
            if done and wanted():
                done(result)

        def fail(error: Exception) -> None:
            handled = failed is not None and wanted()
            if not isinstance(error, Cancelled) and not (handled and isinstance(error, KxenError)):
                self.unhandled.emit(error)
            if failed and handled:
                failed(error)

        def on_worker() -> None:
            if is_urgent:
                self._bulk_gate.hurry()
            try:
                ending = partial(succeed, work())
            except Exception as error:  # noqa: BLE001 (handed to the GUI thread)
                ending = partial(fail, error)
            self._ended.emit(ending, is_for_screens)
            self._bulk_gate.rest()

        self._pending += 1
        self._pending_for_screens += is_for_screens
        self.go_first()
        pool.start(on_worker)

    def _call(self, call: Callable[[], object]) -> None:
        call()

    def _deliver(self, ending: Callable[[], None], was_for_screens: bool) -> None:
        self.go_first()
        try:
            ending()
        finally:
            self._pending -= 1
            self._pending_for_screens -= was_for_screens
            self._call_if_idle()

    def _call_if_idle(self) -> None:
        while self._idle_calls and self.idle:
            self._idle_calls.pop(0)()


class Lane:
    def __init__(self, start: Callable[..., None]) -> None:
        self._start = start

    def __call__(
        self,
        work: Callable[[], T],
        *,
        owner: QObject | None = None,
        done: Callable[[T], object] | None = None,
        failed: Callable[[Exception], object] | None = None,
    ) -> None:
        self._start(work, owner, done, failed)


class CoalescedRead(QObject):
    """A CoalescedRead is a read of which only the newest matters.

    One runs at a time, and requests coalesce.
    """

    def __init__(
        self,
        tasks: Tasks,
        parent: QObject,
        prepare: Callable[[], Callable[[], T]],
        done: Callable[[T], object],
    ) -> None:
        super().__init__(parent)
        self._tasks = tasks
        self._prepare = prepare
        self._done = done
        self._running = False
        self._wanted = False

    def request(self) -> None:
        if self._running:
            self._wanted = True
            return
        self._running, self._wanted = True, False
        self._tasks.read(self._prepare(), owner=self, done=self._finish, failed=self._fail)

    def _finish(self, result: Any) -> None:
        try:
            self._done(result)
        finally:
            self._next()

    def _fail(self, error: Exception) -> None:
        self._tasks.report(error)
        self._next()

    def _next(self) -> None:
        self._running = False
        if self._wanted:
            self.request()


def breathe() -> None:
    """Work that only lets the GUI thread paint and take input, between two pieces of its own."""
    time.sleep(0.002)
