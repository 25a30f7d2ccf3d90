"""These edits change a session: how it is listed, how it is answered, its draft, and the trash."""

from collections.abc import Mapping
from pathlib import Path

from kxen_desktop.language import tr
from kxen_desktop.store.base.records import ModelRef
from kxen_desktop.store.root import DataRoot
from kxen_desktop.store.sessions.drafts import Attachment
from kxen_desktop.store.sessions.endings import text_of
from kxen_desktop.store.sessions.fork import TITLE_PREFIXES
from kxen_desktop.store.sessions.records import Message
from kxen_desktop.store.sessions.revisions import TITLE_LENGTH
from kxen_desktop.store.sessions.titles import title_for


class SessionEdits:
    def __init__(self, root: DataRoot) -> None:
        self._root = root

    def rename(self, session_id: str, title: str) -> None:
        self._root.sessions.rename(session_id, title)

    def name_after_prompt(self, session_id: str, number: int, model: str) -> None:
        """Replace a title that the format made with the session's own first message.

        `number` is a branch's place in its family, which tells it from the others.
        """
        sessions = self._root.sessions
        meta = sessions.meta(session_id)
        start = meta.fork_point.shared_messages if meta.fork_point else 0
        own = (it for it in sessions.rows(session_id, start, start + 5) if isinstance(it, Message))
        text = next((text_of(it) for it in own if it.role == "user"), "")
        if not (title := title_for(text)):
            return
        if meta.fork_kind and meta.title.startswith(TITLE_PREFIXES[meta.fork_kind]):
            if meta.fork_kind == "edit":
                title = tr("Edit {number}: {title}", number=number, title=title)
            elif meta.fork_kind == "rerun":
                title = tr(
                    "Take {number}, {model}: {title}", number=number, model=model, title=title
                )
        elif meta.title != text[:TITLE_LENGTH]:
            return
        self.rename(session_id, title)

    def archive(self, session_ids: list[str], is_archived: bool) -> None:
        self._root.archive.file_away(session_ids, is_archived)

    def pin(self, session_id: str, pinned: bool) -> None:
        self._root.sessions.set_pinned(session_id, pinned)

    def arrange(self, orders: Mapping[str, int | None]) -> None:
        """Give each session its place in the list. One with None is sorted by activity."""
        for session_id, order in orders.items():
            self._root.sessions.set_sort_order(session_id, order)

    def choose_model(self, session_id: str, model: ModelRef) -> None:
        self._root.sessions.set_model(session_id, model)

    def choose_options(self, session_id: str, **options: object) -> None:
        self._root.options.set(session_id, **options)

    def save_draft(self, session_id: str, text: str) -> None:
        self._root.drafts.save(session_id, text)

    def save_draft_attachments(self, session_id: str, attachments: list[Attachment]) -> None:
        self._root.drafts.save_attachments(session_id, attachments)

    def delete(self, session_id: str) -> bool:
        """Move the session to the trash, and return whether it can be restored from here."""
        self._root.deletions.delete(session_id)
        return self._root.deletions.in_trash() is not None

    def restore(self, session_id: str) -> None:
        self._root.deletions.restore(session_id)

    def restore_from_folder(self, bundle: Path) -> str:
        """Return the id of the session that the folder held."""
        return self._root.deletions.restore_from(bundle)

    def copy_from_folder(self, bundle: Path) -> str:
        """Return the id of a new session with the folder's messages."""
        return self._root.deletions.copy_from(bundle)
