"""`kxenctl` is a client of the session driver that asks for one run and waits for it."""

from collections.abc import Callable
from typing import TypeVar

from kxen_desktop.cancel import CancelToken
from kxen_desktop.cli.approving import approver
from kxen_desktop.engine.core import Engine
from kxen_desktop.engine.sessions.driver import SessionDriver
from kxen_desktop.engine.sessions.driver_events import DriverEvent, SessionFailed
from kxen_desktop.engine.sessions.thread_executor import ThreadExecutor
from kxen_desktop.store.base.feed import Change

E = TypeVar("E", bound=DriverEvent)


def run_once(
    engine: Engine,
    session_id: str,
    start: Callable[[SessionDriver], None],
    outcome: type[E],
    cancel: CancelToken,
    *,
    yes: bool,
) -> E:
    """Drive one run, whose questions are asked at the terminal."""
    engine.approvals.approver = approver(yes=yes)
    return drive_once(engine, session_id, start, outcome, cancel)


def drive_once(
    engine: Engine,
    session_id: str,
    start: Callable[[SessionDriver], None],
    outcome: type[E],
    cancel: CancelToken,
) -> E:
    """Return the run's `outcome` event, or raise what it failed with. `cancel` stops it."""
    events: list[DriverEvent] = []

    def collect(change: Change) -> None:
        if isinstance(change, DriverEvent):
            events.append(change)

    def stop() -> None:
        executor.call_soon(lambda: driver.stop_turn(session_id))

    executor = ThreadExecutor()
    driver = SessionDriver(engine, executor, may_go_on=lambda: False)
    unsubscribe = engine.root.feed.subscribe(collect)
    try:
        with cancel.interrupting(stop):
            start(driver)
            if cancel.cancelled:
                stop()
            executor.run_until(executor.is_idle)
    finally:
        driver.stop_all()
        executor.close()
        driver.detach()
        unsubscribe()
    for event in events:
        if isinstance(event, SessionFailed):
            raise event.error
    return next(it for it in events if isinstance(it, outcome))
