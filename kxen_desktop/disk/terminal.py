"""This module runs a command in a new window of the system's terminal."""

import json
import shlex
import shutil
import subprocess
import sys

from kxen_desktop.disk.programs import apart

# Each is listed with what must come before the command.
_ON_LINUX = (
    ("xdg-terminal-exec",),
    ("x-terminal-emulator", "-e"),
    ("ptyxis", "--"),
    ("gnome-terminal", "--"),
    ("konsole", "-e"),
    ("xfce4-terminal", "-x"),
    ("xterm", "-e"),
)


def as_typed(command: list[str], variables: dict[str, str]) -> str:
    """Return the line that a user would type."""
    if sys.platform == "win32":
        settings = [f'set "{name}={value}"' for name, value in variables.items()]
        return " && ".join([*settings, subprocess.list2cmdline(command)])
    return shlex.join([*["env"] * bool(variables), *map("=".join, variables.items()), *command])


def run_in_terminal(line: str) -> bool:
    """Say whether a terminal was found. Its window stays until the user has read it."""
    if sys.platform == "win32":
        subprocess.Popen(f'cmd.exe /s /k "{line}"', creationflags=subprocess.CREATE_NEW_CONSOLE)
        return True
    if sys.platform == "darwin":
        script = f"do script {json.dumps(line, ensure_ascii=False)}"  # English
        steps = 'tell application "Terminal"', script, "activate", "end tell"  # English
        words = ["osascript", "-e", "\n".join(steps)]
    elif found := next((it for it in _ON_LINUX if shutil.which(it[0])), None):
        words = [*found, "sh", "-c", f"{line}; read -r _"]
    else:
        return False
    quiet = subprocess.DEVNULL
    subprocess.Popen(words, stdin=quiet, stdout=quiet, stderr=quiet, **apart())
    return True
