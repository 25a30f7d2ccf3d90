"""This module shows what a session has changed in its workspace, and takes that back."""

from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import field, replace
from enum import Enum, auto
from functools import partial
from pathlib import Path

from kxen_desktop.disk.errors import KxenError
from kxen_desktop.disk.paths import display_path
from kxen_desktop.disk.programs import find_git
from kxen_desktop.engine.sessions.chat import Chat
from kxen_desktop.engine.workspace.authorship import Authorship, authors_of
from kxen_desktop.frozen import frozen
from kxen_desktop.language import tr
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.base.layout import main_workspace, worktree_around
from kxen_desktop.store.base.records import ModelRef
from kxen_desktop.store.checkpoints.authors import begins_turn
from kxen_desktop.store.checkpoints.comparison import compare
from kxen_desktop.store.checkpoints.git import FileChange, NoGit
from kxen_desktop.store.checkpoints.rewind import FileStep, RewindJournal
from kxen_desktop.store.checkpoints.shadow import NoCheckpoint, some_of
from kxen_desktop.store.checkpoints.worktrees import Worktree
from kxen_desktop.store.root import DataRoot
from kxen_desktop.store.sessions.errors import NoSuchMessage
from kxen_desktop.store.sessions.prompt import Prompt, is_steering
from kxen_desktop.store.sessions.records import Message, SessionMeta


class Span(Enum):
    TURN = auto()
    SESSION = auto()
    WORKTREE = auto()


@frozen
class Difference:
    """A Difference is what changed in the files since an earlier state, whoever changed it."""

    earlier: str = ""
    present: str = ""
    changes: list[FileChange] = field(default_factory=list)
    note: str = ""
    patch: Callable[[str], str] = field(default=str, compare=False)  # Of one path. It blocks.
    spared: list[str] = field(default_factory=list)  # What they held earlier is not known.
    content: Callable[[str], bytes] = field(default=str.encode, compare=False)  # Of one blob.
    counts: dict[str, tuple[int, int]] = field(default_factory=dict)  # Lines added and removed.
    authors: dict[str, Authorship] = field(default_factory=dict)

    @property
    def own_paths(self) -> list[str]:
        """Return the paths that this session alone has changed."""
        return [
            it.path for it in self.changes if self.authors.get(it.path, Authorship()).is_only_ours
        ]


@frozen
class RewindPreview:
    text: str  # Of the message that it goes back to.
    dropped: int
    files: Difference | None  # None if they cannot be rewound, for the reason below.
    obstacle: str = ""


class WorkspaceFiles:
    def __init__(
        self, root: DataRoot, chat: Chat, end_programs_in: Callable[[SessionMeta], None]
    ) -> None:
        self._root = root
        self._chat, self._end_programs_in = chat, end_programs_in
        self._sessions = root.sessions

    def changes(self, session_id: str, span: Span) -> Difference:
        session = self._sessions.meta(session_id)
        if span is Span.WORKTREE:
            worktree = self._worktree(session)
            old, new = worktree.span()
            git = worktree.git
            return Difference(
                old,
                new,
                git.changes(old, new),
                patch=partial(git.patch, old, new),
                content=partial(git, "cat-file", "blob"),
                counts=git.line_counts(old, new),
            )
        labels = self._root.checkpoints.of(session.directory).labels()
        rows = self._sessions.sound_index(session_id).rows
        oldest = next((it for it in labels if it in rows or it == session_id), None)
        if span is Span.SESSION and oldest == session_id:  # A teammate was the first to work.
            return self._since(session, session, labels)
        prompts = (it for it in self._sessions.backwards(session_id) if begins_turn(it, labels))
        if (newest := next((it for it in prompts if not is_steering(it)), None)) is None:
            return Difference()
        if span is Span.TURN:
            return self._since(session, newest, labels)
        first_row = min((rows[label] for label in labels if label in rows), default=rows[newest.id])
        earlier = self._sessions.backwards(session_id, first_row + 1)
        difference = self._since(session, next(earlier), labels)
        if any(begins_turn(it, labels) for it in earlier):
            return replace(
                difference,
                note=tr("Earlier turns have no checkpoint. {note}", note=difference.note).strip(),
            )
        return difference

    def preview(self, session_id: str, message_id: str) -> RewindPreview:
        """Preview taking the files back to before the turn that the message is part of."""
        session, index = self._sessions.meta(session_id), self._sessions.sound_index(session_id)
        if message_id not in index.rows:
            raise NoSuchMessage(message_id)
        row = index.rows[message_id]
        text = Prompt.of(next(self._sessions.backwards(session_id, row + 1))).text
        try:
            labels = self._root.checkpoints.of(session.directory).labels()
            earlier = self._sessions.backwards(session_id, row + 1)
            prompt = next((it for it in earlier if begins_turn(it, labels)), None)
            if prompt is None:
                raise Invalid(tr("No message of yours comes before this one."))
            files = self._since(session, prompt, labels, to_rewind=True)
            return RewindPreview(text, len(index) - row - 1, files)
        except KxenError as obstacle:
            return RewindPreview(text, len(index) - row - 1, None, str(obstacle))

    def rewind(
        self,
        session_id: str,
        message_id: str | None,
        files: Difference | None,
        only: Collection[str] | None = None,
    ) -> RewindJournal:
        step = None
        if files and files.changes and (only is None or only):
            chosen = None if only is None or len(only) == len(files.changes) else set(only)
            folders = [it.path for it in files.changes if it.path.endswith("/")]
            step = FileStep(
                old=files.present,
                new=files.earlier,
                only=None if chosen is None else sorted(chosen),
                spared=files.spared + [it for it in folders if chosen and it not in chosen],
            )
        return self._root.rewinds.rewind(session_id, message_id, step)

    def undo_rewind(self, session_id: str, turn: int) -> RewindJournal:
        return self._root.rewinds.undo(session_id, turn)

    def start_in_worktree(self, session_id: str, message_id: str | None = None) -> SessionMeta:
        """Start a new session in a worktree, or a branch from that message."""
        session = self._sessions.meta(session_id)
        if message_id and self._sessions.find(session_id, message_id) is None:
            raise NoSuchMessage(message_id)
        workspace = main_workspace(Path(display_path(session.directory)))
        self._root.workspaces.open(workspace)  # So that git ignores the worktrees.
        made = Worktree.create(self._root.storage, workspace, is_trusted=self._trusts(workspace))
        directory = self._root.workspaces.canonical(made.folder)
        if message_id:
            return self._chat.branch(session_id, message_id, directory=directory)
        return self._sessions.create(directory, session.model)

    def ask_apart(
        self, session_id: str, prompt_id: str, models: list[ModelRef]
    ) -> list[SessionMeta]:
        """Make a branch in a worktree for each model or agent. Each ends with the prompt."""
        return [
            self._sessions.set_model(self.start_in_worktree(session_id, prompt_id).id, it)
            for it in models
        ]

    def bring_back(self, session_id: str) -> int:
        session = self._sessions.meta(session_id)
        worktree, checkpoints = self._worktree(session), self._root.checkpoints
        main = self._root.workspaces.canonical(main_workspace(worktree.folder))
        with checkpoints.alone_in(session.directory), checkpoints.alone_in(main):
            with suppress(KxenError):  # git apply is not atomic across a crash.
                checkpoints.hold(main, "before-bringing-back", checkpoints.present(main))
            return len(worktree.bring_back())

    def remove_worktree(self, session_id: str) -> Path | None:
        session = self._sessions.meta(session_id)
        with self._root.checkpoints.alone_in(session.directory):
            worktree = self._worktree(session)
            self._end_programs_in(session)
            return worktree.remove()

    def _worktree(self, session: SessionMeta) -> Worktree:
        if (folder := worktree_around(Path(display_path(session.directory)))) is None:
            raise Invalid(tr("This session is not in a worktree."))
        return Worktree(self._root.storage, folder, self._trusts(main_workspace(folder)))

    def _trusts(self, workspace: Path) -> bool:
        return self._root.settings.trust.covers(self._root.workspaces.canonical(workspace))

    def _since(
        self,
        session: SessionMeta,
        prompt: Message | SessionMeta,
        labels: dict[str, str],
        *,
        to_rewind: bool = False,
    ) -> Difference:
        shadow = self._root.checkpoints.of(session.directory)
        before = self._root.checkpoints.before
        label = before(session, prompt, labels) if isinstance(prompt, Message) else session.id
        if label is None:
            raise NoGit if find_git() is None else NoCheckpoint
        self._root.checkpoints.watch(session.directory).settle()
        found = compare(shadow, label, with_newly_ignored=to_rewind)
        notes = [found.present.note]
        if found.unknown:
            notes.append(
                tr(
                    "Left alone, since that checkpoint did not cover them: {names}",
                    names=some_of(found.unknown),
                )
            )
        earlier, present = found.earlier, found.present.id
        patch = partial(shadow.states.patch, earlier, present)
        note = "\n".join(notes).strip()
        return Difference(
            earlier,
            present,
            found.changes,
            note,
            patch,
            found.spared,
            partial(shadow.git, "cat-file", "blob"),
            shadow.git.line_counts(earlier, present) if found.changes else {},
            authors_of(self._root, session, prompt, found.changes),
        )
