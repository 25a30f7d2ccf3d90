"""This module holds the commands that act on the open session. It says when each can be used."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject

from kxen_desktop.store.sessions.records import SessionMeta
from kxen_desktop.ui import display
from kxen_desktop.ui.changes.actions import FileActions
from kxen_desktop.ui.chat.page import ChatPage
from kxen_desktop.ui.deletion.bin import SessionBin
from kxen_desktop.ui.knowledge.learning import Learning
from kxen_desktop.ui.sessions.editor import SessionEditor
from kxen_desktop.ui.window.actions import Actions
from kxen_desktop.ui.window.export import Exporter
from kxen_desktop.ui.window.slash import built_in_commands


class SessionCommands(QObject):
    def __init__(
        self,
        actions: Actions,
        chat: ChatPage,
        editor: SessionEditor,
        exporter: Exporter,
        session_bin: SessionBin,
        files: FileActions,
        learning: Learning,
    ) -> None:
        super().__init__(chat)
        self._actions = actions
        self._chat, self._editor = chat, editor
        self._bin = session_bin
        self._learning = learning
        for action, handler in (
            (actions.stop, chat.stop),
            (actions.allow, chat.approval.allow_button.click),
            (actions.deny, chat.approval.deny),
            (actions.undo_rewind, self._with_meta(lambda it: files.choose_undo(it.id))),
            (actions.new_worktree, self._with_meta(lambda it: files.start_in_worktree(it.id))),
            (actions.find_here, chat.find_bar.open),
            (actions.retry, chat.retry),
            (actions.choose_model, chat.writer.pick_model),
            (actions.next_mode, chat.writer.step_mode),
            (actions.rewind, chat.writer.history.rewind_latest),
            (actions.options, chat.writer.edit_options),
            (actions.trust, chat.header.trust_mark.click),
            (actions.attach, chat.writer.choose_attachments),
            (actions.compact, chat.writer.compact),
            (actions.pin, self._with_meta(editor.toggle_pin)),
            (actions.move_up, self._with_meta(partial(editor.move_by, step=-1))),
            (actions.move_down, self._with_meta(partial(editor.move_by, step=1))),
            (actions.export, self._with_meta(exporter.to_file)),
            (actions.copy_markdown, self._with_meta(exporter.to_clipboard)),
            (actions.delete, self._delete),
            (actions.distil, self._with_meta(lambda it: learning.distil(it.id))),
            (actions.distil_and_delete, self._with_meta(self._distil_and_delete)),
        ):
            action.triggered.connect(handler)
        chat.composer.edit.addAction(actions.next_mode)
        actions.typed = chat.writer.commands.built_in = built_in_commands(actions, chat.writer)
        chat.writer.history.rewind_requested.connect(files.rewind)
        chat.rewind_requested.connect(files.rewind)
        chat.worktree_requested.connect(files.start_in_worktree)
        chat.writer.commands.note_saved.connect(learning.tell_of_note)
        learning.notes_requested.connect(actions.knowledge.trigger)
        chat.state_changed.connect(self._update)
        self._update()

    def _with_meta(self, handler: Callable[[SessionMeta], None]) -> Callable[[], None]:
        return lambda: handler(self._chat.meta) if self._chat.meta else None

    def _delete(self) -> None:
        meta = self._chat.meta
        title = display.session_title(meta) if meta else self.tr("Damaged session")
        self._bin.delete(self._chat.session_id, title)

    def _distil_and_delete(self, meta: SessionMeta) -> None:
        self._learning.distil(
            meta.id, partial(self._bin.delete, meta.id, display.session_title(meta))
        )

    def _update(self) -> None:
        it, chat = self._actions, self._chat
        for enabled, actions in (
            (chat.is_running or chat.has_team_at_work, [it.stop]),
            (chat.can_retry, [it.retry]),
            (chat.session_id, [it.focus_composer, it.delete, it.find_here]),
            (chat.meta, [it.choose_model, it.attach, it.rename, it.pin, it.move_up, it.move_down]),
            (chat.meta, [it.options, it.trust, it.new_worktree, it.undo_rewind, it.archive]),
            # While the model asks, Shift+Tab leads from the Composer to the question.
            (chat.meta and not (chat.approval.pending or chat.question.pending), [it.next_mode]),
            (chat.approval.pending, [it.allow, it.deny]),
            (chat.is_sound and not chat.is_running, [it.distil, it.distil_and_delete, it.rewind]),
            (chat.is_sound, [it.compact, it.export, it.copy_markdown]),
        ):
            for action in actions:
                action.setEnabled(bool(enabled))
        for action in it.writing * chat.is_read_only:
            action.setEnabled(False)
        it.show_listing(
            pinned=chat.meta is not None and chat.meta.pinned,
            archived=self._editor.is_archived(chat.session_id),
        )
