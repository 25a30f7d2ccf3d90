"""This module takes a first look at a folder's transcripts, from their first lines.

It writes nothing.
"""

import io
from collections.abc import Callable, Iterable
from contextlib import closing, suppress
from dataclasses import dataclass, field
from functools import cache
from itertools import islice
from pathlib import Path, PurePosixPath, PureWindowsPath

from kxen_desktop.disk.errors import describe
from kxen_desktop.disk.filesystem import Stamp
from kxen_desktop.engine.importing.claude_code import ClaudeReader
from kxen_desktop.engine.importing.codex import CodexReader
from kxen_desktop.engine.importing.opencode import opencode_sessions
from kxen_desktop.engine.importing.places import (
    CODEX_NAMES,
    codex_home_of,
    database_in,
    transcripts_in,
)
from kxen_desktop.engine.importing.records import read_records
from kxen_desktop.engine.importing.spool import Spool, digest
from kxen_desktop.engine.importing.transcript import Transcript, as_title
from kxen_desktop.frozen import frozen
from kxen_desktop.language import tr
from kxen_desktop.providers.loose_json import pick_text
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.base.text import well_formed
from kxen_desktop.store.root import DataRoot
from kxen_desktop.store.usage.imports import Tool

_FIRST_RECORDS = 30
_READERS_VERSION = 2  # Raising it has each file read once more, for what used to be passed by.


@frozen
class Skipped:
    path: Path
    reason: str
    lines: int = 0  # None but these were lost. 0 is for the whole file.


@frozen
class Found:
    tool: Tool
    path: Path
    size: int
    modified_at: int
    mark: str  # It changes when the file does.
    is_imported: bool
    id: str
    directory: str
    started_at: int
    is_sub_agent: bool
    forked_from: str = ""
    base: tuple[str, int] | None = None
    name: str = ""
    titles_by_leaf: tuple[tuple[str, str], ...] = ()


@dataclass
class Survey:
    files: list[Found] = field(default_factory=list)  # A parent comes before its forks.
    skipped: list[Skipped] = field(default_factory=list)


def survey(
    root: DataRoot, tool: Tool, path: Path, step: Callable[[], None], *, only_new: bool = False
) -> Survey:
    """With `only_new`, a transcript that has been imported as it is now is not even opened."""
    try:
        if (stamp := root.fs.stamp(path)) is None:
            raise Invalid(tr("{path} does not exist.", path=path))
        if tool == "opencode":
            return _survey_database(root, database_in(path, stamp), only_new)
        listed = list(transcripts_in(root.fs, tool, path, stamp))
    except OSError as error:
        raise Invalid(
            tr("{place} cannot be read: {cause}.", place=path, cause=describe(error))
        ) from None
    return survey_files(root, tool, path, listed, step, only_new=only_new)


def survey_files(
    root: DataRoot,
    tool: Tool,
    home: Path,
    listed: Iterable[tuple[Path, Stamp | OSError]],
    step: Callable[[], None],
    *,
    only_new: bool,
) -> Survey:
    result, known = Survey(), root.imports.files()
    names = cache(lambda: _thread_names(root, home) if tool == "codex" else {})
    for file, found in listed:
        step()
        try:
            if isinstance(found, OSError):
                raise found
            mark = digest(
                tool, str(root.fs.resolve(file)), found.size, found.modified_ns, _READERS_VERSION
            )
            if not (only_new and mark in known):
                result.files.append(_look_at(root, tool, file, found, mark, mark in known, names()))
        except (OSError, Invalid) as error:
            result.skipped.append(Skipped(file, reason_for(error)))
    result.files.sort(key=lambda it: (it.started_at, it.modified_at, it.size, it.path))
    return result


def _survey_database(root: DataRoot, path: Path, only_new: bool) -> Survey:
    """Each of opencode's sessions stands for one transcript, with its share of the file's size."""
    if (stamp := root.fs.stamp(path)) is None:
        raise Invalid(tr("{path} does not exist.", path=path))
    try:
        sessions, known = opencode_sessions(path), root.imports.files()
    except Invalid as error:
        return Survey([], [Skipped(path, reason_for(error))])
    per_part = stamp.size // max(sum(it.parts for it in sessions), 1)
    return Survey(
        [
            Found(
                tool="opencode",
                path=path,
                size=it.parts * per_part,
                modified_at=it.updated_at,
                mark=it.mark,
                is_imported=it.mark in known,
                id=it.id,
                directory=workspace_for(root, it.directory),
                started_at=it.created_at,
                is_sub_agent=bool(it.parent),
            )
            for it in sorted(sessions, key=lambda it: (it.created_at, bool(it.parent)))
            if not (only_new and it.mark in known)
        ]
    )


def with_relatives(root: DataRoot, path: Path, files: list[Found]) -> list[Found]:
    """Add the files that a Codex fork came from, which it needs if it is imported alone."""
    if not any(it.base or it.forked_from for it in files):
        return files
    home = codex_home_of(path.parent if [it.path for it in files] == [path] else path)
    return files if home == path else survey(root, "codex", home, lambda: None).files


def reason_for(error: Exception) -> str:
    return describe(error) if isinstance(error, OSError) else str(error).rstrip(".")


def workspace_for(root: DataRoot, directory: str) -> str:
    """Return the workspace as the session stores it. It need not exist here."""
    directory = well_formed(directory)
    if "\0" in directory or not (
        PurePosixPath(directory).is_absolute() or PureWindowsPath(directory).is_absolute()
    ):
        return str(Path(root.layout.root.anchor) / "UNKNOWN")
    with suppress(Invalid, OSError):
        # To ask about a path on a server would send it the user's Windows login.
        if Path(directory).is_absolute() and directory[:2].strip("\\/"):
            return root.workspaces.canonical(Path(directory))
    return directory


def _look_at(
    root: DataRoot,
    tool: Tool,
    path: Path,
    stamp: Stamp,
    mark: str,
    is_imported: bool,
    names: dict[str, str],
) -> Found:
    modified_at = max(stamp.modified_ns // 10**6, 0)
    head = Transcript(Spool(io.BytesIO()), modified_at)
    with closing(read_records(root.fs, path)) as records:
        reader = CodexReader(head) if tool == "codex" else ClaudeReader(head)
        for record in islice(records, _FIRST_RECORDS):
            reader.take(record)
        reader.finish()
    return Found(
        tool,
        path,
        stamp.size,
        modified_at,
        mark,
        is_imported,
        head.id,
        workspace_for(root, head.directory),
        head.started_at or modified_at,
        head.is_sub_agent,
        head.forked_from,
        head.base,
        names.get(head.id, ""),
        tuple(head.titles_by_leaf.items()),
    )


def _thread_names(root: DataRoot, path: Path) -> dict[str, str]:
    with suppress(OSError):
        records = read_records(root.fs, codex_home_of(path) / CODEX_NAMES)
        return {pick_text(it, "id"): as_title(pick_text(it, "thread_name")) for it in records}
    return {}
