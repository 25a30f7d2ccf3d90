"""The Recently deleted dialog lists this root's sessions in the system trash."""

from contextlib import suppress

from PySide6.QtCore import QCoreApplication, Signal
from PySide6.QtWidgets import QWidget

from kxen_desktop.frozen import frozen
from kxen_desktop.store.base.errors import Damaged
from kxen_desktop.store.deletion.store import DeletedSession
from kxen_desktop.store.usage.records import Totals
from kxen_desktop.store.workspaces import display_name
from kxen_desktop.ui import display
from kxen_desktop.ui.context import AppContext
from kxen_desktop.ui.widgets.buttons import Button
from kxen_desktop.ui.widgets.list_dialog import ListDialog

translate = QCoreApplication.translate


@frozen
class _Trash:
    sessions: list[DeletedSession] | None
    spent: Totals | None


class RecentlyDeletedDialog(ListDialog):
    bundle_requested = Signal()

    def __init__(self, context: AppContext, parent: QWidget) -> None:
        bundle_button = Button(translate("Trash", "Restore from a folder…"))
        super().__init__(
            parent,
            translate("Trash", "Recently deleted"),
            translate("Trash", "They are in the system trash. Kxen Desktop never empties it."),
            translate("Trash", "Restore"),
            bundle_button,
        )
        self.bundle_button = bundle_button
        bundle_button.clicked.connect(self._pick_bundle)

        def read() -> _Trash:
            sessions = context.root.deletions.in_trash()
            with suppress(Damaged):
                return _Trash(sessions, context.root.deleted_spending.totals())
            return _Trash(sessions, None)

        context.tasks.read(read, owner=self, done=self._show)

    def _show(self, trash: _Trash) -> None:
        for deleted in trash.sessions or []:
            meta, when = deleted.meta, display.day_and_time(deleted.deleted_at)
            title = display.session_title(meta) if meta else self.tr("Damaged session")
            aside = f"{display_name(meta.directory)}  ·  {when}" if meta else when
            self.add_row("message-square", title, aside, deleted.session_id)
        unreadable = self.tr(
            "The trash cannot be read on this system. Put a session back with your file manager "
            "and it reappears by itself, or restore it from its .kxen-session folder."
        )
        self.show_rows(unreadable if trash.sessions is None else self.tr("No deleted sessions."))
        if trash.spent and (
            total := display.spending(
                trash.spent.input + trash.spent.output, trash.spent.unmetered_calls
            )
        ):
            self.footnote.setText(
                self.tr("Spent by all deleted sessions: {total}").format(total=total)
            )

    def _pick_bundle(self) -> None:
        self.accept()
        self.bundle_requested.emit()
