"""What goes on whether or not the page is open: the routines' clock, the count and the news."""

from PySide6.QtCore import QObject, QTimer, Signal

from kxen_desktop.engine.events import BotRunRested, BotSaid
from kxen_desktop.store.base.feed import Change
from kxen_desktop.store.base.ids import now_ms
from kxen_desktop.store.bots import BotsChanged
from kxen_desktop.ui.chat.live import LiveReplies
from kxen_desktop.ui.context import AppContext
from kxen_desktop.ui.tasks import CoalescedRead

_TICK_MS = 15_000


class BotWatch(QObject):
    counted = Signal(int)  # What waits for the user.
    news = Signal(str)

    def __init__(self, context: AppContext, parent: QObject) -> None:
        super().__init__(parent)
        self.replies = LiveReplies()
        self._context = context
        self._timer = QTimer(self, interval=_TICK_MS)
        self._timer.timeout.connect(self.tick)
        self._count = CoalescedRead(context.tasks, self, lambda: self._waiting, self._take)
        context.changed.connect(self._follow)

    def tick(self) -> None:
        def tick() -> bool:
            if has_bots := self._context.root.bots.has_data:
                self._context.engine.bots().tick(now_ms())
            return has_bots

        if self._context.is_open:
            self._context.tasks.save(
                tick, owner=self, done=lambda it: self._count.request() if it else None
            )

    def _waiting(self) -> tuple[int, bool]:
        bots = self._context.engine.bots()
        runs = bots.store.open_runs()
        count = sum(bots.waits_for_user(it) for it in runs) + bool(bots.routines.unconfirmed())
        return count, bool(bots.store.routines.all())

    def _take(self, result: tuple[int, bool]) -> None:
        """With no routine, the timer rests."""
        self.counted.emit(result[0])
        if result[1] and not self._timer.isActive():
            self._timer.start()

    def _follow(self, change: Change) -> None:
        if isinstance(change, BotSaid):
            self.replies.take(change.id, change.change)
        elif isinstance(change, BotsChanged) and self._context.is_open:
            self._count.request()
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
