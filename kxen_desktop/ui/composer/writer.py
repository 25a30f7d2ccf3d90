"""This module joins the parts of a message: the Composer, its draft, attachments and model."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QMimeData, QObject, QTimer, Signal
from PySide6.QtWidgets import QWidget

from kxen_desktop.disk.paths import display_path
from kxen_desktop.engine.models.choice import ModelMenu
from kxen_desktop.engine.workspace.mcp_library import OfferedResource
from kxen_desktop.store.base.feed import Change
from kxen_desktop.store.base.ids import now_ms
from kxen_desktop.store.base.records import ModelRef
from kxen_desktop.store.base.text import well_formed
from kxen_desktop.store.hosting.agents import agent_in
from kxen_desktop.store.knowledge.concepts import Scope
from kxen_desktop.store.sessions.events import SessionRepaired
from kxen_desktop.store.sessions.prompt import COMPACT_COMMAND, Prompt
from kxen_desktop.store.sessions.records import SessionMeta
from kxen_desktop.store.settings.config import CHAT_ROLE
from kxen_desktop.ui.chat.models import ConnectedModels
from kxen_desktop.ui.composer.attacher import Attacher
from kxen_desktop.ui.composer.commands import SlashCommands
from kxen_desktop.ui.composer.composer import Composer
from kxen_desktop.ui.composer.context_meter import ContextMeter
from kxen_desktop.ui.composer.drafts import Draft, DraftKeeper
from kxen_desktop.ui.composer.history import PromptHistory
from kxen_desktop.ui.composer.mentions import MentionList
from kxen_desktop.ui.composer.model_picker import ModelPicker
from kxen_desktop.ui.composer.suggestions import SuggestionBar
from kxen_desktop.ui.context import AppContext
from kxen_desktop.ui.hosting.options import AgentOptions
from kxen_desktop.ui.settings.options import SessionOptionsDialog
from kxen_desktop.ui.tools.mode import ModeButton, mode_named
from kxen_desktop.ui.widgets.dialogs import confirm
from kxen_desktop.ui.widgets.file_dialogs import choose_files


class Writer(QObject):
    acting = Signal()  # The user tries something new, so an earlier failure is past.
    sending = Signal()
    failed = Signal(str, object)
    connect_requested = Signal()
    agents_requested = Signal()

    def __init__(self, context: AppContext, models: ConnectedModels, page: QWidget) -> None:
        super().__init__(page)
        self._context = context
        self._models = models
        self._page = page
        self._session_id = ""
        self._meta: SessionMeta | None = None
        self._send_when_attached = False
        # Sent at that time, but not confirmed.
        self._in_doubt = context.lasting("sent", dict[str, tuple[Draft, int]]())

        self.drafts = DraftKeeper(context, self)
        self.mode = ModeButton(context)
        self.agent_options = AgentOptions(context)
        self.meter = ContextMeter(context)
        self.suggestions, self.commands = SuggestionBar(context), SlashCommands(context, self)
        self.composer = Composer((self.mode, self.agent_options, self.meter), self.suggestions)
        self.history = PromptHistory(context, self.composer.edit)
        self.mentions = MentionList(context, self.commands, self.composer.edit, page)
        self._attacher = Attacher(context, self.drafts, self)
        self._attacher.needs_approval.connect(self._ask_about_secrets)

        composer = self.composer
        composer.send_requested.connect(self._send)
        composer.stop_requested.connect(lambda: context.driver.stop(self._session_id))
        composer.edited.connect(self._note_typing)
        composer.edit.attachable_inserted.connect(self.attach_data)
        composer.chips.removed.connect(lambda it: self._attacher.detach(self._session_id, it))
        composer.attach_button.clicked.connect(self.choose_attachments)
        composer.model_button.clicked.connect(self.pick_model)
        self.history.failed.connect(self.failed)
        composer.edited.connect(self._keep_arrows_for_history)
        self.mentions.command_chosen.connect(self._send)
        self.mentions.chosen.connect(self._attach_mentioned)
        self.mentions.note_chosen.connect(self._save_note)
        self.suggestions.chosen.connect(self._attach_suggested)
        self.meter.compact_requested.connect(self.compact)
        self.agent_options.failed.connect(self.failed)
        self.agent_options.changed.connect(self._show_agent)
        self.drafts.replaced.connect(self._show_draft)
        self.drafts.failed.connect(self.failed)
        self._attacher.refused.connect(self.failed)
        self._attacher.finished.connect(self._send_if_awaited)
        models.changed.connect(self._show_model)
        context.changed.connect(self._follow)

    @property
    def model(self) -> ModelRef | None:
        menu = self._models.menu
        return (self._meta.model if self._meta else None) or (menu.default if menu else None)

    def show_session(self, session_id: str, meta: SessionMeta | None) -> None:
        self._meta = meta
        self.mentions.set_folder(Path(display_path(meta.directory)) if meta else None)
        self.commands.set_directory(meta.directory if meta else None)
        self.composer.attach_button.setEnabled(meta is not None)
        if session_id != self._session_id:
            self.drafts.flush()
            self._session_id, self._send_when_attached = session_id, False
            self.composer.edit.document().clearUndoRedoStacks()
            self.mode.show_session(session_id)
            self.history.show_session(session_id)
            self._show_draft(session_id)
        self.agent_options.show_session(meta)
        self._show_model()

    @property
    def is_sending(self) -> bool:
        return any(map(self._context.driver.is_running, self._in_doubt))

    def compact(self) -> None:
        self.acting.emit()
        self._context.driver.submit(self._session_id, lambda: Prompt(COMPACT_COMMAND))
        self.sending.emit()

    def choose_attachments(self) -> None:
        if self._meta:
            start = Path(display_path(self._meta.directory))
            choose_files(self._page, self.tr("Attach files"), start, self._attach_paths)

    def attach_data(self, data: QMimeData) -> None:
        if self._meta:
            self.acting.emit()
            self._attacher.attach_data(self._meta, data)

    def step_mode(self) -> None:
        """A hosted agent's next mode may be one that never asks, so its list opens instead."""
        if self.agent_options.agent:
            self.agent_options.mode_button.click()
        else:
            self.mode.step()

    def pick_mode(self, name: str) -> None:
        if self.agent_options.agent:
            self.agent_options.mode_button.click()
        elif mode := mode_named(name):
            self.mode.choose(mode)
        else:
            self.mode.click()

    def pick_model(self) -> None:
        self.pick_model_like("")

    def pick_model_like(self, name: str) -> None:
        if len(named := [it for it in self._models.all if it.model == name]) == 1:
            self.use_model(named[0])
            return
        menu = self._models.menu
        if menu is None or not self._models.all:
            self.connect_requested.emit()
            return
        menu = ModelMenu(self._models.default, self._models.all)
        picker = ModelPicker(
            menu, self.model, self._context.engine.models.provider_name, self._page
        )
        picker.chosen.connect(self.use_model)
        picker.default_chosen.connect(self._make_default)
        picker.connect_requested.connect(self.connect_requested)
        picker.agents_requested.connect(self.agents_requested)
        picker.options_requested.connect(self.edit_options)
        picker.open_above(self.composer.model_button)
        picker.filter.setText(name)

    def edit_options(self) -> None:
        SessionOptionsDialog(self._context, self._session_id, self._page).open()

    def use_model(self, model: ModelRef) -> None:
        if self._meta:
            choose = self._context.edits.sessions.choose_model
            self._context.tasks.save(partial(choose, self._meta.id, model))
            self.composer.setFocus()

    def _make_default(self, model: ModelRef) -> None:
        edits, save = self._context.edits, self._context.tasks.save
        if not agent_in(model):
            save(partial(edits.settings.assign_role, CHAT_ROLE, model))
        save(partial(edits.hosting.choose_default, agent_in(model)))

    def _show_agent(self) -> None:
        options = self.agent_options
        self.mode.setVisible(not options.agent)
        self.commands.of_agent = options.place.commands if options.agent else None
        self.meter.measure(self._session_id)

    def _attach_paths(self, paths: list[Path]) -> None:
        if self._meta:
            self.acting.emit()
            self._attacher.attach_paths(self._meta, paths)

    def _ask_about_secrets(self, session_id: str, paths: list[Path]) -> None:
        if (session := self._meta) and session.id == session_id:
            names = ", ".join(well_formed(it.name) for it in paths)
            confirm(
                self._page,
                self.tr("Attach {files}?").format(files=names),
                self.tr(
                    "Such a file usually holds secrets. All of it would go to the model's "
                    "provider, and stay in this session."
                ),
                self.tr("Attach"),
                lambda: self._attacher.attach_approved(session, paths),
            )

    def _attach_mentioned(self, target: Path | str | OfferedResource, mention: str) -> None:
        session_id = self._session_id

        def take_back() -> None:  # Or it would look attached.
            self.drafts.take_out(session_id, Draft(mention))

        if self._meta:
            self.acting.emit()
            if isinstance(target, str):
                self._attacher.attach_page(session_id, target, take_back)
            elif isinstance(target, OfferedResource):
                self._attacher.attach_resource(session_id, target, take_back)
            else:
                self._attacher.attach_paths(self._meta, [target], take_back)

    def _attach_suggested(self, path: str) -> None:
        if self._meta:
            self._attach_paths([Path(display_path(self._meta.directory)) / path])
            self.composer.setFocus()

    def _note_typing(self, text: str) -> None:
        self.drafts.typed(self._session_id, text)
        self.suggestions.show_draft(self._meta, self.drafts.draft(self._session_id), was_typed=True)

    def _save_note(self, scope: Scope, typed: str) -> None:
        take_out = partial(self.drafts.take_out, self._session_id, Draft(typed))
        self.commands.save_note(scope, typed, take_out)

    def _send(self) -> None:
        session_id = self._session_id
        if self.commands.is_busy or self.mentions.take_note():
            return
        text = self.drafts.draft(session_id).text

        def send() -> None:
            if (self._session_id, self.drafts.draft(session_id).text) == (session_id, text):
                self._send_message()

        def taken() -> None:
            self.acting.emit()
            self.drafts.take_out(session_id, Draft(text))

        self.commands.sort_out(
            text.lstrip("\n"), send, taken, partial(self.failed.emit, session_id)
        )

    def _keep_arrows_for_history(self) -> None:
        if self.history.is_showing:
            QTimer.singleShot(0, self.mentions, self.mentions.dismiss)

    def _send_message(self) -> None:
        session_id = self._session_id
        if not self._attacher.is_busy(session_id):
            called_for = self.commands.server_prompt(self.drafts.draft(session_id).text)
            self._attacher.attach_prompt(session_id, called_for)
        if self._attacher.is_busy(session_id):
            self._send_when_attached = True
            return
        draft = self.drafts.draft(session_id)
        if draft.text.strip() == COMPACT_COMMAND:
            draft = Draft(draft.text)  # The attachments wait for a real message.
        # The first line keeps its indent: it may be code.
        text = draft.text.lstrip("\n").rstrip()
        prompt = partial(
            self._context.engine.attachments.prompt, session_id, text, list(draft.attachments)
        )
        self.acting.emit()
        self._in_doubt[session_id] = draft, now_ms()
        self._context.driver.submit(
            session_id,
            prompt,
            saved=lambda: self._take_out(session_id, draft),
            afterwards=self.composer.is_for_afterwards,
        )
        self.sending.emit()

    def _take_out(self, session_id: str, draft: Draft) -> None:
        self._in_doubt.pop(session_id, None)
        self.drafts.take_out(session_id, draft)

    def _follow(self, change: Change) -> None:
        """A repair finishes the write that failed, and then the text leaves the box."""
        if isinstance(change, SessionRepaired) and change.session_id in self._in_doubt:
            session_id, (draft, when) = change.session_id, self._in_doubt.pop(change.session_id)

            def take_out(sent: list[Prompt]) -> None:
                if any(it.text.strip() == draft.text.strip() for it in sent):
                    self.drafts.take_out(session_id, draft)

            read = partial(self._context.root.drafts.sent_since, session_id, when)
            self._context.tasks.read(read, owner=self, done=take_out)

    def _send_if_awaited(self, session_id: str, complete: bool) -> None:
        if session_id == self._session_id and self._send_when_attached:
            self._send_when_attached = False
            if complete:  # Or the message would leave without what the user meant it to have.
                self._send_message()

    def _show_draft(self, session_id: str) -> None:
        if session_id == self._session_id:
            draft = self.drafts.draft(session_id) if session_id else Draft()
            self.composer.show_draft(draft)
            self.suggestions.show_draft(self._meta, draft, was_typed=False)

    def _show_model(self) -> None:
        model = self.model
        offer = self.tr("Choose a model") if self._models.all else self.tr("Connect a model")
        self.composer.set_model_name(model.model if model else offer)
        self.meter.measure(self._session_id)
