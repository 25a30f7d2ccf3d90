"""The bots' live replies and their news are followed whether or not the page is open."""

from PySide6.QtCore import QObject, Signal

from kxen_desktop.engine.events import BotRunRested, BotSaid
from kxen_desktop.store.base.feed import Change
from kxen_desktop.ui.chat.live import LiveReplies
from kxen_desktop.ui.context import AppContext


class BotWatch(QObject):
    news = Signal(str)

    def __init__(self, context: AppContext, parent: QObject) -> None:
        super().__init__(parent)
        self.replies = context.lasting("bots", LiveReplies())
        self._context = context
        context.changed.connect(self._follow)

    def _follow(self, change: Change) -> None:
        if isinstance(change, BotSaid):
            self.replies.take(change.id, change.change)
        elif isinstance(change, BotRunRested):
            self.replies.pop(change.run_id, None)
            text = {
                "completed": self.tr("{bot} has finished a run"),
                "failed": self.tr("A run of {bot} has failed"),
                "blocked": self.tr("A run of {bot} is blocked"),
                "approval_required": self.tr("{bot} waits for your approval"),
                "input_required": self.tr("{bot} has a question for you"),
            }.get(change.status)
            if text and self._context.is_open:
                self.news.emit(text.format(bot=change.bot_name))
