"""This module defines what every screen is given."""

from collections.abc import Callable
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, Signal

from kxen_desktop.engine.core import Engine
from kxen_desktop.engine.events import ReplyGrew
from kxen_desktop.engine.sessions.driver import SessionDriver
from kxen_desktop.engine.sessions.driver_events import DriverEvent
from kxen_desktop.store.base.feed import Change
from kxen_desktop.ui.executor import WindowExecutor
from kxen_desktop.ui.growth import GrowthBatch, PendingGrowth
from kxen_desktop.ui.tasks import Tasks

T = TypeVar("T")


class AppContext(QObject):
    changed = Signal(object)  # The feed's changes, in order, on the GUI thread.
    grew = Signal(object)  # In the same order, a reply's pieces, which few screens need.
    driven = Signal(object)  # The driver's events, as they happen.
    closing = Signal()  # Long work should stop, because the window waits for it.
    replacement_ready = Signal(object)  # This restored folder is to take the root's place.
    _published = Signal(object)
    _handed_off = Signal(object)

    def __init__(self, engine: Engine, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.engine = engine
        self.root = engine.root  # For reading. A view writes through `edits` or the engine.
        self.edits = engine.edits
        self.tasks = Tasks(self, self.root.storage.bulk_gate)
        self.closed = False
        self.is_open = True  # Until the window starts closing.
        self.closing.connect(lambda: setattr(self, "is_open", False))
        self._handed_off.connect(self._run_aside, Qt.ConnectionType.QueuedConnection)
        engine.background.runner = self._handed_off.emit
        self.closing.connect(engine.background.interrupt)
        self._closers: list[Callable[[], None]] = []
        self._window_closers: list[Callable[[], None]] = []
        self._lasting: dict[str, Any] = {}
        self._growth = PendingGrowth()
        self._published.connect(self._deliver, Qt.ConnectionType.QueuedConnection)
        self.driver = SessionDriver(engine, WindowExecutor(self.tasks), self._may_go_on)
        self._unsubscribe = self.root.feed.subscribe(self._relay)

    def on_close(self, closer: Callable[[], None]) -> None:
        self._closers.append(closer)

    def on_window_gone(self, closer: Callable[[], None]) -> None:
        """Have `closer` called, off the event loop, when this window is replaced or closed."""
        self._window_closers.append(closer)

    def let_go_of_window(self) -> None:
        closers, self._window_closers = self._window_closers, []
        for closer in closers:
            self.tasks.run(closer)

    def lasting(self, name: str, first: T) -> T:
        """Return what a screen knows only from the feed. A window that replaces it gets it too."""
        kept: T = self._lasting.setdefault(name, first)
        return kept

    def _relay(self, change: Change) -> None:
        if not isinstance(change, ReplyGrew):
            self._growth.seal()
            (self.driven if isinstance(change, DriverEvent) else self._published).emit(change)
        elif batch := self._growth.add(change):
            self._published.emit(batch)

    def _deliver(self, change: Change | GrowthBatch) -> None:
        self.tasks.go_first()
        if isinstance(change, GrowthBatch):
            self.grew.emit(self._growth.take(change))
        else:
            self.changed.emit(change)

    def _may_go_on(self) -> bool:
        return self.is_open and not self.closed

    def _run_aside(self, work: Callable[[], None]) -> None:
        if self._may_go_on():
            self.tasks.run_for_engine(work)

    def close(self) -> None:
        """Finish the accepted work, then let go of the root. Only for after the event loop."""
        self.closed = True
        self.engine.background.interrupt()
        self.tasks.wait()
        self.engine.close()
        for closers in (self._window_closers, self._closers):
            while closers:
                closers.pop()()
        self.driver.detach()
        self._unsubscribe()
        self.root.close()
