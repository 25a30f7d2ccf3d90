"""This module lets the user set a goal, or adjust one."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtGui import QFont
from PySide6.QtWidgets import QWidget

from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.base.ids import now_ms
from kxen_desktop.store.base.json_read import validate_record
from kxen_desktop.store.base.text import well_formed
from kxen_desktop.store.goals.records import LIMITS, Goal, GoalBudget, GoalContract, Limit
from kxen_desktop.ui.context import AppContext
from kxen_desktop.ui.theme.tokens import font, letters, small_font
from kxen_desktop.ui.widgets.captions import captioned
from kxen_desktop.ui.widgets.fields import NoteField, NumberField
from kxen_desktop.ui.widgets.form_dialog import FormDialog
from kxen_desktop.ui.widgets.labels import Label
from kxen_desktop.ui.widgets.layouts import column, row
from kxen_desktop.ui.widgets.text_input import LineEdit

_UNITS: dict[Limit, int] = {"tokens": 1, "turns": 1, "wall_clock_ms": 60_000}
_USUAL_TURNS = 20


def _in_units(amount: int, limit: Limit) -> int:
    """Return the amount in the limit's units, rounded up."""
    return -(-amount // _UNITS[limit])


class GoalEditor(FormDialog):
    started = Signal(str)  # With the id of a goal that is to be worked on now.

    def __init__(
        self, context: AppContext, session_id: str, goal: Goal | None, parent: QWidget
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(self.tr("Adjust the goal") if goal else self.tr("Set a goal"))
        self._context, self._session_id, self._goal = context, session_id, goal
        self._goes_on = goal is None or goal.status == "budget_limited" or goal.grading_is_unknown
        self.objective = LineEdit(self.tr("Objective"), self.tr("What is to be reached"))
        self.criteria = NoteField(
            self.tr("Completion criteria"), self.tr("One on each line, such as: the tests pass")
        )
        self.constraints = LineEdit(
            self.tr("Constraints"), self.tr("Optional, such as: leave the public API as it is")
        )
        names = self.tr("Tokens"), self.tr("Turns"), self.tr("Minutes")
        self.limits = {
            limit: NumberField(name, self.tr("No limit"), least=1)
            for limit, name in zip(LIMITS, names, strict=True)
        }
        for field in self.limits.values():
            field.setMinimumWidth(letters(10))
            field.setMaximumWidth(letters(60))
        action = self.tr("Save and Resume") if self._goes_on else self.tr("Save")

        hint = self.tr("Approvals still apply. Budgets are checked between calls.")
        if goal and (goal.unmetered_calls or goal.grading_is_unknown):
            hint = self.tr("Saving acknowledges that a call's cost or result is UNKNOWN.")
        form = column(
            Label(self.windowTitle(), font=font(1.3, QFont.Weight.DemiBold)),
            captioned(self.objective),
            captioned(self.criteria, self.criteria.edit.accessibleName()),
            captioned(self.constraints),
            row(*((captioned(it), 1) for it in self.limits.values()), gap=12),
            Label(hint, "muted", small_font(), wrap=True),
            gap=12,
        )
        self._lay_out(form, action if goal else self.tr("Start"), 620)
        self._fill(goal)
        self._at_first = self._texts()
        self.objective.setFocus()

    def _is_changed(self) -> bool:
        return self._texts() != self._at_first

    def _texts(self) -> list[str]:
        return [
            well_formed(it.text()) for it in (self.objective, self.criteria.edit, self.constraints)
        ]

    def _fill(self, goal: Goal | None) -> None:
        if goal is None:
            self.limits["turns"].show_number(_USUAL_TURNS)
            return
        self.objective.setText(goal.contract.objective)
        self.criteria.show_text(goal.contract.completion_criteria)
        self.constraints.setText(goal.contract.constraints or "")
        for limit, field in self.limits.items():
            if (most := getattr(goal.contract.budget, limit)) is not None:
                room = 2 * goal.used(limit, now_ms()) * (goal.status == "budget_limited")
                field.show_number(_in_units(max(most, room), limit))

    def _submit(self) -> None:
        def done(goal: Goal) -> None:
            self.accept()
            if self._goes_on:
                self.started.emit(goal.id)

        try:
            budget = dict(self._goal.contract.budget) if self._goal else {}
            for limit, field in self.limits.items():
                number, unit = field.number(), _UNITS[limit]
                shown = _in_units(budget.get(limit) or 0, limit)
                if number != shown:  # Or it stays as exact as it was.
                    budget[limit] = number and int(number) * unit
            before = dict(self._goal.contract) if self._goal else {}
            objective, criteria, constraints = self._texts()
            terms = {
                "objective": objective,
                "completion_criteria": criteria,
                "constraints": constraints if constraints.strip() else None,
                "budget": validate_record(GoalBudget, budget),
            }
        except Invalid as error:
            self.fail(error)
            return
        edits, contract = (
            self._context.edits.unattended,
            validate_record(GoalContract, before | terms),
        )
        save = (
            partial(edits.adjust_goal, self._goal.id, contract)
            if self._goal
            else partial(edits.set_goal, self._session_id, contract)
        )
        self._context.tasks.save(save, owner=self, done=done, failed=self.fail)
