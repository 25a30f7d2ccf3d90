"""These are the window's own commands that can be typed after a slash."""

from collections.abc import Callable

from PySide6.QtCore import QCoreApplication
from PySide6.QtGui import QAction

from kxen_desktop.ui.composer.commands import BuiltInCommand
from kxen_desktop.ui.composer.writer import Writer
from kxen_desktop.ui.window.actions import Actions

translate = QCoreApplication.translate


def built_in_commands(actions: Actions, writer: Writer) -> dict[str, BuiltInCommand]:
    def of(action: QAction, about: str, icon: str) -> BuiltInCommand:
        return BuiltInCommand(about, icon, lambda _: action.trigger(), action.isEnabled)

    def with_words(run: Callable[[str], None], about: str, icon: str) -> BuiltInCommand:
        return BuiltInCommand(about, icon, run, actions.choose_model.isEnabled, takes_words=True)

    return {
        "new": of(actions.new_session, translate("Slash", "Start a new session"), "square-pen"),
        "model": with_words(writer.pick_model_like, translate("Slash", "Choose a model"), "cpu"),
        "mode": with_words(
            writer.pick_mode, translate("Slash", "Choose what the model may do"), "shield-check"
        ),
        "changes": of(actions.show_changes, translate("Slash", "Review the changes"), "file-diff"),
        "rewind": of(actions.rewind, translate("Slash", "Take back the last turn"), "undo-2"),
        "export": of(actions.export, translate("Slash", "Save as Markdown"), "download"),
        "help": of(actions.shortcuts, translate("Slash", "List keys and commands"), "keyboard"),
    }
