"""This module lets the user choose what the model may do in this session."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

from PySide6.QtCore import QCoreApplication, QPoint, Qt, Signal
from PySide6.QtWidgets import QMenu

from kxen_desktop.disk.errors import KxenError
from kxen_desktop.store.base.document import DocumentChanged
from kxen_desktop.store.base.feed import Change
from kxen_desktop.store.settings.options import Mode
from kxen_desktop.ui.context import AppContext
from kxen_desktop.ui.display import tooltip
from kxen_desktop.ui.tasks import CoalescedRead
from kxen_desktop.ui.widgets.buttons import Button

translate = QCoreApplication.translate


def modes() -> dict[Mode, tuple[str, str, str]]:
    """Return each mode's name, icon and meaning."""
    return {
        "chat": (translate("Mode", "Chat only"), "message-square", translate("Mode", "No tools")),
        "plan": (translate("Mode", "Plan"), "eye", translate("Mode", "Reads, and changes nothing")),
        "ask": (
            translate("Mode", "Ask"),
            "shield-check",
            translate("Mode", "Asks before edits and commands"),
        ),
        "accept": (
            translate("Mode", "Accept edits"),
            "pencil",
            translate("Mode", "Asks only to leave the sandbox"),
        ),
        "auto": (
            translate("Mode", "Auto"),
            "zap",
            translate("Mode", "The same, as long as a rewind can take it back"),
        ),
    }


class ModeButton(Button):
    changed = Signal()

    def __init__(self, context: AppContext) -> None:
        super().__init__("", kind="quiet")
        self.mode: Mode | None = None
        self._context = context
        self._session_id = ""
        self._read = CoalescedRead(context.tasks, self, self._prepare_read, self._show)
        self.clicked.connect(self._open_menu)
        context.changed.connect(self._follow)
        self._show(("", "ask"))

    def show_session(self, session_id: str) -> None:
        self._session_id = session_id
        self._read.request()

    def choose(self, mode: Mode) -> None:
        self._context.tasks.save(
            partial(self._context.edits.sessions.choose_options, self._session_id, mode=mode)
        )

    def _open_menu(self) -> None:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        for mode, (name, _, meaning) in modes().items():
            action = menu.addAction(f"{name}\t{meaning}", partial(self.choose, mode))
            action.setCheckable(True)
            action.setChecked(mode == self.mode)
        menu.popup(self.mapToGlobal(QPoint(0, -menu.sizeHint().height() - 4)))

    def _follow(self, change: Change) -> None:
        if isinstance(change, DocumentChanged) and change.path.name in (
            "options.json",
            "trusted.json",
        ):
            self._read.request()

    def _prepare_read(self) -> Callable[[], tuple[str, Mode | None]]:
        session_id = self._session_id

        def read() -> tuple[str, Mode | None]:
            with suppress(KxenError):  # It is a finding, and a send names it.
                return session_id, self._context.root.options.in_force(session_id).mode
            return session_id, None

        return read

    def _show(self, result: tuple[str, Mode | None]) -> None:
        session_id, mode = result
        if session_id == self._session_id and mode:
            self.mode, (name, icon, meaning) = mode, modes()[mode]
            self.set_face(name, icon)
            self.setToolTip(tooltip(meaning))
            self.changed.emit()
