"""This module makes worktrees of a workspace's own repository.

Each lies in `.agents/kxen/worktrees/<name>`, on the branch `kxen/<name>`.
"""

import os
from contextlib import suppress
from datetime import date
from pathlib import Path
from uuid import uuid4

from kxen_desktop.disk.durable import make_folders
from kxen_desktop.disk.errors import describe
from kxen_desktop.frozen import frozen
from kxen_desktop.language import tr
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.base.ids import is_id, now_ms
from kxen_desktop.store.base.layout import main_workspace, project_root
from kxen_desktop.store.base.storage import Storage
from kxen_desktop.store.checkpoints.git import FileChange, Git, GitFailed, NoGit, names_in
from kxen_desktop.store.checkpoints.merging import (
    merged,
    with_entries,
    with_present_files,
    with_scratch_index,
)
from kxen_desktop.store.checkpoints.untrusted import git_without_programs

_BROUGHT_BACK = "refs/worktree/kxen-brought-back"  # Each worktree has its own.


@frozen
class Worktree:
    storage: Storage
    folder: Path
    is_trusted: bool = False  # Only then may the repository's own filters run.

    @classmethod
    def create(
        cls, storage: Storage, workspace: Path, name: str | None = None, *, is_trusted: bool = False
    ) -> "Worktree":
        """Create a worktree from the last commit. What is not committed stays behind."""
        workspace = main_workspace(workspace)
        try:
            git = _git_in(workspace, is_trusted)
            git("rev-parse", "--verify", "HEAD")
        except NoGit:
            raise
        except GitFailed:
            raise Invalid(
                tr("A worktree needs a git repository with at least one commit.")
            ) from None
        name = f"{date.today():%m%d}-{uuid4().hex[:4]}" if name is None else name
        if not is_id(name):
            raise Invalid(tr("A worktree's name may have letters, digits, - and _."))
        folder = project_root(workspace) / "worktrees" / name
        make_folders(storage.fs, folder.parent)
        if storage.fs.resolve(folder) != folder:
            raise Invalid(
                tr(
                    "{parent} leads through a link, so no worktree is made there.",
                    parent=folder.parent,
                )
            )
        branch = f"kxen/{name}"  # One outlives its worktree, and is then taken up again.
        start = (branch,) if git("branch", "--list", branch) else ("-b", branch, "HEAD")
        git("worktree", "add", "--quiet", "--no-checkout", str(folder), *start)
        made = cls(storage, folder, is_trusted)
        try:
            made.git("reset", "--hard", "--quiet", "--no-recurse-submodules")
        except GitFailed:
            git("worktree", "remove", "--force", str(folder))
            raise
        return made

    @property
    def git(self) -> Git:
        if not self.storage.fs.stamp(self.folder / ".git"):  # Or git would act on the one above.
            raise Invalid(tr("The worktree {name} has been removed.", name=self.folder.name))
        return _git_in(self.folder, self.is_trusted)

    def span(self) -> tuple[str, str]:
        """Return what the workspace has of the worktree, and all that the worktree holds now.

        That includes work that is not committed.
        """
        present, old = self._present()[0], None
        with suppress(GitFailed):
            old = self.git.line("rev-parse", "--verify", _BROUGHT_BACK)
            old = self._without_the_discarded(old)
        return old or self._start(), present

    def bring_back(self) -> list[FileChange]:
        """Make its changes in the workspace's files: all of them, or none. Nothing is committed."""
        old, new = self.span()
        if not (changes := self.git.changes(old, new)):
            raise Invalid(tr("The worktree has no changes to bring back."))
        try:
            try:
                self._apply(old, new)
            except GitFailed:
                branch = self.git.line("branch", "--show-current") or f"kxen/{self.folder.name}"
                self._apply(*merged(self._git_of_workspace(), old, changes, branch))
        except GitFailed as error:
            raise Invalid(
                tr(
                    "Nothing was changed, because the workspace differs in the same places. "
                    "{error}",
                    error=error,
                )
            ) from None
        self.git("update-ref", _BROUGHT_BACK, new)
        return changes

    def remove(self) -> Path | None:
        """Remove the worktree but not its branch.

        Return the patch that holds any uncommitted work.
        """
        workspace, saved = main_workspace(self.folder), None
        stem = project_root(workspace) / "backups" / f"worktree-{self.folder.name}-{now_ms()}"
        tree, nested = self._present()
        if patch := self._patch("HEAD", tree):
            self.storage.save(saved := Path(f"{stem}.patch"), patch)
        if nested:
            lines = "".join(f"{name}\trepository\n" for name in nested)
            self.storage.save(Path(f"{stem}.skipped.txt"), os.fsencode(lines))
        try:
            self.storage.fs.trash(self.folder)
        except OSError as error:
            raise Invalid(
                tr("It is kept, because the trash did not take it: {cause}.", cause=describe(error))
            ) from error
        with suppress(GitFailed):  # git forgets a missing worktree by itself in time.
            Git(workspace)("worktree", "remove", "--force", str(self.folder))
        return saved

    def _start(self) -> str:
        theirs = Git(main_workspace(self.folder)).line("rev-parse", "HEAD")
        return self.git.line("merge-base", "HEAD", theirs)

    def _without_the_discarded(self, brought_back: str) -> str:
        """A file that the workspace has put back as it was counts as never brought back."""
        git, start = self._git_of_workspace(), self._start()
        brought = git.changes(start, brought_back)
        kept = {it.path for it in git.changes(start, with_present_files(git, start, brought))}
        discarded = {it.path: (it.old_mode, it.old_blob) for it in brought if it.path not in kept}
        return with_entries(git, brought_back, discarded) if discarded else brought_back

    def _apply(self, old: str, new: str) -> None:
        if patch := self._patch(old, new):
            self._git_of_workspace()("apply", "--whitespace=nowarn", stdin=patch)

    def _git_of_workspace(self) -> Git:
        top = Git(main_workspace(self.folder)).line("rev-parse", "--show-toplevel")
        return _git_in(Path(top), self.is_trusted)

    def _present(self) -> tuple[str, list[str]]:
        """Return the worktree's tree, and the nested repositories that are left out of that."""
        with with_scratch_index(self.git, "HEAD") as git:
            others = names_in(git("ls-files", "-z", "--others", "--exclude-standard"))
            nested = [name for name in others if name.endswith("/")]
            git("add", "--all", "--", ".", *(f":(exclude,literal){name}" for name in nested))
            return git.line("write-tree"), nested

    def _patch(self, old: str, new: str) -> bytes:
        return self.git("diff-tree", "-p", "--binary", "--full-index", "--no-renames", old, new)


def _git_in(folder: Path, is_trusted: bool) -> Git:
    return Git(folder) if is_trusted else git_without_programs(folder)
