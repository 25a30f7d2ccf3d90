"""This tab shows the trusted workspaces, and what may run in them unasked."""

from functools import partial

from kxen_desktop.disk.paths import display_path
from kxen_desktop.store.settings.approval_rules import ApprovalRule
from kxen_desktop.store.workspaces import display_name
from kxen_desktop.ui import display
from kxen_desktop.ui.context import AppContext
from kxen_desktop.ui.settings.snapshot import SettingsSnapshot
from kxen_desktop.ui.settings.tab import Tab
from kxen_desktop.ui.trust.dialog import review_trust
from kxen_desktop.ui.widgets.buttons import Button
from kxen_desktop.ui.widgets.cards import Card, CardRow, titled
from kxen_desktop.ui.widgets.layouts import column


class TrustTab(Tab):
    def __init__(self, context: AppContext) -> None:
        super().__init__(context)
        self._shown: object = None
        self.workspaces, self.rules, self.sandbox = Card(), Card(), Card()
        note = self.tr(
            "A workspace's own settings count only if it is listed here. kxen shares this list."
        )
        column(
            titled(self.tr("Trusted workspaces"), note, self.workspaces),
            titled(self.tr("Allowed without asking"), "", self.rules),
            titled(
                self.tr("Sandbox"),
                self.tr("What the commands of the open workspace may do."),
                self.sandbox,
            ),
            on=self,
        )

    def show_snapshot(self, snapshot: SettingsSnapshot) -> None:
        if (snapshot.trusted, snapshot.rules, snapshot.sandbox) != self._shown:
            self._shown = snapshot.trusted, snapshot.rules, snapshot.sandbox
            policy = snapshot.sandbox or [(self.tr("No workspace is open"), "")]
            self.sandbox.set_rows([CardRow(*it) for it in policy])
            rows = [
                self._rule_row(where, it) for where, rules in snapshot.rules.items() for it in rules
            ]
            self.rules.set_rows(rows or [CardRow(self.tr("Nothing"), "")])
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

    def _rule_row(self, directory: str, rule: ApprovalRule) -> CardRow:
        remove = Button(self.tr("Remove"))
        remove.clicked.connect(
            lambda: self.save(partial(self.edits.remove_approval_rule, directory, rule))
        )
        if not rule.is_exact:
            return CardRow(f"{rule.prefix} …", display_path(directory), remove)
        return CardRow(
            rule.prefix,
            f"{display_path(directory)}  ·  {display.confinement(rule.sandbox)}",
            remove,
        )
