"""This module decides which files Windows opens to the running commands, and closes them again.

Each file gets a label of its own, and none is inherited, so whatever is passed over stays closed.
"""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from enum import IntEnum
from itertools import pairwise
from pathlib import Path
from typing import Protocol

from kxen_desktop.disk.paths import display_path
from kxen_desktop.tools.sandbox.policy import SandboxPolicy

# These hold most of a project's files. Tools keep their caches in dot folders there.
_OF_PACKAGES = ("node_modules", "site-packages")
_LEADS_ELSEWHERE = 0x20000000  # In the reparse tag of a junction, and not in that of a cloud file.


class Access(IntEnum):
    """Where commands differ about a file, the highest counts."""

    CLOSED = 0
    AS_IT_IS = 1  # It is open only if a command has made it.
    OPEN = 2


class Labels(Protocol):
    def open(self, path: str) -> None: ...

    def close(self, path: str) -> None: ...

    def is_open(self, path: str) -> bool: ...


class Openings:
    """Openings are what one command may change among the user's own files."""

    def __init__(self, policy: SandboxPolicy) -> None:
        self.own = [policy.temp, *(it for it in policy.writable if it.parent == policy.temp.parent)]
        self.roots = [it for it in dict.fromkeys(policy.all_writable) if it not in self.own]
        closed = [*policy.read_only, *policy.hidden]
        self._named = {_key(it): Access.OPEN for it in self.roots}
        self._named |= {_key(it): Access.CLOSED for it in closed}
        # Whoever may write to a folder may rename or remove all in it, whatever their labels.
        self.to_hold = [it for it in closed if self.access(str(it.parent)) is not Access.CLOSED]

    def access(self, path: str) -> Access:
        above, names = _key(path), list[str]()
        while above not in self._named:
            above, separator, name = above.rpartition(os.sep)
            if not separator:
                return Access.CLOSED
            names.insert(0, name)
        if self._named[above] is Access.CLOSED:
            return Access.CLOSED
        is_installed = any(it in _OF_PACKAGES and name[0] != "." for it, name in pairwise(names))
        # A program that is open would be confined even when the user starts it.
        return Access.AS_IT_IS if is_installed or path.lower().endswith(".exe") else Access.OPEN

    def __iter__(self) -> Iterator[str]:
        """Yield all that would be opened."""
        waiting = [(str(it), True) for it in self.roots]
        while waiting:
            path, is_folder = waiting.pop()
            if self.access(path) is Access.OPEN:
                yield path
                waiting += _entries(path) if is_folder else ()


def settle(roots: Sequence[Path], running: Sequence[Openings], labels: Labels) -> None:
    """Open under `roots` what the running commands may change, and close the rest.

    A folder is opened first and closed last. So a closed one need not be looked into, and the next
    call finds whatever a crash has left open.
    """
    waiting, to_close = [(str(it), True) for it in roots], set[str]()
    while waiting:
        path, is_folder = waiting.pop()
        access = max((it.access(path) for it in running), default=Access.CLOSED)
        if access is Access.OPEN:
            labels.open(path)
        elif access is Access.CLOSED and labels.is_open(path):
            to_close.add(path)
        else:
            continue
        waiting += _entries(path) if is_folder else ()
    for path in sorted(to_close, reverse=True):
        labels.close(path)


def _entries(folder: str) -> list[tuple[str, bool]]:
    """Return each entry, and whether it is a folder that is really there."""
    found = []
    with suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            is_folder = entry.is_dir(follow_symlinks=False) and not (
                getattr(entry.stat(follow_symlinks=False), "st_reparse_tag", 0) & _LEADS_ELSEWHERE
            )
            found.append((entry.path, is_folder))
    return found


def _key(path: str | Path) -> str:
    return os.path.normcase(display_path(str(path))).rstrip(os.sep)
