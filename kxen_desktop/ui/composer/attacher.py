"""This module turns a chosen, pasted or dropped thing into an attachment of the draft."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QMimeData, QObject, Signal
from PySide6.QtGui import QImage

from kxen_desktop.disk.errors import KxenError
from kxen_desktop.engine.sessions.attachments import (
    MOST_ATTACHMENTS,
    NeedsApproval,
    NotAttached,
    check_room,
    image_attachment,
)
from kxen_desktop.engine.workspace.mcp_library import (
    OfferedPrompt,
    OfferedResource,
    is_server_prompt,
)
from kxen_desktop.store.base.text import well_formed
from kxen_desktop.store.sessions.drafts import Attachment
from kxen_desktop.store.sessions.records import SessionMeta
from kxen_desktop.ui.composer.drafts import DraftKeeper
from kxen_desktop.ui.composer.images import as_png
from kxen_desktop.ui.context import AppContext

Prepared = list[Attachment | KxenError]


class AttachmentsRefused(KxenError):
    """This error says why each of several things was not attached."""


class Attacher(QObject):
    refused = Signal(str, object)
    needs_approval = Signal(str, list)  # The session, and the files that usually hold secrets.
    finished = Signal(str, bool)  # The session, and whether everything was attached.

    def __init__(self, context: AppContext, drafts: DraftKeeper, parent: QObject) -> None:
        super().__init__(parent)
        self._context = context
        self._drafts = drafts
        self._preparing: list[str] = []

    def is_busy(self, session_id: str) -> bool:
        """Say whether something is still being attached. A message must not leave without it."""
        return session_id in self._preparing

    def attach_paths(
        self, session: SessionMeta, paths: list[Path], if_refused: Callable[[], None] | None = None
    ) -> None:
        refer = partial(self._context.engine.attachments.reference, session.directory)
        self._prepare(session.id, [partial(refer, it) for it in paths], if_refused)

    def attach_approved(self, session: SessionMeta, paths: list[Path]) -> None:
        refer = partial(self._context.engine.attachments.reference, approved=True)
        self._prepare(session.id, [partial(refer, session.directory, it) for it in paths])

    def attach_data(self, session: SessionMeta, data: QMimeData) -> None:
        if paths := [Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()]:
            self.attach_paths(session, paths)
        else:
            name, image = self.tr("Pasted image"), QImage(data.imageData())
            self._prepare(session.id, [lambda: image_attachment(name, as_png(image))])

    def attach_page(self, session_id: str, url: str, if_refused: Callable[[], None]) -> None:
        self._prepare(session_id, [partial(self._context.engine.attachments.page, url)], if_refused)

    def attach_resource(
        self, session_id: str, resource: OfferedResource, if_refused: Callable[[], None]
    ) -> None:
        self._prepare(session_id, [resource.attachment], if_refused)

    def attach_prompt(self, session_id: str, prompt: OfferedPrompt | None) -> None:
        """Have the server fill in the prompt that the draft calls for, unless it has done so."""
        draft = self._drafts.draft(session_id)
        typed = well_formed(draft.text.strip())
        for earlier in draft.attachments:
            if is_server_prompt(earlier) and earlier.name != typed:
                self.detach(session_id, earlier)  # Its message was refused, and then changed.
        if prompt and all(it.name != typed for it in draft.attachments):
            self._prepare(session_id, [partial(prompt.attachment, typed)])

    def detach(self, session_id: str, attachment: Attachment) -> None:
        kept = tuple(it for it in self._drafts.draft(session_id).attachments if it != attachment)
        self._drafts.set_attachments(session_id, kept)

    def _prepare(
        self,
        session_id: str,
        makers: list[Callable[[], Attachment]],
        if_refused: Callable[[], None] | None = None,
    ) -> None:
        def prepare() -> Prepared:
            prepared: Prepared = []
            for make in makers[: MOST_ATTACHMENTS + 1]:  # One over, so that the limit is named.
                try:
                    prepared.append(make())
                except KxenError as refusal:
                    prepared.append(refusal)
            return prepared

        self._preparing.append(session_id)
        self._context.tasks.run(
            prepare,
            owner=self,
            done=partial(self._add, session_id, if_refused),
            failed=lambda _: self._add(session_id, if_refused, []),
        )

    def _add(
        self, session_id: str, if_refused: Callable[[], None] | None, prepared: Prepared
    ) -> None:
        attached = list(self._drafts.draft(session_id).attachments)
        refusals = [it for it in prepared if isinstance(it, KxenError)]
        for attachment in prepared:
            if isinstance(attachment, KxenError) or attachment in attached:
                continue
            try:
                check_room(attached, attachment)
                attached.append(attachment)
            except NotAttached as refusal:
                refusals.append(refusal)
        self._drafts.set_attachments(session_id, tuple(attached))
        self._preparing.remove(session_id)
        if refusals and if_refused:
            if_refused()
        if final := [it for it in refusals if not isinstance(it, NeedsApproval)]:
            self.refused.emit(session_id, AttachmentsRefused("\n".join(map(str, final[:5]))))
        if secret := [it.path for it in refusals if isinstance(it, NeedsApproval)]:
            self.needs_approval.emit(session_id, secret)
        self.finished.emit(session_id, bool(prepared) and not refusals)
