"""A workspace's language server starts at the first change of a file that it takes."""

import logging
import threading
import time
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from queue import Empty, SimpleQueue

from kxen_desktop.cancel import CancelToken
from kxen_desktop.disk.errors import KxenError
from kxen_desktop.store.root import DataRoot
from kxen_desktop.tools.lsp.client import LanguageClient, ServerGone
from kxen_desktop.tools.lsp.report import FileCheck
from kxen_desktop.tools.lsp.table import ServerKind, installed_for
from kxen_desktop.tools.sandbox.launcher import SandboxLauncher
from kxen_desktop.tools.workspace import Workspace

WAIT_SECONDS = 5.0
_IDLE_SECONDS, _MOST_FAILURES, _LONGEST_TEXT = 900, 2, 1_000_000
_log = logging.getLogger(__name__)


@dataclass
class _CheckOrder:
    path: Path
    check: FileCheck
    is_over: threading.Event = field(default_factory=threading.Event)  # Done, or given up.


class _ServerThread:
    """This thread does all that can block, so that a stuck server holds up no edit."""

    def __init__(
        self, root: DataRoot, launcher: SandboxLauncher, workspace: Workspace, kind: ServerKind
    ) -> None:
        self._plan = partial(launcher.plan_for_server, workspace)
        self.directory, self.failures = workspace.directory, 0
        self._root, self._folder, self._kind = root, workspace.folder, kind
        self.orders: SimpleQueue[_CheckOrder | None] = SimpleQueue()
        self._guard, self._is_closed = threading.Lock(), False
        self._client: LanguageClient | None = None
        threading.Thread(target=self._run, daemon=True).start()

    def close(self) -> None:
        self._is_closed = True
        self.orders.put(None)
        self._stop_server()

    def _run(self) -> None:
        while True:
            try:
                order = self.orders.get(timeout=_IDLE_SECONDS)
            except Empty:
                self._stop_server()  # It may hold gigabytes.
                continue
            if order is None:
                return
            try:
                if not order.is_over.is_set():
                    self._fill(order)
                    self.failures = 0
            except (ServerGone, KxenError, OSError) as error:
                _log.info("The language server %s ended: %s", self._kind.name, type(error).__name__)
                self.failures += 1
                self._stop_server()
            finally:
                order.is_over.set()

    def _fill(self, order: _CheckOrder) -> None:
        with self._guard:
            if self._is_closed:
                return
            client = self._client = self._client or self._start_server()
        check = order.check
        client.catch_up()
        check.errors_before = None if check.text_before else []
        check.errors = client.errors_in(order.path, check.text)
        if check.errors and check.text_before and not order.is_over.is_set():
            check.errors_before = client.errors_in(order.path, check.text_before)

    def _start_server(self) -> LanguageClient:
        """It may load code from the workspace, where the model can write, so it is confined."""
        return LanguageClient(self._root, self._folder, self._kind, self._plan())

    def _stop_server(self) -> None:
        with self._guard:
            client, self._client = self._client, None
            if client:
                client.stop()


class LanguageServers:
    def __init__(self, root: DataRoot, launcher: SandboxLauncher) -> None:
        self._launcher = launcher
        self._root, self._guard = root, threading.Lock()
        self._threads: dict[tuple[Path, str], _ServerThread] = {}

    @property
    def any_started(self) -> bool:
        return bool(self._threads)

    def report(self, workspace: Workspace, check: FileCheck, cancel: CancelToken) -> str:
        """Return what the model should know of a saved change, if anything. It never raises."""
        self.drop_forbidden()
        path = workspace.folder / check.name
        if len(check.text) > _LONGEST_TEXT or not self._may_run_in(workspace.directory):
            return ""
        if (kind := installed_for(path)) is None:
            return ""
        with self._guard:
            if (key := (workspace.folder, kind.name)) not in self._threads:
                self._threads[key] = _ServerThread(self._root, self._launcher, workspace, kind)
            thread = self._threads[key]
        if (failures := thread.failures) >= _MOST_FAILURES:
            return ""
        thread.orders.put(order := _CheckOrder(path, check))
        deadline = time.monotonic() + WAIT_SECONDS
        while not order.is_over.wait(0.02):
            if cancel.cancelled or time.monotonic() > deadline:
                order.is_over.set()
        if check.errors is None and thread.failures > failures:
            return f"({kind.name} failed, so this change is not checked.)"
        return check.report(kind.name)

    def drop_forbidden(self) -> None:
        """End the servers that are switched off, or whose workspace is no longer trusted."""
        self._stop(
            [key for key, it in self._threads.copy().items() if not self._may_run_in(it.directory)]
        )

    def stop_in(self, directory: str) -> None:
        self._stop([key for key, it in self._threads.copy().items() if it.directory == directory])

    def stop_all(self) -> None:
        self._stop(list(self._threads.copy()))

    def _stop(self, keys: list[tuple[Path, str]]) -> None:
        for key in keys:
            if thread := self._threads.pop(key, None):
                thread.close()

    def _may_run_in(self, directory: str) -> bool:
        """Say whether a server may run in `directory`.

        A server runs the project's own code, such as its plugins and its Python.
        """
        try:
            is_on = self._root.preferences.read().language_servers
            return is_on and self._root.settings.trust.covers(directory)
        except KxenError:
            return False
