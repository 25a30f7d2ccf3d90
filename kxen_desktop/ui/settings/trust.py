"""The trusted workspaces."""

from kxen_desktop.store.workspaces import display_name, display_path
from kxen_desktop.ui.context import AppContext
from kxen_desktop.ui.settings.snapshot import Snapshot
from kxen_desktop.ui.settings.tab import Tab
from kxen_desktop.ui.trust.dialog import review_trust
from kxen_desktop.ui.widgets.buttons import Button
from kxen_desktop.ui.widgets.cards import Card, CardRow, titled


class TrustTab(Tab):
    def __init__(self, context: AppContext) -> None:
        super().__init__(context)
        self._shown: list[str] | None = None
        self.workspaces = Card()
        note = self.tr(
            "A workspace's own settings count only if it is listed here. kxen shares this list."
        )
        self.setLayout(titled(self.tr("Trusted workspaces"), note, self.workspaces))

    def show_snapshot(self, snapshot: Snapshot) -> None:
        if snapshot.trusted != self._shown:
            self._shown = snapshot.trusted
            none = CardRow(
                self.tr("None"), self.tr("You are asked when a workspace has something to trust.")
            )
            self.workspaces.set_rows(
                [self._row(directory) for directory in snapshot.trusted] or [none]
            )

    def _row(self, directory: str) -> CardRow:
        trusting = self.context.engine.trusting
        review, revoke = Button(self.tr("Review…")), Button(self.tr("Revoke"))
        review.clicked.connect(lambda: review_trust(self.context, self, directory))
        revoke.clicked.connect(
            lambda: self.save(lambda: trusting.refuse(trusting.state(directory)))
        )
        return CardRow(display_name(directory), display_path(directory), review, revoke)
