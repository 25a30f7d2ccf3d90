"""A second start finds the running window through a local socket, and hands over to it."""

import hashlib
import json
import os
import sys
import warnings
from contextlib import suppress
from pathlib import Path

import platformdirs
from PySide6.QtCore import QObject, Signal
from PySide6.QtNetwork import QLocalServer, QLocalSocket

from kxen_desktop.disk.durable import make_folders
from kxen_desktop.disk.errors import NotSaved
from kxen_desktop.store.root import DataRoot

_ANSWER = b"ok\n"
_ANSWER_WAIT_MS = 10_000


def socket_name(root: DataRoot) -> str | None:
    """Return the data root's own socket name, or None if there is no private place for it.

    This blocks.
    """
    name = hashlib.sha256(os.fsencode(root.fs.resolve(root.layout.root))).hexdigest()[:16]
    if sys.platform == "win32":
        return f"kxen-desktop-{name}"
    # Not under the root: a socket's path may be only about a hundred bytes long.
    with suppress(NotSaved, OSError), warnings.catch_warnings(action="ignore"):
        folder = platformdirs.user_runtime_path("kxen-desktop")
        make_folders(root.fs, folder)
        if folder.stat().st_uid == os.getuid():  # The fallback lies in the shared temp folder.
            return str(folder / name)
    return None


def hand_over(name: str, workspace: Path | None) -> bool:
    """Say whether a running window took the request. This blocks."""
    socket = QLocalSocket()
    socket.connectToServer(name)
    if not socket.waitForConnected(500):
        return False
    socket.write(json.dumps({"workspace": str(workspace or "")}).encode() + b"\n")
    socket.flush()
    while not socket.canReadLine() and socket.waitForReadyRead(_ANSWER_WAIT_MS):
        pass
    return socket.readLine().data() == _ANSWER


class InstanceServer(QObject):
    summoned = Signal(str)  # With a workspace, or an empty string.

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._server = QLocalServer(self)
        if sys.platform == "win32":  # Elsewhere the socket's folder is private.
            self._server.setSocketOptions(QLocalServer.SocketOption.UserAccessOption)
        self._server.newConnection.connect(self._accept)

    def listen(self, name: str) -> None:
        """Call with the instance lock held, which proves that an old socket is stale."""
        QLocalServer.removeServer(name)
        self._server.listen(name)

    def close(self) -> None:
        self._server.close()

    def _accept(self) -> None:
        while socket := self._server.nextPendingConnection():
            socket.disconnected.connect(socket.deleteLater)
            socket.readyRead.connect(lambda socket=socket: self._answer(socket))

    def _answer(self, socket: QLocalSocket) -> None:
        if not socket.canReadLine():
            return
        with suppress(ValueError, KeyError, TypeError):
            workspace = str(json.loads(bytes(socket.readLine().data()))["workspace"])
            socket.write(_ANSWER)
            socket.flush()
            self.summoned.emit(workspace)
