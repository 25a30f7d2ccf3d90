"""On Windows a command runs at low integrity, and its folders are labelled so while it runs."""

import sys

assert sys.platform == "win32"

import atexit
import os
import subprocess
import threading
from contextlib import ExitStack
from itertools import islice
from pathlib import Path
from typing import Any

from kxen_desktop.language import tr
from kxen_desktop.tools.sandbox.integrity_labels import (
    IntegrityLabels,
    as_os_error,
    can_be_labelled,
    held_in_place,
    open_for_good,
)
from kxen_desktop.tools.sandbox.low_process import LowProcess
from kxen_desktop.tools.sandbox.openings import Openings, settle
from kxen_desktop.tools.sandbox.policy import SandboxPolicy

_MOST_FILES = 50_000  # Each is labelled twice for every command.


class LowIntegrity:
    name = "Low integrity"
    locks_within_writable = True
    has_own_loopback = False

    def __init__(self) -> None:
        self._running: list[Openings] = []
        self._lock, self._labels = threading.Lock(), IntegrityLabels()

    def obstacle(self, policy: SandboxPolicy) -> str:
        openings = Openings(policy)
        for root in openings.roots:
            if not can_be_labelled(root):
                return tr(
                    "The sandbox cannot label {path}. It needs a folder on a local NTFS disk, of "
                    "which you have full control.",
                    path=root,
                )
        if any(Path.home().resolve().is_relative_to(it) for it in openings.roots):
            return tr("The sandbox does not label your whole home folder.")
        if any(islice(openings, _MOST_FILES, None)):
            return tr("The sandbox does not label more than {count} files.", count=_MOST_FILES)
        return ""

    def start(
        self, policy: SandboxPolicy, command: list[str], environment: dict[str, str], **options: Any
    ) -> "subprocess.Popen[bytes]":
        """With `shell`, the command is one line for cmd.exe."""
        if options.pop("shell", False):
            shell = os.environ.get("COMSPEC") or os.path.expandvars(
                r"%SystemRoot%\System32\cmd.exe"
            )
            line = f'"{shell}" /d /s /c "{command[0]}"'
        else:
            line = subprocess.list2cmdline(command)
        environment = environment | dict.fromkeys(("TEMP", "TMP", "TMPDIR"), str(policy.temp))
        openings, at_end = Openings(policy), ExitStack()
        with as_os_error(), ExitStack() as undo:
            for folder in openings.own:
                open_for_good(folder)
            for path in openings.to_hold:
                undo.enter_context(held_in_place(path))
            undo.callback(self._close, openings)
            self._open(openings)
            process = LowProcess(line, at_end.close, env=environment, **options)
            at_end.push(undo.pop_all())
        atexit.register(process.end)  # Or quitting would leave the labels behind.
        at_end.callback(atexit.unregister, process.end)
        return process

    def _open(self, openings: Openings) -> None:
        with self._lock:
            self._running.append(openings)
            settle(openings.roots, self._running, self._labels)

    def _close(self, openings: Openings) -> None:
        with self._lock:
            self._running.remove(openings)
            settle(openings.roots, self._running, self._labels)
