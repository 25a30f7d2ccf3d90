"""The client asks one running language server for the errors in a given text of a file."""

import time
from concurrent.futures import Future, wait
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

from kxen_desktop.disk.children import children
from kxen_desktop.disk.filesystem import Stamp
from kxen_desktop.store.root import DataRoot
from kxen_desktop.tools.environment import environment_without_keys
from kxen_desktop.tools.listing import list_files
from kxen_desktop.tools.lsp.connection import RequestRefused, RpcConnection
from kxen_desktop.tools.lsp.table import ServerKind
from kxen_desktop.tools.sandbox.launcher import Confinement
from kxen_desktop.tools.server_process import ServerProcess

ANSWER_SECONDS = 60.0
_ERROR, _CREATED, _CHANGED, _DELETED = 1, 1, 2, 3
_MOST_TRIES = 10
_MANIFESTS = (".toml", ".json", ".mod", ".cfg")
_PYTHONS = (".venv/bin/python", ".venv/Scripts/python.exe", "venv/bin/python")
_CAPABILITIES = {
    "textDocument": {"publishDiagnostics": {"versionSupport": True}, "diagnostic": {}},
    "workspace": {
        "configuration": True,
        "workspaceFolders": True,
        "didChangeWatchedFiles": {"dynamicRegistration": True},
    },
}


class ServerGone(Exception):
    """This error means that the language server ended, fell silent or could not be understood."""


@dataclass(frozen=True, order=True)
class CodeError:
    line: int  # Both count from 1.
    column: int
    message: str


class LanguageClient:
    """One thread at a time may ask a LanguageClient. `stop` may come from any thread."""

    def __init__(
        self, root: DataRoot, folder: Path, kind: ServerKind, confinement: Confinement | None
    ) -> None:
        self._root, self._folder, self._kind = root, folder, kind
        self._versions = count(1)
        self._open_uri: str | None = None
        self._awaited: tuple[int, Future[Any]] = (0, Future())
        self._capabilities: dict[str, Any] | None = None
        self._stamps: dict[Path, Stamp | None] | None = None
        environment = environment_without_keys(root)
        start = confinement.start if confinement else children.start
        self._process = ServerProcess(
            kind.command, folder, environment, lambda printed: None, start
        )
        self._connection = RpcConnection(self._process, self._hear)

    def stop(self) -> None:
        self._process.stop()

    def catch_up(self) -> None:
        """Tell the server what commands, rewinds and the user have changed since its last check."""
        if self._capabilities is None:
            self._initialize()
        suffixes = (*self._kind.languages, *_MANIFESTS)
        names = [it for it in list_files(self._root, self._folder).paths if it.endswith(suffixes)]
        now = {path: self._root.fs.stamp(path) for path in map(self._folder.joinpath, names)}
        before, self._stamps = now if self._stamps is None else self._stamps, now
        changes = [
            {"uri": path.as_uri(), "type": _CHANGED if path in before else _CREATED}
            for path, stamp in now.items()
            if before.get(path) != stamp
        ]
        changes += [{"uri": it.as_uri(), "type": _DELETED} for it in before.keys() - now.keys()]
        if changes:
            self._close()
            self._connection.notify("workspace/didChangeWatchedFiles", {"changes": changes})

    def errors_in(self, path: Path, text: str) -> list[CodeError]:
        """Return the errors in `text`. Only an answer about this very text counts."""
        uri, version, published = path.as_uri(), next(self._versions), Future[Any]()
        self._awaited = version, published
        if uri == self._open_uri:
            change = {"contentChanges": [{"text": text}], "wantDiagnostics": True}
            document: dict[str, object] = {"uri": uri, "version": version}
            self._connection.notify("textDocument/didChange", {"textDocument": document, **change})
        else:
            self._close()
            self._open_uri, language = uri, self._kind.languages[path.suffix]
            document = {"uri": uri, "version": version, "languageId": language, "text": text}
            self._connection.notify("textDocument/didOpen", {"textDocument": document})
        try:
            if self._kind.asks_tsserver:
                return self._errors_from_tsserver(uri)
            if (self._capabilities or {}).get("diagnosticProvider"):
                pulled = self._ask("textDocument/diagnostic", {"textDocument": {"uri": uri}})
                return _errors_among(pulled["items"])
            return _errors_among(self._wait(published))
        except (LookupError, TypeError, ValueError, AttributeError):
            raise ServerGone from None

    def _initialize(self) -> None:
        uri = self._folder.as_uri()
        about = {
            "processId": None,  # In the sandbox it would not see this process, and end.
            "rootUri": uri,
            "workspaceFolders": [{"uri": uri, "name": self._folder.name}],
            "capabilities": _CAPABILITIES,
            "initializationOptions": self._kind.options,
        }
        match self._ask("initialize", about):
            case {"capabilities": dict(capabilities)}:
                self._capabilities = capabilities
            case _:
                raise ServerGone
        self._connection.notify("initialized", {})

    def _close(self) -> None:
        """While a file is open, the server goes by the text that it got and not by the disk."""
        if uri := self._open_uri:
            self._open_uri = None
            self._connection.notify("textDocument/didClose", {"textDocument": {"uri": uri}})

    def _errors_from_tsserver(self, uri: str) -> list[CodeError]:
        found = []
        for kind in ("syntactic", "semantic"):
            arguments = [f"{kind}DiagnosticsSync", {"file": uri}]
            command = {"command": "typescript.tsserverRequest", "arguments": arguments}
            found += self._ask("workspace/executeCommand", command)["body"]
        return [
            CodeError(int(it["start"]["line"]), int(it["start"]["offset"]), str(it["text"]))
            for it in found
            if it["category"] == "error"
        ]

    def _ask(self, method: str, params: object) -> Any:
        for _ in range(_MOST_TRIES):
            with suppress(RequestRefused):  # Servers refuse while they load a project.
                return self._wait(self._connection.request(method, params))
            self._connection.closed.wait(0.3)
        raise ServerGone

    def _wait(self, answer: "Future[Any]") -> Any:
        deadline = time.monotonic() + ANSWER_SECONDS
        while not wait([answer], 0.05).done:
            if self._connection.closed.is_set() or time.monotonic() > deadline:
                raise ServerGone
        return answer.result()

    def _hear(self, method: str, params: Any) -> object:
        if method == "workspace/configuration":
            return [self._settings(it.get("section")) for it in params["items"]]
        version, published = self._awaited
        # No two texts share a version, so it also tells the file, however its address is spelt.
        is_awaited = method == "textDocument/publishDiagnostics" and not published.done()
        if is_awaited and params.get("version") == version:
            published.set_result(params["diagnostics"])
        return None

    def _settings(self, section: str | None) -> object:
        if section == self._kind.name:
            return self._kind.options
        # Without the project's own Python, each of its libraries would be reported as missing.
        pythons = [it for it in map(self._folder.joinpath, _PYTHONS) if self._root.fs.stamp(it)]
        return {"pythonPath": str(pythons[0])} if section == "python" and pythons else {}


def _errors_among(diagnostics: list[Any]) -> list[CodeError]:
    starts = [
        (it["range"]["start"], str(it["message"]))
        for it in diagnostics
        if it.get("severity", _ERROR) == _ERROR
    ]
    return [CodeError(at["line"] + 1, at["character"] + 1, message) for at, message in starts]
