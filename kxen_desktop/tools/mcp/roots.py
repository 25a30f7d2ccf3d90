"""This module decides which folder a server is told that it works in."""

import os
from contextlib import suppress
from pathlib import Path

from kxen_desktop.disk.filesystem import FileSystem
from kxen_desktop.disk.paths import display_path
from kxen_desktop.store.mcp.servers import Server, expanded


def working_folder(server: Server) -> Path:
    return Path(display_path(server.directory)) / _as_path(server.spec.cwd or "")


def root_of(server: Server, fs: FileSystem) -> Path | None:
    """Return the workspace, for a command that was given no other folder.

    A server at an address cannot open it, and would only learn the user's and the project's names.
    Servers put a root in place of the folders in their arguments, and so would lose those and
    reach files that the user kept from them.
    """
    if server.spec.url:
        return None
    workspace, start = Path(display_path(server.directory)), working_folder(server)
    for argument in server.spec.args:
        for word in {argument, argument.partition("=")[2]} - {""}:
            with suppress(OSError, ValueError):  # Most arguments are no path.
                path = start / _as_path(word)
                if (stamp := fs.stamp(path)) and stamp.is_folder and not path.samefile(workspace):
                    return None
    return workspace


def _as_path(text: str) -> str:
    return os.path.expanduser(expanded(text))  # noqa: PTH111 (never raises)
