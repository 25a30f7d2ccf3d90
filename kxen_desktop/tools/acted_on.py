"""This module knows the files that other programs act on without being asked to."""

import os
import re
import subprocess
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from kxen_desktop.disk.errors import KxenError
from kxen_desktop.disk.filesystem import Stamp
from kxen_desktop.disk.programs import apart, find_git
from kxen_desktop.store.root import DataRoot
from kxen_desktop.tools.workspace import Workspace

_ACTED_ON = frozenset(
    """
    .githooks .husky .gitconfig .gitmodules .pre-commit-config.yaml lefthook.yml .lefthook.yml
    .envrc .direnv mise.toml .mise.toml .npmrc .yarnrc .yarnrc.yml .pnpmfile.cjs .cargo
    sitecustomize.py usercustomize.py .gdbinit .lldbinit .exrc .nvim.lua .dir-locals.el
    .bashrc .bash_profile .bash_login .bash_logout .profile .zshrc .zshenv .zprofile .zlogin
    .mcp.json .claude .claude.json .codex .gemini .qwen .cursor .windsurf .continue .kiro .roo
    .opencode opencode.json opencode.jsonc .aider.conf.yml
    .vscode .idea .zed .devcontainer .devcontainer.json .gitlab-ci.yml .circleci
    """.split()  # noqa: SIM905 (a table is easier to read)
)
_ACTED_ON_PATH = re.compile(
    r"(?:^|/)(?:\.github/(?:workflows|hooks)|\.config/(?:autostart|systemd|fish|git)"
    r"|library/launchagents|start menu/programs/startup)/"
    r"|\.agents/sandbox\.toml$|\.code-workspace$|(?:^|/)(?:node_modules|site-packages|\.?venv/(?:bin|scripts))/"
)
WORD = re.compile(r"""[^\s"'`;&|<>()=:]+""")
_GIT_SECONDS = 10


def is_acted_on(name: str) -> bool:
    # Windows ignores dots and spaces at the end of a name, and what follows a colon.
    parts = [it.partition(":")[0].rstrip(". ") for it in name.casefold().split("/")]
    return bool(_ACTED_ON.intersection(parts) or _ACTED_ON_PATH.search("/".join(parts)))


def named_by_settings(root: DataRoot, workspace: Workspace, near: Path) -> Iterator[Path]:
    """Yield what the user's hooks and MCP servers run, and what git runs around the file `near`."""
    fs, folder = root.fs, workspace.folder
    commands: list[str] = []
    with suppress(KxenError):
        commands += [it.command for it in root.settings.hooks(workspace.directory).all]
        for server in root.mcp.servers(workspace.directory):
            commands += [server.spec.command or "", *server.spec.args]
    for word in WORD.findall(" ".join(commands)):
        with suppress(OSError, ValueError):
            if (stamp := fs.stamp(folder / word)) and not stamp.is_folder:
                yield folder / word
    above = [it for it in near.parents if fs.stamp(it / ".git")]
    for repository in above[:1] + [it for it in above[1:] if folder.is_relative_to(it)][:1]:
        settings = (repository / ".git/config", Path.home() / ".gitconfig")
        stamps = tuple(map(fs.stamp, (*settings, *(it / ".git/config" for it in above))))
        for it in _paths_of_git(repository, stamps):
            yield it
            with suppress(OSError):
                yield from (it / name for name in fs.names(it) if fs.is_link(it / name))


def git_folder_of(folder: Path) -> Path | None:
    found = _ask_git(folder, "rev-parse", "--git-common-dir")
    return (folder / found[0]).resolve() if found else None


@lru_cache(32)
def _paths_of_git(repository: Path, _: tuple[Stamp | None, ...]) -> list[Path]:
    """Ask git for its folder, its hooks and the files that its settings include. Nothing runs."""
    folders = _ask_git(repository, "rev-parse", "--git-common-dir", "--git-path", "hooks")
    included = _ask_git(repository, "config", "--path", "--get-regexp", r"^include.*\.path$")
    return [repository / it for it in folders] + [
        repository / ".git" / it.partition(".path ")[2] for it in included
    ]


def _ask_git(repository: Path, *question: str) -> list[str]:
    """Ask git directly.

    The app's own `Git` would answer with the hooks folder that it sets to run none.
    """
    with suppress(OSError, subprocess.SubprocessError):
        if git := find_git():
            answer = subprocess.run(
                [git, *question],
                cwd=repository,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=_GIT_SECONDS,
                **apart(),
            )
            return os.fsdecode(answer.stdout).splitlines()
    return []
