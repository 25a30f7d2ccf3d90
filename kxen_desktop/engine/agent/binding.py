"""This module binds a session to its workspace, so that it is never resumed in another."""

import re
from contextlib import suppress
from pathlib import Path

from kxen_desktop.store.agent.definition import hash_of
from kxen_desktop.store.agent.records import Binding, GitBinding
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.checkpoints.git import Git, GitFailed
from kxen_desktop.store.root import DataRoot


def capture(root: DataRoot, folder: Path) -> Binding:
    directory, git = root.workspaces.canonical(folder), Git(folder)

    def asked(*arguments: str) -> str | None:
        with suppress(GitFailed):
            return git.line(*arguments) or None
        return None

    if (top := asked("rev-parse", "--show-toplevel")) is None:
        return Binding(root=directory, identity=hash_of(directory))
    if (head := asked("rev-parse", "--verify", "HEAD")) is None:
        raise Invalid("The workspace's git repository has no commit yet.")
    url = asked("config", "--get", "remote.origin.url")
    remote = url and hash_of(re.sub(r"(?<=://).*@", "", url))
    return Binding(
        root=directory,
        identity=hash_of(remote or directory),
        git=GitBinding(
            repositoryRoot=root.workspaces.canonical(Path(top)),
            remoteHash=remote,
            branch=asked("symbolic-ref", "--quiet", "--short", "HEAD"),
            head=head,
        ),
    )


def check_same(bound: Binding, found: Binding, *, may_move: bool) -> None:
    if bound.identity != found.identity:
        raise Invalid(f"This session belongs to another workspace, {bound.root}.")
    if bound.root != found.root and not may_move:
        raise Invalid(f"The workspace was at {bound.root}. Add --rebind-workspace.")
    if (branch := bound.git and bound.git.branch) and branch != (found.git and found.git.branch):
        raise Invalid(f"This session belongs to the branch {branch}.")
