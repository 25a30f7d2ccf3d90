"""These edits change which MCP servers there are, and what their tools may do."""

from kxen_desktop.store.mcp.servers import Json, Policy, Server
from kxen_desktop.store.mcp.store import McpSettings


class McpEdits:
    def __init__(self, settings: McpSettings) -> None:
        self._settings = settings

    def add_servers(self, servers: dict[str, Json]) -> None:
        self._settings.add(servers)

    def remove_server(self, server: Server) -> None:
        self._settings.remove(server)

    def choose_policy(self, server: Server, tool: str, policy: Policy | None) -> None:
        self._settings.set_policy(server, tool, policy)
