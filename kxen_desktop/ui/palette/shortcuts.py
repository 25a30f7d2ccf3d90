"""This module lists every shortcut, read from the menus."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QDialog, QWidget

from kxen_desktop.store.sessions.prompt import COMPACT_COMMAND
from kxen_desktop.ui.palette.entries import actions_in, keys_of, plain
from kxen_desktop.ui.theme.tokens import letters, small_font
from kxen_desktop.ui.widgets.cards import Card, CardRow, titled
from kxen_desktop.ui.widgets.labels import Label
from kxen_desktop.ui.widgets.layouts import column
from kxen_desktop.ui.widgets.page import scrolling
from kxen_desktop.ui.window.actions import Actions


class ShortcutsDialog(QDialog):
    def __init__(self, actions: Actions, parent: QWidget) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(self.tr("Keyboard shortcuts"))
        typing = (
            (self.tr("Send"), "Enter"),
            (self.tr("Send when the turn ends"), "Alt+Enter"),
            (self.tr("Break the line"), "Shift+Enter"),
            (self.tr("Earlier messages"), "Up", "Down"),
            (self.tr("Attach a file or page"), "@"),
            (self.tr("Run a command"), "/"),
            (self.tr("Scroll the conversation"), "PgUp", "PgDown"),
        )
        native = QKeySequence.SequenceFormat.NativeText
        groups = {
            self.tr("While writing"): [
                (name, [QKeySequence(it).toString(native) for it in keys]) for name, *keys in typing
            ]
        }
        groups[self.tr("Commands")] = [
            *((it.about, [f"/{name}"]) for name, it in actions.typed.items()),
            (self.tr("Summarise the conversation"), [COMPACT_COMMAND]),
        ]
        for menu in actions.menus:
            named = [(name, keys_of(action)) for name, action in actions_in(menu)]
            groups[plain(menu.title())] = [it for it in named if it[1]]
        cards = [
            titled(title, "", Card(*(_row(name, keys) for name, keys in rows)))
            for title, rows in groups.items()
            if rows
        ]
        area = scrolling(column(*cards))
        area.setAccessibleName(self.windowTitle())
        area.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        column(area, on=self)
        self.resize(min(letters(80), parent.width()), min(parent.height() - 40, 700))


def _row(name: str, keys: list[str]) -> CardRow:
    caps = [Label(it, font=small_font()) for it in keys]
    for cap in caps:
        cap.setObjectName("key")
    return CardRow(name.removesuffix("…"), "", *caps)
