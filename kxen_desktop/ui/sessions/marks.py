"""This module knows what waits for the user, and marks it in the session list."""

from typing import NamedTuple

from PySide6.QtCore import QObject, Signal

from kxen_desktop.engine.sessions.driver_events import BotsCounted, DriverEvent, SchedulesCounted
from kxen_desktop.store.base.feed import Change
from kxen_desktop.store.sessions.queue import QueueChanged
from kxen_desktop.ui import display
from kxen_desktop.ui.chat.runs import Runs
from kxen_desktop.ui.context import AppContext
from kxen_desktop.ui.recovery.trouble import Trouble
from kxen_desktop.ui.sessions.model import ASKING, SessionListModel
from kxen_desktop.ui.tasks import CoalescedRead


class WaitingItem(NamedTuple):
    icon: str
    title: str
    reason: str
    session_id: str = ""
    page: str = ""  # This names a side page, where there is no session.


class SessionMarks(QObject):
    changed = Signal()

    def __init__(
        self, context: AppContext, sessions: SessionListModel, trouble: Trouble, runs: Runs
    ) -> None:
        super().__init__(sessions)
        self.waiting: list[WaitingItem] = []  # The most pressing is first.
        self._sessions, self._trouble, self._runs = sessions, trouble, runs
        self._driver = context.driver
        self._queued: list[str] = []
        # Runs that ended elsewhere, with whether they answered.
        self._unseen = context.lasting("unseen", dict[str, bool]())
        self._counts = {"schedules": 0, "bots": 0}
        self._open = ""
        self._read = CoalescedRead(
            context.tasks, self, lambda: context.root.queues.sessions, self._take
        )
        context.changed.connect(self._follow)
        context.driven.connect(self._count)
        runs.ended.connect(self._ended)
        runs.running_changed.connect(self._started)
        for signal in (runs.approval_changed, trouble.changed, sessions.completed):
            signal.connect(self._update)
        for signal in (sessions.session_changed, sessions.session_removed):
            signal.connect(self._update)
        self._read.request()

    def note_open(self, session_id: str) -> None:
        self._open = session_id
        if self._unseen.pop(session_id, None) is not None:
            self._update()

    def _started(self, session_id: str, is_running: bool) -> None:
        if is_running:
            self._unseen.pop(session_id, None)
        self._update()

    def _ended(self, session_id: str, answered: bool) -> None:
        if session_id != self._open:
            self._unseen[session_id] = answered
            self._update()

    def _count(self, event: DriverEvent) -> None:
        if isinstance(event, SchedulesCounted | BotsCounted):
            self._counts["bots" if isinstance(event, BotsCounted) else "schedules"] = event.waiting
            self._update()

    def _follow(self, change: Change) -> None:
        if isinstance(change, QueueChanged):
            self._read.request()

    def _take(self, queued: list[str]) -> None:
        self._queued = queued
        self._update()

    def _update(self) -> None:
        found: dict[str, tuple[str, str]] = {}
        paused = [it for it in self._queued if not self._driver.is_running(it)]
        troubled = [it.session_id for it in self._trouble.pressing if it.session_id]
        broken = [it for it, answered in self._unseen.items() if not answered]
        for ids, icon, reason in (
            (list(self._runs.approvals), ASKING, self.tr("Asks you")),
            (broken, "circle-alert", self.tr("Broke off")),
            (troubled, "triangle-alert", self.tr("Needs repair")),
            (paused, "pause", self.tr("Messages wait")),
            (list(self._unseen), "circle-check", self.tr("Finished")),
        ):
            for session_id in ids:
                found.setdefault(session_id, (icon, reason))
        self._sessions.set_marks(found)
        waiting = [
            WaitingItem(icon, title, reason, session_id)
            for session_id, (icon, reason) in found.items()
            if (title := self._sessions.title_of(session_id))
        ]
        elsewhere = len(self._trouble.pressing) - len(troubled)
        for page, icon, title, count in (
            ("schedules", "calendar-clock", self.tr("Schedules"), self._counts["schedules"]),
            ("bots", "bot", self.tr("Bots"), self._counts["bots"]),
            ("recovery", "life-buoy", self.tr("Recovery"), elsewhere),
        ):
            if count:
                waiting.append(WaitingItem(icon, title, display.count(count), page=page))
        if waiting != self.waiting:
            self.waiting = waiting
            self.changed.emit()
