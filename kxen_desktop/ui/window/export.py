"""This module exports text to a file or the clipboard."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

import platformdirs
from PySide6.QtCore import QCoreApplication, QObject
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from kxen_desktop.engine.edits.export import export_file
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.sessions.export import export_file_name, export_markdown
from kxen_desktop.store.sessions.records import SessionMeta
from kxen_desktop.ui import display
from kxen_desktop.ui.context import AppContext
from kxen_desktop.ui.widgets.file_dialogs import choose_file_to_save
from kxen_desktop.ui.widgets.toast import Toast


class Exporter(QObject):
    def __init__(self, context: AppContext, toast: Toast, window: QWidget) -> None:
        super().__init__(window)
        self._root = context.root
        self._tasks = context.tasks
        self._toast = toast
        self._window = window

    def to_clipboard(self, meta: SessionMeta) -> None:
        def copy(text: str) -> None:
            QGuiApplication.clipboard().setText(text)
            self._toast.say(self.tr("The session is on the clipboard, as Markdown."))

        self._tasks.read(
            lambda: "".join(export_markdown(self._root.sessions, meta.id)), owner=self, done=copy
        )

    def to_file(self, meta: SessionMeta) -> None:
        name = export_file_name(display.session_title(meta).removesuffix("…"))
        self.save(
            self.tr("Export as Markdown"),
            name,
            partial(export_markdown, self._root.sessions, meta.id),
        )

    def save(self, title: str, name: str, content: Callable[[], Iterable[str | bytes]]) -> None:
        """Ask where, then write what `content` gives on a worker."""

        def suggestion() -> Path:
            downloads = platformdirs.user_downloads_path()
            return (downloads if self._root.fs.stamp(downloads) else Path.home()) / name

        def ask(suggested: Path) -> None:
            choose_file_to_save(self._window, title, suggested, partial(self._write, content))

        self._tasks.read(suggestion, owner=self, done=ask)

    def _write(self, content: Callable[[], Iterable[str | bytes]], path: Path) -> None:
        def write() -> None:
            if self._root.private.contains(path):
                raise Invalid(
                    QCoreApplication.translate(
                        "Files", "That folder holds Kxen's own data. Choose another."
                    )
                )
            export_file(self._root, path, content())

        said = self.tr("Exported to {name}.").format(name=path.name)
        self._tasks.run(write, owner=self, done=lambda _: self._toast.say(said))
