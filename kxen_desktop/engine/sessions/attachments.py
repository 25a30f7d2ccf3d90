"""What goes with a message becomes the text and the images that the model is given."""

from html import escape
from pathlib import Path

from kxen_desktop.cancel import CancelToken
from kxen_desktop.disk.errors import KxenError, describe
from kxen_desktop.disk.paths import display_path
from kxen_desktop.language import tr
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.base.secret_files import holds_secrets
from kxen_desktop.store.base.text import plain_text, well_formed
from kxen_desktop.store.root import DataRoot
from kxen_desktop.store.sessions.drafts import Attachment
from kxen_desktop.store.sessions.prompt import Prompt, without_secrets
from kxen_desktop.store.sessions.records import ContextItem, NoteItem, PathItem, UrlItem
from kxen_desktop.tools.fetching import fetch_text, is_private_address
from kxen_desktop.tools.listing import list_files
from kxen_desktop.tools.media.images import IMAGE_SUFFIXES, MOST_MEDIA_BYTES, fit_image
from kxen_desktop.tools.media.pdf import PagesWanted, PdfExcerpt, read_pdf

MOST_TEXT_BYTES = 512 * 1024
MOST_ATTACHMENTS = 20
MOST_IMAGES = 8
_MOST_FOLDER_ENTRIES = 500


class NotAttached(KxenError):
    def __init__(self, name: str, reason: str) -> None:
        super().__init__(
            tr("{name} cannot be attached: {reason}.", name=well_formed(name), reason=reason)
        )


class NeedsApproval(NotAttached):
    def __init__(self, path: Path) -> None:
        super().__init__(path.name, tr("such a file usually holds secrets"))
        self.path = path


def image_attachment(name: str, content: bytes) -> Attachment:
    try:
        return Attachment(name=well_formed(name), image=fit_image(content))
    except Invalid as cause:
        raise NotAttached(name, str(cause)) from None


def pdf_context(name: str, excerpt: PdfExcerpt) -> str:
    return f'\n<pdf_content path="{escape(name)}">\n{excerpt.text}\n</pdf_content>\n'


def check_room(attached: list[Attachment], another: Attachment) -> None:
    images = sum(len(it.images) for it in (*attached, another))
    if len(attached) >= MOST_ATTACHMENTS or images > MOST_IMAGES:
        limit = tr(
            "a message takes {all} attachments and {images} images, scanned pages included",
            all=MOST_ATTACHMENTS,
            images=MOST_IMAGES,
        )
        raise NotAttached(another.name, limit)


class Attachments:
    def __init__(self, root: DataRoot) -> None:
        self._root = root

    def read_bytes(self, directory: str, path: Path, most: int) -> bytes:
        """Read an attached file. This is the one way in for such a file."""
        self._check_public(directory, path)
        try:
            stamp = self._root.fs.stamp(path)
            if stamp is None:
                raise NotAttached(path.name, tr("it no longer exists"))
            if stamp.size == 0:  # Pipes and devices say so too, and must not be opened.
                raise NotAttached(path.name, tr("it is empty"))
            if stamp.size > most:
                raise NotAttached(
                    path.name,
                    tr(
                        "it is {size}, and the limit is {most}",
                        size=_size(stamp.size),
                        most=_size(most),
                    ),
                )
            return self._root.fs.read(path)
        except OSError as error:
            raise NotAttached(path.name, describe(error)) from error

    def reference(self, directory: str, path: Path, *, approved: bool = False) -> Attachment:
        """Return an attachment that could be sent now. A text file is read again when it is."""
        fs = self._root.fs
        workspace, path = (
            fs.resolve(Path(display_path(directory))),
            fs.resolve(path.parent) / path.name,
        )
        stamp, suffix = fs.stamp(path), path.suffix.lower()
        is_folder = bool(stamp and stamp.is_folder)
        if suffix in IMAGE_SUFFIXES and not is_folder:
            return image_attachment(path.name, self.read_bytes(directory, path, MOST_MEDIA_BYTES))
        shown = path.relative_to(workspace) if path.is_relative_to(workspace) else path
        if well_formed(str(shown)) != str(shown):
            raise NotAttached(path.name, tr("its name is not valid UTF-8"))
        source = PathItem(type="dir" if is_folder else "file", path=shown.as_posix())
        attachment = Attachment(name=path.name, source=source)
        if is_folder:
            self._listing(directory, path)
            return attachment
        if suffix == ".pdf":
            attachment = _pdf(path.name, source, self.read_bytes(directory, path, MOST_MEDIA_BYTES))
        else:
            _decoded(path.name, self.read_bytes(directory, path, MOST_TEXT_BYTES))
        if not approved and holds_secrets(fs, path):
            raise NeedsApproval(path)
        return attachment

    def page(self, url: str) -> Attachment:
        """Fetch a page now, and never again. The user named it, so no host needs approval."""
        source = UrlItem(type="web", url=url)
        shown = without_secrets(source)
        assert isinstance(shown, UrlItem)
        try:
            text = fetch_text(url, self._root.settings.network.read(), CancelToken(), _stay_public)
        except KxenError as error:
            raise NotAttached(shown.url, str(error).rstrip(".")) from None
        content = f'\n<web_page url="{escape(shown.url)}">\n{text}\n</web_page>\n'
        return Attachment(name=shown.url.partition("://")[2], source=source, content=content)

    def prompt(self, session_id: str, text: str, attachments: list[Attachment]) -> Prompt:
        """Build the prompt, reading the files once.

        From here on the prompt depends on nothing outside it.
        """
        directory = self._root.sessions.meta(session_id).directory
        sources: list[ContextItem] = [it.source for it in attachments if it.source]
        context = "".join(
            it.content or self._expanded(directory, it.source) for it in attachments if it.source
        )
        images = [image for it in attachments for image in it.images]
        return Prompt(well_formed(text), sources, context, images)

    def context_for_kxen(self, session_id: str, sources: list[ContextItem]) -> str:
        """Return the context for a message that kxen queued.

        What cannot be read is said, and holds nothing up.
        """
        directory = self._root.sessions.meta(session_id).directory
        pieces = []
        for source in sources:
            try:
                held = ""
                if isinstance(source, PathItem):
                    path = Path(display_path(directory)) / source.path
                    held = self.reference(directory, path).content
                pieces.append(held or self._expanded(directory, source))
            except NotAttached as refusal:
                pieces.append(f"\n[{refusal}]\n")
        return "".join(pieces)

    def _expanded(self, directory: str, source: ContextItem) -> str:
        if isinstance(source, NoteItem):
            return f"\n{source.text}\n"
        if isinstance(source, UrlItem):
            shown = without_secrets(source)
            assert isinstance(shown, UrlItem)
            raise NotAttached(shown.url, tr("a page is not fetched for a message that kxen queued"))
        path = Path(display_path(directory)) / source.path
        if source.type == "file":
            tag, content = (
                "file_content",
                _decoded(path.name, self.read_bytes(directory, path, MOST_TEXT_BYTES)),
            )
        else:
            tag, content = "folder_listing", self._listing(directory, path)
        line_end = "" if content.endswith("\n") else "\n"
        return f'\n<{tag} path="{escape(source.path)}">\n{content}{line_end}</{tag}>\n'

    def _listing(self, directory: str, folder: Path) -> str:
        self._check_public(directory, folder)
        if self._root.fs.stamp(folder) is None:
            raise NotAttached(folder.name, tr("it no longer exists"))
        listing = list_files(self._root, folder, _MOST_FOLDER_ENTRIES)
        more = [] if listing.complete else ["(and more)"]  # English
        return "\n".join([*sorted(listing.paths), *more])

    def _check_public(self, directory: str, path: Path) -> None:
        if self._root.private.contains(path, Path(display_path(directory))):
            raise NotAttached(path.name, tr("it is part of Kxen's private data"))


def _stay_public(url: str) -> None:
    if is_private_address(url):
        raise Invalid(tr("The page redirects to this computer or its network."))


def _pdf(name: str, source: PathItem, content: bytes) -> Attachment:
    try:
        excerpt = read_pdf(content, PagesWanted(images=MOST_IMAGES), CancelToken())
    except Invalid as cause:
        raise NotAttached(name, str(cause)) from None
    return Attachment(
        name=name if excerpt.is_whole else tr("Part of {name}", name=name),
        source=source,
        content=pdf_context(source.path, excerpt),
        source_images=list(excerpt.images),
    )


def _decoded(name: str, data: bytes) -> str:
    try:
        return plain_text(data)
    except Invalid as error:
        raise NotAttached(name, str(error)) from None


def _size(size: int) -> str:
    return f"{size / 2**20:.1f} MB" if size >= 2**20 else f"{-(-size // 1024)} KB"
