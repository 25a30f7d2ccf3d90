"""These edits change which MCP servers there are, and what their tools may do."""

from kxen_desktop.language import tr
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.mcp.draft import ServerDraft
from kxen_desktop.store.mcp.servers import Json, Policy, Server
from kxen_desktop.store.mcp.store import McpSettings


class McpEdits:
    def __init__(self, settings: McpSettings) -> None:
        self._settings = settings

    def add_servers(self, servers: dict[str, Json]) -> None:
        self._settings.add(servers)

    def begin_edit(self, server: Server) -> ServerDraft:
        return self._settings.draft_of(server)

    def save_edit(self, draft: ServerDraft, servers: dict[str, Json]) -> None:
        if len(servers) != 1:
            raise Invalid(tr("Give only one server here."))
        self._settings.rewrite(draft, *servers.copy().popitem())

    def remove_server(self, server: Server) -> None:
        self._settings.remove(server)

    def choose_policy(self, server: Server, tool: str, policy: Policy | None) -> None:
        self._settings.set_policy(server, tool, policy)
