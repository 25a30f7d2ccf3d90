"""This dialog lets the user word an "Always" rule before it is saved."""

from collections.abc import Callable
from typing import Literal

from PySide6.QtGui import QFont
from PySide6.QtWidgets import QCheckBox, QWidget

from kxen_desktop.store.settings.approval_rules import covers
from kxen_desktop.ui.theme.tokens import code_font, font, small_font
from kxen_desktop.ui.widgets.form_dialog import FormDialog
from kxen_desktop.ui.widgets.labels import Label
from kxen_desktop.ui.widgets.layouts import Stretch, column
from kxen_desktop.ui.widgets.text_input import LineEdit


class RuleDialog(FormDialog):
    def __init__(
        self,
        command: str,
        prefix: str,
        allow: Callable[[str, Literal["session", "workspace"]], object],
        parent: QWidget,
    ) -> None:
        super().__init__(parent.window())
        self.setWindowTitle(self.tr("Always allow"))
        self._command, self._allow = command, allow
        self.prefix = LineEdit(self.tr("Commands that begin with"))
        self.prefix.setFont(code_font())
        self.hint = Label("", "muted", small_font(), wrap=True)
        self.in_workspace = QCheckBox(self.tr("In every session of this workspace"))
        column(
            Label(self.windowTitle(), font=font(1.2, QFont.Weight.DemiBold)),
            Label(self.prefix.accessibleName()),
            self.prefix,
            self.hint,
            self.in_workspace,
            Stretch,
            self._foot(self.tr("Allow")),
            on=self,
            gap=8,
            margins=20,
        )
        self.resize(520, 260)
        self.prefix.textChanged.connect(self._check)
        self.prefix.returnPressed.connect(self.start)
        self.prefix.setText(prefix)

    def _check(self, text: str) -> None:
        fits = bool(text.strip()) and covers(text.strip(), self._command)
        self.submit_button.setEnabled(fits)
        self.hint.set_tone("muted" if fits else "danger")
        self.hint.setText(
            self.tr("Fewer words allow more. A command that chains others always asks.")
            if fits
            else self.tr("The rule must be the first words of this command.")
        )

    def _submit(self) -> None:
        self.accept()
        self._allow(
            self.prefix.text().strip(), "workspace" if self.in_workspace.isChecked() else "session"
        )
