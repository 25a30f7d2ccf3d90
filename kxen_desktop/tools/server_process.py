"""The process of an MCP or language server has bounded output, and does not outlive the app."""

import os
import shutil
import subprocess
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import IO

from kxen_desktop.disk.children import children
from kxen_desktop.language import tr
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.base.ids import new_id
from kxen_desktop.tools.cmd.launch import Launch, is_share
from kxen_desktop.tools.processes import MARK, end_family

MOST_MESSAGE_BYTES = 16 * 2**20
_FLOOD_PAUSE_SECONDS = 0.001  # After each read, so that a flood waits in its pipe.
_GRACE_SECONDS = 0.5


class ServerProcess:
    def __init__(
        self,
        command: list[str],
        folder: Path,
        environment: dict[str, str],
        log: Callable[[bytes], None],
        start: Callable[..., "subprocess.Popen[bytes]"] = children.start,
    ) -> None:
        named = str(folder / command[0]) if os.path.dirname(command[0]) else command[0]  # noqa: PTH120
        if (program := shutil.which(named, path=environment.get("PATH"))) is None:
            raise Invalid(tr("The program {name} was not found.", name=command[0]))
        self._mark, self._log, self._ended = new_id("server"), log, threading.Event()
        arguments = [program, *command[1:]]
        self._launch = None
        if is_share(folder) and program.lower().endswith((".cmd", ".bat")):  # As npx is.
            self._launch = Launch(subprocess.list2cmdline(arguments), folder, environment)
            folder, environment = self._launch.folder, self._launch.environment
        self._process = start(
            self._launch.line if self._launch else arguments,
            environment | {MARK: self._mark},
            shell=bool(self._launch),
            cwd=folder,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
        )
        threading.Thread(target=self._drain, args=(self._process.stderr,), daemon=True).start()
        threading.Thread(target=self._end_orphans, daemon=True).start()

    def next_line(self) -> bytes:
        """Empty once the server has gone."""
        assert self._process.stdout is not None
        time.sleep(_FLOOD_PAUSE_SECONDS)
        line: bytes = self._process.stdout.readline(MOST_MESSAGE_BYTES)
        if len(line) == MOST_MESSAGE_BYTES:
            raise Invalid(tr("The server sent a message of more than 16 MB."))
        return line

    def read(self, size: int) -> bytes:
        assert self._process.stdout is not None
        data: bytes = self._process.stdout.read(size)
        return data

    def write(self, line: bytes) -> None:
        assert self._process.stdin is not None
        # Not through its buffer, whose lock a blocked write would hold against closing.
        view = memoryview(line)
        while view:
            view = view[os.write(self._process.stdin.fileno(), view) :]

    def stop(self) -> None:
        assert self._process.stdin is not None
        closing = threading.Thread(target=self._process.stdin.close, daemon=True)
        closing.start()  # On Windows it waits for a write that is blocked.
        self._ended.wait(_GRACE_SECONDS)
        end_family(self._process, self._mark, self._ended)
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(_GRACE_SECONDS)
        if self._launch:
            self._launch.clear()
        if self._ended.is_set() and self._process.stdout:
            threading.Thread(target=self._process.stdout.close, daemon=True).start()

    def _end_orphans(self) -> None:
        """A child that outlives the server would keep its output open, and so hide its death."""
        self._process.wait()
        if not self._ended.wait(_GRACE_SECONDS):
            end_family(self._process, self._mark, self._ended)
        children.release(self._process)

    def _drain(self, errors: IO[bytes]) -> None:
        with errors:
            while piece := os.read(errors.fileno(), 1 << 16):
                self._log(piece)
                time.sleep(_FLOOD_PAUSE_SECONDS)
        self._ended.set()
