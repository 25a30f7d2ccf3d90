"""The Bots page shows what waits for the user, the bots, and their conversations."""

from functools import partial

from PySide6.QtWidgets import QStackedWidget, QWidget

from kxen_desktop.frozen import frozen
from kxen_desktop.store.base.ids import new_id
from kxen_desktop.store.bots.definition import EDITABLE, Bot
from kxen_desktop.store.bots.values import in_words
from kxen_desktop.ui import display
from kxen_desktop.ui.bots.desk import Desk
from kxen_desktop.ui.bots.detail import BotDetail, Detail, GroupDetail, open_builder
from kxen_desktop.ui.bots.editor import edit_bot
from kxen_desktop.ui.bots.tabs import run_line
from kxen_desktop.ui.bots.talk import choose_members
from kxen_desktop.ui.bots.wording import DOT, bot_state, talk_state
from kxen_desktop.ui.chat.live import LiveReplies
from kxen_desktop.ui.context import AppContext
from kxen_desktop.ui.transcript.gist import gist
from kxen_desktop.ui.widgets.buttons import Button
from kxen_desktop.ui.widgets.cards import Act, ActionCard, Line, titled
from kxen_desktop.ui.widgets.layouts import column
from kxen_desktop.ui.widgets.notice import Notice
from kxen_desktop.ui.widgets.page import lay_out_page, scrolling
from kxen_desktop.ui.window.export import Exporter

_MOST_WAITING = 20


@frozen
class _BotListing:
    waiting: list[Line]
    bots: list[Line]
    talks: list[Line]
    put_away: list[Line]
    unconfirmed: dict[str, str]  # Routines, with their names.
    active: int


class BotsPage(QStackedWidget):
    def __init__(self, context: AppContext, exporter: Exporter, replies: LiveReplies) -> None:
        super().__init__()
        self.setAccessibleName(self.tr("Bots"))
        self.detail: Detail | None = None
        self._desk = desk = Desk(context, exporter, replies)
        self._unconfirmed: list[str] = []
        self.describe_button = Button(self.tr("Describe One…"), "message-circle")
        self.new_button = Button(self.tr("New…"), "plus", "primary")
        self.group_button = Button(self.tr("New conversation…"), "plus", "quiet", icon_only=True)
        self.notice, self.confirm_button = Notice(), Button(self.tr("Let Them Run"))
        self.notice.add_buttons(self.confirm_button)
        self.waiting, self.bots, self.talks, self.put_away = (ActionCard() for _ in range(4))
        self.bots.show_lines([Line(self.tr("Loading…"))])
        self._sections = {it: QWidget() for it in (self.waiting, self.talks, self.put_away)}
        for card, title, tools in (
            (self.waiting, self.tr("Waiting for you"), ()),
            (self.talks, self.tr("Conversations"), (self.group_button,)),
            (self.put_away, self.tr("Archived and trashed"), ()),
        ):
            column(titled(title, "", card, tools=tools), on=self._sections[card])
            self._sections[card].hide()
        first, *rest = self._sections.values()
        body = scrolling(
            column(self.notice, first, titled(self.tr("Your bots"), "", self.bots), *rest)
        )
        self._list = QWidget()
        lay_out_page(self._list, self.tr("Bots"), [self.describe_button, self.new_button], body)
        self.addWidget(self._list)
        self.setFocusProxy(self.new_button)
        desk.follow(self._list, self._read, self._show)
        self.new_button.clicked.connect(lambda: edit_bot(desk, None, self, self.open_bot))
        self.describe_button.clicked.connect(self._describe)
        self.group_button.clicked.connect(lambda: choose_members(desk, None, self, self.open_talk))
        self.confirm_button.clicked.connect(
            lambda: desk.do(partial(desk.bots.confirm_routines, self._unconfirmed))
        )

    def open_bot(self, bot_id: str) -> None:
        self._open(BotDetail(self._desk, bot_id))

    def open_talk(self, talk_id: str) -> None:
        self._open(GroupDetail(self._desk, talk_id))

    def _open(self, detail: Detail | None) -> None:
        if self.detail:
            self.removeWidget(self.detail)
            self.detail.deleteLater()
        self.detail = detail
        if detail:
            self.addWidget(detail)
            detail.closed.connect(lambda: self._open(None))
        self.setCurrentWidget(detail or self._list)
        self.setFocusProxy(detail or self.new_button)
        self.setFocus()

    def _describe(self) -> None:
        # An id that made no bot is used again, since unsent text is kept under it.
        unused = self._desk.context.lasting("unused_bot_ids", list[str]())
        bot_id = unused.pop() if unused else new_id("bot")
        open_builder(self._desk, bot_id, self).finished.connect(
            lambda: self._desk.tasks.save(
                partial(self._desk.store.bots.find, bot_id),
                owner=self,
                done=lambda bot: self.open_bot(bot_id) if bot else unused.append(bot_id),
            )
        )

    def _read(self) -> _BotListing:
        desk, store = self._desk, self._desk.store
        bots, runs = (
            store.bots.all(),
            [it for it in store.open_runs() if desk.bots.waits_for_user(it)],
        )
        talks = []
        for talk in sorted(store.conversations.all(), key=lambda it: -it.updated_at_ms):
            if talk.kind != "human_bot" or talk != desk.bots.talks.with_bot(
                next(iter(talk.bots), "")
            ):
                last = next(reversed(talk.messages.values()), None)
                about = [
                    talk_state(talk),
                    gist(in_words(last.parts), 80) if last else "",
                ]
                show = Act(self.tr("Open"), partial(self.open_talk, talk.id), "chevron-right")
                talks.append(
                    Line(
                        ", ".join(map(store.name_of, talk.bots)),
                        DOT.join(filter(None, about)),
                        [show],
                    )
                )
        return _BotListing(
            [
                run_line(desk, it, self, store.name_of(it.spec.bot_id))
                for it in runs[:_MOST_WAITING]
            ],
            [self._line(it) for it in bots if it.status in (*EDITABLE, "blocked")],
            talks,
            [self._line(it) for it in bots if it.status in ("archived", "trashed")],
            {it: store.routines.get(it).plan.name for it in desk.bots.routines.unconfirmed()},
            sum(it.status == "active" for it in bots),
        )

    def _line(self, bot: Bot) -> Line:
        about = DOT.join(
            filter(None, (bot_state(bot), display.one_line(bot.definition.objective, 120)))
        )
        name = self.tr("Open {bot}").format(bot=bot.name)
        return Line(bot.name, about, [Act(name, partial(self.open_bot, bot.id), "chevron-right")])

    def _show(self, listing: _BotListing) -> None:
        none = Line(
            self.tr("No bots yet"),
            self.tr(
                "A bot is a saved agent for work that comes back, such as reviewing yesterday's "
                "commits every morning. It can do only what you grant it."
            ),
        )
        no_talks = [
            Line(self.tr("None"), self.tr("Up to six bots can work something out together."))
        ]
        self.bots.show_lines(listing.bots or [none])
        self.waiting.show_lines(listing.waiting)
        self.talks.show_lines(listing.talks or no_talks * (listing.active > 1))
        self.put_away.show_lines(listing.put_away)
        for card, section in self._sections.items():
            section.setVisible(bool(card.lines))
        self._unconfirmed = list(listing.unconfirmed)
        self.notice.hide()
        if listing.unconfirmed:
            names = display.one_line(", ".join(listing.unconfirmed.values()))
            self.notice.show_text(
                "warning",
                self.tr("Routines that were made elsewhere wait for your yes"),
                self.tr("{names}. Each run is paid for.").format(names=names),
            )
