"""Where user namespaces are off, Landlock limits a command's files and seccomp its sockets.

Both hold for one thread and whatever it starts, so a thread is restricted, and then thrown away.
"""

import ctypes
import errno
import os
import platform
import struct
import subprocess
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any

from kxen_desktop.disk.children import children
from kxen_desktop.tools.sandbox.policy import SandboxPolicy

assert sys.platform == "linux"

_CREATE, _ADD_RULE, _RESTRICT = 444, 445, 446  # System calls.
_EXECUTE, _WRITE, _READ, _LIST, _TRUNCATE = 1, 2, 4, 8, 1 << 14
_EVERYTHING = (1 << 15) - 1
_OF_A_FILE = _EXECUTE | _WRITE | _READ | _TRUNCATE
_OLDEST_VERSION, _SCOPES_SINCE = 3, 6  # Before version 3 any file could be emptied.
_SCOPES = 3  # No signal and no abstract socket reaches outside.
_DEVICES = ("null", "zero", "full", "random", "urandom", "shm")
_NO_NEW_PRIVILEGES, _SET_SECCOMP, _FILTER = 38, 22, 2
# For each processor: its name in a filter, and the calls `socket` and `socketpair`.
_CALLS = {"x86_64": (0xC000003E, 41, 53), "aarch64": (0xC00000B7, 198, 199)}
_IO_URING_SETUP, _OTHER_ABI = 425, 0x40000000
_LOAD, _AND, _IF_EQUAL, _IF_AT_LEAST, _RETURN = 0x20, 0x54, 0x15, 0x35, 0x06
_ALLOW, _REFUSE = 0x7FFF0000, 0x50000 | errno.EPERM
_INTERNET, _INTERNET_6, _NETLINK, _STREAM, _PACKETS = 2, 10, 16, 1, 5


class Landlock:
    name = "Landlock"
    locks_within_writable = has_own_loopback = False

    def start(
        self, policy: SandboxPolicy, command: list[str], environment: dict[str, str], **options: Any
    ) -> "subprocess.Popen[bytes]":
        def restricted() -> "subprocess.Popen[bytes]":
            _restrict_this_thread(policy)
            return children.start(command, environment | {"TMPDIR": str(policy.temp)}, **options)

        children.prepare()  # Or the guard would be confined too.
        with ThreadPoolExecutor(1) as thread:
            return thread.submit(restricted).result()


def _restrict_this_thread(policy: SandboxPolicy) -> None:
    version = _call("syscall", _CREATE, 0, 0, 1)
    if version < _OLDEST_VERSION or platform.machine() not in _CALLS:
        raise OSError(errno.ENOSYS, "it needs Linux 6.2 or later")
    handled = struct.pack("QQQ", _EVERYTHING, 0, _SCOPES * (version >= _SCOPES_SINCE))
    rules = _call("syscall", _CREATE, handled, len(handled), 0)
    try:
        _allow(rules, Path("/"), _LIST)
        for path in _all_but(Path("/"), {Path("/dev"), *policy.hidden}):
            _allow(rules, path, _EXECUTE | _READ)
        for path in (*policy.all_writable, *(Path("/dev", it) for it in _DEVICES)):
            _allow(rules, path, _EVERYTHING)
        _call("prctl", _NO_NEW_PRIVILEGES, 1, 0, 0, 0)
        _call("syscall", _RESTRICT, rules, 0)
    finally:
        os.close(rules)
    steps = ctypes.create_string_buffer(code := _socket_filter(network=policy.network))
    _call(
        "prctl", _SET_SECCOMP, _FILTER, struct.pack("HP", len(code) // 8, ctypes.addressof(steps))
    )


def _all_but(folder: Path, hidden: set[Path]) -> Iterator[Path]:
    """Landlock can only allow, so all that lies beside a hidden path is named."""
    on_the_way = {above for it in hidden for above in it.parents}
    waiting = [folder]
    while waiting:
        with suppress(OSError), os.scandir(waiting.pop()) as entries:
            for path in (Path(it.path) for it in entries if not it.is_symlink()):
                if path not in hidden and path in on_the_way:
                    waiting.append(path)
                elif path not in hidden:
                    yield path


def _allow(rules: int, path: Path, access: int) -> None:
    with suppress(OSError):  # What is gone needs no rule.
        opened = os.open(path, os.O_PATH | os.O_NOFOLLOW)
        try:
            access &= _EVERYTHING if path.is_dir() else _OF_A_FILE
            _call("syscall", _ADD_RULE, rules, 1, struct.pack("=Qi", access, opened), 0)
        finally:
            os.close(opened)


def _socket_filter(*, network: bool) -> bytes:
    """Allow a connected pair, which is a pipe, and with `network` the internet. Refuse the rest."""
    processor, socket, socketpair = _CALLS[platform.machine()]

    def then(test: int, value: int, verdict: int) -> list[tuple[int, int, int, int]]:
        return [(test, 0, 1, value), (_RETURN, 0, 0, verdict)]

    def only(
        call: int, offset: int, mask: int, values: tuple[int, ...]
    ) -> list[tuple[int, int, int, int]]:
        checks = [step for it in values for step in then(_IF_EQUAL, it, _ALLOW)]
        body = [(_LOAD, 0, 0, offset), (_AND, 0, 0, mask), *checks, (_RETURN, 0, 0, _REFUSE)]
        return [(_IF_EQUAL, 0, len(body), call), *body]

    steps = [
        (_LOAD, 0, 0, 4),
        (_IF_EQUAL, 1, 0, processor),
        (_RETURN, 0, 0, _REFUSE),
        (_LOAD, 0, 0, 0),
        *then(_IF_AT_LEAST, _OTHER_ABI, _REFUSE),
        *then(_IF_EQUAL, _IO_URING_SETUP, _REFUSE),  # It opens sockets without those calls.
        *only(socket, 16, 0xFFFFFFFF, (_INTERNET, _INTERNET_6, _NETLINK) * network),
        *only(socketpair, 24, 0xF, (_STREAM, _PACKETS)),
        (_RETURN, 0, 0, _ALLOW),
    ]
    return b"".join(struct.pack("HBBI", *it) for it in steps)


def _call(function: str, *arguments: int | bytes) -> int:
    given = (it if isinstance(it, bytes) else ctypes.c_long(it) for it in arguments)
    result: int = getattr(_LIBC, function)(*given)
    if result < 0:
        raise OSError(number := ctypes.get_errno(), os.strerror(number))
    return result


_LIBC = ctypes.CDLL(None, use_errno=True)
