"""This module turns what an editor sends into a prompt, through the usual attachments."""

import base64
import binascii
from collections.abc import Callable, Sequence
from html import escape
from pathlib import Path
from urllib.parse import unquote, urlsplit
from urllib.request import url2pathname

from acp import schema

from kxen_desktop.cancel import CancelToken
from kxen_desktop.engine.core import Engine
from kxen_desktop.engine.sessions.attachments import (
    MOST_IMAGES,
    MOST_TEXT_BYTES,
    NeedsApproval,
    NotAttached,
    check_room,
    image_attachment,
    pdf_context,
)
from kxen_desktop.engine.workspace.mcp_library import offered_prompts
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.base.secret_files import holds_secrets
from kxen_desktop.store.base.text import plain_text, well_formed
from kxen_desktop.store.sessions.drafts import Attachment
from kxen_desktop.store.sessions.prompt import Prompt
from kxen_desktop.store.sessions.records import NoteItem, SessionMeta
from kxen_desktop.tools.interface import Effect, Question
from kxen_desktop.tools.media.pdf import PagesWanted, read_pdf

PromptBlock = (
    schema.TextContentBlock
    | schema.ImageContentBlock
    | schema.AudioContentBlock
    | schema.ResourceContentBlock
    | schema.EmbeddedResourceContentBlock
)


class PromptReader:
    def __init__(self, engine: Engine, session: SessionMeta, cancel: CancelToken) -> None:
        self._engine, self._session, self._cancel = engine, session, cancel

    def read(self, blocks: Sequence[PromptBlock]) -> Prompt:
        """Read every block, or raise why one cannot be sent."""
        text, attached = text_in(blocks), list[Attachment]()
        for attachment in (*self._server_prompt(text), *map(self._attachment, blocks)):
            if attachment and attachment not in attached:
                check_room(attached, attachment)
                attached.append(attachment)
        return self._engine.attachments.prompt(self._session.id, text, attached)

    def _server_prompt(self, text: str) -> list[Attachment]:
        offers = offered_prompts(self._engine.mcp, self._session.directory)
        return [it.attachment(text.strip()) for it in offers if [it.command] == text.split()[:1]]

    def _attachment(self, block: PromptBlock) -> Attachment | None:
        match block:
            case schema.ImageContentBlock():
                return image_attachment("The image", _decoded("The image", block.data))
            case schema.AudioContentBlock():
                raise NotAttached("Audio", "the models here take none")
            case schema.ResourceContentBlock():
                return self._linked(block.uri)
            case schema.EmbeddedResourceContentBlock():
                return self._embedded(block.resource)
        return None

    def _linked(self, uri: str) -> Attachment:
        attachments, directory = self._engine.attachments, self._session.directory
        if uri.lower().startswith(("http://", "https://")):
            return attachments.page(uri)
        if (path := _file_of(uri)) is None:  # Only the editor can read it.
            return Attachment(name=_name_of(uri), source=NoteItem(text=well_formed(uri)))
        try:
            return attachments.reference(directory, path)
        except NeedsApproval:
            self._approve_secret(path)
            return attachments.reference(directory, path, approved=True)

    def _embedded(
        self, resource: schema.TextResourceContents | schema.BlobResourceContents
    ) -> Attachment:
        """Take the editor's own copy, which may be a selection or hold unsaved changes."""
        name, uri = _name_of(resource.uri), well_formed(resource.uri)
        if (path := _file_of(uri)) and holds_secrets(self._engine.root.fs, path):
            self._approve_secret(path)
        if isinstance(resource, schema.TextResourceContents):
            return _held(name, uri, lambda: well_formed(resource.text))
        data = _decoded(name, resource.blob)
        if (resource.mime_type or "").startswith("image/"):
            return image_attachment(name, data)
        if not data.startswith(b"%PDF-"):
            return _held(name, uri, lambda: plain_text(data))
        excerpt = read_pdf(data, PagesWanted(images=MOST_IMAGES), self._cancel)
        return Attachment(
            name=name,
            source=NoteItem(text=uri),
            content=pdf_context(uri, excerpt),
            source_images=list(excerpt.images),
        )

    def _approve_secret(self, path: Path) -> None:
        caution = "Such a file usually holds secrets, and it would be sent to the model's provider."
        question = Question(Effect.READ_SECRET, f"read {path.name}", str(path), caution=caution)
        decision = self._engine.approvals.ask(self._session, question, self._cancel)
        self._cancel.check()
        if not decision.allows:
            raise NeedsApproval(path)


def text_in(blocks: Sequence[PromptBlock]) -> str:
    """Return what the user typed, with each mention in its place."""
    text = ""
    for block, previous in zip(blocks, [None, *blocks], strict=False):
        if isinstance(block, schema.TextContentBlock):
            piece = block.text
        elif isinstance(block, schema.ResourceContentBlock):
            piece = f"@{block.name}"
        elif isinstance(block, schema.EmbeddedResourceContentBlock):
            piece = f"@{_name_of(block.resource.uri)}"
        else:
            continue
        is_joined = text[-1:].strip() and piece[:1].strip()
        text += ("\n" if block.type == getattr(previous, "type", "") else " ") * bool(
            is_joined
        ) + piece
    return text


def _held(name: str, uri: str, read: Callable[[], str]) -> Attachment:
    try:
        text = read()
    except Invalid as cause:
        raise NotAttached(name, str(cause)) from None
    if len(text.encode()) > MOST_TEXT_BYTES:
        raise NotAttached(name, f"it holds more than {MOST_TEXT_BYTES >> 10} KB")
    content = f'\n<editor_content uri="{escape(uri)}">\n{text}\n</editor_content>\n'
    return Attachment(name=name, source=NoteItem(text=uri), content=content)


def _decoded(name: str, data: str) -> bytes:
    try:
        return base64.b64decode(data)
    except (binascii.Error, ValueError):
        raise NotAttached(name, "it is not valid base64") from None


def _file_of(uri: str) -> Path | None:
    try:
        parts = urlsplit(uri)
    except ValueError:
        return None
    is_local = parts.scheme == "file" and parts.netloc in ("", "localhost")
    return Path(url2pathname(parts.path)) if is_local else None


def _name_of(uri: str) -> str:
    return well_formed(unquote(uri.rstrip("/").rpartition("/")[2]))
