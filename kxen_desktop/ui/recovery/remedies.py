"""This module makes buttons of a finding's actions. It also says how each kind of finding looks."""

from kxen_desktop.store.base.findings import Finding, FindingKind
from kxen_desktop.ui.recovery.trouble import Trouble
from kxen_desktop.ui.theme.tokens import Tone
from kxen_desktop.ui.widgets.buttons import Button
from kxen_desktop.ui.widgets.folding_row import FoldingRow


def look_of(finding: Finding) -> tuple[str, Tone]:
    if finding.kind is FindingKind.KEPT:
        return "archive", "muted"
    if finding.kind is FindingKind.BLOCKED:
        return "circle-alert", "danger"
    return "triangle-alert", "warning"


class RemedyButtons(FoldingRow):
    def __init__(self, trouble: Trouble, most: int | None = None) -> None:
        super().__init__()
        self.buttons: dict[str, Button] = {}
        self._trouble = trouble
        self._most = most
        self._finding: Finding | None = None
        trouble.changed.connect(self._show_work)

    def offer(self, finding: Finding) -> None:
        if finding == self._finding:
            return
        for button in self.buttons.values():
            button.hide()
            button.deleteLater()
        self._finding, self.buttons = finding, {}
        for remedy in finding.remedies[: self._most]:
            advised = not self.buttons and remedy.name != "trash"
            button = self.buttons[remedy.name] = Button("", kind="primary" if advised else "plain")
            button.clicked.connect(lambda _=False, it=remedy: self._trouble.apply(finding, it))
            self.box.addWidget(button)
        self.setMinimumWidth(int(len(self.buttons) > 1))  # One button cannot fold.
        self._show_work()

    def _show_work(self) -> None:
        if self._finding:
            self.setEnabled(self._finding.id not in self._trouble.at_work)
            for remedy in self._finding.remedies[: self._most]:
                self.buttons[remedy.name].set_face(remedy.label + "…" * bool(remedy.effect))
