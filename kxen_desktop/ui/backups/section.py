"""This section of the Recovery Center lists the backups, and says how they are going."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from kxen_desktop.cancel import Cancelled, CancelToken
from kxen_desktop.engine.backups.overview import BackupOverview, overview_of
from kxen_desktop.store.backups.listing import Backup
from kxen_desktop.store.backups.plan import BackupsChanged
from kxen_desktop.store.backups.store import QUIET_DAYS
from kxen_desktop.store.backups.verifying import BackupFault
from kxen_desktop.store.base.ids import now_ms
from kxen_desktop.store.base.text import well_formed
from kxen_desktop.store.sessions.events import SessionRemoved
from kxen_desktop.ui import display
from kxen_desktop.ui.auto_refresh import AutoRefresh
from kxen_desktop.ui.backups.browse import BrowseDialog
from kxen_desktop.ui.backups.restore import RestoreDialog
from kxen_desktop.ui.backups.wording import sessions_in_words
from kxen_desktop.ui.backups.workspaces import MovedWorkspacesDialog
from kxen_desktop.ui.context import AppContext
from kxen_desktop.ui.widgets.buttons import Button
from kxen_desktop.ui.widgets.cards import Act, ActionCard, Line
from kxen_desktop.ui.widgets.file_dialogs import choose_folder
from kxen_desktop.ui.widgets.folding_row import FoldingRow
from kxen_desktop.ui.widgets.labels import Label
from kxen_desktop.ui.widgets.layouts import Stretch, column, row
from kxen_desktop.ui.widgets.notice import Notice
from kxen_desktop.ui.widgets.page import heading

_ROWS_AT_FIRST, _FAULTS_NAMED = 5, 5


class BackupsSection(QWidget):
    session_requested = Signal(str)

    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self._context = context
        self._overview: BackupOverview | None = None
        self._other_folder: Path | None = None
        self._shows_all = False
        self._running: CancelToken | None = None

        self.now_button = Button(self.tr("Back Up Now"))
        self.verify_button = Button(self.tr("Verify"))
        self.cancel_button = Button(self.tr("Cancel"))
        self.more_button = Button(self.tr("Show all"), "chevron-down", "quiet")
        self.folder_button = Button("", "folder-open", "quiet")
        self.workspaces_button = Button(self.tr("Moved Workspaces…"), "folder-input", "quiet")
        self.summary = Label("", "muted", wrap=True, selectable=True)
        self.trouble, self.outcome, self.card = Notice(), Notice(), ActionCard()
        self.outcome.add_buttons(self.cancel_button)
        column(
            row(heading(self.tr("Backups")), Stretch, self.verify_button, self.now_button, gap=8),
            self.summary,
            self.trouble,
            self.outcome,
            self.card,
            FoldingRow(
                self.more_button, Stretch, self.workspaces_button, self.folder_button, gap=4
            ),
            on=self,
            gap=8,
            margins=(0, 12, 0, 8),
        )
        self._read = AutoRefresh(
            context,
            self,
            BackupsChanged | SessionRemoved,
            lambda: partial(overview_of, context.root, self._other_folder),
            self._take,
        )
        self.now_button.clicked.connect(self._back_up)
        self.verify_button.clicked.connect(self._verify)
        self.more_button.clicked.connect(self._show_all)
        self.folder_button.clicked.connect(self._switch_folder)
        self.workspaces_button.clicked.connect(
            lambda: MovedWorkspacesDialog(context, self.window()).open()
        )
        for signal in (self.cancel_button.clicked, context.closing):
            signal.connect(self._cancel)
        self._update()

    def _take(self, overview: BackupOverview) -> None:
        self._overview = overview
        self._update()

    def _update(self) -> None:
        overview, may_write = self._overview, not self._context.root.is_read_only
        backups = overview.backups if overview else []
        shown = backups if self._shows_all else backups[:_ROWS_AT_FIRST]
        self.card.show_lines([self._line(it) for it in shown])
        self.card.setVisible(bool(shown))
        self.more_button.setVisible(len(shown) < len(backups))
        self.now_button.setEnabled(may_write and not (self._running or self._other_folder))
        self.verify_button.setEnabled(bool(backups) and not self._running)
        self.workspaces_button.setEnabled(may_write)
        self.cancel_button.setVisible(bool(self._running))
        back, other = self.tr("This Computer's Backups"), self.tr("Open Another Folder…")
        self.folder_button.set_face(back if self._other_folder else other, "folder-open")
        if overview:
            self.summary.setText(self._summary(overview))
            self._show_trouble(overview)

    def _summary(self, overview: BackupOverview) -> str:
        if self._other_folder:
            text = (
                self.tr("These are in {folder}.")
                if overview.backups
                else self.tr("There are no backups in {folder}.")
            )
        elif overview.is_automatic:
            text = self.tr("Everything but your keys is backed up each day, to {folder}.")
        else:
            text = self.tr("Automatic backups are off. Those that you take go to {folder}.")
        return text.format(folder=well_formed(str(overview.folder)))

    def _show_trouble(self, overview: BackupOverview) -> None:
        """Later it is a finding, which stands above."""
        days = overview.days_behind
        if self._other_folder or (days or 0) >= QUIET_DAYS:
            self.trouble.hide()
        elif days is not None:
            failed = self.tr("The latest backup could not be taken")
            self.trouble.show_text("muted", failed, overview.failure)
        elif overview.absence:
            unlisted = self.tr("The backups in the chosen folder are not listed")
            self.trouble.show_text("muted", unlisted, overview.absence)
        else:
            self.trouble.hide()

    def _line(self, backup: Backup) -> Line:
        when = display.date_and_time(backup.created_at)
        if (summary := backup.summary) is None:
            return Line(when, self.tr("Damaged. Verify says how."))
        facts = [sessions_in_words(summary.sessions)]
        if self._other_folder:
            facts.append(summary.root)
        elif self._overview and not backup.path.is_relative_to(self._overview.folder):
            facts.append(self.tr("on this computer"))
        if summary.unread:
            facts.append(self.tr("could not read {name}").format(name=summary.unread[0]))
        if self._overview and backup.id in self._overview.damaged:
            facts.append(self.tr("partly damaged"))
        acts = (
            Act(self.tr("Browse…"), partial(self._browse, backup)),
            Act(self.tr("Restore…"), partial(self._restore, backup)),
        )
        return Line(when, "  ·  ".join(facts), acts)

    def _browse(self, backup: Backup) -> None:
        dialog = BrowseDialog(self._context, backup, self.window())
        dialog.brought_back.connect(self.session_requested)
        dialog.open()

    def _restore(self, backup: Backup) -> None:
        is_empty = bool(self._overview and self._overview.is_root_empty)
        RestoreDialog(self._context, backup, self.window(), in_place=is_empty).open()

    def _show_all(self) -> None:
        self._shows_all = True
        self._update()

    def _switch_folder(self) -> None:
        def show(folder: Path | None) -> None:
            self._other_folder = folder
            self.outcome.hide()
            self._read.request()

        if self._other_folder:
            show(None)
        else:
            choose_folder(self, self.tr("Choose a folder of backups"), Path.home(), show)

    def _back_up(self) -> None:
        self._work(
            self.tr("Backing up…"),
            self._context.edits.backups.back_up_now,
            self._show_taken,
        )

    def _show_taken(self, unread: list[str]) -> None:
        if not unread:
            headline = self.tr("Everything until {time} is backed up")
            self.outcome.show_text("success", headline.format(time=display.day_and_time(now_ms())))
            return
        names = [*unread[:_FAULTS_NAMED], *["…"] * (len(unread) > _FAULTS_NAMED)]
        headline = self.tr("The backup is taken, but these files could not be read")
        self.outcome.show_text("warning", headline, well_formed("\n".join(names)))

    def _verify(self) -> None:
        verify = partial(
            self._context.edits.backups.verify, self._overview.backups if self._overview else []
        )
        self._work(self.tr("Reading every byte…"), verify, self._show_faults)

    def _show_faults(self, faults: list[BackupFault]) -> None:
        if not faults:
            if self._overview and self._overview.absence and not self._other_folder:
                headline = self.tr("Only this computer's backups were read. None is damaged")
                self.outcome.show_text("warning", headline, self._overview.absence)
            else:
                headline = self.tr("Every backup was read, and none is damaged")
                self.outcome.show_text("success", headline)
            return
        backups = self._overview.backups if self._overview else []
        times = {it.id: display.date_and_time(it.created_at) for it in backups}  # As in the list.
        lines = [
            well_formed(f"{times.get(it.id, it.id)}  ·  {it.reason}")
            for it in faults[:_FAULTS_NAMED]
        ]
        lines += ["…"] * (len(faults) > _FAULTS_NAMED)
        lines.append(self.tr("The next backup will not depend on them."))
        self.outcome.show_text("danger", self.tr("Some backups are damaged"), "\n".join(lines))

    def _work(
        self, doing: str, work: Callable[[CancelToken], Any], done: Callable[[Any], None]
    ) -> None:
        def end(result: Any) -> None:
            self._running = None
            self.outcome.hide()
            self._update()
            if not isinstance(result, Exception):
                done(result)
            elif not isinstance(result, Cancelled):
                self._context.tasks.report(result)

        self._running = CancelToken()
        self.outcome.show_text("muted", doing, icon="archive")
        self._update()
        self._context.tasks.after_saves(
            partial(work, self._running), owner=self, done=end, failed=end
        )

    def _cancel(self) -> None:
        if self._running:
            self._running.cancel()
