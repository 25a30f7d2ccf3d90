"""This module builds the screen of one bot, and that of a conversation of several."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QFont
from PySide6.QtWidgets import QDialog, QMenu, QStackedWidget, QWidget

from kxen_desktop.store.bots.conversation import Conversation
from kxen_desktop.store.bots.definition import EDITABLE, MOVES, Bot, Move
from kxen_desktop.ui.bots.builder import BuilderView
from kxen_desktop.ui.bots.desk import Desk
from kxen_desktop.ui.bots.editor import edit_bot
from kxen_desktop.ui.bots.overview import Overview
from kxen_desktop.ui.bots.routines import RoutinesTab
from kxen_desktop.ui.bots.run_view import open_run
from kxen_desktop.ui.bots.tabs import FilesTab, MemoryTab, RunsTab
from kxen_desktop.ui.bots.talk import TalkView, choose_members
from kxen_desktop.ui.bots.wording import bot_state, talk_state
from kxen_desktop.ui.display import translate
from kxen_desktop.ui.theme.tokens import HEADER_HEIGHT, PAGE_MARGIN, font
from kxen_desktop.ui.widgets.buttons import Button
from kxen_desktop.ui.widgets.dialogs import confirm, own_window
from kxen_desktop.ui.widgets.edit_dialog import EditDialog
from kxen_desktop.ui.widgets.fields import Segments
from kxen_desktop.ui.widgets.labels import ElidedLabel, Label
from kxen_desktop.ui.widgets.layouts import Item, Stretch, column, row, rule


class Detail(QWidget):
    closed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.back_button = Button(self.tr("All bots"), "arrow-left", "quiet", icon_only=True)
        self.title, self.state = (
            ElidedLabel(font=font(1.05, QFont.Weight.DemiBold)),
            Label(tone="muted"),
        )
        self.more_button = Button(self.tr("More"), "ellipsis", "quiet", icon_only=True)
        self.back_button.clicked.connect(self.closed)
        self.more_button.clicked.connect(self._offer)
        self.setFocusProxy(self.back_button)

    def lay_out(self, tools: list[QWidget], *body: Item) -> None:
        (bar := QWidget()).setMinimumHeight(HEADER_HEIGHT)
        pieces: tuple[Item, ...] = (
            self.back_button,
            self.title,
            self.state,
            Stretch,
            *tools,
            self.more_button,
        )
        row(*pieces, on=bar, gap=8, margins=(PAGE_MARGIN // 2, 4, PAGE_MARGIN, 4))
        column(bar, rule(), *body, on=self, gap=0)

    def offers(self) -> dict[str, Callable[[], object]]:
        raise NotImplementedError

    def _offer(self) -> None:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        for text, run in self.offers().items():
            menu.addAction(text, run)
        menu.popup(self.more_button.mapToGlobal(self.more_button.rect().bottomLeft()))


def open_builder(desk: Desk, bot_id: str, parent: QWidget) -> QDialog:
    view = BuilderView(desk, bot_id)
    dialog = own_window(parent, translate("Bots", "Design a bot"), view)
    view.setFocus()
    return dialog


class BotDetail(Detail):
    def __init__(self, desk: Desk, bot_id: str) -> None:
        super().__init__()
        self.bot: Bot | None = None
        self._desk, self._id = desk, bot_id
        talks = desk.bots.talks
        self.overview, self.runs = Overview(desk, bot_id), RunsTab(desk, bot_id)
        self.routines, self.memory, self.files = (
            RoutinesTab(desk, bot_id),
            MemoryTab(desk, bot_id),
            FilesTab(desk, bot_id),
        )
        self.chat = TalkView(
            desk,
            bot_id,
            partial(talks.with_bot, bot_id),
            partial(talks.own_of, bot_id),
            self.tr("Each message starts a run…"),
        )
        pages: dict[str, QWidget] = {
            self.tr("Overview"): self.overview,
            self.tr("Runs"): self.runs,
            self.tr("Routines"): self.routines,
            self.tr("Chat"): self.chat,
            self.tr("Memory"): self.memory,
            self.tr("Files"): self.files,
        }
        self.tabs, self._stack = Segments(self.tr("Bot"), *pages), QStackedWidget()
        for page in pages.values():
            self._stack.addWidget(page)
        self.edit_button = Button(self.tr("Edit"), "pencil", "quiet", icon_only=True)
        self.run_button = Button(self.tr("Run…"), "play", "primary")
        self.revive_button = Button("")
        tabs = row(Stretch, self.tabs, Stretch, margins=(0, 10, 0, 0))
        self.lay_out(
            [self.revive_button, self.run_button, self.edit_button], tabs, (self._stack, 1)
        )
        desk.follow(self, partial(desk.store.bots.find, bot_id), self._show)
        self.tabs.currentChanged.connect(self._stack.setCurrentIndex)
        self.edit_button.clicked.connect(
            lambda: edit_bot(desk, bot_id, self, lambda _: self.show_tab(self.overview))
        )
        self.run_button.clicked.connect(self._run)
        self.revive_button.clicked.connect(self._revive)
        for button in (self.revive_button, self.run_button):
            button.hide()

    def show_tab(self, tab: QWidget) -> None:
        self.tabs.setCurrentIndex(self._stack.indexOf(tab))

    def offers(self) -> dict[str, Callable[[], object]]:
        status, offers = self.bot.status if self.bot else "", dict[str, Callable[[], object]]()
        if status in EDITABLE:
            offers[self.tr("Talk It Over…")] = partial(open_builder, self._desk, self._id, self)
        moves: dict[Move, str] = {
            "paused": self.tr("Pause"),
            "archived": self.tr("Archive"),
            "trashed": self.tr("Move to Trash"),
        }
        allowed = {it: text for it, text in moves.items() if status in MOVES[it][1]}
        return offers | {text: partial(self._confirm, it, text) for it, text in allowed.items()}

    def _show(self, bot: Bot | None) -> None:
        if bot is None:
            self.closed.emit()
            return
        self.bot = bot
        self.title.setText(bot.name)
        self.state.setText(bot_state(bot))
        self.run_button.setVisible(bot.status == "active" and bool(bot.revisions))
        self.edit_button.setVisible(bot.status in EDITABLE)
        self.more_button.setVisible(bool(self.offers()))
        self.revive_button.setVisible(bot.status in ("paused", "archived", "trashed"))
        self.revive_button.set_face(
            self.tr("Resume") if bot.status == "paused" else self.tr("Restore")
        )

    def _confirm(self, move: Move, action: str) -> None:
        effect = self.tr(
            "Its open runs are cancelled, and its routines are paused. Nothing is erased."
        )
        confirm(
            self,
            self.title.text(),
            effect,
            action,
            lambda: self._desk.do(partial(self._desk.bots.move, self._id, move)),
        )

    def _revive(self) -> None:
        self._desk.do(partial(self._desk.bots.revive, self._id))

    def _run(self) -> None:
        def submit(dialog: EditDialog) -> None:
            start = partial(self._desk.bots.start, self._id, dialog.text())
            self._desk.submit(dialog, start, lambda it: open_run(self._desk, it, self))

        if self.bot:
            definition = self.bot.revisions[-1].definition
            note = definition.input_contract.description or self.tr("What should it do this time?")
            EditDialog(
                self.window(),
                self.bot.name,
                note[:500],
                definition.objective,
                self.tr("Run"),
                submit,
            ).open()


class GroupDetail(Detail):
    def __init__(self, desk: Desk, talk_id: str) -> None:
        super().__init__()
        self.talk: Conversation | None = None
        self._desk, self._id = desk, talk_id
        hint = self.tr("Name a bot with @, or write @everyone…")
        self.chat = TalkView(
            desk, talk_id, partial(desk.store.conversations.find, talk_id), lambda: talk_id, hint
        )
        self.lay_out([], (self.chat, 1))
        self.setFocusProxy(self.chat)
        desk.follow(self, self._read, self._show)

    def offers(self) -> dict[str, Callable[[], object]]:
        talks, do, talk = self._desk.bots.talks, self._desk.do, self.talk
        if talk is None or talk.status not in ("active", "paused"):
            return {}
        is_active = talk.status == "active"
        offers: dict[str, Callable[[], object]] = {
            self.tr("Pause") if is_active else self.tr("Resume"): partial(
                do, partial(talks.set_paused, talk.id, is_active)
            ),
            self.tr("Archive"): self._archive,
        }
        if talk.kind == "bot_group":
            offers[self.tr("Who Takes Part…")] = partial(
                choose_members, self._desk, talk, self, bool
            )
        return offers

    def _read(self) -> tuple[Conversation | None, str]:
        talk = self._desk.store.conversations.find(self._id)
        return talk, ", ".join(map(self._desk.store.name_of, talk.bots if talk else []))

    def _show(self, found: tuple[Conversation | None, str]) -> None:
        self.talk = talk = found[0]
        self.title.setText(found[1])
        self.state.setText(talk_state(talk) if talk else "")
        self.chat.bar.setVisible(talk is not None and talk.status == "active")
        self.more_button.setVisible(bool(self.offers()))

    def _archive(self) -> None:
        archive = partial(self._desk.do, partial(self._desk.bots.talks.archive, self._id))
        effect = self.tr("Its open runs are cancelled. It can still be read, but not continued.")
        confirm(self, self.tr("Archive this conversation?"), effect, self.tr("Archive"), archive)
