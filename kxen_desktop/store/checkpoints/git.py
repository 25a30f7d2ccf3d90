"""This module runs git, and reads the differences that it reports."""

import os
import subprocess
import tempfile
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import field
from pathlib import Path
from typing import IO

from kxen_desktop.cancel import CancelToken
from kxen_desktop.disk.errors import KxenError, describe
from kxen_desktop.disk.programs import apart, find_git
from kxen_desktop.frozen import frozen
from kxen_desktop.language import tr

ABSENT, FOLDER, LINK, NESTED = "000000", "040000", "120000", "160000"
ORDINARY, EXECUTABLE = "100644", "100755"

_NO_HOOKS = ("-c", f"core.hooksPath={os.devnull}")
_NO_HELPERS = ("-c", "core.fsmonitor=false", "-c", "gc.auto=0")
_PLAIN_DIFF = ("--no-renames", "--no-ext-diff", "--no-textconv")
_MOST_PATCH_BYTES = 8_000_000


class GitFailed(KxenError):
    pass


class NoGit(GitFailed):
    def __init__(self) -> None:
        super().__init__(
            tr(
                "git is not installed, so checkpoints, changes, "
                "rewinding files and worktrees are off."
            )
        )


class GitTooSlow(GitFailed):
    pass


@frozen
class FileChange:
    path: str
    old_mode: str
    new_mode: str
    old_blob: str
    new_blob: str


def names_in(listing: bytes) -> list[str]:
    return os.fsdecode(listing).split("\0")[:-1]


def listing_of(names: Sequence[str]) -> bytes:
    return b"".join(os.fsencode(name) + b"\0" for name in names)


@frozen
class Git:
    folder: Path
    options: Sequence[str] = ()
    environment: Mapping[str, str] = field(default_factory=dict)
    runs_hooks: bool = False

    def __call__(
        self,
        *arguments: str,
        stdin: bytes = b"",
        seconds: float = 600,
        cancel: CancelToken | None = None,
        fine: int = 0,
    ) -> bytes:
        """Run git and return its output. `fine` is an exit status that is no failure, besides 0."""
        deadline = time.monotonic() + seconds
        with tempfile.TemporaryFile() as source:  # A pipe could not be fed while watching `cancel`.
            source.write(stdin)
            source.seek(0)
            process = self._start(arguments, source)
        try:
            while True:
                with suppress(subprocess.TimeoutExpired):
                    output, said = process.communicate(timeout=0.1)
                    break
                if cancel:
                    cancel.check()
                if time.monotonic() > deadline:
                    raise GitTooSlow(
                        tr(
                            "git {arguments} took more than {seconds:g} seconds.",
                            arguments=arguments[0],
                            seconds=seconds,
                        )
                    )
        finally:
            if process.poll() is None:
                process.kill()
                process.communicate()
        if process.returncode not in (0, fine):
            cause = " ".join(said.decode(errors="replace").split())[:600]
            raise GitFailed(
                tr("git {arguments} failed: {cause}", arguments=arguments[0], cause=cause)
            )
        return output

    def line(self, *arguments: str, stdin: bytes = b"") -> str:
        return os.fsdecode(self(*arguments, stdin=stdin)).strip()

    def changes(self, old: str, new: str) -> list[FileChange]:
        fields = os.fsdecode(self("diff-tree", "-r", "-z", "--no-renames", old, new)).split("\0")
        found = [
            FileChange(path, *entry.lstrip(":").split()[:4])
            for entry, path in zip(fields[::2], fields[1::2], strict=False)
        ]
        return [it for it in found if NESTED not in (it.old_mode, it.new_mode)]

    def line_counts(self, old: str, new: str) -> dict[str, tuple[int, int]]:
        """Return the lines added and removed in each text file, as far as they can be counted."""
        try:
            listing = self("diff-tree", "-r", "-z", "--numstat", *_PLAIN_DIFF, old, new)
        except GitFailed:  # Checkpoints from a backup lack their secret files.
            return {}
        rows = (it.split("\t", 2) for it in names_in(listing))
        return {path: (int(added), int(gone)) for added, gone, path in rows if added != "-"}

    def patch(self, old: str, new: str, path: str) -> str:
        """Return a patch for reading, without git's heading, and cut if it is long."""
        patch = self("diff-tree", "-p", *_PLAIN_DIFF, old, new, "--", f":(literal){path}")
        start = patch.find(b"\n@@ ") + 1 or patch.rfind(b"\n", 0, -1) + 1
        cut = "\n…" if len(patch) - start > _MOST_PATCH_BYTES else ""
        return patch[start : start + _MOST_PATCH_BYTES].decode(errors="replace") + cut

    def _start(self, arguments: Sequence[str], source: IO[bytes]) -> "subprocess.Popen[bytes]":
        if (program := find_git()) is None:
            raise NoGit
        inherited = {name: it for name, it in os.environ.items() if not name.startswith("GIT_")}
        try:
            return subprocess.Popen(
                [
                    program,
                    *_NO_HOOKS * (not self.runs_hooks),
                    *_NO_HELPERS,
                    *self.options,
                    *arguments,
                ],
                cwd=self.folder,
                env=inherited | {"LC_ALL": "C", "GIT_TERMINAL_PROMPT": "0", **self.environment},
                stdin=source,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                **apart(),
            )
        except OSError as error:
            raise GitFailed(
                tr(
                    "git could not be run in {folder}: {cause}.",
                    folder=self.folder,
                    cause=describe(error),
                )
            ) from error
