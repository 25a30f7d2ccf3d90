"""This dialog adds an agent by its command, or changes one."""

from PySide6.QtGui import QFont
from PySide6.QtWidgets import QWidget

from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.hosting.agents import HostedAgent
from kxen_desktop.ui.context import AppContext
from kxen_desktop.ui.theme.tokens import code_font, font, small_font
from kxen_desktop.ui.widgets.form_dialog import FormDialog
from kxen_desktop.ui.widgets.labels import Label
from kxen_desktop.ui.widgets.layouts import column, frame
from kxen_desktop.ui.widgets.text_input import LineEdit, MessageEdit

_KEPT = "••••••••"  # It stands for a secret, which stays as it is.


class AgentDialog(FormDialog):
    def __init__(self, context: AppContext, agent: HostedAgent | None, parent: QWidget) -> None:
        super().__init__(parent.window())
        self._context, self._agent = context, agent
        self.setWindowTitle(
            title := self.tr("Change an agent") if agent else self.tr("Add an agent")
        )
        self.name = LineEdit(self.tr("Name"))
        self.command = LineEdit(self.tr("Command"), "goose acp")  # English
        self.variables = MessageEdit(self.tr("Variables"), enter_submits=False)
        self.variables.setPlaceholderText(self.tr("One NAME=value on each line"))
        for field in (self.command, self.variables):
            field.setFont(code_font())
        if agent:
            self._show_agent(agent)
        box = frame("composer")
        column(self.variables, on=box, margins=8)
        note = self.tr(
            "Any program that speaks the Agent Client Protocol. It runs with your rights."
        )
        column(
            Label(title, font=font(1.2, QFont.Weight.DemiBold)),
            Label(note, "muted", wrap=True),
            *(column(Label(it.accessibleName()), it, gap=4) for it in (self.name, self.command)),
            (column(Label(self.variables.accessibleName()), (box, 1), gap=4), 1),
            Label(
                self.tr("Keys and tokens among them are kept in a private file."),
                "muted",
                small_font(),
            ),
            self._foot(self.tr("Save") if agent else self.tr("Add")),
            on=self,
            gap=12,
            margins=20,
        )
        self.resize(600, 440)
        self.command.returnPressed.connect(self.start)

    def _show_agent(self, agent: HostedAgent) -> None:
        self.name.setText(agent.name)
        self.name.setEnabled(False)  # Its sessions know it by that name.
        self.command.setText(agent.command)
        shown = {key: _KEPT if it in agent.secrets else it for key, it in agent.env.items()}
        lines = map("=".join, (shown | dict.fromkeys(agent.missing, "")).items())
        self.variables.setPlainText("\n".join(lines))

    def _is_changed(self) -> bool:
        return self.command.isModified() or self.variables.document().isModified()

    def _submit(self) -> None:
        name, command, agent = self.name.text().strip(), self.command.text(), self._agent
        lines = [it.strip().removeprefix("export ") for it in self.variables.text().splitlines()]
        pairs = [it.partition("=") for it in lines if it]
        if not all(sign for _, sign, _ in pairs):
            self.fail(Invalid(self.tr("Write each variable as NAME=value.")))
            return
        variables = {key.strip(): _unquoted(it.strip()) for key, _, it in pairs}
        if agent:
            variables |= {key: it for key, it in agent.env.items() if variables.get(key) == _KEPT}
        edits, taken = (
            self._context.edits.hosting,
            self.tr("There is an agent of that name already."),
        )
        listed = self._context.root.hosted_agents.listed

        def save() -> None:
            if agent is None and name in listed.read().agents:
                raise Invalid(taken)
            edits.add_agent(name, command, variables)

        self._context.tasks.save(save, owner=self, done=lambda _: self.accept(), failed=self.fail)


def _unquoted(value: str) -> str:
    return value[1:-1] if len(value) > 1 and value[0] == value[-1] and value[0] in "'\"" else value
