"""This module publishes a draft: its permissions, then a test, then the user's verdict."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QFont
from PySide6.QtWidgets import QCheckBox, QDialog, QStackedWidget, QWidget

from kxen_desktop.engine.bots.grants import check_paths
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.base.text import well_formed
from kxen_desktop.store.bots.definition import BotDraft
from kxen_desktop.ui import display
from kxen_desktop.ui.bots.desk import Desk
from kxen_desktop.ui.bots.run_view import RunView
from kxen_desktop.ui.bots.wording import permissions
from kxen_desktop.ui.theme.tokens import font, small_font
from kxen_desktop.ui.widgets.buttons import Button
from kxen_desktop.ui.widgets.cards import ActionCard, Line
from kxen_desktop.ui.widgets.labels import ElidedLabel, Label
from kxen_desktop.ui.widgets.layouts import Stretch, column, empty, row, rule
from kxen_desktop.ui.widgets.notice import Notice
from kxen_desktop.ui.widgets.page import scrolling
from kxen_desktop.ui.widgets.text_input import LineEdit

translate = display.translate


def publish_bot(desk: Desk, bot_id: str, parent: QWidget) -> None:
    def read() -> tuple[BotDraft, list[Line], str | None]:
        if (draft := desk.store.bots.get(bot_id).draft) is None:
            raise Invalid(translate("Bots", "There is no draft to publish."))
        draft.definition.check_complete()
        check_paths(draft.definition)
        builder = desk.bots.publishing.builder_of(bot_id)
        test = desk.store.runs.find(builder.test_run_id or "") if builder else None
        is_its_test = test and test.spec.revision_hash == draft.content_hash
        return (
            draft,
            permissions(desk.store, draft.definition),
            test.id if test and is_its_test else None,
        )

    desk.tasks.read(
        read, owner=parent, done=lambda it: PublishDialog(desk, bot_id, *it, parent.window()).open()
    )


class PublishDialog(QDialog):
    def __init__(
        self,
        desk: Desk,
        bot_id: str,
        draft: BotDraft,
        granted: list[Line],
        test_id: str | None,
        parent: QWidget,
    ) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(self.tr("Test and publish"))
        self.test: RunView | None = None
        self._desk, self._bot_id, self._hash = desk, bot_id, draft.content_hash
        self._title = ElidedLabel(font=font(1.2, QFont.Weight.DemiBold))
        (card := ActionCard()).show_lines(granted)
        note = self.tr("The test is a real run with these permissions, and is paid for.")
        self.input = LineEdit(self.tr("The test's input"), self.tr("What to ask of it in the test"))
        self.input.setText(display.one_line(draft.definition.objective, 2000))
        self.input.setCursorPosition(0)
        asking = column(
            Label(self.input.accessibleName(), "muted", small_font()), self.input, gap=4
        )
        self._test_page, self._stack = QWidget(), QStackedWidget()
        self._test_holder = column(on=self._test_page)
        self._stack.addWidget(
            scrolling(column(Label(note, "muted", wrap=True), card, asking, gap=12))
        )
        self._stack.addWidget(self._test_page)
        self.criteria = {
            it: QCheckBox(display.one_line(it, 60).replace("&", "&&"))
            for it in draft.definition.success_criteria
        }
        self._verdict, self.notice = QWidget(), Notice()
        ask = Label(self.tr("Tick what the result meets:"), "muted", small_font())
        column(ask, *self.criteria.values(), on=self._verdict, gap=4)
        self.again_button, close = Button(self.tr("Test Again…")), Button(self.tr("Close"))
        self.test_button = Button(self.tr("Grant and Test"), kind="primary")
        self.publish_button = Button(self.tr("Publish"), kind="primary")
        buttons = row(
            self.again_button, Stretch, close, self.test_button, self.publish_button, gap=8
        )
        column(
            row(self._title, margins=(20, 14, 20, 10)),
            rule(),
            (self._stack, 1),
            rule(),
            column(self._verdict, self.notice, buttons, gap=10, margins=(20, 10, 20, 12)),
            on=self,
            gap=0,
        )
        self.resize(720, min(660, parent.height()))
        for criterion, box in self.criteria.items():
            box.setToolTip(display.tooltip(criterion))
            box.toggled.connect(self._update)
        self.test_button.clicked.connect(self._start_test)
        self.again_button.clicked.connect(lambda: self._show_test(None))
        self.publish_button.clicked.connect(self._publish)
        close.clicked.connect(self.reject)
        self._show_test(test_id)

    def _show_test(self, run_id: str | None) -> None:
        empty(self._test_holder)
        self.test = RunView(self._desk, run_id) if run_id else None
        if self.test:
            self._test_holder.addWidget(self.test)
            self.test.shown.connect(self._update)
        for box in self.criteria.values():
            box.setChecked(False)
        self._stack.setCurrentIndex(bool(run_id))
        self._title.setText(
            self.tr("Judge the test") if run_id else self.tr("Review its permissions")
        )
        self.notice.hide()
        self._update()

    def _update(self) -> None:
        run = self.test.run if self.test else None
        has_passed = run is not None and run.status == "completed"
        self.test_button.setVisible(self.test is None)
        self.test_button.setEnabled(True)
        self.again_button.setVisible(run is not None and not run.is_open)
        self.publish_button.setVisible(self.test is not None)
        self.publish_button.setEnabled(
            has_passed and all(it.isChecked() for it in self.criteria.values())
        )
        self._verdict.setVisible(has_passed)

    def _start_test(self) -> None:
        self.test_button.setEnabled(False)
        start = partial(
            self._desk.bots.start_test, self._bot_id, self._hash, well_formed(self.input.text())
        )
        self._desk.tasks.save(start, owner=self, done=self._show_test, failed=self._fail)

    def _publish(self) -> None:
        self.publish_button.setEnabled(False)
        met = {key: it.isChecked() for key, it in self.criteria.items()}
        publish = partial(self._desk.bots.publishing.publish, self._bot_id, self._hash, met)
        self._desk.tasks.save(publish, owner=self, done=lambda _: self.accept(), failed=self._fail)

    def _fail(self, error: Exception) -> None:
        self.notice.show_text("danger", str(error))
        self._update()
