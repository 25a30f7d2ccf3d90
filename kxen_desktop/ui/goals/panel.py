"""The Goal panel, and the button in the header that says how the open session's goal stands."""

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING

from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from kxen_desktop.store.feed import Change
from kxen_desktop.store.findings import TroubleChanged
from kxen_desktop.store.goals.records import Goal
from kxen_desktop.store.goals.store import GoalChanged
from kxen_desktop.ui.chat.runs import Runs
from kxen_desktop.ui.context import AppContext
from kxen_desktop.ui.tasks import Latest
from kxen_desktop.ui.widgets.buttons import Button
from kxen_desktop.ui.widgets.layouts import column

if TYPE_CHECKING:
    from kxen_desktop.ui.goals.view import GoalView


class GoalPanel(QWidget):
    def __init__(self, context: AppContext, runs: Runs, button: Button) -> None:
        super().__init__()
        self.setAccessibleName(self.tr("Goal"))
        self.goal: Goal | None = None
        self._context, self._runs, self._button = context, runs, button
        self._session_id = ""
        self._read = Latest(context.tasks, self, self._prepare_read, self._take)
        context.changed.connect(self._follow)
        runs.running_changed.connect(self._show)

    @cached_property
    def view(self) -> "GoalView":
        from kxen_desktop.ui.goals.view import GoalView  # Late, for a quick start.

        column(view := GoalView(self._context, self._runs), on=self)
        view.show()
        return view

    def show_session(self, session_id: str) -> None:
        if session_id != self._session_id:
            self._session_id, self.goal = session_id, None
            self._show()
            self._read.request()

    def showEvent(self, event: QShowEvent) -> None:
        self._show()

    def hideEvent(self, event: QHideEvent) -> None:
        self._show()

    def _follow(self, change: Change) -> None:
        if isinstance(change, GoalChanged | TroubleChanged) and self._context.is_open:
            self._read.request()

    def _prepare_read(self) -> Callable[[], tuple[str, Goal | None]]:
        session_id, goals = self._session_id, self._context.root.goals
        return lambda: (session_id, goals.shown_in(session_id) if session_id else None)

    def _take(self, result: tuple[str, Goal | None]) -> None:
        if result[0] == self._session_id:
            self.goal = result[1]
            self._show()

    def _show(self) -> None:
        goal = self.goal
        is_working = self._context.engine.goals.is_released(self._session_id)
        state = self._state(goal, is_working) if goal else ""
        self._button.setVisible(
            goal is not None and goal.status != "canceled" and not self.isVisible()
        )
        self._button.set_face(state, "target")
        if self.isVisible():
            self.view.show_goal(self._session_id, goal, state, is_working=is_working)

    def _state(self, goal: Goal, is_working: bool) -> str:
        return {
            "active": self.tr("Working") if is_working else self.tr("Waiting"),
            "paused": self.tr("Paused"),
            "complete": self.tr("Reached"),
            "blocked": self.tr("Blocked"),
            "budget_limited": self.tr("Out of budget"),
            "canceled": self.tr("Cancelled"),
        }.get(goal.status, self.tr("Not started"))
