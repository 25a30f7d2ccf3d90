"""`kxen-desktop --self-test` opens each screen that is imported late, and so may be missing."""

from importlib import import_module

from PySide6.QtCore import QTimer

from kxen_desktop.cancel import CancelToken
from kxen_desktop.providers.shipped_table import shipped_context
from kxen_desktop.store.base.records import ModelRef
from kxen_desktop.ui.context import AppContext
from kxen_desktop.ui.drawing.diagrams import DiagramOrder, draw_diagram
from kxen_desktop.ui.drawing.formulas import typeset
from kxen_desktop.ui.theme.tokens import LIGHT
from kxen_desktop.ui.window.main_window import MainWindow

# These need a session with changes or branches, or a backup by the window.
_LATE_MODULES = (
    "kxen_desktop.store.backups.touched",
    "kxen_desktop.ui.branches.compare",
    "kxen_desktop.ui.changes.commit_dialog",
    "kxen_desktop.ui.diff.dialog",
)


def open_late_screens(window: MainWindow, context: AppContext) -> None:
    commands = window.commands
    for name in _LATE_MODULES:
        import_module(name)
    for panel in (window.goal, window.team):
        panel.view.hide()
    window.chat.workflow.card.hide()
    waiting = [*window.side_pages.openers.values(), commands.connect_model, commands.import_history]
    context.tasks.unhandled.connect(lambda error: print(f"Failed: {error!r}", flush=True))
    context.tasks.read(_read_shipped_table, owner=window, done=lambda _: None)
    context.tasks.run(_draw)

    def open_next() -> None:
        if waiting:
            QTimer.singleShot(0, window, lambda: context.tasks.when_idle(open_next))
            waiting.pop(0).trigger()
        else:
            print("Done.", flush=True)
            window.closer.insist()

    context.tasks.when_idle(open_next)


def _draw() -> None:
    """The typesetter is imported late too, and Mermaid is a data file of a child process."""
    if not typeset("x^2", "$x^2$", is_display=False):
        raise LookupError("mathra")
    if not draw_diagram(DiagramOrder("graph TD; a --> b", LIGHT, 1, 1), CancelToken()):
        raise LookupError("mermaidx")


def _read_shipped_table() -> None:
    """It is imported late too, and only for a hosted model."""
    if not shipped_context(ModelRef(provider="openai", model="gpt-4o")):
        raise LookupError("genai-prices")
