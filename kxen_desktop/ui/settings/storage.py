"""This tab shows where the data lives, and how much of each kind there is."""

from PySide6.QtGui import QShowEvent

from kxen_desktop.store.footprint import DataKind
from kxen_desktop.ui import display
from kxen_desktop.ui.backups.options import BackupOptions
from kxen_desktop.ui.context import AppContext
from kxen_desktop.ui.recovery.trouble import show_in_folder
from kxen_desktop.ui.settings.snapshot import SettingsSnapshot
from kxen_desktop.ui.settings.tab import Tab
from kxen_desktop.ui.tasks import CoalescedRead
from kxen_desktop.ui.widgets.buttons import Button
from kxen_desktop.ui.widgets.cards import Card, CardRow, titled
from kxen_desktop.ui.widgets.labels import Label
from kxen_desktop.ui.widgets.layouts import column


class StorageTab(Tab):
    def __init__(self, context: AppContext) -> None:
        super().__init__(context)
        layout, footprint = context.root.layout, context.root.footprint
        kinds = {
            DataKind.CONVERSATIONS: (
                self.tr("Conversations"),
                self.tr("With their drafts, queues and images."),
            ),
            DataKind.CHECKPOINTS: (
                self.tr("Checkpoints"),
                self.tr("Earlier states of your workspaces' files."),
            ),
            DataKind.KEPT_COPIES: (
                self.tr("Kept copies"),
                self.tr("From repairs. Recovery lists them."),
            ),
            DataKind.USAGE: (self.tr("Usage"), ""),
            DataKind.SETTINGS: (self.tr("Settings and keys"), ""),
            DataKind.OTHER: (
                self.tr("Other"),
                self.tr("Such as goals, teams, bots and agent runs."),
            ),
            DataKind.CACHES: (
                self.tr("Caches"),
                self.tr("The only part that can be cleared with no loss."),
            ),
        }
        self.sizes = {kind: Label("…") for kind in kinds}
        self.clear_button, show = Button(self.tr("Clear")), Button(self.tr("Show in Folder"))
        rows = [
            CardRow(*texts, *[self.clear_button] * (kind is DataKind.CACHES), self.sizes[kind])
            for kind, texts in kinds.items()
        ]
        moved = "\n".join(f"{name}: {path}" for name, path in layout.moved.items())
        where = CardRow(
            str(layout.root),
            moved,
            show,
        )
        self.backups = BackupOptions(context, self.save)
        about = self.tr("They hold everything but your keys. Recovery lists and restores them.")
        column(
            titled(self.tr("Data folder"), "", Card(where)),
            titled(self.tr("Backups"), about, self.backups),
            titled(self.tr("Size"), "", Card(*rows)),
            on=self,
        )
        self._measure = CoalescedRead(
            context.tasks, self, lambda: footprint.sizes, self._show_sizes
        )
        show.clicked.connect(lambda: show_in_folder(layout / "instance.lock"))
        self.clear_button.clicked.connect(lambda: self.save(self.edits.clear_caches))
        self.saved.connect(self._measure.request)

    def show_snapshot(self, snapshot: SettingsSnapshot) -> None:
        """Measuring takes longer than the rest, so it is done apart."""

    def showEvent(self, event: QShowEvent) -> None:
        self._measure.request()

    def _show_sizes(self, sizes: dict[DataKind, int]) -> None:
        for kind, size in sizes.items():
            self.sizes[kind].setText(display.size(size))
