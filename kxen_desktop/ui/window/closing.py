"""This module closes the window. Runs are stopped and every accepted write is finished first."""

from collections.abc import Callable, Iterator

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QDialog, QWidget

from kxen_desktop.ui.composer.drafts import DraftKeeper
from kxen_desktop.ui.context import AppContext
from kxen_desktop.ui.widgets.dialogs import confirm
from kxen_desktop.ui.widgets.form_dialog import FormDialog


class Closer(QObject):
    def __init__(
        self,
        window: QWidget,
        context: AppContext,
        drafts: DraftKeeper,
        save_state: Callable[[], None],
    ) -> None:
        super().__init__(window)
        self.finished = False
        self._window = window
        self._context = context
        self._tasks = context.tasks
        self._drafts = drafts
        self._save_state = save_state
        self._under_way = False
        self._may_ask = True

    def request(self) -> None:
        for dialog in self._window.findChildren(FormDialog):
            if dialog.has_unsaved_text:
                dialog.reject()  # It asks.
                return
        if self._under_way or not (work := list(self._work_under_way())):
            self._begin()
            return
        title, text = work[0]
        if len(work) > 1:
            title = self.tr("Work is still under way")
            text = "\n\n".join("\n".join(it) for it in work)
        confirm(self._window, title, text, self.tr("Stop and Quit"), self._begin)

    def insist(self) -> None:
        """Close without a question, as when the system shuts down."""
        self._may_ask = False
        self._begin()

    def _work_under_way(self) -> Iterator[tuple[str, str]]:
        """Yield each kind of work under way, and what quitting does to it."""
        engine = self._context.engine
        if self._context.driver.any_running:
            yield (
                self.tr("A reply is still being written"),
                self.tr("Quitting stops it. What has arrived is saved and marked as interrupted."),
            )
        elif engine.commands.any_running:
            yield self.tr("A command is still running"), self.tr("Quitting stops it.")
        if self._context.driver.has_team_at_work():
            yield (
                self.tr("A team is still at work"),
                self.tr("Quitting stops it. You can resume each teammate later."),
            )
        if (bots := engine.bots.made) and bots.is_at_work:
            yield (
                self.tr("A bot is still at work"),
                self.tr("Quitting stops it. Its run waits for Resume on the Bots page."),
            )

    def _begin(self) -> None:
        if self._under_way:
            return
        self._under_way = True
        self._context.driver.stop_all()
        for dialog in self._window.findChildren(QDialog):
            if dialog.isVisible():
                dialog.reject()
        self._window.setEnabled(False)
        self._context.closing.emit()
        if crew := self._context.engine.crew.made:
            self._tasks.run(crew.end_all)
        self._save_state()
        self._drafts.flush()
        self._tasks.when_idle(self._drafts.flush)  # Again, for a draft that was still loading.
        self._tasks.when_idle(lambda: self._tasks.run(self._context.engine.commands.stop_all))
        self._tasks.when_idle(lambda: self._tasks.run(self._context.engine.mcp.stop_all))
        self._tasks.when_idle(self._check_drafts)

    def _check_drafts(self) -> None:
        if self._drafts.all_saved or not self._may_ask:
            self._finish()
            return
        self._under_way = False
        self._context.is_open = True
        self._window.setEnabled(True)
        confirm(
            self._window,
            self.tr("A draft could not be saved"),
            self.tr("If you quit now, the text that you have not sent is lost."),
            self.tr("Quit Anyway"),
            self._finish,
        )

    def _finish(self) -> None:
        self.finished = True
        self._window.close()
