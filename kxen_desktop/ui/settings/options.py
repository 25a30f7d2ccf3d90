"""This form sets reasoning effort, output limit and instructions.

It serves both the defaults and a session.
"""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QDialog, QWidget

from kxen_desktop.store.base.text import well_formed
from kxen_desktop.store.settings.options import Mode, ReplyOptions
from kxen_desktop.ui.context import AppContext
from kxen_desktop.ui.theme.tokens import letters
from kxen_desktop.ui.tools.mode import modes
from kxen_desktop.ui.widgets.buttons import Button
from kxen_desktop.ui.widgets.cards import Card, CardRow, titled
from kxen_desktop.ui.widgets.fields import ChoiceField, NoteField, NumberField
from kxen_desktop.ui.widgets.layouts import Stretch, column, row
from kxen_desktop.ui.widgets.notice import Notice


class OptionsCard(Card):
    changed = Signal(object)

    def __init__(self, instructions_hint: str, *, is_for_one_session: bool) -> None:
        super().__init__()
        unset = self.tr("Default") if is_for_one_session else self.tr("Automatic")
        named_modes: list[tuple[str, Mode | None]] = [(it[0], mode) for mode, it in modes().items()]
        efforts = [
            (unset, None),
            (self.tr("Low"), "low"),
            (self.tr("Medium"), "medium"),
            (self.tr("High"), "high"),
        ]
        self.mode = ChoiceField(
            self.tr("Mode"),
            [(unset if is_for_one_session else self.tr("By trust"), None), *named_modes],
            20,
        )
        self.effort = ChoiceField(self.tr("Reasoning effort"), efforts, 20)
        self.output_limit = NumberField(self.tr("Output limit"), unset, least=1)
        self.instructions = NoteField(
            self.tr("Instructions"), self.tr("For example: Answer briefly. Prefer pytest.")
        )
        self.set_rows(
            [
                CardRow(
                    self.tr("Mode"),
                    self.tr(
                        "Unless you choose, it is Auto in a trusted workspace, and Ask elsewhere."
                    ),
                    self.mode,
                ),
                CardRow(
                    self.tr("Reasoning effort"),
                    self.tr("A model that does not reason may refuse it."),
                    self.effort,
                ),
                CardRow(
                    self.tr("Output limit"),
                    self.tr("The most tokens in one reply."),
                    self.output_limit,
                ),
                CardRow(self.tr("Instructions"), instructions_hint, below=self.instructions),
            ]
        )
        self.mode.committed.connect(lambda it: self.changed.emit({"mode": it}))
        self.effort.committed.connect(lambda it: self.changed.emit({"effort": it}))
        self.output_limit.committed.connect(lambda it: self.changed.emit({"output_limit": it}))
        self.instructions.committed.connect(
            lambda it: self.changed.emit({"instructions": well_formed(it)})
        )

    def show_options(self, options: ReplyOptions) -> None:
        self.mode.show_choice(options.mode)
        self.effort.show_choice(options.effort)
        self.output_limit.show_number(options.output_limit)
        self.instructions.show_text(options.instructions)


class SessionOptionsDialog(QDialog):
    def __init__(self, context: AppContext, session_id: str, parent: QWidget) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(self.tr("Options for this session"))
        self._context = context
        self._session_id = session_id
        self.card = OptionsCard(
            self.tr("They follow the instructions in Settings."), is_for_one_session=True
        )
        self.card.setEnabled(False)
        self.notice = Notice()
        self.done_button = Button(self.tr("Done"), kind="primary")
        column(
            titled(self.windowTitle(), "", self.card, self.notice),
            row(Stretch, self.done_button),
            on=self,
            gap=0,
            margins=20,
        )
        self.setMinimumWidth(width := min(letters(84), 860))
        self.resize(width, self.heightForWidth(width))
        self.card.changed.connect(self._save)
        self.card.output_limit.refused.connect(lambda text: self.notice.show_text("danger", text))
        self.done_button.clicked.connect(self.accept)
        context.tasks.read(
            partial(context.root.options.own, session_id), owner=self, done=self._show
        )

    def done(self, result: int) -> None:
        self.done_button.setFocus()  # Which commits the field that is being typed in.
        if not (result and self.card.output_limit.isModified()):
            super().done(result)

    def _show(self, options: ReplyOptions) -> None:
        self.card.show_options(options)
        self.card.setEnabled(True)
        self.card.instructions.edit.setFocus()

    def _save(self, values: dict[str, object]) -> None:
        self.notice.hide()
        self._context.tasks.save(
            partial(self._context.edits.sessions.choose_options, self._session_id, **values)
        )
