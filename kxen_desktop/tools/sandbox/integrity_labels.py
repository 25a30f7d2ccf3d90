"""On Windows, a process of low integrity can change only the files that are labelled low.

A label is no part of a file's permissions, which are never touched.
"""

import sys

assert sys.platform == "win32"

import logging
import os
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

import pywintypes
import win32api
import win32con
import win32file
import win32security

from kxen_desktop.disk.paths import display_path
from kxen_desktop.disk.windows import native

_LABEL = win32security.LABEL_SECURITY_INFORMATION
_LOW, _LOW_WITH_ALL_BELOW, _NO_LABEL = "S:(ML;;NW;;;LW)", "S:(ML;OICI;NW;;;LW)", "S:"
_TO_READ_LABEL = win32con.READ_CONTROL
_TO_LABEL = win32con.READ_CONTROL | win32con.WRITE_OWNER
_READ_DATA, _SHARE_BUT_DELETION, _SHARE_ALL = 0x1, 0x3, 0x7
_FOLDERS_AND_LINKS = 0x02000000 | 0x00200000
_GONE_OR_IN_USE = (2, 3, 32)
_LINK_COUNT = 7  # Its place among what Windows says of a file.
_log = logging.getLogger(__name__)


class IntegrityLabels:
    def open(self, path: str) -> None:
        """Label a file low. One that cannot be labelled stays closed."""
        with suppress(pywintypes.error), closing(_handle(path, _TO_LABEL)) as handle:
            if not _label(handle) and _is_only_at(path, handle):
                win32security.SetKernelObjectSecurity(handle, _LABEL, _descriptor(_LOW))

    def close(self, path: str) -> None:
        try:
            with closing(_handle(path, _TO_LABEL)) as handle:
                win32security.SetKernelObjectSecurity(handle, _LABEL, _descriptor(_NO_LABEL))
        except pywintypes.error as error:
            _log.warning("A file keeps its low integrity label: error %s", error.winerror)

    def is_open(self, path: str) -> bool:
        with suppress(pywintypes.error), closing(_handle(path, _TO_READ_LABEL)) as handle:
            return ";LW)" in _label(handle)
        return False


@contextmanager
def as_os_error() -> Iterator[None]:
    """Turn pywin32's error into the one that callers expect."""
    try:
        yield
    except pywintypes.error as error:
        raise OSError(None, error.strerror, None, error.winerror) from error


def can_be_labelled(folder: Path) -> bool:
    """It takes full control of the folder, on a local disk that keeps permissions."""
    with suppress(pywintypes.error), closing(_handle(str(folder), _TO_LABEL)) as handle:
        volume = win32file.GetVolumePathName(display_path(str(folder)))
        return bool(
            win32file.GetDriveType(volume) != win32file.DRIVE_REMOTE
            and win32api.GetVolumeInformation(volume)[3] & win32con.FILE_PERSISTENT_ACLS
            and "CI" not in _label(handle)  # A label that is passed on would open `.git` too.
        )
    return False


def open_for_good(folder: Path) -> None:
    """Label one of the app's own folders low, with all that will be made in it."""
    with closing(_handle(str(folder), _TO_LABEL)) as handle:
        win32security.SetKernelObjectSecurity(handle, _LABEL, _descriptor(_LOW_WITH_ALL_BELOW))


@contextmanager
def held_in_place(path: Path) -> Iterator[None]:
    """Keep a file or folder, and so the folders above it, from being renamed or removed."""
    try:
        handle = _handle(str(path), _READ_DATA, _SHARE_BUT_DELETION)
    except pywintypes.error as error:
        if error.winerror not in _GONE_OR_IN_USE:  # A program that has it to itself holds it too.
            raise
        yield
    else:
        with closing(handle):
            yield


def _is_only_at(path: str, handle: Any) -> bool:
    """A hard link's other name may be anywhere, and a folder above may have become a junction."""
    real = display_path(win32file.GetFinalPathNameByHandle(handle, 0))
    is_there = os.path.normcase(real) == os.path.normcase(display_path(path))
    return is_there and win32file.GetFileInformationByHandle(handle)[_LINK_COUNT] <= 1


def _handle(path: str, access: int, sharing: int = _SHARE_ALL) -> Any:
    name = str(native(Path(path)))
    return win32file.CreateFileW(
        name, access, sharing, None, win32con.OPEN_EXISTING, _FOLDERS_AND_LINKS, None
    )


def _label(handle: Any) -> str:
    """Return the label as Windows writes it, or nothing for a file without one."""
    descriptor = win32security.GetKernelObjectSecurity(handle, _LABEL)
    convert = win32security.ConvertSecurityDescriptorToStringSecurityDescriptor
    text: str = convert(descriptor, win32security.SDDL_REVISION_1, _LABEL)
    return text.partition("(")[2]


def _descriptor(text: str) -> Any:
    convert = win32security.ConvertStringSecurityDescriptorToSecurityDescriptor
    return convert(text, win32security.SDDL_REVISION_1)
