"""This module reads the MCP servers that an editor brings to a session."""

import re
from collections.abc import Sequence

from acp import schema

from kxen_desktop.store.mcp.servers import Json

EditorServer = (
    schema.HttpMcpServer | schema.SseMcpServer | schema.AcpMcpServer | schema.McpServerStdio
)

_LONGEST_NAME = 28  # It leaves room for a number.


def lent_servers(servers: Sequence[EditorServer]) -> dict[str, Json]:
    """Return the servers as `mcp.json` would hold them, under names that a tool's name can hold."""
    found: dict[str, Json] = {}
    for server in servers:
        plain = re.sub(r"[^A-Za-z0-9-]+", "_", server.name)[:_LONGEST_NAME].strip("_") or "editor"
        found[f"{plain}-{len(found) + 1}" if plain in found else plain] = _fields(server)
    return found


def _fields(server: EditorServer) -> Json:
    if isinstance(server, schema.McpServerStdio):
        variables = {it.name: it.value for it in server.env}
        return {"command": server.command, "args": server.args, "env": variables}
    if isinstance(server, schema.AcpMcpServer):
        return {"type": server.type}  # A turn names it as one that cannot be started.
    headers = {it.name: it.value for it in server.headers}
    return {"type": server.type, "url": server.url, "headers": headers}
