"""This module makes a file's name a link, which opens it at a line in the viewer or an editor."""

import re
from collections.abc import Callable
from functools import partial
from html import escape
from urllib.parse import quote, unquote

from PySide6.QtCore import QObject, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QMenu, QWidget

from kxen_desktop.engine.workspace.viewing import FileAt, find_file, text_to_view
from kxen_desktop.store.settings.preferences import Editor
from kxen_desktop.ui.context import AppContext
from kxen_desktop.ui.widgets.buttons import Button

SCHEME = "kxen-file:"
# Each is opened by its address, so that no file's name ever meets a command line.
EDITORS: dict[Editor, tuple[str, str]] = {
    "vscode": ("VS Code", "vscode://file{path}:{line}"),  # English
    "cursor": ("Cursor", "cursor://file{path}:{line}"),  # English
    "zed": ("Zed", "zed://file{path}:{line}"),  # English
    "idea": ("IntelliJ IDEA", "idea://open?file={path}&line={line}"),  # English
    "pycharm": ("PyCharm", "pycharm://open?file={path}&line={line}"),  # English
}

_PATH = r"(?:[A-Za-z]:)?[\\/]?(?:[\w.@+-]{1,120}[\\/]){0,24}[\w.@+-]{0,120}\.[A-Za-z]\w{0,9}"
_LINE = r"(?:(?::|#L|\", line )(\d{1,8})(?:[-–:]L?\d{1,8})?)"
_PLACE = re.compile(f"({_PATH}){_LINE}?")
_IN_PROSE = re.compile(rf"(?<![\w./\\@+-])({_PATH}){_LINE}?(?![\w/])", re.ASCII)
# Without a folder or a line, `os.path` would look like a file too.
_USUAL_ENDINGS = re.compile(
    r"\.(pyi?|[cm]?[jt]sx?|rs|go|java|kt|swift|rb|php|cs|[ch](pp)?|sh|md|rst|txt|toml|ya?ml|jsonl?"
    r"|html|css|sql|ini|cfg|xml|vue|lock)$"
)


def file_address(text: str, *, is_meant: bool = False) -> str:
    """Return the address of the file that the whole of `text` names, or nothing."""
    found = _PLACE.fullmatch(text.strip())
    if not found or not (is_meant or found[2] or _USUAL_ENDINGS.search(found[1])):
        return ""
    return address_of(found[1], int(found[2] or 0))


def address_of(path: str, line: int) -> str:
    return f"{SCHEME}{quote(path, safe='', errors='replace')}:{line}"


def with_file_links(text: str) -> str:
    """Return prose as HTML. There, a file needs a folder or a line to count as one."""
    pieces, end = [], 0
    for found in _IN_PROSE.finditer(text):
        is_file = _USUAL_ENDINGS.search(found[1]) and (found[2] or "/" in found[1])
        if is_file:
            link = f'<a class="file" href="{file_address(found[0])}">{escape(found[0])}</a>'
            pieces += [escape(text[end : found.start()]), link]
            end = found.end()
    return "".join([*pieces, escape(text[end:])])


def place_in(address: str) -> tuple[str, int]:
    path, _, line = address.removeprefix(SCHEME).rpartition(":")
    return unquote(path), int(line)


def open_file(within: QWidget, path: str, line: int) -> None:
    """Open a file of the session in whose window `within` lies."""
    above: QObject | None = within
    while above is not None:
        if opener := next((it for it in above.children() if isinstance(it, FileOpener)), None):
            opener.open(path, line)
            return
        above = above.parent()


class FileOpener(QObject):
    def __init__(
        self,
        context: AppContext,
        window: QWidget,
        directory: Callable[[], str | None],
        say: Callable[[str], object],
    ) -> None:
        super().__init__(window)
        self._context, self._window, self._directory, self._say = context, window, directory, say

    def open(self, path: str, line: int) -> None:
        root, directory = self._context.root, self._directory()
        if directory is None:
            return

        def find() -> tuple[FileAt, Editor]:
            return find_file(root, directory, path, line), root.preferences.read_or_empty().editor

        self._context.tasks.run(
            find,
            owner=self,
            done=lambda found: self._show(*found),
            failed=lambda error: self._say(str(error)),
        )

    def _show(self, file: FileAt, editor: Editor) -> None:
        from kxen_desktop.ui.diff.dialog import SheetDialog  # Late, for a quick start.

        if editor in EDITORS and _open_in(editor, file):
            return
        button = Button(self.tr("Open In"), "external-link")
        dialog = SheetDialog(self._context, file.name, self._window, button)
        menu = QMenu(button)
        for key, (name, _) in EDITORS.items():
            menu.addAction(name, partial(_open_in, key, file))
        button.clicked.connect(lambda: menu.popup(button.mapToGlobal(button.rect().bottomLeft())))
        dialog.show()
        dialog.load(file.name, partial(text_to_view, self._context.root, file), file.line)


def _open_in(editor: Editor, file: FileAt) -> bool:
    path = file.path.as_uri().removeprefix("file://")
    return QDesktopServices.openUrl(QUrl(EDITORS[editor][1].format(path=path, line=file.line or 1)))
