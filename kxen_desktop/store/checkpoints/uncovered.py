"""This module finds the files that a checkpoint leaves out and that no tool could make again.

They are what git ignores, such as a local database, and the files of nested repositories.
"""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from stat import S_ISDIR, S_ISLNK, S_ISREG

from kxen_desktop.disk.durable import is_temp_name
from kxen_desktop.store.checkpoints.scan import MOST_FILE_BYTES

MOST_COPIED_FILES, MOST_COPIED_BYTES = 5_000, 200 * 2**20

_OUTPUT_FOLDERS = {
    *("node_modules", "target", "build", "dist", "obj", "__pycache__", "htmlcov", "Pods"),
    *(".next", ".nuxt", ".svelte-kit", ".turbo", ".parcel-cache", ".gradle", ".dart_tool"),
    *(".tox", ".nox", ".hypothesis", ".build", "_build", "DerivedData", ".zig-cache", ".terraform"),
}
_MARKS_OF_OUTPUT = {"CACHEDIR.TAG", "pyvenv.cfg", "CMakeCache.txt", "conda-meta"}
_OUTPUT_ENDINGS = (
    ".o",
    ".lo",
    ".a",
    ".so",
    ".dylib",
    ".class",
    ".pyc",
    ".egg-info",
    ".tsbuildinfo",
)
_PROGRAM_STARTS = (b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe")
_LOG_ENDING = ".log"


@dataclass
class Uncovered:
    copyable: list[str] = field(default_factory=list)  # Files, links and folders.
    too_large: list[str] = field(default_factory=list)  # Files, or whole folders.


def find_uncovered(
    workspace: Path, left_out: Iterable[str], is_private: Callable[[Path], bool]
) -> Uncovered:
    """Sort what lies at or below these paths. The smallest are the first to be copied."""
    found, room, byte_room = Uncovered(), MOST_COPIED_FILES, MOST_COPIED_BYTES
    tops = {
        it: dict(islice(_below(workspace, it, is_private), MOST_COPIED_FILES + 1))
        for it in left_out
    }
    for top, sizes in sorted(tops.items(), key=lambda it: (len(it[1]), sum(it[1].values()))):
        fitting = {name: it for name, it in sizes.items() if it <= MOST_FILE_BYTES}
        if len(sizes) > room or sum(fitting.values()) > byte_room:
            found.too_large.append(top)
        else:
            room, byte_room = room - len(sizes), byte_room - sum(fitting.values())
            found.copyable += fitting
            found.too_large += sorted(sizes.keys() - fitting.keys())
    return found


def _below(
    workspace: Path, top: str, is_private: Callable[[Path], bool]
) -> Iterator[tuple[str, int]]:
    """Yield each name with its size, without the output of builds."""
    waiting = [top.rstrip("/")]
    while waiting:
        path = workspace / (name := waiting.pop())
        if name.endswith(_OUTPUT_ENDINGS) or path.name == ".git" or is_temp_name(path.name):
            continue
        with suppress(OSError):
            status = path.lstat()
            if S_ISDIR(status.st_mode):
                if path.name not in _OUTPUT_FOLDERS and not is_private(path):
                    inner = os.listdir(path)  # noqa: PTH208 (only the names are wanted)
                    if _MARKS_OF_OUTPUT.isdisjoint(inner):
                        yield f"{name}/", 0
                        waiting += (f"{name}/{it}" for it in inner)
            elif S_ISLNK(status.st_mode) or (
                S_ISREG(status.st_mode)
                and (status.st_size <= MOST_FILE_BYTES or not _is_large_output(path))
            ):
                yield name, status.st_size


def _is_large_output(path: Path) -> bool:
    """Say whether it is a compiled program or a log, which a build or a test must write anew."""
    with path.open("rb") as file:
        return path.suffix == _LOG_ENDING or file.read(4) in _PROGRAM_STARTS
