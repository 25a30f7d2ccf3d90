"""Some calls need a person's answer, whatever the mode and the rules allow."""

import os
import re
import subprocess
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from kxen_desktop.disk.errors import KxenError
from kxen_desktop.disk.programs import apart, find_git
from kxen_desktop.language import tr
from kxen_desktop.store.base.secret_files import holds_secrets, is_secret_name
from kxen_desktop.tools.interface import Effect, Question, ToolContext

# Other programs act on these files and folders without being asked to.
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
    r"|\.code-workspace$|site-packages/[^/]+\.pth$"
)
_WORD = re.compile(r"""[^\s"'`;&|<>()=:]+""")
_GIT_SECONDS = 10


def question_to_read(context: ToolContext, given: str) -> Question | None:
    workspace = context.workspace
    name = workspace.name_of(workspace.resolve(given))
    if not holds_secrets(context.root.fs, workspace.folder / given):
        return None
    caution = tr("Such a file usually holds secrets. What is read goes to the model's provider.")
    return Question(Effect.READ_SECRET, f"read {name}", str(workspace.folder), caution=caution)


def caution_to_run(command: str) -> str:
    if named := next(filter(is_secret_name, _WORD.findall(command)), None):
        return tr("It names {file}, which usually holds secrets.", file=named[:80])
    return ""


def caution_to_change(context: ToolContext, given: str) -> str:
    fs, workspace = context.root.fs, context.workspace
    path = workspace.resolve(given)
    as_given = Path(os.path.normpath(workspace.folder / given))
    names = [
        workspace.name_of(it) for it in (path, as_given) if it.is_relative_to(workspace.folder)
    ]
    if any(map(_is_acted_on, names)) or any(
        path.is_relative_to(real)
        for it in _run_by_others(context, path)
        if not workspace.folder.is_relative_to(real := fs.resolve(it))
    ):
        return tr("Git, a shell, an editor or an agent may act on this file without asking you.")
    return ""


def _is_acted_on(name: str) -> bool:
    # Windows ignores dots and spaces at the end of a name, and what follows a colon.
    parts = [it.partition(":")[0].rstrip(". ") for it in name.casefold().split("/")]
    return bool(_ACTED_ON.intersection(parts) or _ACTED_ON_PATH.search("/".join(parts)))


def _run_by_others(context: ToolContext, path: Path) -> Iterator[Path]:
    """Yield what is acted on under any name: through a link, or because a setting names it."""
    fs, folder = context.root.fs, context.workspace.folder
    with suppress(OSError):
        yield from (folder / it for it in fs.names(folder) if _is_acted_on(it))
    commands: list[str] = []
    with suppress(KxenError):
        directory = context.workspace.directory
        commands += [it.command for it in context.root.settings.hooks(directory).all]
        for server in context.root.mcp.servers(directory):
            commands += [server.spec.command or "", *server.spec.args]
    for word in _WORD.findall(" ".join(commands)):
        with suppress(OSError, ValueError):
            if (stamp := fs.stamp(folder / word)) and not stamp.is_folder:
                yield folder / word
    above = [it for it in path.parents if fs.stamp(it / ".git")]
    for repository in above[:1] + [it for it in above[1:] if folder.is_relative_to(it)][:1]:
        for it in _paths_of_git(repository):
            yield it
            with suppress(OSError):
                yield from (it / name for name in fs.names(it) if fs.is_link(it / name))


def _paths_of_git(repository: Path) -> Iterator[Path]:
    """Ask git for its folder, its hooks and the files that its settings include. Nothing runs."""
    for line in _ask_git(repository, "rev-parse", "--git-common-dir", "--git-path", "hooks"):
        yield repository / line
    for line in _ask_git(repository, "config", "--path", "--get-regexp", r"^include.*\.path$"):
        yield repository / ".git" / line.partition(".path ")[2]


def _ask_git(repository: Path, *question: str) -> list[str]:
    """The app's own `Git` would answer with the hooks folder that it sets to run none."""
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
