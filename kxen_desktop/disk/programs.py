"""How other programs are started."""

import os
import re
import subprocess
import sys
import tempfile
from contextlib import suppress
from typing import Any

_SHELL_SECONDS = 10


def apart() -> dict[str, Any]:
    """Options for Popen: in a process group of its own, and with no console window."""
    if sys.platform == "win32":
        return {"creationflags": subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP}
    return {"start_new_session": True}


def adopt_login_path() -> None:
    """An app that Finder started has a bare PATH, so ask the user's shell for theirs. Blocks."""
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
