"""This module starts a process on Windows with a restricted token, in a job object of its own."""

import sys

assert sys.platform == "win32"

import ctypes
import os
import subprocess
import threading
import time
from collections.abc import Callable
from contextlib import closing
from ctypes import byref, wintypes
from typing import Any

import win32api
import win32con
import win32job
import win32process
import win32security

from kxen_desktop.disk.children import job_that_ends_with_us
from kxen_desktop.disk.programs import apart
from kxen_desktop.disk.windows import check

_LOW_INTEGRITY = "S-1-16-4096"
_WITH_ATTRIBUTES, _HANDLE_LIST = 0x80000, 0x20002
_ENDING_SECONDS = 5

_kernel = ctypes.WinDLL("kernel32", use_last_error=True)
_security = ctypes.WinDLL("advapi32", use_last_error=True)


class _Startup(ctypes.Structure):
    """This is STARTUPINFOEXW, which pywin32 lacks."""

    _fields_ = (
        ("size", wintypes.DWORD),
        ("names", wintypes.LPWSTR * 3),
        ("window", wintypes.DWORD * 7),
        ("flags", wintypes.DWORD),
        ("unused", wintypes.WORD * 2),
        ("reserved", wintypes.LPVOID),
        ("streams", wintypes.HANDLE * 3),
        ("attributes", wintypes.LPVOID),
    )


class _Started(ctypes.Structure):
    _fields_ = (
        ("process", wintypes.HANDLE),
        ("thread", wintypes.HANDLE),
        ("process_id", wintypes.DWORD),
        ("thread_id", wintypes.DWORD),
    )


class LowProcess(subprocess.Popen[bytes]):
    """A LowProcess has no privileges and low integrity, and all that it starts ends with it.

    Its job ends it with the app. It must not also join the job of `children`, which would then
    become a part of this one. All three streams must be given.
    """

    def __init__(self, line: str, on_end: Callable[[], None], **options: Any) -> None:
        self._on_end, self._ending = on_end, threading.Lock()
        self._job = job_that_ends_with_us()
        super().__init__(line, **options, **apart())

    def wait(self, timeout: float | None = None) -> int:
        status = super().wait(timeout)
        self.end()
        return status

    def end(self) -> None:
        """End the whole job, and then call `on_end`, once."""
        with self._ending:
            job, self._job = self._job, None
            if job is None:
                return
            with closing(job):
                win32job.TerminateJobObject(job, 1)
                deadline = time.monotonic() + _ENDING_SECONDS
                while _processes_in(job) and time.monotonic() < deadline:
                    time.sleep(0.005)
            self._on_end()

    def _execute_child(self, line: str, *given: Any) -> None:
        """Replace the one step of Popen that cannot take a token."""
        folder, environment, _, flags, _, *pipes = given[4:15]
        streams = [int(it) for it in (pipes[0], pipes[3], pipes[5])]
        try:
            started = _start_suspended(line, os.fspath(folder), environment, flags, streams)
        finally:
            self._close_pipe_fds(*pipes)  # type: ignore[attr-defined]
        self._handle = subprocess.Handle(started.process)  # type: ignore[attr-defined]
        self.pid, self._child_created = started.process_id, True
        try:
            win32job.AssignProcessToJobObject(self._job, started.process)
            win32process.ResumeThread(started.thread)
        except BaseException:
            self.kill()
            raise
        finally:
            win32api.CloseHandle(started.thread)


def _low_token() -> Any:
    """Return the user's token, without its privileges and at low integrity.

    It gets no restricting SIDs. Those would shut a program out of its own named pipes and private
    folders, which Node and Python need.
    """
    process = win32api.GetCurrentProcess()
    with closing(win32security.OpenProcessToken(process, win32con.TOKEN_ALL_ACCESS)) as ours:
        flags = win32security.DISABLE_MAX_PRIVILEGE
        token = win32security.CreateRestrictedToken(ours, flags, None, None, None)
    level = win32security.ConvertStringSidToSid(_LOW_INTEGRITY), win32security.SE_GROUP_INTEGRITY
    win32security.SetTokenInformation(token, win32security.TokenIntegrityLevel, level)
    return token


def _start_suspended(
    line: str, folder: str, environment: dict[str, str], flags: int, streams: list[int]
) -> _Started:
    """The process inherits its streams alone, since any other handle would carry our rights."""
    size = ctypes.c_size_t()
    _kernel.InitializeProcThreadAttributeList(None, 1, 0, byref(size))
    attributes = ctypes.create_string_buffer(size.value)
    check(_kernel.InitializeProcThreadAttributeList(attributes, 1, 0, byref(size)))
    try:
        inherited = (wintypes.HANDLE * len({*streams}))(*{*streams})
        which, room = ctypes.c_size_t(_HANDLE_LIST), ctypes.c_size_t(ctypes.sizeof(inherited))
        check(_kernel.UpdateProcThreadAttribute(attributes, 0, which, inherited, room, None, None))
        startup = _Startup(
            size=ctypes.sizeof(_Startup),
            flags=win32con.STARTF_USESTDHANDLES,
            streams=tuple(streams),
            attributes=ctypes.addressof(attributes),
        )
        flags |= win32con.CREATE_SUSPENDED | win32con.CREATE_UNICODE_ENVIRONMENT | _WITH_ATTRIBUTES
        with closing(_low_token()) as token:
            check(
                _security.CreateProcessAsUserW(
                    wintypes.HANDLE(int(token)),
                    None,
                    ctypes.create_unicode_buffer(line),
                    None,
                    None,
                    True,
                    flags,
                    _environment_block(environment),
                    folder,
                    byref(startup),
                    byref(started := _Started()),
                )
            )
    finally:
        _kernel.DeleteProcThreadAttributeList(attributes)
    return started


def _environment_block(environment: dict[str, str]) -> bytes:
    """Windows wants the names sorted and each once, whatever their case."""
    entries = {name.upper(): f"{name}={value}\0" for name, value in environment.items()}
    text = "".join(entries[it] for it in sorted(entries))
    return f"{text}\0\0".encode("utf-16-le", "surrogatepass")


def _processes_in(job: Any) -> int:
    kind = win32job.JobObjectBasicAccountingInformation
    return int(win32job.QueryInformationJobObject(job, kind)["ActiveProcesses"])
