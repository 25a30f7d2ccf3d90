"""This module lists a workspace's files as git would see them.

It also offers fuzzy search over their paths.
"""

import heapq
import re
from collections import deque
from collections.abc import Callable, Set
from contextlib import suppress
from dataclasses import field, replace
from pathlib import Path

from kxen_desktop.disk.filesystem import FileSystem, Stamp
from kxen_desktop.frozen import frozen
from kxen_desktop.store.base.text import encoding_of, well_formed
from kxen_desktop.store.root import DataRoot
from kxen_desktop.tools.globs import Glob

MOST_PATHS = 50_000


@frozen
class _IgnoreRule:
    depth: int  # How many names the folder of its file has.
    glob: Glob
    ignores: bool
    is_plain: bool  # ripgrep reads it as git does.


Rules = tuple[_IgnoreRule, ...]  # The one that counts most is first.


@frozen
class FileListing:
    """A FileListing holds relative paths with forward slashes. A folder's path ends in a slash."""

    paths: list[str]
    complete: bool
    ignored: list[str] = field(default_factory=list)
    unopened: list[str] = field(default_factory=list)  # Links to folders, and what cannot be read.
    ordinary: set[str] = field(default_factory=set)  # Files known to be no links, pipes or devices.


def list_files(
    root: DataRoot,
    folder: Path,
    most: int = MOST_PATHS,
    step: Callable[[], None] = lambda: None,
    vouched: Set[str] = frozenset(),
) -> FileListing:
    """List shallow paths first, without `.git`, private state and what git ignores.

    ripgrep has `vouched` that some files are ordinary and not ignored, which saves finding out.
    """
    fs = root.fs
    folder = fs.resolve(folder)
    is_private = root.private.predicate(folder)
    listing = FileListing([], complete=True)
    waiting = deque([(folder, "", _inherited_rules(fs, folder))])
    while waiting:
        here, start, rules = waiting.popleft()
        rules = _rules_in(fs, here, here / ".gitignore") + rules
        try:
            names = fs.names(here)
        except OSError:
            listing.unopened.append(start or "./")
            continue
        known = vouched if all(it.is_plain for it in rules) else frozenset()
        for name in names:
            step()
            path = here / name
            if start + name in known and len(listing.paths) < most and not is_private(path):
                listing.paths.append(start + name)
                listing.ordinary.add(start + name)
                continue
            is_link = fs.is_link(path)
            if name == ".git" or is_private(fs.resolve(path) if is_link else path):
                continue
            stamp = _stamp(fs, path)
            is_folder = bool(stamp and stamp.is_folder)
            shown = start + well_formed(name) + "/" * is_folder
            if _is_ignored(rules, path, is_folder):
                listing.ignored.append(shown)
            elif stamp is None or well_formed(name) != name:
                listing.unopened.append(shown)
            elif len(listing.paths) == most:
                return replace(listing, complete=False)
            else:
                listing.paths.append(shown)
                if stamp.size and not (is_link or is_folder):
                    listing.ordinary.add(shown)
                listing.unopened.extend([shown] * (is_folder and is_link))
                waiting += [(path, shown, rules)] * (is_folder and not is_link)
    return listing


def best_matches(paths: list[str], query: str, most: int) -> list[str]:
    """Return the paths that hold the query's characters in order.

    A match in the name beats one above it.
    """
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


def _is_ignored(rules: Rules, path: Path, is_folder: bool) -> bool:
    fitting = (it for it in rules if it.glob.matches(path.parts[it.depth :], is_folder=is_folder))
    return next((it.ignores for it in fitting), False)


def _inherited_rules(fs: FileSystem, folder: Path) -> Rules:
    """Return the rules from above, since the workspace may be only a part of its repository."""
    rules: Rules = ()
    for above in (folder, *folder.parents):
        if above != folder:
            rules += _rules_in(fs, above, above / ".gitignore")
        if _stamp(fs, above / ".git"):
            return rules + _rules_in(fs, above, above / ".git" / "info" / "exclude")
    return ()


def _rules_in(fs: FileSystem, base: Path, path: Path) -> Rules:
    try:
        data = fs.read(path) if (stamp := fs.stamp(path)) and stamp.size else b""
    except OSError:
        return ()
    lines = data.decode(encoding_of(data), "replace").splitlines()
    is_plain = "\n".join(lines).encode() == b"\n".join(data.splitlines())  # UTF-8, with no mark.
    is_plain = is_plain and not re.search(rb"\[:|[{}]", data)
    patterns = (it if it.endswith("\\ ") else it.rstrip() for it in reversed(lines))
    return tuple(
        _IgnoreRule(len(base.parts), Glob(it.removeprefix("!")), it[0] != "!", is_plain)
        for it in patterns
        if it.strip("!/") and it[0] != "#"
    )
