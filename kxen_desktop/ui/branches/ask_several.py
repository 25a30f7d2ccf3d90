"""This dialog sends one prompt to several models or agents, each in a branch of its own."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QFont
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QWidget

from kxen_desktop.store.base.records import ModelRef
from kxen_desktop.store.hosting.agents import agent_in
from kxen_desktop.store.sessions.records import SessionMeta
from kxen_desktop.ui.context import AppContext
from kxen_desktop.ui.theme.tokens import font
from kxen_desktop.ui.widgets.form_dialog import FormDialog
from kxen_desktop.ui.widgets.labels import Label
from kxen_desktop.ui.widgets.layouts import column


class AskSeveralDialog(FormDialog):
    def __init__(
        self,
        context: AppContext,
        session_id: str,
        prompt_id: str,
        offered: list[ModelRef],
        made: Callable[[str], object],
        parent: QWidget,
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(title := self.tr("Ask others the same"))
        self._context, self._offered, self._made = context, offered, made
        self._ask = partial(context.engine.files.ask_apart, session_id, prompt_id)
        self.list = QListWidget()
        self.list.setAccessibleName(self.tr("Who is asked"))
        for model in offered:
            provider = context.engine.models.provider_name(model.provider)
            item = QListWidgetItem(agent_in(model) or f"{model.model}  ·  {provider}", self.list)
            item.setCheckState(Qt.CheckState.Unchecked)
        note = self.tr(
            "Each answers in a branch, with its own worktree that starts from the last commit."
        )
        column(
            Label(title, font=font(1.2, QFont.Weight.DemiBold)),
            Label(note, "muted", wrap=True),
            (self.list, 1),
            self._foot(self.tr("Ask")),
            on=self,
            gap=12,
            margins=20,
        )
        self.resize(520, 400)
        self.submit_button.setEnabled(False)
        self.list.itemChanged.connect(lambda: self.submit_button.setEnabled(bool(self._chosen())))

    def _chosen(self) -> list[ModelRef]:
        states = (self.list.item(at).checkState() for at in range(self.list.count()))
        return [
            it
            for it, state in zip(self._offered, states, strict=True)
            if state == Qt.CheckState.Checked
        ]

    def _submit(self) -> None:
        def done(branches: list[SessionMeta]) -> None:
            self.accept()
            self._made(branches[0].id)
            for branch in branches * self._context.is_open:
                self._context.driver.retry(branch.id)

        def failed(error: Exception) -> None:
            self.list.setEnabled(True)
            self.fail(error)

        self.list.setEnabled(False)
        work = partial(self._ask, self._chosen())
        self._context.tasks.after_saves(work, owner=self, done=done, failed=failed)
