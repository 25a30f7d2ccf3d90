"""This card shows a workflow's phases and calls, with Cancel and Resume."""

from functools import partial

from PySide6.QtCore import QModelIndex, Signal
from PySide6.QtGui import QFont, QStandardItemModel
from PySide6.QtWidgets import QMessageBox, QWidget

from kxen_desktop.store.workflows.store import Progress, ShownCall
from kxen_desktop.ui import display
from kxen_desktop.ui.context import AppContext
from kxen_desktop.ui.theme.tokens import font, small_font
from kxen_desktop.ui.transcript.long_text import LongTextDialog
from kxen_desktop.ui.widgets.buttons import Button, RemoveButton
from kxen_desktop.ui.widgets.dialogs import message_box
from kxen_desktop.ui.widgets.labels import ElidedLabel, IconLabel, Label
from kxen_desktop.ui.widgets.layouts import column, is_roomy, row
from kxen_desktop.ui.widgets.rows import Row, RowList, show_rows

_CALLS_IN_SIGHT = 5


class WorkflowCard(QWidget):
    leaving = Signal()  # The button that was pressed is about to go.
    steps_opened = Signal(str)

    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self._context = context
        self._session_id, self._script = "", ""
        self._calls: list[ShownCall] = []
        self.title = ElidedLabel(font=font(1, QFont.Weight.DemiBold))
        self.state = ElidedLabel(tone="muted", font=small_font())
        self.phases = ElidedLabel(tone="muted", font=small_font())
        self.note = Label("", "muted", small_font(), wrap=True, selectable=True)
        self.rows = QStandardItemModel(self)
        self.list = RowList(self.tr("The workflow's calls"), self.rows)
        script_button = Button(self.tr("Show the script"), "code", "quiet", icon_only=True)
        self.cancel_button = Button(self.tr("Cancel"))
        self.resume_button = Button(self.tr("Resume"), kind="primary")
        self.dismiss_button = RemoveButton(self.tr("Dismiss"))
        buttons = script_button, self.cancel_button, self.resume_button, self.dismiss_button
        top = row(IconLabel("workflow", "accent"), self.title, (self.state, 1), *buttons, gap=8)
        column(top, self.phases, self.list, self.note, on=self, gap=4, margins=(12, 8, 8, 8))
        script_button.clicked.connect(lambda: LongTextDialog(self._script, "", self).open())
        self.cancel_button.clicked.connect(lambda: context.driver.stop_turn(self._session_id))
        self.list.picked.connect(self._open_call)
        self.resume_button.clicked.connect(self._resume)
        self.dismiss_button.clicked.connect(self._dismiss)
        for button in (self.cancel_button, self.dismiss_button):
            button.clicked.connect(self.leaving)

    def show_progress(self, session_id: str, progress: Progress) -> None:
        self._session_id, self._script = session_id, progress.script
        is_running = progress.state == "running"
        self.title.setText(display.one_line(progress.name) or self.tr("Workflow"))
        self.state.setText(self._state(progress))
        phases = [
            self._mark(progress, it) + " " + display.one_line(it, 40)
            for it in dict.fromkeys([*progress.planned, *progress.phases])
        ]
        self.phases.setText("     ".join(phases))
        self.phases.setVisible(bool(phases))
        self.note.setText(display.one_line(progress.error or "".join(progress.log[-1:]), 300))
        self.note.set_tone("danger" if progress.error else "muted")
        self.note.setVisible(bool(self.note.text()))
        self._show_calls(progress)
        self.cancel_button.setVisible(is_running)
        self.dismiss_button.setVisible(not is_running)
        self.resume_button.setVisible(not is_running)
        self.resume_button.setEnabled(not self._context.driver.is_running(session_id))

    def _mark(self, progress: Progress, phase: str) -> str:
        if phase not in progress.phases:
            return "○"
        return "◐" if phase == progress.phases[-1] and progress.state != "done" else "●"

    def _state(self, progress: Progress) -> str:
        state = {
            "running": self.tr("Running"),
            "done": self.tr("Finished"),
            "stopped": self.tr("Stopped"),
            "failed": self.tr("Failed"),
        }[progress.state]
        done = sum(it.state in ("done", "replayed") for it in progress.calls)
        count = self.tr("{done} of {count} done").format(done=done, count=len(progress.calls))
        return f"{state}  ·  {count}" if progress.calls else state

    def _show_calls(self, progress: Progress) -> None:
        looks = {
            "running": ("loader", self.tr("Running")),
            "done": ("circle-check", self.tr("Done")),
            "replayed": ("rotate-ccw-clock", self.tr("From the journal")),
            "failed": ("circle-x", self.tr("Failed")),
            "unknown": ("circle-alert", self.tr("UNKNOWN")),
        }
        self._calls = progress.calls
        rows = [Row(looks[it.state][0], it.title, looks[it.state][1]) for it in progress.calls]
        bar = self.list.verticalScrollBar()
        was_at_end = bar.value() == bar.maximum()
        show_rows(self.rows, rows)
        self.list.fit_rows(_CALLS_IN_SIGHT if is_roomy(self) else 2)
        if was_at_end:
            self.list.scrollToBottom()

    def _open_call(self, index: QModelIndex) -> None:
        if agent_id := self._calls[index.row()].agent_id:
            self.steps_opened.emit(agent_id)

    def _dismiss(self) -> None:
        self._context.tasks.save(
            partial(self._context.engine.workflows().dismiss, self._session_id)
        )

    def _resume(self) -> None:
        session_id, workflows = self._session_id, self._context.engine.workflows()

        def start(again: list[str]) -> None:
            self.leaving.emit()
            self._context.driver.resume_workflow(session_id, again)

        def ask(keys: list[str]) -> None:
            if not keys:
                start([])
                return
            box = message_box(
                self,
                self.tr("Calls that failed or were cut off: {count}").format(count=len(keys)),
                self.tr(
                    "They may have been paid for, or have taken effect. If you skip them, "
                    "the script gets an error for each. Finished calls are replayed free."
                ),
            )
            again = box.addButton(self.tr("Run Them Again"), QMessageBox.ButtonRole.AcceptRole)
            skip = box.addButton(self.tr("Skip Them"), QMessageBox.ButtonRole.AcceptRole)
            box.setDefaultButton(box.addButton(QMessageBox.StandardButton.Cancel))
            again.clicked.connect(lambda: start(keys))
            skip.clicked.connect(lambda: start([]))
            box.open()

        self._context.tasks.read(partial(workflows.unfinished, session_id), owner=self, done=ask)
