"""ripgrep does the bulk of a search, by saying which files need no closer look.

It only ever vouches for a file. One that it does not name, for whatever reason, is judged by the
app's own code. So a search gives the same answer if ripgrep is missing, old or killed.
"""

import os
import shutil
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from kxen_desktop.assets import resource
from kxen_desktop.cancel import CancelToken
from kxen_desktop.disk.children import children
from kxen_desktop.frozen import frozen

_MOST_OUTPUT_BYTES = 16 * 2**20
_LISTING_SECONDS = 5
_COMMAND_CHARACTERS = 24_000 if sys.platform == "win32" else 100_000
# The app's own listing follows `.gitignore` and `info/exclude`, and no other such file.
_AS_THE_APP_LISTS = (
    "--hidden",
    "--no-ignore-dot",
    "--no-ignore-global",
    "--no-require-git",
    "--glob=!.git",
    "--path-separator=/",
)


def find_ripgrep() -> str | None:
    """Prefer the one that an installer brought. One in the current folder may be a project's."""
    found = shutil.which("rg", path=resource("programs")) or shutil.which("rg")
    return found if found and Path(found).is_absolute() else None


@frozen
class Ripgrep:
    workspace: Path
    cancel: CancelToken
    seconds_left: Callable[[], float]

    def ordinary_files(self, folder: Path) -> set[str]:
        """Return the files below a folder that are neither links nor ignored by git."""
        seconds = min(self.seconds_left(), _LISTING_SECONDS)
        return self._names(folder, ["--files", *_AS_THE_APP_LISTS], seconds)

    def without_match(self, folder: Path, names: Sequence[str], patterns: list[str]) -> set[str]:
        """Return those of the files that it read to their end, and in which nothing matched."""
        if not names:  # It would search the whole folder.
            return set()
        # With an encoding named, it replaces bad bytes as the app does.
        options = ["--files-without-match", "--max-count=1", "--text", "--encoding=utf-8"]
        options += [f"--regexp={it}" for it in patterns]
        paths = [f"./{it}" for it in names]  # A bare `-` would mean its input.
        found = self._names(folder, [*options, "--", *paths], self.seconds_left())
        return {it.removeprefix("./") for it in found}

    def _is_in_workspace(self, program: Path) -> bool:
        places = program.parent.resolve(), program.resolve()
        return any(it.is_relative_to(self.workspace) for it in places)

    def _names(self, folder: Path, arguments: list[str], seconds: float) -> set[str]:
        # The PATH may hold a folder of the project, where a model can put a program of its own.
        if (program := find_ripgrep()) is None or self._is_in_workspace(Path(program)):
            return set()
        try:
            child = children.start(
                [program, "--no-config", "--null", *arguments],
                {name: it for name, it in os.environ.items() if name == "SYSTEMROOT"},
                cwd=folder,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
            )
        except (OSError, ValueError):
            return set()
        clock = threading.Timer(seconds, child.kill)
        with child, self.cancel.interrupting(child.kill):
            try:
                clock.start()
                self.cancel.check()
                assert child.stdout is not None
                output = child.stdout.read(_MOST_OUTPUT_BYTES)
            finally:
                clock.cancel()
                child.kill()
                children.release(child)
        self.cancel.check()
        return set(output.decode(errors="replace").split("\0")[:-1])  # The last may be cut.


def batches(names: Sequence[str]) -> Iterator[Sequence[str]]:
    """Split the names into runs that each fit on a command line."""
    first = size = 0
    for at, name in enumerate(names):
        if (size := size + len(name) + 5) > _COMMAND_CHARACTERS:
            yield names[first:at]
            first, size = at, len(name) + 5
    yield names[first:]
