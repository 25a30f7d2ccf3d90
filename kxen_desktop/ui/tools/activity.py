"""This module shows the model's plan while it works, and its background commands.

Both stand above the Composer.
"""

from functools import partial

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QDialog, QWidget

from kxen_desktop.engine.events import CallsChanged
from kxen_desktop.store.base.feed import Change
from kxen_desktop.store.sessions.events import MessageAppended
from kxen_desktop.tools.processes import CommandsChanged, ShellCommand
from kxen_desktop.tools.todo import TodoItem, checklist_in
from kxen_desktop.ui import display
from kxen_desktop.ui.context import AppContext
from kxen_desktop.ui.theme.tokens import Tone, code_font, font
from kxen_desktop.ui.widgets.buttons import Button, RemoveButton
from kxen_desktop.ui.widgets.code_view import CodeView
from kxen_desktop.ui.widgets.labels import ElidedLabel, IconLabel, Label
from kxen_desktop.ui.widgets.layouts import Item, column, empty, row
from kxen_desktop.ui.widgets.strip import Strip

_LOOKS: dict[str, tuple[str, Tone, Tone]] = {
    "pending": ("circle", "muted", "text"),
    "in_progress": ("circle-dot", "accent", "text"),
    "completed": ("circle-check", "success", "muted"),
}
_STEPS_IN_SIGHT = 8
_COMMANDS_IN_SIGHT = 8


class _Strip(Strip):
    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self._context = context
        self._session_id = ""
        self._rows = column(on=self, gap=3, margins=(12, 4, 6, 4))
        context.changed.connect(self._follow)

    def show_session(self, session_id: str) -> None:
        self._session_id = session_id
        self._update()

    def _add_row(self, *items: Item) -> None:
        holder = QWidget()
        row(*items, on=holder, gap=8)
        self._rows.addWidget(holder)

    def _follow(self, change: Change) -> None:
        raise NotImplementedError

    def _update(self) -> None:
        raise NotImplementedError


class Checklist(_Strip):
    """A Checklist stays until its steps are done or the user speaks again.

    The transcript keeps each one.
    """

    def __init__(self, context: AppContext) -> None:
        super().__init__(context)
        self._plans: dict[str, list[TodoItem]] = {}
        self._is_open = False
        self.fold_button: Button | None = None

    def _follow(self, change: Change) -> None:
        match change:
            case MessageAppended(message=message) if message.role == "user":
                self._plans.pop(message.session_id, None)
            case CallsChanged(session_id, _, calls):
                plans = [plan for call in calls if (plan := checklist_in(call)) is not None]
                if not plans or plans[-1] == self._plans.get(session_id):
                    return
                self._plans[session_id] = plans[-1]
            case _:
                return
        self._update()

    def _update(self) -> None:
        steps = self._plans.get(self._session_id, [])
        left = [position for position, it in enumerate(steps) if it.status != "completed"]
        empty(self._rows)
        self.set_wanted(bool(left))
        if not left:
            return
        most = _STEPS_IN_SIGHT if self._is_open else 1
        name = self.tr("Show only the current step") if self._is_open else self.tr("Show all steps")
        self.fold_button = Button(
            name, "chevron-down" if self._is_open else "chevron-up", "quiet", icon_only=True
        )
        self.fold_button.clicked.connect(self._toggle)
        first = max(min(left[0] - (most > 1), len(steps) - most), 0)
        progress = self.tr("{done} of {count} done").format(
            done=len(steps) - len(left), count=len(steps)
        )
        for position, step in enumerate(steps[first : first + most]):
            icon, icon_tone, tone = _LOOKS[step.status]
            label = ElidedLabel(display.one_line(step.content), tone, font(0.95))
            self._add_row(
                IconLabel(icon, icon_tone, 14),
                (label, 1),
                *([] if position else [Label(progress, "muted", font(0.9)), self.fold_button]),
            )

    def _toggle(self) -> None:
        had_focus = self.fold_button and self.fold_button.hasFocus()
        self._is_open = not self._is_open
        self._update()
        if had_focus and self.fold_button:
            self.fold_button.setFocus()


class BackgroundCommands(_Strip):
    def _follow(self, change: Change) -> None:
        if change == CommandsChanged(self._session_id):
            self._update()

    def _update(self) -> None:
        registry, session_id = self._context.engine.commands, self._session_id
        commands = sorted(registry.in_background(session_id), key=lambda it: it.is_running)
        empty(self._rows)
        self.set_wanted(bool(commands))
        for command in commands[-_COMMANDS_IN_SIGHT:]:
            output = Button(self.tr("Output"), kind="quiet")
            output.clicked.connect(lambda _=False, it=command: OutputDialog(it, self).open())
            if command.is_running:
                state, end = self.tr("Running"), Button(self.tr("Stop"), kind="quiet")
                stop = partial(registry.stop, session_id, command)
                end.clicked.connect(lambda _=False, it=stop: self._context.tasks.run(it))
            else:
                ended = self.tr("Ended with status {status}").format(status=command.status)
                state = self.tr("Stopped") if command.was_stopped else ended
                end = RemoveButton(self.tr("Dismiss"))
                end.clicked.connect(lambda _=False, it=command: registry.forget(session_id, it))
            text = ElidedLabel(display.one_line(command.text), font=code_font())
            icon = IconLabel("terminal", "accent" if command.is_running else "muted", 14)
            self._add_row(icon, (text, 1), Label(state, "muted", font(0.9)), output, end)


class OutputDialog(QDialog):
    def __init__(self, command: ShellCommand, parent: QWidget) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(display.one_line(command.text, 80))
        self._command = command
        self.view = CodeView(self.tr("Output"))
        column(self.view, on=self, margins=12)
        self.resize(760, 460)
        timer = QTimer(self, interval=300)
        timer.timeout.connect(self._refresh)
        timer.start()
        self._refresh()

    def _refresh(self) -> None:
        bar = self.view.verticalScrollBar()
        if bar.value() == bar.maximum() and not self.view.textCursor().hasSelection():
            self.view.show_text(self._command.output())
            bar.setValue(bar.maximum())
