"""This module distils sessions into notes when asked, before a deletion, and on a timer."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal

from kxen_desktop.cancel import CancelToken
from kxen_desktop.ui.context import AppContext
from kxen_desktop.ui.widgets.toast import Toast

_PASS_MS = 30 * 60 * 1000


class Learning(QObject):
    notes_requested = Signal()

    def __init__(self, context: AppContext, toast: Toast, parent: QObject) -> None:
        super().__init__(parent)
        self._context = context
        self._toast = toast
        self._under_way: dict[str, CancelToken] = {}  # By session id, and "" for the pass.
        self.timer = QTimer(self, interval=_PASS_MS)
        self.timer.timeout.connect(self._start_pass)
        self.timer.start()
        context.closing.connect(self._stop)

    def distil(self, session_id: str, then: Callable[[], object] | None = None) -> None:
        """Distil a session, and call `then` only if that worked."""

        def done(notes: int) -> None:
            self._tell_of(notes)
            if then and self._context.is_open:
                then()

        work = partial(self._context.engine.distiller.distil, session_id)
        if cancel := self._start(session_id, work, done, self._context.tasks.report):
            self._toast.say(
                self.tr("Asking the model what was learned…"), (self.tr("Cancel"), cancel.cancel)
            )

    def tell_of_note(self) -> None:
        self._toast.say(self.tr("The note is saved."), (self.tr("Show"), self.notes_requested.emit))

    def _start_pass(self) -> None:
        work = self._context.engine.distiller.run_pass
        self._start("", work, lambda notes: self._tell_of(notes) if notes else None, lambda _: None)

    def _start(
        self,
        key: str,
        work: Callable[[CancelToken], int],
        done: Callable[[int], object],
        failed: Callable[[Exception], object],
    ) -> CancelToken | None:
        if key in self._under_way or not self._context.is_open:
            return None
        cancel = self._under_way[key] = CancelToken()

        def succeed(notes: int) -> None:
            del self._under_way[key]
            done(notes)

        def fail(error: Exception) -> None:
            del self._under_way[key]
            self._toast.hide()
            failed(error)

        self._context.tasks.run(partial(work, cancel), owner=self, done=succeed, failed=fail)
        return cancel

    def _stop(self) -> None:
        for cancel in self._under_way.values():
            cancel.cancel()

    def _tell_of(self, notes: int) -> None:
        if notes:
            text = self.tr("New personal notes: {count}.").format(count=notes)
            self._toast.say(text, (self.tr("Show"), self.notes_requested.emit))
        else:
            self._toast.say(self.tr("There was nothing new to learn."))
