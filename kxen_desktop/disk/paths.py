"""This module handles how Windows spells paths.

Stored paths may come from there, so it works on every system.
"""

import re

_EXTENDED = "\\\\?\\"
_EXTENDED_SHARE = _EXTENDED + "UNC\\"
_RESERVED = re.compile(
    r"(CON|PRN|AUX|NUL|CONIN\$|CONOUT\$|(COM|LPT)[1-9¹²³]) *(\..*)?|.*[<>:\"|?*\x00-\x1f].*|.*[. ]",
    re.IGNORECASE | re.DOTALL,
)


def extended_windows_path(path: str) -> str:
    """kxen compares folders as text, and on Windows its text has the extended prefix."""
    if path.startswith(_EXTENDED):
        return path
    return _EXTENDED_SHARE + path[2:] if path.startswith("\\\\") else _EXTENDED + path


def display_path(directory: str) -> str:
    """Return a stored folder as the user knows it. It may come from another operating system."""
    if directory.startswith(_EXTENDED_SHARE):
        return "\\\\" + directory.removeprefix(_EXTENDED_SHARE)
    return directory.removeprefix(_EXTENDED)


def is_reserved_on_windows(name: str) -> bool:
    """Say whether `name` is a device, a hidden stream, or would silently become another."""
    return name not in (".", "..") and bool(_RESERVED.fullmatch(name))
