"""This module builds the Goal panel and its button in the header.

The button says how the open session's goal stands.
"""

from functools import cached_property
from typing import TYPE_CHECKING

from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from kxen_desktop.store.base.feed import Change
from kxen_desktop.store.base.findings import TroubleChanged
from kxen_desktop.store.goals.records import Goal
from kxen_desktop.store.goals.store import GoalChanged
from kxen_desktop.ui.chat.runs import Runs
from kxen_desktop.ui.context import AppContext
from kxen_desktop.ui.session_value import SessionValue
from kxen_desktop.ui.widgets.buttons import Button
from kxen_desktop.ui.widgets.layouts import column

if TYPE_CHECKING:
    from kxen_desktop.ui.goals.view import GoalView


class GoalPanel(QWidget):
    def __init__(self, context: AppContext, runs: Runs, button: Button) -> None:
        super().__init__()
        self.setAccessibleName(self.tr("Goal"))
        self._context, self._button = context, button
        self.goal = SessionValue(context, self, context.root.goals.shown_in, self._show)
        self.show_session = self.goal.show_session
        context.changed.connect(self._follow)
        runs.running_changed.connect(self._show)

    @cached_property
    def view(self) -> "GoalView":
        from kxen_desktop.ui.goals.view import GoalView  # Late, for a quick start.

        column(view := GoalView(self._context), on=self)
        view.show()
        return view

    def showEvent(self, event: QShowEvent) -> None:
        self._show()

    def hideEvent(self, event: QHideEvent) -> None:
        self._show()

    def _follow(self, change: Change) -> None:
        if isinstance(change, GoalChanged | TroubleChanged):
            self.goal.refresh()

    def _show(self) -> None:
        goal = self.goal.value
        is_working = self._context.engine.goals.is_released(self.goal.session_id)
        state = self._state(goal, is_working) if goal else ""
        self._button.setVisible(
            goal is not None and goal.status != "canceled" and not self.isVisible()
        )
        self._button.set_face(state, "target")
        if self.isVisible():
            self.view.show_goal(self.goal.session_id, goal, state, is_working=is_working)

    def _state(self, goal: Goal, is_working: bool) -> str:
        return {
            "active": self.tr("Working") if is_working else self.tr("Waiting"),
            "paused": self.tr("Paused"),
            "complete": self.tr("Reached"),
            "blocked": self.tr("Blocked"),
            "budget_limited": self.tr("Out of budget"),
            "canceled": self.tr("Cancelled"),
        }.get(goal.status, self.tr("Not started"))
