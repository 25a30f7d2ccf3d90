"""This module shows one agent session: each run's task, tool calls and answer.

The chosen one is shown in full.
"""

import json
from functools import partial

from PySide6.QtGui import QFont, QStandardItemModel
from PySide6.QtWidgets import QCheckBox, QWidget

from kxen_desktop.disk.paths import display_path
from kxen_desktop.frozen import frozen
from kxen_desktop.store.agent.records import AgentOperation, RunState
from kxen_desktop.store.base.text import with_visible_controls
from kxen_desktop.tools.interface import bounded
from kxen_desktop.ui import display
from kxen_desktop.ui.agent.listing import Shown
from kxen_desktop.ui.context import AppContext
from kxen_desktop.ui.theme.tokens import font, small_font
from kxen_desktop.ui.widgets.buttons import Button, CopyButton
from kxen_desktop.ui.widgets.code_view import CodeView
from kxen_desktop.ui.widgets.edit_dialog import EditDialog
from kxen_desktop.ui.widgets.labels import ElidedLabel
from kxen_desktop.ui.widgets.layouts import Stretch, column, row
from kxen_desktop.ui.widgets.rows import Row, RowList, show_rows

translate = display.translate


@frozen
class JournalRow:
    icon: str
    title: str
    aside: str
    text: str
    to_resolve: tuple[RunState, AgentOperation] | None = None


def status_of(run: RunState, *, is_live: bool) -> tuple[str, str]:
    """Return an icon and a word for the run's status."""
    if is_live:
        return "loader", translate("Agent", "Running")
    return {
        "completed": ("circle-check", translate("Agent", "Done")),
        "failed": ("circle-x", translate("Agent", "Failed")),
        "blocked": ("circle-x", translate("Agent", "Blocked")),
        "canceled": ("circle-slash", translate("Agent", "Cancelled")),
    }.get(run.status, ("circle-pause", translate("Agent", "Unfinished")))


class JournalView(QWidget):
    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self.steps: list[JournalRow] = []
        self._context = context
        self._shown: Shown | None = None
        self.title = ElidedLabel(font=font(1.05, QFont.Weight.DemiBold))
        self.about = ElidedLabel(tone="muted", font=small_font())
        self.rows = QStandardItemModel(self)
        self.list = RowList(self.tr("Tool journal"), self.rows)
        self.detail = CodeView(self.tr("Details"))
        self.copy_button = CopyButton(self.tr("Copy the session's id"), self._id, icon_only=True)
        self.resolve_button = Button(self.tr("Say What Happened…"), kind="primary")
        top = row((column(self.title, self.about, gap=2), 1), self.copy_button)
        foot = row(Stretch, self.resolve_button)
        column(top, (self.list, 3), (self.detail, 2), foot, on=self, gap=8)
        self.list.selectionModel().currentChanged.connect(self._show_step)
        self.resolve_button.clicked.connect(self._resolve)

    def show_session(self, shown: Shown) -> None:
        if shown == self._shown:
            return
        place = self.list.currentIndex().row()
        follows_end = (
            not self._shown or self._shown.key != shown.key or place == len(self.steps) - 1
        )
        self._shown, self.steps = shown, self._steps_of(shown)
        session, updated = shown.session, display.day_and_time(shown.session.updatedAtMs)
        self.title.setText(session.agent.definition.metadata.name)
        self.about.setText(f"{updated}  ·  {shown.bundle or display_path(session.workspace.root)}")
        show_rows(self.rows, [Row(it.icon, it.title, it.aside) for it in self.steps])
        if follows_end:
            unknown = (number for number, it in enumerate(self.steps) if it.to_resolve)
            place = next(unknown, len(self.steps) - 1)
        self.list.setCurrentIndex(self.rows.index(place, 0))
        self._show_step()

    def _id(self) -> str:
        return self._shown.session.sessionId if self._shown else ""

    def _steps_of(self, shown: Shown) -> list[JournalRow]:
        steps = [JournalRow("circle-alert", shown.problem, "", shown.problem)] * bool(shown.problem)
        for each in shown.runs:
            run, is_live = each.state, shown.is_live and each is shown.runs[-1]
            steps.append(JournalRow("message-square", run.input, self.tr("Task"), run.input))
            steps += [self._step(shown, run, it, is_live) for it in each.tools.operations]
            icon, status = status_of(run, is_live=is_live)
            text = "\n\n".join(filter(None, (run.finalText, run.error)))
            if not (run.has_ended or is_live or shown.bundle):
                text = (
                    self.tr("To go on, in its workspace:")
                    + f"\nkxen-agent --resume {run.sessionId}"
                )
                steps.append(JournalRow(icon, status, "", text))
            else:
                steps.append(JournalRow(icon, text or status, status * bool(text), text))
        return steps

    def _step(
        self, shown: Shown, run: RunState, operation: AgentOperation, is_live: bool
    ) -> JournalRow:
        given = json.loads(operation.argumentsJson)
        values = list(given.items()) if isinstance(given, dict) else [("", given)]
        name = display.tool_name(operation.toolName)
        first = next((it for _, it in values if isinstance(it, str)), "")
        title, text = f"{name}  {first}", "\n".join(f"{key}: {it}" for key, it in values)
        if operation.output is not None:
            aside = self.tr("Failed") * operation.isError
            return JournalRow("wrench", title, aside, f"{text}\n\n{operation.output}")
        if is_live and operation.phase == "started":
            return JournalRow("loader", title, self.tr("Running"), text)
        warning = self.tr("It was cut off, so it may have had all, some or none of its effect.")
        to_resolve = None if shown.bundle else (run, operation)
        return JournalRow(
            "circle-alert", title, self.tr("UNKNOWN"), f"{warning}\n\n{text}", to_resolve
        )

    def _current(self) -> JournalRow | None:
        place = self.list.currentIndex().row()
        return self.steps[place] if 0 <= place < len(self.steps) else None

    def _show_step(self) -> None:
        step = self._current()
        self.detail.show_text(with_visible_controls(bounded(step.text)) if step else "")
        self.resolve_button.setVisible(bool(step and step.to_resolve))

    def _resolve(self) -> None:
        if not ((step := self._current()) and step.to_resolve):
            return
        (run, operation), failed = step.to_resolve, QCheckBox(self.tr("The call failed"))

        def submit(dialog: EditDialog) -> None:
            resolve = partial(
                self._context.edits.unattended.resolve_agent_call,
                run,
                operation.operationId,
                dialog.text(),
                is_error=failed.isChecked(),
            )
            self._context.tasks.save(
                resolve, owner=dialog, done=lambda _: dialog.accept(), failed=dialog.fail
            )

        note = self.tr("Check the workspace. The model gets your words as the call's result.")
        title = display.one_line(step.title)
        EditDialog(self.window(), title, note, "", self.tr("Save"), submit, failed).open()
