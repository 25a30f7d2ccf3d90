"""This module lets the user design a bot by talking about it."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QFont, QHideEvent
from PySide6.QtWidgets import QWidget

from kxen_desktop.cancel import CancelToken
from kxen_desktop.engine.bots.designing import remarks_of, say_to_builder
from kxen_desktop.engine.events import BotSaid
from kxen_desktop.store.base.feed import Change
from kxen_desktop.store.bots.definition import Bot, BotDefinition
from kxen_desktop.store.sessions.records import Message
from kxen_desktop.ui import display
from kxen_desktop.ui.bots.desk import Desk
from kxen_desktop.ui.chat.live import LiveReply
from kxen_desktop.ui.theme.tokens import font, small_font
from kxen_desktop.ui.transcript.side_transcript import SideTranscript
from kxen_desktop.ui.widgets.buttons import Button
from kxen_desktop.ui.widgets.labels import ElidedLabel, Label
from kxen_desktop.ui.widgets.layouts import column, row, rule
from kxen_desktop.ui.widgets.message_bar import MessageBar
from kxen_desktop.ui.widgets.notice import Notice


class BuilderView(QWidget):
    """A bot that is not there yet is made with the first message."""

    def __init__(self, desk: Desk, bot_id: str) -> None:
        super().__init__()
        self._desk, self._id, self._publishing = desk, bot_id, desk.bots.publishing
        self._cancel: CancelToken | None = None
        self._new_name = self.tr("New bot")
        self.title = ElidedLabel(self._new_name, font=font(1.1, QFont.Weight.DemiBold))
        self.about = ElidedLabel(tone="muted", font=small_font())
        self.stop_button, self.notice = Button(self.tr("Stop"), "square"), Notice()
        self.transcript = SideTranscript(desk.tasks, self._remarks, self._live)
        self._guide = Label(
            self.tr(
                "Describe a job that comes back: what the bot should read, what it should hand "
                "back, and how you would tell that it did well. "
                "You can change the draft afterwards."
            ),
            "muted",
            wrap=True,
        )
        self._guide.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._guide.setMargin(60)
        self._guide.hide()
        example = self.tr("Say what it should do, such as: review yesterday's commits")
        self.bar = MessageBar(desk.context, f"builder:{bot_id}", example, self._save)
        column(
            row(
                (column(self.title, self.about, gap=2), 1),
                self.stop_button,
                margins=(20, 12, 20, 10),
            ),
            rule(),
            (self.transcript, 1),
            (self._guide, 1),
            column(self.notice, self.bar, gap=8, margins=(20, 4, 20, 16)),
            on=self,
            gap=0,
        )
        self.stop_button.hide()
        self.setFocusProxy(self.bar)
        desk.follow(self, partial(desk.store.bots.find, bot_id), self._show)
        self.bar.sent.connect(self._ask)
        self.stop_button.clicked.connect(self._stop)
        desk.context.changed.connect(self._follow)
        desk.context.closing.connect(self._stop)

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous():
            self._stop()

    def _remarks(self) -> list[Message]:
        builder = self._publishing.builder_of(self._id)
        return remarks_of(builder) if builder else []

    def _live(self) -> LiveReply | None:
        return self._desk.replies.get(self._id) if self._cancel else None

    def _show(self, bot: Bot | None) -> None:
        usual = self.tr("A model writes the draft. Nothing runs until you test it.")
        self.title.setText(bot.definition.display_name if bot else self._new_name)
        self.about.setText(display.one_line(bot.definition.objective if bot else "") or usual)
        self._guide.setVisible(bot is None)
        self.transcript.setVisible(bot is not None)
        self.transcript.refresh()

    def _save(self, text: str) -> None:
        if not self._desk.store.bots[self._id].read().status:
            self._publishing.save_draft(self._id, BotDefinition(display_name=self._new_name))
        say_to_builder(self._publishing, self._id, text)

    def _ask(self) -> None:
        cancel = self._cancel = CancelToken()
        bots, bot_id = self._desk.context.engine.bots(), self._id

        def ended(result: object) -> None:
            self._cancel = None
            self._desk.replies.pop(bot_id, None)
            self._set_busy(False)
            self.transcript.refresh()
            if isinstance(result, Exception):
                self.notice.show_text("danger", self.tr("The reply failed"), str(result))

        self.notice.hide()
        self._set_busy(True)
        self._desk.tasks.run(
            lambda: bots.ask_builder(bot_id, cancel),
            owner=self,
            done=ended,
            failed=ended,
        )

    def _set_busy(self, busy: bool) -> None:
        self.stop_button.setVisible(busy)
        self.bar.send_button.setEnabled(not busy)

    def _stop(self) -> None:
        if self._cancel:
            self._cancel.cancel()

    def _follow(self, change: Change) -> None:
        if isinstance(change, BotSaid) and change.id == self._id and self._desk.context.is_open:
            self.transcript.refresh_soon()
