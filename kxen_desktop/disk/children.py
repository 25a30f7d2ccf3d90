"""This module makes child processes end with the app, even when the app is killed."""

import os
import subprocess
import sys
import threading
from contextlib import suppress
from typing import Any
from uuid import uuid4

from kxen_desktop.disk.programs import apart

_MARK = "KXEN_APP_ID"  # It is inherited, so it finds even a process that has left its group.
_FIND_MARKED = (
    """ps -axEww -o pid= -o command= | grep -F "$mark" | awk '{print $1}'"""
    if sys.platform == "darwin"
    else """grep -lsF "$mark" /proc/[0-9]*/environ | cut -d/ -f3"""
)
# The reading ends when the pipe's only writer, the app, does. The id is an argument, because the
# app may die before it has written anything, and an empty mark would match every process.
_GUARD = f"""
mark={_MARK}=${{1:?}}
while read -r line; do groups=$line; done
for signal in TERM KILL; do
    targets="$groups $({_FIND_MARKED})"
    [ "$targets" = " " ] && exit
    kill -s $signal -- $targets
    sleep 0.5
done
"""


class _Guard:
    """On Windows the guard is a job object. Elsewhere it is a shell that outlives the app."""

    def __init__(self) -> None:
        self._id, self._lock = uuid4().hex, threading.Lock()
        self._groups: set[int] = set()
        self._shell: subprocess.Popen[bytes] | None = None
        self._job: Any = None

    def start(
        self, command: str | list[str], environment: dict[str, str], **options: Any
    ) -> "subprocess.Popen[bytes]":
        """Start a child in a group of its own. Call `release` once it has ended."""
        with self._lock:
            self._tell()  # The guard comes first, so that no child is ever without one.
            child = subprocess.Popen(
                command, env=environment | {_MARK: self._id}, **options, **apart()
            )
            self._groups.add(child.pid)
            self._adopt(child.pid)
        return child

    def prepare(self) -> None:
        with self._lock:
            self._tell()

    def release(self, child: "subprocess.Popen[bytes]") -> None:
        """Stop guarding a child.

        Its id may now be given to another program, which must not be signalled.
        """
        with self._lock, suppress(OSError):
            self._groups.discard(child.pid)
            self._tell()

    def _tell(self) -> None:
        if sys.platform == "win32":
            return
        if self._shell is None or self._shell.poll() is not None:
            self._shell = subprocess.Popen(
                ["/bin/sh", "-c", _GUARD, "kxen-guard", self._id],
                cwd="/",
                env={"PATH": f"{os.defpath}:{os.environ.get('PATH', '')}"},
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                bufsize=0,
                **apart(),
            )
        assert self._shell.stdin is not None
        self._shell.stdin.write(b" ".join(b"-%d" % it for it in self._groups) + b"\n")

    def _adopt(self, pid: int) -> None:
        if sys.platform != "win32":
            self._tell()
            return
        import win32api
        import win32con
        import win32job

        if self._job is None:
            self._job = job_that_ends_with_us()
        with suppress(win32api.error):  # It has ended already.
            rights = win32con.PROCESS_SET_QUOTA | win32con.PROCESS_TERMINATE
            win32job.AssignProcessToJobObject(self._job, win32api.OpenProcess(rights, False, pid))


def job_that_ends_with_us() -> Any:
    """Return a Windows job object that ends its processes when the app no longer holds it."""
    import win32job

    job, kind = win32job.CreateJobObject(None, ""), win32job.JobObjectExtendedLimitInformation
    limits = win32job.QueryInformationJobObject(job, kind)
    limits["BasicLimitInformation"]["LimitFlags"] = win32job.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
    win32job.SetInformationJobObject(job, kind, limits)
    return job


children = _Guard()
