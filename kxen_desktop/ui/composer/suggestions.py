"""This module suggests files that the draft seems to be about. One click attaches each."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from kxen_desktop.cancel import CancelToken
from kxen_desktop.disk.errors import KxenError
from kxen_desktop.store.sessions.records import PathItem, SessionMeta
from kxen_desktop.ui import display
from kxen_desktop.ui.composer.drafts import Draft
from kxen_desktop.ui.context import AppContext
from kxen_desktop.ui.theme.tokens import letters, small_font
from kxen_desktop.ui.widgets.buttons import Button
from kxen_desktop.ui.widgets.layouts import empty, is_roomy, row

_PAUSE_MS = 700


class SuggestionBar(QWidget):
    chosen = Signal(str)

    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self.buttons: dict[str, Button] = {}
        self._context = context
        self._session: SessionMeta | None = None
        self._draft = Draft()
        self._found: list[str] = []
        self._cancel = CancelToken()
        self._is_busy = False
        self._row = row(on=self, gap=2)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.hide()
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self._pause.timeout.connect(self._look)
        context.closing.connect(self._stop)

    def show_draft(self, session: SessionMeta | None, draft: Draft, *, was_typed: bool) -> None:
        """Only typing starts a search, since a search by meaning is paid for."""
        is_same = (
            session is not None and self._session is not None and session.id == self._session.id
        )
        self._session, self._draft = session, draft
        if not (is_same and draft.text.strip()):
            self._found = []
            self._pause.stop()
        if was_typed and draft.text.strip()[:1] not in "/#":
            self._pause.start()
        self._show()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def _look(self) -> None:
        """Search by name first, which is quick."""
        session, text = self._session, self._draft.text
        if self._is_busy:
            self._pause.start()
        elif session and self._context.is_open:
            self._is_busy = True
            self._ask(
                session, text, None, partial(self._ask, session, text, self._cancel, self._rest)
            )

    def _ask(
        self, session: SessionMeta, text: str, cancel: CancelToken | None, then: Callable[[], None]
    ) -> None:
        def find() -> list[str]:
            with suppress(KxenError):
                return self._context.engine.suggester.suggest(session, text, cancel)
            return []

        def take(found: list[str]) -> None:
            if self._session is None or (self._session.id, self._draft.text) != (session.id, text):
                self._rest()
                return
            self._found = found
            self._show()
            then()

        self._context.tasks.run(find, owner=self, done=take, failed=lambda _: self._rest())

    def _rest(self) -> None:
        self._is_busy = False

    def _stop(self) -> None:
        self._pause.stop()
        self._cancel.cancel()
        self._cancel = CancelToken()

    def _show(self) -> None:
        attached = {
            it.source.path for it in self._draft.attachments if isinstance(it.source, PathItem)
        }
        paths = [it for it in self._found if it not in attached]
        if paths != list(self.buttons):
            empty(self._row)
            self.buttons = {it: self._button(it) for it in paths}
            for button in self.buttons.values():
                self._row.addWidget(button)
            self._row.addStretch()
            self._fit()
        self.setVisible(bool(paths) and is_roomy(self))

    def _button(self, path: str) -> Button:
        name = self.fontMetrics().elidedText(
            path.rpartition("/")[2], Qt.TextElideMode.ElideMiddle, letters(26)
        )
        button = Button(name, "plus", "quiet")
        button.setFont(small_font())
        button.setAccessibleName(self.tr("Attach {path}").format(path=path))
        button.setToolTip(display.tooltip(button.accessibleName()))
        button.clicked.connect(lambda: self.chosen.emit(path))
        return button

    def _fit(self) -> None:
        room = (self.parentWidget() or self).width() - 20
        for button in self.buttons.values():
            room -= button.sizeHint().width() + 2
            button.setVisible(room >= 0)
