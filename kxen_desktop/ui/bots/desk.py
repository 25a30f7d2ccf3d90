"""This module defines what every part of the Bots page is given."""

from collections.abc import Callable
from typing import TypeVar

from PySide6.QtWidgets import QWidget

from kxen_desktop.engine.edits.bots import BotEdits
from kxen_desktop.store.bots import BotsChanged
from kxen_desktop.ui.auto_refresh import AutoRefresh
from kxen_desktop.ui.chat.live import LiveReplies
from kxen_desktop.ui.context import AppContext
from kxen_desktop.ui.widgets.edit_dialog import EditDialog
from kxen_desktop.ui.window.export import Exporter

T = TypeVar("T")


class Desk:
    def __init__(self, context: AppContext, exporter: Exporter, replies: LiveReplies) -> None:
        self.context, self.exporter, self.replies = context, exporter, replies
        self.tasks = context.tasks
        self.bots = context.engine.bots()
        self.store = self.bots.store
        self.edits = BotEdits(context.root, self.bots.publishing)

    def change(self, work: Callable[[], T]) -> Callable[[], T]:
        """Return a function for a worker that does `work`, and then whatever follows from it."""

        def changed() -> T:
            with self.bots.acting():
                return work()

        return changed

    def do(self, work: Callable[[], object]) -> None:
        self.tasks.save(self.change(work))

    def submit(
        self, dialog: EditDialog, work: Callable[[], T], then: Callable[[T], object] = bool
    ) -> None:
        def done(result: T) -> None:
            dialog.accept()
            then(result)

        self.tasks.save(self.change(work), owner=dialog, done=done, failed=dialog.fail)

    def follow(
        self, widget: QWidget, read: Callable[[], T], show: Callable[[T], object]
    ) -> AutoRefresh:
        return AutoRefresh(self.context, widget, BotsChanged, lambda: read, show)
