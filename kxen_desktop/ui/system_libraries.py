"""On Linux, Qt needs libraries that pip does not bring, and does not say which when it aborts."""

import ctypes
import os
import shutil
import sys
import tomllib

from kxen_desktop.assets import resource

_INSTALL = {"apt-get": "install", "dnf": "install", "pacman": "-S"}
_GROUPS = {"xcb": "x11", "wayland": "wayland"}  # By the name of Qt's platform.


def what_to_install() -> str:
    """Return advice for the user, or nothing if a window can open. It imports no Qt."""
    if sys.platform != "linux":
        return ""
    table = tomllib.loads(resource("linux-libraries.toml").read_text("utf-8"))

    def lacking(group: str) -> dict[str, dict[str, str]]:
        return {name: it for name, it in table.get(group, {}).items() if not _can_load(name)}

    # Qt tries each platform in turn, so one that is complete is enough.
    by_platform = [lacking(_GROUPS.get(it, "")) for it in _platforms()]
    missing = lacking("always") | (by_platform[0] if all(by_platform) else {})
    if not missing:
        return ""
    cause = f"Qt needs system libraries that are not installed: {', '.join(missing)}."  # English
    if (manager := next(filter(shutil.which, _INSTALL), None)) is None:
        return f"{cause} Install the packages that hold them."  # English
    packages = " ".join(sorted({it[manager] for it in missing.values()}))
    command = f"sudo {manager} {_INSTALL[manager]} {packages}"
    return f"{cause} Install them with:\n\n    {command}\n"  # English


def _platforms() -> list[str]:
    if chosen := os.environ.get("QT_QPA_PLATFORM"):
        return [it.partition(":")[0].partition("-")[0] for it in chosen.split(";")]
    screens = {"wayland": "WAYLAND_DISPLAY", "xcb": "DISPLAY"}
    return [platform for platform, it in screens.items() if os.environ.get(it)] or ["xcb"]


def _can_load(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True
