"""This list opens after an `@`, with files and MCP resources, or after a `/` or `#`."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QEvent, QModelIndex, QObject, QPoint, Qt, Signal
from PySide6.QtGui import QKeyEvent, QStandardItem, QStandardItemModel, QTextCursor
from PySide6.QtWidgets import QFrame, QWidget

from kxen_desktop.engine.workspace.mcp_library import OfferedResource, offered_resources
from kxen_desktop.store.base.feed import Change
from kxen_desktop.tools.listing import MOST_PATHS, FileListing, best_matches, list_files
from kxen_desktop.tools.mcp.status import ServersChanged
from kxen_desktop.ui import display
from kxen_desktop.ui.composer.commands import NOTE, SlashCommands
from kxen_desktop.ui.context import AppContext
from kxen_desktop.ui.tasks import CoalescedRead
from kxen_desktop.ui.theme.tokens import small_font
from kxen_desktop.ui.widgets.labels import Label
from kxen_desktop.ui.widgets.layouts import column
from kxen_desktop.ui.widgets.rows import ASIDE_ROLE, ICON_ROLE, RowList
from kxen_desktop.ui.widgets.text_input import MessageEdit, is_enter

# Not inside an address such as a@b.example, but Chinese needs no space before it.
_MENTION = re.compile(r"(?<![A-Za-z0-9_.])@([^\s@]*)$")
_COMMAND = re.compile(r"/\S*")
_ADDRESS = re.compile(r"@https?://.")
_INSERTED_ROLE = Qt.ItemDataRole.UserRole
_MOST_ROWS = 8


class _Mentionables(NamedTuple):
    folder: Path | None
    typed: str | None
    listing: FileListing
    paths: list[str]
    resources: list[OfferedResource]


class MentionList(QFrame):
    """This list floats over the page and never takes the focus; the Composer's keys steer it."""

    chosen = Signal(object, str)  # A path, address or resource, and the text that stands for it.
    command_chosen = Signal()  # It is one of the window's, which need no more words.
    note_chosen = Signal(str, str)  # The scope, and what was typed.

    def __init__(
        self, context: AppContext, commands: SlashCommands, edit: MessageEdit, page: QWidget
    ) -> None:
        super().__init__(page)
        self.setObjectName("floating")
        self._context = context
        self._commands = commands
        self._edit = edit
        self._declined = False  # The line that starts with # is to be a message.
        self._folder: Path | None = None
        self._listing: FileListing | None = None
        self._resources: dict[str, OfferedResource] = {}  # By the text that each row inserts.
        self._typed: str | None = None  # What a choice replaces, its @ or / included.
        self._answered: str | None = None  # What the rows are the matches of.
        self._choose_on_arrival = False  # Enter came before the matches did.

        self.matches = QStandardItemModel(self)
        self.list = RowList(self.tr("Suggestions"), self.matches)
        self.list.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.hint = Label(tone="muted", font=small_font())
        self.hint.setContentsMargins(8, 4, 8, 4)
        column(self.list, self.hint, on=self, gap=0, margins=5)
        self.hide()

        self._search = CoalescedRead(context.tasks, self, self._prepare_search, self._show_files)
        edit.textChanged.connect(self._follow_text)
        edit.cursorPositionChanged.connect(self._close_if_left)
        edit.focus_changed.connect(self.dismiss)
        edit.installEventFilter(self)
        self.list.clicked.connect(self._choose)
        commands.loaded.connect(self._show_commands)
        context.changed.connect(self._follow_servers)

    def set_folder(self, folder: Path | None) -> None:
        if folder != self._folder:
            self._folder = folder
            self.dismiss()

    def dismiss(self) -> None:
        self._typed = self._answered = self._listing = None  # The next @ looks at the disk again.
        self.hide()

    def take_note(self) -> bool:
        """Save the text if it was offered as a note, and say whether it was."""
        if is_note := self.isVisible() and (self._typed or "").startswith("#"):
            self._choose(self.list.currentIndex())
        return is_note

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not (isinstance(event, QKeyEvent) and self.isVisible()) or self._edit.composing:
            return False
        if event.type() == QEvent.Type.ShortcutOverride and event.key() == Qt.Key.Key_Escape:
            event.accept()  # It closes this list, and does not stop the reply.
            return True
        return event.type() == QEvent.Type.KeyPress and self._take_key(event)

    def _take_key(self, event: QKeyEvent) -> bool:
        rows = self.matches.rowCount()
        step = {Qt.Key.Key_Up.value: -1, Qt.Key.Key_Down.value: 1}.get(event.key())
        accepts = event.key() == Qt.Key.Key_Tab or (is_enter(event) and not event.modifiers())
        if event.key() == Qt.Key.Key_Escape:
            self._declined = (self._typed or "").startswith("#")
            self.dismiss()
        elif step and rows:
            self.list.setCurrentIndex(
                self.matches.index((self.list.currentIndex().row() + step) % rows, 0)
            )
        elif accepts and self._answered != self._typed:
            self._choose_on_arrival = True
        elif accepts and rows:
            self._choose(self.list.currentIndex())
        else:
            return False
        return True

    def _at_cursor(self) -> str | None:
        text = self._edit.text()
        self._declined &= text.startswith("#")
        if _COMMAND.fullmatch(text) or (NOTE.fullmatch(text) and not self._declined):
            return text
        cursor = self._edit.textCursor()
        cursor.movePosition(QTextCursor.MoveOperation.StartOfBlock, QTextCursor.MoveMode.KeepAnchor)
        mention = _MENTION.search(cursor.selectedText()[-2000:])
        return mention[0] if mention and self._folder else None

    def _close_if_left(self) -> None:
        if self._typed and self._at_cursor() is None:
            self.dismiss()

    def _follow_text(self) -> None:
        typed = self._at_cursor() if self._edit.hasFocus() else None
        self._choose_on_arrival = False
        if typed is None:
            self.dismiss()
            return
        is_first, self._typed = self._typed is None, typed
        if not typed.startswith("@"):
            if is_first:
                self._commands.refresh(typed)
            self._show_commands()
            return
        if _ADDRESS.match(typed):
            self._show(typed, [(f"{typed} ", typed[1:], self.tr("Attach this page"), "globe")], "")
            return
        if not self.isVisible():
            self._show(None, [], self.tr("Looking through the project…"))
        self._search.request()

    def _follow_servers(self, change: Change) -> None:
        typed = self._typed or ""
        if isinstance(change, ServersChanged) and typed[:1] == "@" and not _ADDRESS.match(typed):
            self._search.request()

    def _show_commands(self) -> None:
        if (typed := self._typed) and not typed.startswith("@"):
            if rows := self._commands.offers(typed):
                hint = self.tr("Esc keeps it as a message.") * typed.startswith("#")
                self._show(typed, [*rows], hint)
            else:
                self.hide()

    def _prepare_search(self) -> Callable[[], _Mentionables]:
        root, folder, typed, known = self._context.root, self._folder, self._typed, self._listing
        servers, directory = self._context.engine.mcp, self._commands.directory

        def search() -> _Mentionables:
            if not (folder and typed and directory):
                return _Mentionables(folder, typed, FileListing([], True), [], [])
            if known is None:
                servers.wake(directory)
            listing, query = known or list_files(root, folder), typed[1:]
            paths = best_matches(listing.paths, query, _MOST_ROWS)
            resources = [
                it
                for it in offered_resources(servers, directory)
                if query.casefold() in f"{it.mention} {it.resource.name}".casefold()
            ]
            # Files come first, but leave half of the rows if resources match too.
            resources = resources[: max(_MOST_ROWS - len(paths), _MOST_ROWS // 2)]
            paths = paths[: _MOST_ROWS - len(resources)]
            return _Mentionables(folder, typed, listing, paths, resources)

        return search

    def _show_files(self, result: _Mentionables) -> None:
        folder, typed, listing, paths, resources = result
        if folder != self._folder or not (typed and self._typed):
            return
        self._listing = listing
        if typed != self._typed:
            return
        rows = []
        for path in paths:
            above, _, name = path.rstrip("/").rpartition("/")
            rows.append((f"@{path} ", name, above, "folder" if path.endswith("/") else "file"))
        self._resources = {f"@{it.mention} ": it for it in resources}
        for inserted, it in self._resources.items():
            name = display.one_line(it.resource.name or it.resource.uri)
            rows.append((inserted, name, display.one_line(it.mention), "plug"))
        hint = "" if rows else self.tr("No file matches.")
        if not listing.complete:
            hint = self.tr("Only the first {count} files are searched.").format(
                count=display.count(MOST_PATHS)
            )
        self._show(typed, rows, hint)
        if self._choose_on_arrival:
            self._choose(self.list.currentIndex())

    def _show(self, typed: str | None, rows: list[tuple[str, str, str, str]], hint: str) -> None:
        self._answered = typed
        self.matches.setRowCount(0)
        for inserted, name, aside, icon in rows:
            item = QStandardItem(name)
            for role, value in ((_INSERTED_ROLE, inserted), (ASIDE_ROLE, aside), (ICON_ROLE, icon)):
                item.setData(value, role)
            self.matches.appendRow(item)
        self.list.setCurrentIndex(self.matches.index(0, 0))
        self.list.fit_rows(_MOST_ROWS)
        self.hint.setText(hint)
        self.hint.setVisible(bool(hint))
        box, page = self._edit.parentWidget(), self.parentWidget()
        assert box is not None
        assert page is not None
        self.show()
        self.resize(min(box.width(), 520), self.sizeHint().height())
        self.move(box.mapTo(page, QPoint(0, -self.height() - 6)))
        self.raise_()

    def _choose(self, index: QModelIndex) -> None:
        typed, folder = self._typed, self._folder
        if not (typed and index.isValid()):
            return
        inserted: str = index.data(_INSERTED_ROLE)
        if typed.startswith("#"):
            self.dismiss()
            self.note_chosen.emit(inserted, typed)
            return
        cursor = self._edit.textCursor()
        if typed.startswith("/"):
            cursor.select(QTextCursor.SelectionType.Document)
        else:  # Qt counts positions in UTF-16.
            start = cursor.position() - len(typed.encode("utf-16-le")) // 2
            cursor.setPosition(start, QTextCursor.MoveMode.KeepAnchor)
        cursor.insertText(inserted)
        self.dismiss()
        if inserted[1:] in self._commands.built_in and typed.startswith("/"):
            self.command_chosen.emit()
        elif resource := self._resources.get(inserted):
            self.chosen.emit(resource, inserted)
        elif _ADDRESS.match(inserted):
            self.chosen.emit(inserted[1:-1], inserted)
        elif folder and inserted.startswith("@"):
            self.chosen.emit(folder / inserted[1:-1], inserted)
