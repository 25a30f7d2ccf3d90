"""This card shows a question that is no approval.

Like the approval card, it never takes the focus.
"""

from functools import partial

from PySide6.QtGui import QAccessible, QAccessibleAnnouncementEvent, QFont
from PySide6.QtWidgets import QFrame

from kxen_desktop.engine.turn.approvals import Decision, PendingApproval
from kxen_desktop.store.base.text import with_visible_controls
from kxen_desktop.tools.interface import Effect
from kxen_desktop.ui.theme.tokens import font
from kxen_desktop.ui.widgets.buttons import Button
from kxen_desktop.ui.widgets.captions import captioned_beside
from kxen_desktop.ui.widgets.labels import IconLabel, Label
from kxen_desktop.ui.widgets.layouts import chain_tabs, column, row
from kxen_desktop.ui.widgets.text_input import LineEdit
from kxen_desktop.ui.widgets.wrapping_button import WrappingButton


class QuestionCard(QFrame):
    SHOWS = (Effect.CHOICE, Effect.GO_ON)

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("approval")
        self.pending: PendingApproval | None = None
        self.headline = Label(font=font(1, QFont.Weight.DemiBold), wrap=True, selectable=True)
        self.detail = Label(tone="muted", wrap=True)
        self.choices: list[WrappingButton] = []
        self._list = column(gap=6)
        self.own = LineEdit(self.tr("Your answer"), self.tr("Or answer in your own words…"))
        self.send_button = Button(self.tr("Answer"), kind="primary")
        heading = row(
            IconLabel("message-circle-question-mark", "accent"), (self.headline, 1), gap=8
        )
        own = row((captioned_beside(self.own), 1), self.send_button, gap=8)
        column(heading, self.detail, self._list, own, on=self, gap=8, margins=12)
        self.hide()
        self.own.textChanged.connect(lambda it: self.send_button.setEnabled(bool(it.strip())))
        self.own.returnPressed.connect(self.send_button.click)
        self.send_button.clicked.connect(
            lambda: self._answer(Decision("allow", self.own.text().strip()))
        )

    def show_pending(self, pending: PendingApproval | None) -> None:
        if pending is self.pending:
            return
        self.pending = pending
        self.setVisible(pending is not None)
        if pending is None:
            return
        question = pending.question
        headline = f"{question.caution} {question.subject}".strip()
        if question.asker:
            headline = self.tr("{asker} asks: {question}").format(
                asker=question.asker, question=headline
            )
        self.headline.setText(with_visible_controls(headline))
        self.detail.setText(with_visible_controls("\n".join(question.diff.split("\n")[:6])))
        self.detail.setVisible(bool(question.diff))
        answers = {it: Decision("allow", it) for it in question.choices}
        if is_go_on := question.effect is Effect.GO_ON:
            answers = {
                self.tr("Stop the turn"): Decision("deny"),
                self.tr("Go on"): Decision("allow"),
            }
        self._show_choices(answers)
        self.own.clear()
        self.send_button.setEnabled(False)
        for part in (self.own, self.send_button):
            part.setVisible(not is_go_on)
        QAccessible.updateAccessibility(QAccessibleAnnouncementEvent(self, headline))

    def _show_choices(self, answers: dict[str, Decision]) -> None:
        for button in self.choices:
            button.hide()
            button.deleteLater()
        self.choices = [WrappingButton(with_visible_controls(it)) for it in answers]
        for button, decision in zip(self.choices, answers.values(), strict=True):
            button.clicked.connect(partial(self._answer, decision))
            self._list.addWidget(button)
            button.show()
        chain_tabs(*self.choices, self.own, self.send_button)

    def _answer(self, decision: Decision, *_: object) -> None:
        if self.pending:
            self.pending.answer(decision)
