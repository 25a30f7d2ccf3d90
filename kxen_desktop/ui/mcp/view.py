"""This module reads a server as the screens show it, on a worker."""

from urllib.parse import urlsplit

from PySide6.QtCore import QCoreApplication

from kxen_desktop.engine.core import Engine
from kxen_desktop.frozen import frozen
from kxen_desktop.store.mcp.servers import Policy, Server
from kxen_desktop.store.settings.credentials import redact
from kxen_desktop.tools.mcp.status import ServerState, Status
from kxen_desktop.ui import display

translate = QCoreApplication.translate


@frozen
class ServerView:
    server: Server
    policies: dict[str, Policy]
    status: Status
    may_start: bool
    is_signed_in: bool
    output: str

    @classmethod
    def of(cls, engine: Engine, server: Server) -> "ServerView":
        link, settings = engine.mcp.link_of(server), engine.root.mcp
        is_signed_in = not settings.logins.findings() and bool(
            server.spec.url and settings.logins.of(server)
        )
        output = link.output() if link else ""
        status = engine.mcp.status_of(server)
        return cls(
            server, server.policies, status, engine.mcp.may_start(server), is_signed_in, output
        )

    @property
    def where(self) -> str:
        """Return where the server is.

        An address loses its path and query, which often hold a key.
        """
        spec = self.server.spec
        return (
            urlsplit(spec.target).netloc
            if spec.url
            else display.one_line(
                redact(" ".join([spec.command or "", *spec.args]), spec.secrets), 90
            )
        )

    @property
    def state(self) -> str:
        if problem := self.server.problem:
            return translate("Mcp", "Cannot start: {cause}").format(cause=problem)
        if not self.may_start:
            return translate("Mcp", "Waits for your approval")
        return {
            ServerState.OFF: translate("Mcp", "Starts with the next message"),
            ServerState.STARTING: translate("Mcp", "Starting…"),
            ServerState.READY: translate("Mcp", "Running. Tools: {count}").format(
                count=len(self.status.tools)
            ),
            ServerState.NEEDS_SIGN_IN: translate("Mcp", "It needs you to sign in"),
            ServerState.FAILED: translate("Mcp", "Failed: {cause}").format(cause=self.status.cause),
        }[self.status.state]

    @property
    def is_in_trouble(self) -> bool:
        return bool(self.server.problem) or self.status.state is ServerState.FAILED
