"""A server's resources and prompts are listed and fetched here, on the server's event loop."""

import asyncio
import json
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import suppress
from typing import Any

from mcp import Client
from mcp.shared.exceptions import MCPError

from kxen_desktop.store.base.text import well_formed
from kxen_desktop.store.sessions.results import CallResult, failure
from kxen_desktop.tools.mcp.results import result_of_contents
from kxen_desktop.tools.mcp.status import ServerLibrary, ServerPrompt, ServerResource, ServerTool

_MOST_PAGES, _MOST_LISTED = 20, 2_000
_LIST = ServerTool(
    "list_resources",
    "List this server's resources, and the templates of further addresses.",
    {"type": "object", "properties": {}},
)
_READ = ServerTool(
    "read_resource",
    "Read one of this server's resources.",
    {"type": "object", "properties": {"uri": {"type": "string"}}, "required": ["uri"]},
)


async def library_of(client: Client) -> ServerLibrary:
    """A list that the server refuses counts as empty, so that its tools stay usable."""
    resources, prompts = list[ServerResource](), list[ServerPrompt]()
    if client.server_capabilities.resources:
        async for it in _entries(client.list_resources, "resources"):
            uri, name, about = _texts(it.uri, it.name, it.description)
            resources.append(ServerResource(uri, name, about))
        async for it in _entries(client.list_resource_templates, "resource_templates"):
            uri, name, about = _texts(it.uri_template, it.name, it.description)
            resources.append(ServerResource(uri, name, about, is_template=True))
    if client.server_capabilities.prompts:
        async for it in _entries(client.list_prompts, "prompts"):
            arguments = {well_formed(one.name): bool(one.required) for one in it.arguments or []}
            name, description = _texts(it.name, it.description)
            prompts.append(ServerPrompt(name, description, arguments))
    return ServerLibrary(tuple(resources[:_MOST_LISTED]), tuple(prompts[:_MOST_LISTED]))


def resource_tools(library: ServerLibrary, own: list[ServerTool]) -> list[ServerTool]:
    """Return the tools for a server's resources.

    They pass for the server's own, so that its policies and approvals cover them.
    """
    taken = {it.name for it in own}
    return [it for it in (_LIST, _READ) if library.resources and it.name not in taken]


async def use_resource_tool(client: Client, tool: str, arguments: dict[str, Any]) -> CallResult:
    if tool == _LIST.name:
        rows = [
            {"template" if it.is_template else "uri": it.uri, "name": it.name, "about": it.about}
            for it in (await library_of(client)).resources
        ]
        return CallResult("\n".join(json.dumps(it, ensure_ascii=False) for it in rows))
    if not isinstance(uri := arguments.get("uri"), str):
        return failure("Give the resource's address as uri.")
    return await read_resource(client, uri)


async def read_resource(client: Client, uri: str) -> CallResult:
    answer = await client.read_resource(uri, cache_mode="refresh")
    return await asyncio.to_thread(result_of_contents, answer.contents)


async def get_prompt(client: Client, name: str, arguments: dict[str, str]) -> CallResult:
    answer = await client.get_prompt(name, arguments)
    is_dialogue = any(it.role != "user" for it in answer.messages)
    blocks = [
        block for it in answer.messages for block in (*[f"{it.role}:"] * is_dialogue, it.content)
    ]
    return await asyncio.to_thread(result_of_contents, blocks)


async def _entries(list_page: Callable[..., Awaitable[Any]], field: str) -> AsyncIterator[Any]:
    cursor = None
    with suppress(MCPError, ValueError):
        for _ in range(_MOST_PAGES):
            page = await list_page(cursor=cursor, cache_mode="refresh")
            for entry in getattr(page, field):
                yield entry
            if not (cursor := page.next_cursor):
                return


def _texts(*given: object) -> list[str]:
    return [well_formed(str(it or "")) for it in given]
