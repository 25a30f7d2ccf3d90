"""In an empty Composer, Up and Down step through what was sent before."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QKeyEvent, QTextCursor

from kxen_desktop.engine.sessions.earlier_prompts import earlier_prompts, latest_prompt
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.sessions.records import Message
from kxen_desktop.ui.context import AppContext
from kxen_desktop.ui.widgets.text_input import MessageEdit

_STEPS = {Qt.Key.Key_Up.value: 1, Qt.Key.Key_Down.value: -1}


class PromptHistory(QObject):
    rewind_requested = Signal(str, str)
    failed = Signal(str, object)

    def __init__(self, context: AppContext, edit: MessageEdit) -> None:
        super().__init__(edit)
        self.neighbours: Callable[[str], list[str]] = lambda _: []  # Their prompts come next.
        self._context, self._edit = context, edit
        self._session_id = ""
        self._texts = [""]
        self._position = 0
        self._is_reading = False
        edit.installEventFilter(self)

    @property
    def is_showing(self) -> bool:
        return bool(self._position) and self._edit.text() == self._texts[self._position]

    def show_session(self, session_id: str) -> None:
        self._session_id, self._texts, self._position = session_id, [""], 0

    def rewind_latest(self) -> None:
        session_id = self._session_id

        def done(prompt: Message | None) -> None:
            if prompt:
                self.rewind_requested.emit(session_id, prompt.id)
            else:
                self.failed.emit(session_id, Invalid(self.tr("There is no turn to take back.")))

        read = partial(latest_prompt, self._context.root.sessions, session_id)
        self._context.tasks.read(read, owner=self, done=done)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not (isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress):
            return False
        is_plain = not event.modifiers() & ~Qt.KeyboardModifier.KeypadModifier
        if not (step := _STEPS.get(event.key())) or not is_plain or self._edit.composing:
            return False
        if not self._edit.text() and step > 0:
            self._read()
            return True
        move = QTextCursor.MoveOperation.Up if step > 0 else QTextCursor.MoveOperation.Down
        if not self.is_showing or self._edit.textCursor().movePosition(move):
            return False  # What the user has changed is never replaced.
        self._show(self._position + step)
        return True

    def _read(self) -> None:
        session_id = self._session_id

        def done(texts: list[str]) -> None:
            self._is_reading = False
            if session_id == self._session_id and not self._edit.text():
                self._texts = ["", *texts]
                self._show(1)

        if session_id and not self._is_reading:
            self._is_reading = True
            ids = [session_id, *self.neighbours(session_id)]
            read = partial(earlier_prompts, self._context.root.sessions, ids)
            self._context.tasks.read(read, owner=self, done=done, failed=lambda _: done([]))

    def _show(self, position: int) -> None:
        if position < len(self._texts):
            self._position = position
            self._edit.setPlainText(self._texts[position])
            self._edit.moveCursor(QTextCursor.MoveOperation.End)
