"""This card of Settings chooses whether backups are taken unasked, and where they go."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QCheckBox

from kxen_desktop.engine.backups.overview import BackupOverview, overview_of
from kxen_desktop.store.backups.plan import BackupsChanged
from kxen_desktop.store.base.text import well_formed
from kxen_desktop.ui import display
from kxen_desktop.ui.auto_refresh import AutoRefresh
from kxen_desktop.ui.context import AppContext
from kxen_desktop.ui.widgets.buttons import Button
from kxen_desktop.ui.widgets.cards import Card, CardRow
from kxen_desktop.ui.widgets.file_dialogs import choose_folder


class BackupOptions(Card):
    """BackupOptions gives each change to `save`, which runs it on a worker."""

    def __init__(self, context: AppContext, save: Callable[[Callable[[], object]], None]) -> None:
        super().__init__()
        edits = context.edits.backups
        self.automatic = QCheckBox()
        self.automatic.setAccessibleName(self.tr("Back up each day"))
        self.usual_button = Button(self.tr("Use This Computer"))
        self.choose_button = Button(self.tr("Choose…"))
        self.usual_button.hide()
        self.daily = CardRow(self.tr("Back up each day"), "", self.automatic)
        self.where = CardRow(self.tr("Folder"), "", self.usual_button, self.choose_button)
        self.set_rows([self.daily, self.where])
        self.setEnabled(not context.root.is_read_only)

        def choose(folder: Path | None) -> None:
            save(partial(edits.choose_folder, folder))

        title = self.tr("Choose a folder for backups")
        self.automatic.clicked.connect(
            lambda: save(partial(edits.choose_automatic, self.automatic.isChecked()))
        )
        self.usual_button.clicked.connect(lambda: choose(None))
        self.choose_button.clicked.connect(lambda: choose_folder(self, title, Path.home(), choose))
        AutoRefresh(
            context, self, BackupsChanged, lambda: partial(overview_of, context.root), self._show
        )

    def _show(self, overview: BackupOverview) -> None:
        self.automatic.setChecked(overview.is_automatic)
        self.usual_button.setVisible(not overview.is_usual_folder)
        latest = self.tr("There is no backup yet.")
        if overview.backups:
            when = display.date_and_time(overview.backups[0].created_at)
            latest = self.tr("The latest is from {time}.").format(time=when)
        self.daily.set_hint(f"{latest} {overview.absence or overview.failure}".strip())
        advice = self.tr("An external or synced disk also survives the loss of this one.")
        folder = well_formed(str(overview.folder))
        self.where.set_hint(f"{folder}\n{advice}" if overview.is_usual_folder else folder)
