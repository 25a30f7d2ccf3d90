"""This module holds what a user does in a review: keep, revert, comment and commit."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from kxen_desktop.cancel import CancelToken
from kxen_desktop.disk.errors import KxenError
from kxen_desktop.disk.paths import display_path
from kxen_desktop.engine.models.metering import Spending
from kxen_desktop.engine.models.paid_query import PaidQuery
from kxen_desktop.engine.services import Services
from kxen_desktop.engine.workspace.files import Difference, Span, WorkspaceFiles
from kxen_desktop.engine.workspace.patches import Hunk, without_hunk
from kxen_desktop.frozen import frozen
from kxen_desktop.language import tr
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.base.feed import Feed
from kxen_desktop.store.base.ids import new_id, now_ms
from kxen_desktop.store.base.secret_files import holds_secrets
from kxen_desktop.store.base.text import well_formed
from kxen_desktop.store.checkpoints.authors import TurnChanges, changed_file
from kxen_desktop.store.checkpoints.committing import Repository, Wanted
from kxen_desktop.store.checkpoints.git import ABSENT
from kxen_desktop.store.checkpoints.reviews import LineComment, ReviewNotes
from kxen_desktop.store.checkpoints.rewind import FileStep, RewindJournal
from kxen_desktop.store.sessions.records import SessionMeta
from kxen_desktop.store.settings.config import CHAT_ROLE
from kxen_desktop.tools.environment import without_secrets
from kxen_desktop.tools.interface import bounded

_MOST_KEPT, _MOST_DRAFTED_FILES, _MOST_DRAFTED_CHARACTERS = 2_000, 40, 24_000
_DRAFTING = (  # English
    "Write the commit message for these changes, and answer with nothing else. Give a subject of "
    "at most 72 characters, in the style and language of the recent ones. Add a short body after "
    "a blank line only if the reason for the change is not plain from the subject."
)


@frozen
class CommitOffer:
    files: Difference
    branch: str
    runs_hooks: bool


class Review:
    def __init__(self, services: Services, files: WorkspaceFiles) -> None:
        self._services, self._root, self._files = services, services.root, files

    def notes(self, session_id: str) -> ReviewNotes:
        return self._root.reviews.file(session_id).read_or_empty()

    def keep(self, session_id: str, key: str, *, is_kept: bool) -> None:
        def change(notes: ReviewNotes) -> ReviewNotes:
            kept = [it for it in notes.kept if it != key] + [key] * is_kept
            return notes.model_copy(update={"kept": kept[-_MOST_KEPT:]})

        self._root.reviews.change(session_id, change)

    def comment(
        self, session_id: str, dropped: Collection[LineComment], added: LineComment | None = None
    ) -> None:
        def change(notes: ReviewNotes) -> ReviewNotes:
            rest = [it for it in notes.comments if it not in dropped]
            return notes.model_copy(update={"comments": [*rest, *filter(None, [added])]})

        self._root.reviews.change(session_id, change)

    def revert_hunk(
        self, session_id: str, files: Difference, path: str, hunk: Hunk
    ) -> RewindJournal:
        """Take back one hunk, by the same steps as a rewind, so that it can be undone."""
        (change,) = (it for it in files.changes if it.path == path)
        if ABSENT in (change.old_mode, change.new_mode):
            return self._files.rewind(session_id, None, files, [path])
        shadow = self._root.checkpoints.of(self._root.sessions.meta(session_id).directory)
        content = without_hunk(files.content(change.old_blob), files.content(change.new_blob), hunk)
        blob = shadow.git.line("hash-object", "-w", "--no-filters", "--stdin", stdin=content)
        present = shadow.states.load(files.present)
        entries = present.entries | {path: present.entries[path]._replace(blob=blob)}
        target = shadow.states.save(replace(present, entries=entries, tree=""))
        step = FileStep(old=files.present, new=target, only=[path])
        journal = self._root.rewinds.rewind(session_id, None, step)
        if files.authors[path].is_ours:  # What is left of the change is still the session's.
            left = changed_file(replace(change, old_blob=change.new_blob, new_blob=blob))
            noted = TurnChanges(id=new_id("chg"), prompt_at=now_ms(), at=now_ms(), files=[left])
            self._root.authors.add(session_id, noted)
        return journal

    def offer_commit(self, session_id: str) -> CommitOffer:
        session = self._root.sessions.meta(session_id)
        files = self._files.changes(session_id, Span.SESSION)
        repository = self._repository(session, files)
        files = replace(files, changes=repository.uncommitted(files.changes))
        return CommitOffer(files, repository.branch, self._trusts(session))

    def draft_message(
        self, session_id: str, files: Difference, paths: Sequence[str], cancel: CancelToken
    ) -> str:
        """Ask the session's model, and count the call. With no model, there is no draft."""
        services, session = self._services, self._root.sessions.meta(session_id)
        if not (models := services.models.with_fallbacks(CHAT_ROLE, session)):
            return ""
        shown = paths[:_MOST_DRAFTED_FILES]
        share = _MOST_DRAFTED_CHARACTERS // max(len(shown), 1)
        folder = Path(display_path(session.directory))
        pieces = [
            "Recent subjects:",  # English
            *self._repository(session, files).recent_subjects(),
            f"\nThe task: {session.title}",  # English
            *(
                f"\n{it}\n"
                + bounded(files.patch(it), share) * (not holds_secrets(self._root.fs, folder / it))
                for it in shown
            ),
        ]
        text = without_secrets(self._root, well_formed("\n".join(pieces)))
        query = PaidQuery(services.meter, services.models, session, _DRAFTING, text, cancel)
        answer = query.ask_first_of(models, Spending(), Feed()).text
        return "\n".join(it for it in answer.splitlines() if not it.startswith("```")).strip()

    def commit(
        self, session_id: str, files: Difference, paths: Collection[str], message: str
    ) -> str:
        if not message.strip():
            raise Invalid(tr("The message is empty."))
        session, before = self._root.sessions.meta(session_id), self.notes(session_id).committed
        chosen, wanted = [it for it in files.changes if it.path in paths], []
        for change in chosen:
            known = files.authors[change.path].known
            if (base := before.get(well_formed(change.path))) in known:  # That much is committed.
                wanted.append(
                    Wanted(replace(change, old_blob=base, old_mode=change.new_mode), known)
                )
            else:
                wanted.append(Wanted(change, known))
        name = self._repository(session, files).commit(wanted, message)
        committed = before | {well_formed(it.path): it.new_blob for it in chosen}
        with suppress(KxenError):  # The commit is made, and must not be reported as failed.
            self._root.reviews.change(
                session_id, lambda it: it.model_copy(update={"committed": committed})
            )
        return name

    def _repository(self, session: SessionMeta, files: Difference) -> Repository:
        folder = Path(display_path(session.directory))
        return Repository(folder, files.content, is_trusted=self._trusts(session))

    def _trusts(self, session: SessionMeta) -> bool:
        return self._root.settings.trust.covers(session.directory)


def as_message(comments: Sequence[LineComment]) -> str:
    """Word the comments as the user's next message."""
    pieces = [tr("Please address these review comments.")]
    for it in sorted(comments, key=lambda it: (it.path, it.line)):
        place = f"{it.path}:{it.line}"
        place = tr("{place} (a removed line)", place=place) if it.is_removed else place
        pieces.append(f"{place}\n> {it.quote.strip()}\n{it.text}")
    return "\n\n".join(pieces)
