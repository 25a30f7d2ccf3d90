"""This module defines the window's commands, their shortcuts, and their menus."""

import sys

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu

from kxen_desktop.store.settings.preferences import Appearance
from kxen_desktop.ui.composer.commands import BuiltInCommand

_DELETE_KEY = "Backspace" if sys.platform == "darwin" else "Del"


class Actions(QObject):
    def __init__(self, window: QMainWindow) -> None:
        super().__init__(window)
        self._window = window
        self.menus: list[QMenu] = []
        self.typed: dict[str, BuiltInCommand] = {}  # These follow a slash in the Composer.
        self.new_session = self._action(self.tr("&New Session"), "Ctrl+N")
        self.new_worktree = self._action(self.tr("New Session in a &Worktree"))
        self.open_folder = self._action(self.tr("&Open Folder…"), "Ctrl+O")
        self.connect_model = self._action(self.tr("&Connect a Model…"))
        self.import_history = self._action(self.tr("&Import Other Agents' History…"))
        self.agents = self._action(self.tr("Add an &Agent…"))
        self.settings = self._action(self.tr("&Settings"), "Ctrl+,")
        self.settings.setMenuRole(QAction.MenuRole.PreferencesRole)
        self.recently_deleted = self._action(self.tr("Recently &Deleted…"))
        self.quit = self._action(self.tr("&Quit"), "Ctrl+Q")
        self.quit.setMenuRole(QAction.MenuRole.QuitRole)

        self.stop = self._action(self.tr("&Stop"), "Esc", "Ctrl+.")
        self.allow = self._action(self.tr("Allow Once"), "Ctrl+Shift+Y")
        self.deny = self._action(self.tr("Deny"), "Ctrl+Shift+X")
        self.rewind = self._action(self.tr("Rewind the Last Turn…"))
        self.undo_rewind = self._action(self.tr("Undo Rewind…"))
        self.retry = self._action(self.tr("Re&try"), "Ctrl+R")
        self.choose_model = self._action(self.tr("Choose &Model…"), "Ctrl+Shift+M")
        self.next_mode = self._action(self.tr("Next Mode"), "Shift+Tab")
        self.next_mode.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)  # In the Composer.
        self.options = self._action(self.tr("&Options…"))
        self.trust = self._action(self.tr("&Workspace Trust…"))
        self.attach = self._action(self.tr("&Attach Files…"), "Ctrl+U")
        self.compact = self._action(self.tr("&Compact"))
        self.export = self._action(self.tr("&Export as Markdown…"), "Ctrl+Shift+E")
        self.copy_markdown = self._action(self.tr("Copy as Mar&kdown"), "Ctrl+Shift+C")
        self.delete = self._action(self.tr("De&lete"), f"Ctrl+Shift+{_DELETE_KEY}")
        self.distil = self._action(self.tr("Distil into &Notes"))
        self.distil_and_delete = self._action(self.tr("Delete and Keep What Was Learned"))
        self.rename = self._action(self.tr("&Rename"), "F2")
        self.pin = self._action(self.tr("&Pin"), "Ctrl+Shift+P")
        self.archive = self._action(self.tr("Arc&hive"))
        self.move_up = self._action(self.tr("Move &Up"), "Alt+Shift+Up")
        self.move_down = self._action(self.tr("Move &Down"), "Alt+Shift+Down")

        self.palette = self._action(self.tr("Command Pa&lette…"), "Ctrl+K")
        self.search = self._action(self.tr("S&earch Everything"), "Ctrl+Shift+F")
        self.find_here = self._action(self.tr("F&ind in This Session"), "Ctrl+F")
        self.focus_composer = self._action(self.tr("Go to the &Composer"), "Ctrl+L")
        self.filter_sessions = self._action(self.tr("&Filter Sessions"), "Ctrl+P")
        self.previous_session = self._action(
            self.tr("&Previous Session"), "Ctrl+PgUp", "Ctrl+Shift+["
        )
        self.next_session = self._action(self.tr("&Next Session"), "Ctrl+PgDown", "Ctrl+Shift+]")
        self.go_to_waiting = self._action(self.tr("Go to What &Waits"), "Ctrl+J")
        self.show_sidebar = self._action(self.tr("&Sidebar"), "Ctrl+B")
        self.show_sidebar.setCheckable(True)
        self.show_sidebar.setChecked(True)
        self.show_branches = self._action(self.tr("&Branches"), "Ctrl+Shift+B")
        self.show_changes = self._action(self.tr("C&hanges"), "Ctrl+Shift+D")
        self.show_goal = self._action(self.tr("&Goal"), "Ctrl+Shift+G")
        self.show_team = self._action(self.tr("&Team"), "Ctrl+Shift+T")
        self.schedules = self._action(self.tr("Sche&dules"))
        self.bots = self._action(self.tr("B&ots"))
        self.agent_runs = self._action(self.tr("Agen&t Runs"))
        self.knowledge = self._action(self.tr("&Knowledge"), "Ctrl+Shift+K")
        self.usage = self._action(self.tr("&Usage"), "Ctrl+Shift+U")
        self.notifications = self._action(self.tr("N&otifications"), "Ctrl+Shift+N")
        self.recovery = self._action(self.tr("&Recovery"), "Ctrl+Shift+R")
        self.zoom_in = self._action(self.tr("Zoom In"), "Ctrl++", "Ctrl+=")
        self.zoom_out = self._action(self.tr("Zoom Out"), "Ctrl+-")
        self.actual_size = self._action(self.tr("Actual Size"), "Ctrl+0")
        self.appearances: dict[Appearance, QAction] = {
            "system": self._action(self.tr("Follow the &System")),
            "light": self._action(self.tr("&Light")),
            "dark": self._action(self.tr("&Dark")),
        }
        group = QActionGroup(self)
        for action in self.appearances.values():
            action.setCheckable(True)
            group.addAction(action)

        self.shortcuts = self._action(self.tr("&Keyboard Shortcuts"), "Ctrl+/")
        self.licences = self._action(self.tr("Third-Party &Licences"))
        self.licences.setVisible(hasattr(sys, "frozen"))  # Only an installer holds others' code.
        self.show_data_folder = self._action(self.tr("Show the &Data Folder"))
        self.open_log_folder = self._action(self.tr("&Open the Log Folder"))
        self.copy_diagnostics = self._action(self.tr("&Copy Diagnostics"))
        self.about = self._action(self.tr("&About Kxen Desktop"))
        self.about.setMenuRole(QAction.MenuRole.AboutRole)

        # These are off while the data folder is read-only.
        self.writing = [self.new_session, self.new_worktree, self.open_folder, self.connect_model]
        self.writing += [self.import_history, self.undo_rewind, self.choose_model, self.attach]
        self.writing += [self.compact, self.delete, self.distil, self.distil_and_delete]
        self.writing += [self.rename, self.pin, self.move_up, self.move_down, self.archive]
        self.writing += [self.rewind, self.next_mode]

        listing = [self.rename, self.pin, self.archive, None, self.move_up, self.move_down, None]
        listing += [self.export, self.copy_markdown, self.distil, None]
        listing += [self.delete, self.distil_and_delete]
        self.session_menu = _filled(QMenu(window), listing)
        self._add_menu(
            self.tr("&File"),
            self.new_session,
            self.new_worktree,
            self.open_folder,
            self.recently_deleted,
            self.import_history,
            None,
            self.connect_model,
            self.agents,
            self.settings,
            None,
            self.quit,
        )
        self._add_menu(
            self.tr("&Session"),
            self.stop,
            self.retry,
            self.allow,
            self.deny,
            self.rewind,
            self.undo_rewind,
            None,
            self.choose_model,
            self.next_mode,
            self.options,
            self.trust,
            self.attach,
            self.compact,
            None,
            *listing,
        )
        view = self._add_menu(
            self.tr("&View"),
            self.palette,
            self.search,
            self.find_here,
            self.focus_composer,
            self.filter_sessions,
            self.previous_session,
            self.next_session,
            self.go_to_waiting,
            None,
            self.knowledge,
            self.schedules,
            self.bots,
            self.agent_runs,
            self.usage,
            self.recovery,
            self.notifications,
            None,
            self.show_sidebar,
            self.show_branches,
            self.show_changes,
            self.show_goal,
            self.show_team,
            None,
            self.zoom_in,
            self.zoom_out,
            self.actual_size,
        )
        view.addMenu(self.tr("&Appearance")).addActions(group.actions())
        if sys.platform == "darwin":
            minimise = self._action(self.tr("Minimise"), "Ctrl+M")
            minimise.triggered.connect(window.showMinimized)
            close = self._action(self.tr("Close"), "Ctrl+W")
            close.triggered.connect(window.close)
            self._add_menu(self.tr("Window"), minimise, close)
        self._add_menu(
            self.tr("&Help"),
            self.shortcuts,
            None,
            self.show_data_folder,
            self.open_log_folder,
            self.copy_diagnostics,
            None,
            self.licences,
            self.about,
        )

    def show_listing(self, *, pinned: bool, archived: bool) -> None:
        self.archive.setText(self.tr("Unarc&hive") if archived else self.tr("Arc&hive"))
        self.pin.setText(self.tr("Un&pin") if pinned else self.tr("&Pin"))

    def _action(self, text: str, *shortcuts: str) -> QAction:
        action = QAction(text, self)
        action.setShortcuts([QKeySequence(shortcut) for shortcut in shortcuts])
        action.setAutoRepeat(False)  # A key that is held must not delete one session after another.
        action.setMenuRole(QAction.MenuRole.NoRole)  # macOS would move actions by their wording.
        return action

    def _add_menu(self, title: str, *actions: QAction | None) -> QMenu:
        self.menus.append(_filled(self._window.menuBar().addMenu(title), list(actions)))
        return self.menus[-1]


def _filled(menu: QMenu, actions: list[QAction | None]) -> QMenu:
    for action in actions:
        if action is None:
            menu.addSeparator()
        else:
            menu.addAction(action)
    return menu
