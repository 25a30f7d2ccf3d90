"""The open session: its transcript, any trouble with it, and the Composer."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QStackedWidget, QWidget

from kxen_desktop.disk.errors import KxenError
from kxen_desktop.store.errors import Damaged
from kxen_desktop.store.records import ModelRef
from kxen_desktop.store.sessions.records import SessionMeta
from kxen_desktop.store.settings.config import CHAT_ROLE
from kxen_desktop.store.workspaces import display_name
from kxen_desktop.ui.chat.composer import Composer
from kxen_desktop.ui.chat.drafts import DraftKeeper
from kxen_desktop.ui.chat.header import ChatHeader
from kxen_desktop.ui.chat.model_picker import ModelPicker
from kxen_desktop.ui.chat.models import ConnectedModels
from kxen_desktop.ui.chat.placeholder import Placeholder
from kxen_desktop.ui.chat.runs import Runs
from kxen_desktop.ui.context import AppContext
from kxen_desktop.ui.transcript.message_widget import MessageAction
from kxen_desktop.ui.transcript.model import TranscriptModel
from kxen_desktop.ui.transcript.picture_dialog import PictureDialog
from kxen_desktop.ui.transcript.view import TranscriptView
from kxen_desktop.ui.widgets.layouts import centred, column, rule
from kxen_desktop.ui.widgets.notice import Notice


class ChatPage(QWidget):
    connect_requested = Signal()
    state_changed = Signal()

    def __init__(self, context: AppContext, runs: Runs, models: ConnectedModels) -> None:
        super().__init__()
        self.session_id = ""
        self.meta: SessionMeta | None = None  # None while the session is damaged.
        self.messages: TranscriptModel | None = None
        self.drafts = DraftKeeper(context, self)
        self._context = context
        self._runs = runs
        self._models = models
        self._failures: dict[str, Exception] = {}

        self.header = ChatHeader(context)
        self.transcript = TranscriptView()
        self.placeholder = Placeholder()
        self._body = QStackedWidget()
        self._body.addWidget(self.placeholder)
        self._body.addWidget(self.transcript)
        self.notice = Notice()
        self.composer = Composer()
        below = centred(column(self.notice, self.composer, gap=8, margins=(0, 4, 0, 18)))
        column(self.header, rule(), (self._body, 1), below, on=self, gap=0)

        self.composer.send_requested.connect(self._send)
        self.composer.stop_requested.connect(self.stop)
        self.composer.edited.connect(self._typed)
        self.composer.paged.connect(self._page)
        self.composer.model_button.clicked.connect(self.pick_model)
        self.placeholder.connect_button.clicked.connect(self.connect_requested)
        self.transcript.acted.connect(self._act)
        self.transcript.picture_opened.connect(self._open_picture)
        self.drafts.replaced.connect(self._show_draft)
        self.drafts.failed.connect(self._note_failure)
        runs.failed.connect(self._note_failure)
        runs.running_changed.connect(self._update)
        models.changed.connect(self._update)

    @property
    def is_running(self) -> bool:
        return self._runs.is_running(self.session_id)

    @property
    def can_retry(self) -> bool:
        if self.messages is None or self.messages.trouble or self.is_running:
            return False
        last = self.messages.entry(self.messages.rowCount() - 1)
        return last is not None and last.awaits_reply

    @property
    def model(self) -> ModelRef | None:
        menu = self._models.menu
        return (self.meta.model if self.meta else None) or (menu.default if menu else None)

    def show_session(self, session_id: str, meta: SessionMeta | None) -> None:
        self.meta = meta
        if session_id != self.session_id:
            self.drafts.flush()
            self.session_id = session_id
            previous = self.messages
            self.messages = TranscriptModel(self._context, self._runs, session_id, self)
            self.messages.refreshed.connect(self._update)
            self.transcript.set_model(self.messages)
            if previous is not None:
                previous.deleteLater()
            self._show_draft(session_id)
        self.header.show_session(session_id, meta)
        self._update()

    def stop(self) -> None:
        self._runs.stop(self.session_id)

    def retry(self) -> None:
        if self.can_retry:
            self._failures.pop(self.session_id, None)
            self._runs.retry(self.session_id)
            self.transcript.scroll_to_end()

    def pick_model(self) -> None:
        menu = self._models.menu
        if menu is None or not menu.models:
            self.connect_requested.emit()
            return
        picker = ModelPicker(menu, self.model, self._context.engine.models.provider_name, self)
        picker.chosen.connect(self.use_model)
        picker.default_chosen.connect(self._make_default)
        picker.connect_requested.connect(self.connect_requested)
        picker.open_above(self.composer.model_button)

    def use_model(self, model: ModelRef) -> None:
        if self.meta:
            self._context.tasks.save(
                partial(self._context.root.sessions.set_model, self.meta.id, model)
            )
        self.composer.setFocus()

    def _make_default(self, model: ModelRef) -> None:
        self._context.tasks.save(partial(self._context.root.settings.set_role, CHAT_ROLE, model))

    def _send(self) -> None:
        session_id, typed = self.session_id, self.composer.edit.text()
        self._failures.pop(session_id, None)
        # The first line keeps its indent: it may be code.
        text = typed.lstrip("\n").rstrip()
        self._runs.send(session_id, text, saved=lambda: self.drafts.sent(session_id, typed))
        self.transcript.scroll_to_end()

    def _typed(self, text: str) -> None:
        self.drafts.typed(self.session_id, text)

    def _show_draft(self, session_id: str) -> None:
        if session_id == self.session_id:
            self.composer.set_text(self.drafts.text(session_id))

    def _page(self, direction: int) -> None:
        self.transcript.scroll_by(direction * self.transcript.verticalScrollBar().pageStep())

    def _act(self, row: int, action: MessageAction) -> None:
        if action is MessageAction.RETRY:
            self.retry()
            self.composer.setFocus()
        elif action is MessageAction.CONNECT:
            self.connect_requested.emit()
        elif self.messages:
            self.transcript.hold_still()
            self.messages.show_more(row)

    def _open_picture(self, data: str) -> None:
        PictureDialog(self._context.tasks, data, self).open()

    def _note_failure(self, session_id: str, error: Exception) -> None:
        if not isinstance(error, KxenError):
            return  # It has its dialog.
        self._failures[session_id] = error
        if session_id != self.session_id:
            self._context.tasks.report(error)
        elif self.messages:
            self.messages.refresh()

    def _update(self) -> None:
        messages = self.messages
        if messages is None:
            return
        model, menu = self.model, self._models.menu
        offer = self.tr("Choose a model") if menu and menu.models else self.tr("Connect a model")
        self.composer.set_model_name(model.model if model else offer)
        self.composer.set_state(running=self.is_running, blocked=messages.trouble is not None)
        self.transcript.allow_retry(self.can_retry)

        if not messages.loaded:
            self.placeholder.show_loading()
        elif messages.trouble or self.meta is None:
            self.placeholder.show_unreadable()
        else:
            needs_model = menu is not None and model is None
            self.placeholder.show_empty(display_name(self.meta.directory), needs_model=needs_model)
        self._body.setCurrentWidget(self.transcript if messages.rowCount() else self.placeholder)
        self._show_trouble(messages.trouble)
        self.state_changed.emit()

    def _show_trouble(self, trouble: KxenError | None) -> None:
        if isinstance(trouble, Damaged):
            headline = self.tr("This session is damaged, so it is read-only")
            self.notice.show_text("warning", headline, str(trouble))
        elif trouble:
            headline = self.tr("Nothing more can be sent in this session for now")
            self.notice.show_text("danger", headline, str(trouble))
        elif failure := self._failures.get(self.session_id):
            self.notice.show_text("danger", self.tr("Not saved"), str(failure))
        else:
            self.notice.hide()
