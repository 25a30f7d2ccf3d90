"""The files of a workspace as git would see them, and fuzzy search over their paths."""

import heapq
import re
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from kxen_desktop.disk.filesystem import FileSystem, Stamp
from kxen_desktop.store.base.text import encoding_of, well_formed
from kxen_desktop.store.root import DataRoot

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec
    from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

MOST_PATHS = 50_000

Rules = tuple[tuple[Path, "GitIgnoreSpec"], ...]  # Each with its folder; the innermost is first.


@dataclass(frozen=True)
class FileListing:
    paths: list[str]  # Relative, with forward slashes. A folder's ends in one.
    complete: bool


def list_files(
    root: DataRoot, folder: Path, most: int = MOST_PATHS, step: Callable[[], None] = lambda: None
) -> FileListing:
    """Shallow paths first. Leaves out `.git`, private state and what git ignores."""
    fs = root.fs
    folder = fs.resolve(folder)
    is_private = root.private.predicate(folder)
    paths: list[str] = []
    waiting = deque([(folder, _inherited_rules(fs, folder))])
    while waiting:
        here, rules = waiting.popleft()
        rules = _rules_in(fs, here, here / ".gitignore") + rules
        with suppress(OSError):  # A folder that cannot be read offers nothing.
            for name in fs.names(here):
                step()
                path = here / name
                if name == ".git" or well_formed(name) != name or not (stamp := _stamp(fs, path)):
                    continue
                is_link = fs.is_link(path)
                if is_private(fs.resolve(path) if is_link else path) or _ignored(
                    rules, path, stamp.is_folder
                ):
                    continue
                if len(paths) == most:
                    return FileListing(paths, complete=False)
                paths.append(path.relative_to(folder).as_posix() + "/" * stamp.is_folder)
                if stamp.is_folder and not is_link:
                    waiting.append((path, rules))
    return FileListing(paths, complete=True)


def best_matches(paths: list[str], query: str, most: int) -> list[str]:
    """Paths that hold the query's characters in order; a match in the name beats one above it."""
    query = query.casefold().replace("\\", "/")
    if not query:
        return heapq.nsmallest(most, paths, key=lambda path: path.startswith("."))
    # Each step takes the first occurrence and never goes back, so no query is slow.
    scattered = re.compile("".join(f"[^{re.escape(it)}]*+{re.escape(it)}" for it in query))

    def rank(path: str) -> tuple[int, int, str]:
        folded = path.casefold()
        name = folded.rstrip("/").rpartition("/")[2]
        tiers = (name.startswith(query), query in name, query in folded, scattered.match(name))
        return (
            next((tier for tier, holds in enumerate(tiers) if holds), len(tiers)),
            len(path),
            path,
        )

    return heapq.nsmallest(most, (it for it in paths if scattered.match(it.casefold())), key=rank)


def _stamp(fs: FileSystem, path: Path) -> Stamp | None:
    with suppress(OSError):  # Such as a link that leads to itself.
        return fs.stamp(path)
    return None


def _ignored(rules: Rules, path: Path, is_folder: bool) -> bool:
    for base, spec in rules:
        verdict = spec.check_file(path.relative_to(base).as_posix() + "/" * is_folder).include
        if verdict is not None:
            return verdict
    return False


def _inherited_rules(fs: FileSystem, folder: Path) -> Rules:
    """The workspace may be only a part of its repository."""
    rules: Rules = ()
    for above in (folder, *folder.parents):
        if above != folder:
            rules += _rules_in(fs, above, above / ".gitignore")
        if _stamp(fs, above / ".git"):
            return rules + _rules_in(fs, above, above / ".git" / "info" / "exclude")
    return ()


def _rules_in(fs: FileSystem, base: Path, path: Path) -> Rules:
    try:
        data = fs.read(path)
    except OSError:
        return ()
    from pathspec import GitIgnoreSpec  # Late, for a quick start.

    patterns: list[GitIgnoreSpecPattern] = []
    for line in data.decode(encoding_of(data), "replace").splitlines():
        with suppress(ValueError, re.error):  # git passes a bad pattern by.
            patterns += GitIgnoreSpec.from_lines([line], backend="simple").patterns
    return ((base, GitIgnoreSpec(patterns, backend="simple")),)
