"""This module lets the user choose what the model may do in this session."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

from PySide6.QtCore import QCoreApplication, QPoint, Qt, Signal
from PySide6.QtGui import QAccessible, QAccessibleAnnouncementEvent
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


def mode_named(name: str) -> Mode | None:
    wanted = name.casefold()
    return next((it for it, said in modes().items() if wanted in (it, said[0].casefold())), None)


class ModeButton(Button):
    changed = Signal()

    def __init__(self, context: AppContext) -> None:
        super().__init__("", kind="quiet")
        self.mode: Mode | None = None
        self._stepped_to: Mode | None = None  # The key may be pressed again before it is saved.
        self._context = context
        self._session_id = ""
        self._read = CoalescedRead(context.tasks, self, self._prepare_read, self._show)
        self.clicked.connect(self._open_menu)
        context.changed.connect(self._follow)
        self._show(("", "ask"))

    def show_session(self, session_id: str) -> None:
        self._session_id, self._stepped_to = session_id, None
        self._read.request()

    def choose(self, mode: Mode) -> None:
        self._context.tasks.save(
            partial(self._context.edits.sessions.choose_options, self._session_id, mode=mode)
        )

    def step(self) -> None:
        order = [it for it in modes() if it != "chat"]
        current = self._stepped_to or self.mode
        self._stepped_to = order[(order.index(current) + 1) % len(order) if current in order else 0]
        self.choose(self._stepped_to)
        said = QAccessibleAnnouncementEvent(self, modes()[self._stepped_to][0])
        QAccessible.updateAccessibility(said)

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
            if mode == self._stepped_to:
                self._stepped_to = None
            self.set_face(name, icon)
            self.setToolTip(tooltip(meaning))
            self.changed.emit()
