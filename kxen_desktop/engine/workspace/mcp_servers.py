"""This module decides which MCP servers run.

One starts when a turn or the user first needs it, if it is trusted.
"""

import shlex
import threading
import time
from collections.abc import Callable, Collection
from contextlib import suppress
from functools import partial
from typing import Any

from kxen_desktop.cancel import CancelToken
from kxen_desktop.disk.errors import KxenError
from kxen_desktop.disk.paths import display_path
from kxen_desktop.engine.events import TurnNote
from kxen_desktop.engine.scope import Scope
from kxen_desktop.engine.turn.approvals import Approvals
from kxen_desktop.language import tr
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.mcp.servers import Policy, Server
from kxen_desktop.store.root import DataRoot
from kxen_desktop.tools.interface import Effect, Question, Tool
from kxen_desktop.tools.mcp.link import Link, load_sdk
from kxen_desktop.tools.mcp.status import ServersChanged, ServerState, ServerTool, Status
from kxen_desktop.tools.mcp.tool import as_tool

WAIT_SECONDS = 15.0  # From its start. One that is slower joins a later request.
_MOST_TOOLS = 110  # Providers take 128, ours included.


def command_line(server: Server) -> str:
    settings = [f"{name}={shlex.quote(value)}" for name, value in server.spec.env.items()]
    folder = ["cd", shlex.quote(server.spec.cwd), "&&"] if server.spec.cwd else []
    return " ".join(
        [*folder, *settings, shlex.join([server.spec.command or "", *server.spec.args])]
    )


class McpServers:
    def __init__(self, root: DataRoot, approvals: Approvals) -> None:
        self._root = root
        self._approvals = approvals
        self._guard = threading.RLock()
        self._links: dict[tuple[str, str], Link] = {}
        self._answers: dict[str, bool] = {}  # To starting a project's command, until the app quits.

    @property
    def any_started(self) -> bool:
        return bool(self._links)

    def link_of(self, server: Server) -> Link | None:
        """Return the server's link, if it has one.

        This reads no file, so the GUI thread may ask.
        """
        link = self._links.get((server.directory, server.name))
        return link if link and link.server == server else None

    def status_of(self, server: Server) -> Status:
        return link.status if (link := self.link_of(server)) else Status()

    def may_start(self, server: Server) -> bool:
        is_allowed = self._answers.get(server.digest, False) or self._root.mcp.is_approved(server)
        return not server.problem and (not server.needs_approval or is_allowed)

    def prepare(
        self, scope: Scope, cancel: CancelToken, only: Collection[str] | None = None
    ) -> None:
        """Before each request. A server that is not there in time is left out, and named.

        With `only`, just the servers of those names are started, and nobody is asked.
        """
        self.drop_outdated()
        notes = self._root.mcp.mistakes(scope.directory)
        servers = [it for it in self._root.mcp.servers(scope.directory) if _is_wanted(it)]
        servers = [it for it in servers if only is None or it.name in only]
        for server in servers:
            if only is None:
                self._ask_about(server, scope, cancel)
            link = self.link_of(server)
            if self.may_start(server) and (
                link is None or (link.was_ready and link.status.state is ServerState.FAILED)
            ):
                self.start(server)
        for server in servers:
            link = self.link_of(server)
            while (
                link
                and link.status.state is ServerState.STARTING
                and time.monotonic() < link.began + WAIT_SECONDS
            ):
                cancel.sleep(0.02)
            if server.problem or (link and link.status.state is not ServerState.READY):
                cause = server.problem or self.status_of(server).cause or tr("it is still starting")
                note = tr(
                    "The MCP server {name} is not ready: {cause}", name=server.name, cause=cause
                )
                notes.append(note)
        if notes:  # As one, since the window shows only the latest.
            self._root.feed.publish(TurnNote(scope.id, "\n".join(notes)))

    def for_an_agent(self, directory: str) -> list[Server]:
        """Return the servers that a hosted agent may be told of, and those that have a problem."""
        servers = [it for it in self._root.mcp.servers(directory) if _is_wanted(it)]
        return [it for it in servers if it.problem or self.may_start(it)]

    def wake(self, directory: str) -> None:
        """Start the servers that need nobody's answer, and do not wait for them."""
        for server in self._usable(directory):
            with self._guard:
                if self.link_of(server) is None:
                    self.start(server)

    def links(self, directory: str) -> list[Link]:
        return [link for it in self._usable(directory) if (link := self.link_of(it))]

    def tools(self, directory: str, only: Collection[str] | None = None) -> list[Tool[Any]]:
        return [
            as_tool(link, tool, partial(self._policy_now, link.server))
            for link, tool in self._offered(directory, only)
        ]

    def instructions(self, directory: str, only: Collection[str] | None = None) -> dict[str, str]:
        """Return what each server with tools on offer says about using them, by its name."""
        said = {it.server.name: it.status.instructions for it, _ in self._offered(directory, only)}
        return {name: text for name, text in said.items() if text}

    def start(self, server: Server) -> None:
        """Start a server, and start it afresh if it is running."""
        with self._guard:
            self.stop(server)
            if self.may_start(server):
                self._links[server.directory, server.name] = Link(self._root, server)
        self._root.feed.publish(ServersChanged())

    def stop(self, server: Server) -> None:
        with self._guard:
            if link := self._links.pop((server.directory, server.name), None):
                link.stop()
                link.join()
                self._root.feed.publish(ServersChanged())

    def set_approved(self, server: Server, approved: bool) -> None:
        self._root.mcp.set_approved(server, approved)
        self._answers.pop(server.digest, None)
        (self.start if approved else self.stop)(server)

    def sign_in(
        self, server: Server, open_browser: Callable[[str], object], cancel: CancelToken
    ) -> None:
        load_sdk(self._root)
        from kxen_desktop.tools.mcp.oauth import sign_in

        sign_in(self._root, server, open_browser, cancel)
        self._stop_everywhere(server)
        self.start(server)

    def sign_out(self, server: Server) -> None:
        load_sdk(self._root)
        from kxen_desktop.tools.mcp.oauth import sign_out

        self._stop_everywhere(server)
        sign_out(self._root, server)

    def drop_outdated(self) -> None:
        """Stop those that were removed, changed, switched off or are no longer trusted."""
        for link in self._links.copy().values():
            with suppress(KxenError):
                is_current = link.server in self._root.mcp.servers(link.server.directory)
                with self._guard:
                    if not is_current and self.link_of(link.server) is link:
                        self.stop(link.server)

    def stop_all(self) -> None:
        with self._guard:
            links, self._links = list(self._links.values()), {}
        for link in links:
            link.stop()
        for link in links:
            link.join()

    def _usable(self, directory: str) -> list[Server]:
        with suppress(KxenError):  # Broken settings must not cost the Composer its lists.
            servers = self._root.mcp.servers(directory)
            return [it for it in servers if _is_wanted(it) and self.may_start(it)]
        return []

    def _offered(
        self, directory: str, only: Collection[str] | None
    ) -> list[tuple[Link, ServerTool]]:
        offered = []
        for server in self._root.mcp.servers(directory):
            is_wanted = only is None or server.name in only
            if is_wanted and (link := self.link_of(server)) and self.may_start(server):
                offered += [
                    (link, it) for it in link.status.tools if server.policy(it.name) != "deny"
                ]
        return offered[:_MOST_TOOLS]

    def _stop_everywhere(self, server: Server) -> None:
        for link in self._links.copy().values():
            if (link.server.name, link.server.scope) == (server.name, server.scope):
                self.stop(link.server)

    def _policy_now(self, server: Server, tool: str) -> Policy:
        now = next((it for it in self._root.mcp.servers(server.directory) if it == server), None)
        return now.policy(tool) if now else "deny"

    def _ask_about(self, server: Server, scope: Scope, cancel: CancelToken) -> None:
        """Ask the user whether a server may start.

        No rule can answer this, since rules may have come with the project too.
        """
        if server.problem or self.may_start(server) or server.digest in self._answers:
            return
        question = Question(
            Effect.SERVER_START,
            f"mcp {server.name}",
            display_path(server.directory),
            command_line(server),
        )
        decision = self._approvals.ask(scope, question, cancel)
        cancel.check()
        if decision.verdict == "timeout":
            raise Invalid(tr("An approval was not answered in time. Retry to carry on."))
        self._answers[server.digest] = decision.allows
        if decision.allows and decision.remember:
            self._root.mcp.set_approved(server, True)


def _is_wanted(server: Server) -> bool:
    policies = server.policy(""), *server.policies.values()
    return not server.spec.disabled and any(it != "deny" for it in policies)
