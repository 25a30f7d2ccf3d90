"""This module makes the system calls for which Python's own fall short on Windows."""

import sys

assert sys.platform == "win32"

import _winapi
import ctypes
import errno
import msvcrt
import os
import re
import struct
from ctypes import byref, wintypes
from functools import cache
from pathlib import Path
from typing import BinaryIO

from kxen_desktop.disk.paths import display_path, extended_windows_path
from kxen_desktop.language import tr

_SHARE_ALL = 0x7  # With deletion, or a reader would make a rename fail.
_OPENS_FOLDERS, _OPENS_LINKS = 0x02000000, 0x00200000
_RIGHT_TO_DELETE, _RENAME_REQUEST, _REPLACE_AS_POSIX = 0x10000, 22, 0x3
_CANNOT_FLUSH = (1, 5, 50, 87)  # Invalid function, denied, not supported, invalid parameter.
_ACCESS_LIST, _NOT_INHERITED = 0x4, 0x80000000
_LONGEST_PLAIN_PATH, _LONGEST_PATH = 240, 32_768
_FIXED_DRIVE, _NOT_IMPLEMENTED = 3, 0x80004001
# Everyone, Users, Authenticated Users, Interactive, Guests, Anonymous and Domain Users.
_GRANT_TO_OTHERS = re.compile(r"\(A;[^)]*;(WD|BU|AU|IU|BG|AN|DU)\)")

_kernel = ctypes.WinDLL("kernel32", use_last_error=True)
_security = ctypes.WinDLL("advapi32", use_last_error=True)


def native(path: Path) -> Path:
    """Return `path` as Windows needs it.

    A long path needs the extended prefix, unless the system has been told to allow it.
    """
    text = str(path)
    if len(text) <= _LONGEST_PLAIN_PATH or text.startswith("\\\\?\\"):
        return path
    return Path(extended_windows_path(os.path.abspath(text)))  # noqa: PTH100 (it follows no link)


def open_to_read(path: Path) -> BinaryIO:
    handle = _open(path, _winapi.GENERIC_READ, 0)
    return os.fdopen(msvcrt.open_osfhandle(handle, os.O_RDONLY | os.O_NOINHERIT), "rb")


def replace(source: Path, target: Path) -> None:
    """Replace `target` with `source`.

    A plain rename cannot replace a file that is open, even if its reader allows that.
    """
    try:
        source.replace(target)
    except PermissionError as refusal:
        try:
            _replace_as_posix_does(source, target)
        except OSError:
            raise refusal from None


def sync_folder(path: Path) -> None:
    """NTFS can; where a file system cannot, its own journal has to do."""
    try:
        handle = _open(path, _winapi.GENERIC_WRITE, _OPENS_FOLDERS)
        try:
            check(_kernel.FlushFileBuffers(wintypes.HANDLE(handle)))
        finally:
            _winapi.CloseHandle(handle)
    except OSError as error:
        if error.winerror not in _CANNOT_FLUSH:
            raise


def make_private(path: Path) -> None:
    """Open `path` to the user and the system alone, whatever the folder above allows."""
    passed_on = "OICI" if path.is_dir() else ""
    rules = "D:P" + "".join(f"(A;{passed_on};FA;;;{who})" for who in (_user(), "SY"))
    descriptor = wintypes.LPVOID()
    convert = _security.ConvertStringSecurityDescriptorToSecurityDescriptorW
    check(convert(rules, 1, byref(descriptor), None))
    try:
        which = wintypes.DWORD(_ACCESS_LIST | _NOT_INHERITED)
        check(_security.SetFileSecurityW(str(path), which, descriptor))
    finally:
        _kernel.LocalFree(descriptor)


def others_can_read(path: Path) -> bool:
    descriptor, size, text = (
        ctypes.create_string_buffer(1 << 16),
        wintypes.DWORD(),
        wintypes.LPWSTR(),
    )
    check(_security.GetFileSecurityW(str(path), _ACCESS_LIST, descriptor, 1 << 16, byref(size)))
    convert = _security.ConvertSecurityDescriptorToStringSecurityDescriptorW
    check(convert(descriptor, 1, _ACCESS_LIST, byref(text), None))
    return bool(_GRANT_TO_OTHERS.search(_taken(text)))


def recycle(path: Path) -> None:
    if not has_recycle_bin(path):  # send2trash would erase it without a word.
        raise OSError(errno.ENOTSUP, tr("this drive has no Recycle Bin"), str(path))
    import pywintypes  # Late, like the rest: they load COM.
    from send2trash.win import legacy, modern

    try:
        modern.send2trash(path)
    except pywintypes.com_error as error:  # It converts only those of the deletion itself.
        if error.hresult & 0xFFFFFFFF != _NOT_IMPLEMENTED:
            raise OSError(None, error.strerror, str(path), error.hresult) from error
        legacy.send2trash(path)


def has_recycle_bin(path: Path) -> bool:
    """Network drives and USB sticks have none."""
    volume = ctypes.create_unicode_buffer(_LONGEST_PATH)
    check(_kernel.GetVolumePathNameW(display_path(str(path.absolute())), volume, _LONGEST_PATH))
    return bool(_kernel.GetDriveTypeW(volume) == _FIXED_DRIVE)


def _replace_as_posix_does(source: Path, target: Path) -> None:
    """NTFS can since Windows 10."""
    name = os.path.abspath(target).encode("utf-16-le", "surrogatepass")  # noqa: PTH100
    request = struct.pack("IPI", _REPLACE_AS_POSIX, 0, len(name)) + name + bytes(8)
    handle = _open(source, _RIGHT_TO_DELETE, _OPENS_FOLDERS | _OPENS_LINKS)
    try:
        rename = _kernel.SetFileInformationByHandle
        check(rename(wintypes.HANDLE(handle), _RENAME_REQUEST, request, len(request)))
    finally:
        _winapi.CloseHandle(handle)


def _open(path: Path, access: int, flags: int) -> int:
    create = _kernel.CreateFileW  # Not `_winapi`'s, which takes only ANSI names before 3.12.
    create.restype = wintypes.HANDLE
    handle: int = create(
        str(path), wintypes.DWORD(access), _SHARE_ALL, None, _winapi.OPEN_EXISTING, flags, None
    )
    check(handle != wintypes.HANDLE(-1).value)
    return handle


@cache
def _user() -> str:
    token, size, text = wintypes.HANDLE(), wintypes.DWORD(), wintypes.LPWSTR()
    query, about_the_user, answer = 0x8, 1, (wintypes.LPVOID * 64)()
    check(_security.OpenProcessToken(wintypes.HANDLE(-1), query, byref(token)))
    try:
        room = ctypes.sizeof(answer)
        check(_security.GetTokenInformation(token, about_the_user, answer, room, byref(size)))
    finally:
        _kernel.CloseHandle(token)
    check(_security.ConvertSidToStringSidW(wintypes.LPVOID(answer[0]), byref(text)))
    return _taken(text)


def _taken(text: wintypes.LPWSTR) -> str:
    value = text.value or ""
    _kernel.LocalFree(text)
    return value


def check(succeeded: int) -> None:
    if not succeeded:
        raise ctypes.WinError(ctypes.get_last_error())
