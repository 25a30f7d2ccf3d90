"""Drives the real window the way a user does."""

import shutil
from shutil import ignore_patterns

from PySide6.QtCore import Qt
from PySide6.QtGui import QInputMethodEvent
from PySide6.QtWidgets import QApplication, QFileDialog, QLabel, QLineEdit, QMessageBox

from kxen_desktop.disk.local import LocalFileSystem
from kxen_desktop.ui.sessions.model import SESSION_ROLE
from kxen_desktop.ui.transcript.rich_text import RichText
from kxen_desktop.ui.widgets.labels import Label
from tests.support.waits import short, what_it_saw

PATIENCE_MS = 30_000


class Driver:
    def __init__(self, qtbot, context, launcher):
        self.qtbot = qtbot
        self.context = context
        self.launcher = launcher
        self.exit_status = None
        launcher.finished.connect(lambda status: setattr(self, "exit_status", status))

    @property
    def window(self):
        return self.launcher.window

    @property
    def chat(self):
        return self.window.chat

    @property
    def edit(self):
        return self.chat.composer.edit

    def wait(self, condition):
        try:
            self.qtbot.waitUntil(lambda: bool(condition()), timeout=PATIENCE_MS)
        except self.qtbot.TimeoutError:
            said = f"Waited {PATIENCE_MS / 1000:g} s for: {what_it_saw(condition)}"
            raise AssertionError("\n".join([said, *self._on_screen()])) from None

    def _on_screen(self):
        yield f"Background work is {'done' if self.context.tasks.idle else 'under way'}."
        for window in QApplication.topLevelWidgets():
            if window.isVisible():
                labels = [it.text() for it in window.findChildren(QLabel) if it.isVisible()]
                yield f"{type(window).__name__} shows {short([it for it in labels if it])}"
        if self.window and self.window.isVisible():
            yield f"The transcript shows {short(self.shown())}"

    def settle(self):
        """Wait for all background work, runs included."""
        while True:
            self.wait(lambda: self.context.tasks.idle)
            QApplication.processEvents()
            if self.context.tasks.idle:
                return

    def click(self, widget):
        assert widget.isVisible()
        assert widget.isEnabled()
        self.qtbot.mouseClick(widget, Qt.MouseButton.LeftButton)

    def press(self, widget, key, modifier=Qt.KeyboardModifier.NoModifier):
        self.qtbot.keyClick(widget, key, modifier)

    def type(self, widget, text):
        event = QInputMethodEvent()
        event.setCommitString(text)
        QApplication.sendEvent(widget, event)

    def compose(self, widget, candidate):
        """Have an input method show a candidate that is not yet confirmed."""
        QApplication.sendEvent(widget, QInputMethodEvent(candidate, []))

    def send(self, text):
        self.type(self.edit, text)
        self.press(self.edit, Qt.Key.Key_Return)

    def shown(self):
        """All the text in the transcript's visible rows."""
        pieces = []
        for row in self.chat.transcript.visible_widgets():
            pieces += [it.toPlainText() for it in row.findChildren(RichText) if it.isVisible()]
            pieces += [it.text() for it in row.findChildren(Label) if it.isVisible()]
        return "\n".join(pieces)

    def wait_for_text(self, text):
        self.wait(lambda: text in self.shown())

    def last_row(self):
        return self.chat.transcript.visible_widgets()[-1]

    def listed(self):
        """The session list as {workspace: [title, …]}, with a space for each level of nesting."""
        model = self.window.sidebar.matches

        def below(parent, indent):
            for row in range(model.rowCount(parent)):
                index = model.index(row, 0, parent)
                yield indent + index.data()
                yield from below(index, indent + " ")

        groups = [model.index(row, 0) for row in range(model.rowCount())]
        return {group.data(): list(below(group, "")) for group in groups}

    def list_index(self, session_id):
        return self.window.sidebar.matches.mapFromSource(self.window.sessions.index_of(session_id))

    def pick(self, session_id):
        tree, index = self.window.sidebar.tree, self.list_index(session_id)
        assert index.data(SESSION_ROLE) == session_id
        tree.scrollTo(index)
        self.qtbot.mouseClick(
            tree.viewport(), Qt.MouseButton.LeftButton, pos=tree.visualRect(index).center()
        )
        self.wait(lambda: self.chat.session_id == session_id and self.chat.messages.loaded)
        self.wait(
            lambda: self.chat.transcript.visible_widgets() or not self.chat.messages.rowCount()
        )

    def top_level(self, kind):
        """The visible window of this class, once there is one."""

        def found():
            return [
                it
                for it in QApplication.topLevelWidgets()
                if isinstance(it, kind) and it.isVisible()
            ]

        self.wait(found)
        return found()[-1]

    def choose_file(self, path):
        dialog = self.top_level(QFileDialog)
        dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
        dialog.accept()
        self.settle()

    def row(self, number):
        (widget,) = [it for it in self.chat.transcript.visible_widgets() if it.row == number]
        return widget

    def open_page(self, name):
        getattr(self.window.commands, name).trigger()
        self.settle()
        return getattr(self.window.side_pages, name)

    def enter(self, field, text):
        field.setFocus()
        field.selectAll()
        self.press(field, Qt.Key.Key_Delete)
        self.qtbot.keyClicks(field, text)
        self.press(field, Qt.Key.Key_Return)
        self.settle()

    def choose(self, box, label):
        assert box.findText(label) >= 0
        box.setCurrentIndex(box.findText(label))
        box.activated.emit(box.currentIndex())
        self.settle()

    def turn(self, text):
        self.send(text)
        self.settle()

    def answer(self, button_text):
        box = self.top_level(QMessageBox)
        (button,) = [it for it in box.buttons() if it.text().replace("&", "") == button_text]
        self.click(button)

    def crash(self):
        """Leave the root as a kill at this moment would. Nothing may be writing just now."""
        root = self.context.root.layout.root
        # The index is written in the background, so no copy of it is sound. It is built anew.
        in_use = ignore_patterns("*.lock", "search.sqlite*")
        copy = shutil.copytree(root, root.with_name("crashed"), ignore=in_use)
        self.quit()
        shutil.rmtree(root)
        copy.rename(root)
        if (keys := root / "auth.json").exists():  # On Windows, a copy has lost its access list.
            LocalFileSystem().chmod(keys, 0o600)

    def quit(self):
        if self.exit_status is None:
            self.launcher.quit()
            self.wait(lambda: self.exit_status is not None)
        self.settle()
        self.context.close()
