"""This module gives a bot the part of a folder that is granted, and its git history.

The grant comes from the bot's revision.
"""

from functools import partial
from pathlib import Path

from pydantic import Field

from kxen_desktop.language import tr
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.base.secret_files import is_secret_name
from kxen_desktop.store.bots.definition import FILE_TOOLS, BotDefinition, PathGrant
from kxen_desktop.store.checkpoints.git import Git, names_in
from kxen_desktop.store.root import DataRoot
from kxen_desktop.tools.interface import Arguments, Step, Tool, ToolContext
from kxen_desktop.tools.workspace import Workspace

_MOST_COMMITS, _MOST_PATHS = 100, 200
_GIT_SECONDS = 60


def check_paths(definition: BotDefinition) -> None:
    """Refuse paths that cannot work. The format allows them, so a stored bot may have them."""
    tools = set(definition.capabilities)
    for grant in definition.resources.workspaces:
        paths = [it for it in grant.paths if it.access != "execute"]
        for path in (it.relative_path for it in paths):
            if "*" in path or "?" in path:  # Brackets are common in real names.
                raise Invalid(
                    tr(
                        "“{path}” is a pattern, and patterns do not work here. "
                        "Name a file or a folder, such as report.md or notes.",
                        path=path,
                    )
                )
        if tools & {"edit", "write", "delete"} and all(it.access != "write" for it in paths):
            raise Invalid(
                tr("Name a path under “May change”, or untick the tools that change files.")
            )
        if tools & set(FILE_TOOLS) and not paths:
            raise Invalid(tr("Name a path under “May read”, or untick the tools that read files."))


class GrantedWorkspace(Workspace):
    """A GrantedWorkspace lets a bot read whatever it may write. Links count by where they lead."""

    def __init__(
        self, root: DataRoot, directory: str, grants: list[PathGrant], *, to_write: bool
    ) -> None:
        super().__init__(root, directory)
        kinds = ("write",) if to_write else ("read", "write")
        self.paths = [self.folder / it.relative_path for it in grants if it.access in kinds]
        self._to_write = to_write

    def resolve(self, given: str) -> Path:
        if "\0" not in given and not self._is_granted(self._fs.resolve(self.folder / given)):
            raise Invalid(f"This bot has not been granted {given} for that.")
        return super().resolve(given)

    def allows(self, resolved: Path) -> bool:
        return self._is_granted(resolved) and super().allows(resolved)

    def _is_granted(self, path: Path) -> bool:
        """Say whether `path` is granted.

        A search may start above what is granted, and finds only that.
        """
        is_above = not self._to_write and any(path in it.parents for it in self.paths)
        is_above = is_above and bool((stamp := self._fs.stamp(path)) and stamp.is_folder)
        return is_above or any(map(path.is_relative_to, self.paths))


class LogArguments(Arguments):
    since: str = Field("", description="Such as “yesterday 00:00” or “2 weeks ago”")
    until: str = ""
    with_diffs: bool = False


def _log(given: LogArguments, context: ToolContext) -> Step:
    workspace = context.workspace
    assert isinstance(workspace, GrantedWorkspace)
    names = [workspace.name_of(it) for it in workspace.paths if workspace.allows(it)]
    if not names or "\0" in given.since + given.until:
        raise Invalid("There is nothing of which this bot may read the history.")
    # A repository's own settings could otherwise name programs for git to run.
    plain = "--no-ext-diff", "--no-textconv", "--no-show-signature", "--no-color", "--no-follow"
    times = [f"--{key}={it}" for key, it in (("since", given.since), ("until", given.until)) if it]
    which = *plain, "--no-renames", "--relative", *times, f"--max-count={_MOST_COMMITS}"
    git = partial(
        Git(workspace.folder, environment={"GIT_NO_LAZY_FETCH": "1"}),
        "log",
        *which,
        seconds=_GIT_SECONDS,
        cancel=context.cancel,
    )

    def is_hidden(name: str) -> bool:
        return is_secret_name(name) or not workspace.allows(workspace.folder / name)

    def run() -> str:
        # Leaving a file out can bring older commits within the count, so look until none is new.
        paths = [f":(literal){it}" for it in names]
        while changed := set(names_in(git("--format=", "--name-only", "-z", "--", *paths))):
            if not (hidden := [it for it in changed if is_hidden(it)]):
                break
            paths += [f":(exclude,literal){it}" for it in hidden]
            if len(paths) > _MOST_PATHS:
                raise Invalid("Too many of the files in that history are off limits.")
        shape = "--pretty=medium", "--date=iso", "--patch" if given.with_diffs else "--stat"
        return git(*shape, "--", *paths).decode(errors="replace") or "(no commits)"

    return Step(run)


GIT_LOG = Tool("git_log", "Read the folder's latest commits, newest first.", LogArguments, _log)
