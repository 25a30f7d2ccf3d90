"""This module describes the user's MCP servers to an agent, which starts them itself."""

import shutil
from typing import Any

from acp import schema

from kxen_desktop.language import tr
from kxen_desktop.store.mcp.servers import Server


def lent_servers(
    servers: list[Server], can: schema.AgentCapabilities
) -> tuple[list[Any], list[str]]:
    """Return the servers in the protocol's form, and a note on each that is left out."""
    lent, notes = [], []
    for server in servers:
        if cause := _obstacle(server, can):
            text = tr(
                "The agent is not given the MCP server {name}: {cause}",
                name=server.name,
                cause=cause,
            )
            notes.append(text)
        else:
            lent.append(_described(server))
    return lent, notes


def _obstacle(server: Server, can: schema.AgentCapabilities) -> str:
    if server.problem:
        return server.problem
    if "deny" in (server.policy(""), *server.policies.values()):
        return tr("you have denied some of its tools, and an agent would get them all")
    if server.spec.cwd:
        return tr("an agent cannot be told its working folder")
    if server.spec.url and not getattr(can.mcp_capabilities, _transport(server), False):
        return tr("the agent cannot reach servers of its kind")
    return ""


def _transport(server: Server) -> str:
    return "sse" if "sse" in (server.spec.type, server.spec.transport) else "http"


def _described(server: Server) -> Any:
    spec = server.spec
    if spec.url:
        headers = [schema.HttpHeader(name=key, value=it) for key, it in spec.headers.items()]
        if _transport(server) == "sse":
            return schema.SseMcpServer(type="sse", name=server.name, url=spec.url, headers=headers)
        return schema.HttpMcpServer(type="http", name=server.name, url=spec.url, headers=headers)
    return schema.McpServerStdio(
        name=server.name,
        command=shutil.which(spec.command or "") or spec.command or "",
        args=spec.args,
        env=[schema.EnvVariable(name=key, value=it) for key, it in spec.env.items()],
    )
