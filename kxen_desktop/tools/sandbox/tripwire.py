"""Some files cannot be locked, because they do not exist yet. A change to them is undone."""

import os
import re
import stat
from contextlib import suppress
from itertools import islice
from pathlib import Path

from kxen_desktop.disk.durable import replace_file
from kxen_desktop.disk.errors import KxenError
from kxen_desktop.disk.filesystem import FileSystem
from kxen_desktop.disk.trees import make_ordinary_folders
from kxen_desktop.store.base.ids import now_ms
from kxen_desktop.tools.sandbox.spare_git import SpareGit

# An agent or a shell runs what these say, as soon as it is started in the folder.
SETTINGS = (
    *(".agents/kxen/approval-rules.json", ".agents/kxen/config.toml", ".agents/sandbox.toml"),
    *(".claude/settings.json", ".claude/settings.local.json", ".codex/config.toml"),
    *(".cursor/mcp.json", ".cursor/hooks.json", ".gemini/settings.json", ".vscode/tasks.json"),
    *(".vscode/settings.json", ".github/workflows", ".github/hooks"),
    *(".envrc", ".mcp.json", "opencode.json", "opencode.jsonc"),
)
OF_GIT = (".git/config", ".git/config.worktree", ".git/commondir", ".git/hooks")
_MOST_BYTES, _MOST_FILES = 2**20, 200
# `git init`, `git remote` and `git branch` write these, and none names a program.
_PLAIN_GIT_SETTING = re.compile(
    rb'\s*(\[(core|user|extensions|(remote|branch) "[^"]*")\]|(repositoryformatversion|bare'
    rb"|filemode|logallrefupdates|ignorecase|precomposeunicode|symlinks|name|email|url|fetch|remote|merge)"
    rb" = (?!ext::)[^\\]*)?"
)

_State = tuple[str, int, bytes]  # Where it leads if it is a link, its mode, and its content.


class Tripwire:
    def __init__(
        self, fs: FileSystem, workspace: Path, watched: list[Path], spares: list[SpareGit]
    ) -> None:
        self._spares = spares
        for spare in spares:
            spare.keep()
        self._fs, self._workspace, self._watched = fs, workspace, watched
        self._before = self._look()

    def changed(self) -> list[Path]:
        now, before = self._look(), self._before
        differing = (it for it in now.keys() | before.keys() if now.get(it) != before.get(it))
        return sorted(it for it in differing if not _is_harmless(it, before.get(it), now.get(it)))

    def undo(self) -> list[Path]:
        """Put the files back. What stood there is renamed, in case it was the user who wrote it."""
        mended = [it.git for it in self._spares if it.mend()]
        for path in (changed := self.changed()):
            with suppress(OSError, KxenError):
                # The command may have made a folder above it a link, to have the app write there.
                if self._fs.resolve(path.parent).is_relative_to(self._workspace):
                    self._put_back(path)
        return mended + changed

    def _put_back(self, path: Path) -> None:
        if os.path.lexists(path):
            self._fs.rename(path, path.with_name(f"{path.name}.{now_ms()}.not-allowed"))
        if before := self._before.get(path):
            link, mode, content = before
            make_ordinary_folders(self._fs, path.parent)
            path.symlink_to(link) if link else replace_file(self._fs, path, content, mode)

    def _look(self) -> dict[Path, _State]:
        found: dict[Path, _State] = {}
        for watched in self._watched:
            with suppress(OSError):
                is_folder = stat.S_ISDIR(watched.lstat().st_mode)
                for path in islice(watched.rglob("*"), _MOST_FILES) if is_folder else [watched]:
                    if path.is_symlink():
                        found[path] = str(path.readlink()), 0, b""
                    elif path.is_file():
                        with self._fs.open(path) as file:
                            found[path] = "", path.stat().st_mode & 0o777, file.read(_MOST_BYTES)
        return found


def _is_harmless(path: Path, before: _State | None, now: _State | None) -> bool:
    if now is None or now[0]:
        return False
    if path.parts[-2:] == (".git", "config"):
        new = set(now[2].splitlines()) - set(before[2].splitlines() if before else ())
        return all(map(_PLAIN_GIT_SETTING.fullmatch, new))
    return path.parent.name == "hooks" and path.suffix == ".sample"
