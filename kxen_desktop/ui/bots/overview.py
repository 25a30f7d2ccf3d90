"""This module shows what a bot does, what it may do, its draft and its revisions."""

from functools import partial

from PySide6.QtWidgets import QWidget

from kxen_desktop.frozen import frozen
from kxen_desktop.store.bots.definition import EDITABLE, Bot, BotDefinition, Revision
from kxen_desktop.ui import display
from kxen_desktop.ui.bots.desk import Desk
from kxen_desktop.ui.bots.publish import publish_bot
from kxen_desktop.ui.bots.wording import permissions
from kxen_desktop.ui.transcript.long_text import LongTextDialog
from kxen_desktop.ui.widgets.buttons import Button
from kxen_desktop.ui.widgets.cards import Act, ActionCard, Line, titled
from kxen_desktop.ui.widgets.dialogs import confirm
from kxen_desktop.ui.widgets.layouts import column
from kxen_desktop.ui.widgets.notice import Notice
from kxen_desktop.ui.widgets.page import scrolling


@frozen
class _ShownBot:
    bot: Bot
    job: list[Line]
    permissions: list[Line]


class Overview(QWidget):
    def __init__(self, desk: Desk, bot_id: str) -> None:
        super().__init__()
        self._desk, self._id = desk, bot_id
        self.notice = Notice()
        self.publish_button = Button(self.tr("Test and Publish…"), kind="primary")
        self.notice.add_buttons(self.publish_button)
        self.job, self.permissions, self.revisions = ActionCard(), ActionCard(), ActionCard()
        content = column(
            self.notice,
            column(self.job, margins=(0, 0, 0, 12)),
            titled(self.tr("Permissions"), "", self.permissions),
            titled(self.tr("Revisions"), "", self.revisions),
        )
        column(scrolling(content), on=self)
        desk.follow(self, self._read, self._show)
        self.publish_button.clicked.connect(lambda: publish_bot(desk, bot_id, self))

    def _read(self) -> _ShownBot | None:
        if (bot := self._desk.store.bots.find(self._id)) is None:
            return None
        definition = bot.revisions[-1].definition if bot.revisions else bot.definition
        return _ShownBot(bot, self._job(definition), permissions(self._desk.store, definition))

    def _job(self, definition: BotDefinition) -> list[Line]:
        unsaid = self.tr("Not said yet")
        return [
            Line(self.tr("What it is for"), definition.objective or unsaid),
            Line(self.tr("Instructions"), definition.instructions or unsaid),
            Line(self.tr("What it hands back"), definition.output_contract.description or unsaid),
            Line(self.tr("It has done well if"), "\n".join(definition.success_criteria) or unsaid),
        ]

    def _show(self, shown: _ShownBot | None) -> None:
        if shown is None:
            return
        bot = shown.bot
        self.job.show_lines(
            [Line(it.name, it.hint[:1500] + "…" * (len(it.hint) > 1500)) for it in shown.job]
        )
        self.permissions.show_lines(shown.permissions)
        lines = [self._revision(bot, it) for it in reversed(bot.revisions)]
        self.revisions.show_lines(lines or [Line(self.tr("None is published yet"))])
        if bot.draft and bot.status in EDITABLE:
            until = self.tr("Until then, it runs as shown below.") * bool(bot.revisions)
            self.notice.show_text("muted", self.tr("The draft is not published"), until, "pencil")
        else:
            self.notice.hide()

    def _revision(self, bot: Bot, revision: Revision) -> Line:
        acts = [Act(self.tr("Show"), partial(self._open, revision), "eye")]
        if bot.status in EDITABLE and revision.definition != bot.definition:
            acts.insert(
                0, Act(self.tr("Make it the draft"), partial(self._go_back, revision), "undo-2")
            )
        name = self.tr("Revision {number}").format(number=revision.revision_number)
        return Line(name, display.day_and_time(revision.created_at_ms), acts)

    def _open(self, revision: Revision) -> None:
        def read() -> str:
            lines = self._job(revision.definition) + permissions(
                self._desk.store, revision.definition
            )
            return "\n\n".join(
                [revision.definition.display_name, *(f"{it.name}\n{it.hint}" for it in lines)]
            )

        self._desk.tasks.read(read, owner=self, done=lambda it: LongTextDialog(it, "", self).open())

    def _go_back(self, revision: Revision) -> None:
        save = partial(self._desk.bots.publishing.save_draft, self._id, revision.definition)
        confirm(
            self,
            self.tr("Make this revision the draft?"),
            self.tr("It takes the place of any draft that there is."),
            self.tr("Make It the Draft"),
            lambda: self._desk.do(save),
        )
