"""This module decides how other programs are started."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

_SHELL_SECONDS = 10
_APPLES_GIT = Path("/usr/bin/git") if sys.platform == "darwin" else None
_found: dict[object, str | None] = {}


def apart() -> dict[str, Any]:
    """Return Popen options that give a child its own process group and no console window."""
    if sys.platform == "win32":
        return {"creationflags": subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP}
    return {"start_new_session": True}


def find_program(name: str) -> str | None:
    """Find a program on PATH. The search is repeated only if PATH changes or the program goes."""
    key = name, os.environ.get("PATH")
    if not ((found := _found.get(key)) and os.access(found, os.X_OK)):
        found = _found[key] = shutil.which(name)
    return found


def find_git() -> str | None:
    """Find git.

    Pass over macOS's own while it would only open a dialog to install the developer tools.
    """
    found = shutil.which("git")
    if not (found and _APPLES_GIT and Path(found).resolve() == _APPLES_GIT) or _has_developer_git():
        return found
    others = [it for it in os.get_exec_path() if Path(it, "git").resolve() != _APPLES_GIT]
    return shutil.which("git", path=os.pathsep.join(others))


def _has_developer_git() -> bool:
    """Say whether the developer tools' git is there.

    This is asked each time, since the tools may be installed while the app runs.
    """
    with suppress(OSError, subprocess.SubprocessError):
        folder = subprocess.check_output(
            ["xcode-select", "--print-path"],
            stdin=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            timeout=_SHELL_SECONDS,
        )
        # It goes on naming a folder that has been removed.
        return Path(os.fsdecode(folder.strip()), "usr/bin/git").exists()
    return False


def adopt_login_path() -> None:
    """Take the PATH from the user's shell, since an app that Finder started has a bare one.

    This blocks.
    """
    theirs = ["/opt/homebrew/bin", "/usr/local/bin"]
    # A file, not a pipe: whatever a profile leaves running would hold a pipe open.
    with suppress(OSError, subprocess.SubprocessError), tempfile.TemporaryFile() as output:
        subprocess.run(
            [os.environ.get("SHELL") or "/bin/zsh", "-i", "-l", "-c", "echo; /usr/bin/env"],
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.DEVNULL,
            timeout=_SHELL_SECONDS,
            **apart(),
        )
        output.seek(0)
        if found := re.findall(rb"^PATH=(.+)$", output.read(), re.MULTILINE):
            theirs = os.fsdecode(found[-1]).split(os.pathsep)
    folders = dict.fromkeys([*theirs, *os.environ.get("PATH", "").split(os.pathsep)])
    os.environ["PATH"] = os.pathsep.join(filter(None, folders))
