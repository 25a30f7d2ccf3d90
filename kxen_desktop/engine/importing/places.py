"""This module knows where the other programs keep their history."""

import os
from collections.abc import Iterator
from pathlib import Path

from kxen_desktop.disk.filesystem import FileSystem, Stamp
from kxen_desktop.store.usage.imports import Tool

CODEX_NAMES = "session_index.jsonl"

_HOMES: dict[Tool, tuple[str, str, tuple[str, ...]]] = {
    "claude-code": ("CLAUDE_CONFIG_DIR", ".claude", ("projects",)),
    "codex": ("CODEX_HOME", ".codex", ("sessions", "archived_sessions")),
}
_NOT_TRANSCRIPTS = (CODEX_NAMES, "history.jsonl")


def usual_folder(tool: Tool) -> Path:
    if tool == "opencode":  # It goes by this rule on every system.
        return Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share") / "opencode"
    variable, name, _ = _HOMES[tool]
    return Path(os.environ.get(variable) or Path.home() / name)


def database_in(path: Path, stamp: Stamp) -> Path:
    return path / "opencode.db" if stamp.is_folder else path


def transcript_folders(fs: FileSystem, tool: Tool, path: Path) -> list[Path]:
    return [path / it for it in _HOMES[tool][2] if fs.stamp(path / it)] or [path]


def is_transcript_name(name: str) -> bool:
    is_other = name in _NOT_TRANSCRIPTS or name.startswith("._")
    return name.endswith((".jsonl", ".jsonl.zst")) and not is_other


def transcripts_in(
    fs: FileSystem, tool: Tool, path: Path, stamp: Stamp
) -> Iterator[tuple[Path, Stamp | OSError]]:
    """Yield the transcripts at `path`.

    In the tool's own folder, only the subfolders with transcripts are opened.
    """
    if stamp.is_folder:
        waiting = transcript_folders(fs, tool, path)
    else:
        yield path, stamp
        waiting = [path.with_suffix("") / "subagents"]
    visited: set[Path] = set()
    while waiting:
        path = waiting.pop()
        try:
            if (found := fs.stamp(path)) is None or fs.resolve(path) in visited:
                continue
            visited.add(fs.resolve(path))
            if found.is_folder:
                waiting += [path / it for it in fs.names(path) if not it.startswith("._")]
            elif is_transcript_name(path.name):
                yield path, found
        except OSError as error:
            yield path, error


def codex_home_of(path: Path) -> Path:
    inside = (it.parent for it in (path, *path.parents) if it.name in _HOMES["codex"][2])
    return next(inside, path)
