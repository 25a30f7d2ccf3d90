"""This module wraps a server's tool as one of ours."""

import hashlib
import json
import re
from collections.abc import Callable
from dataclasses import field
from functools import partial
from typing import Any

from kxen_desktop.frozen import frozen
from kxen_desktop.store.base.text import well_formed
from kxen_desktop.store.mcp.servers import Policy
from kxen_desktop.tools.interface import (
    Arguments,
    Denied,
    Effect,
    Question,
    Step,
    Tool,
    ToolContext,
)
from kxen_desktop.tools.mcp.link import Link
from kxen_desktop.tools.mcp.status import ServerTool

_LONGEST_NAME, _LONGEST_DESCRIPTION, _LARGEST_SCHEMA = 64, 2_000, 30_000


class _AsGiven(Arguments):
    given: dict[str, Any]


@frozen
class _ServersTool(Tool[_AsGiven]):
    given_schema: dict[str, Any] = field(default_factory=dict)

    def parse(self, given: dict[str, Any]) -> _AsGiven:
        """The server is the judge of its own arguments."""
        return _AsGiven(given=given)

    def schema(self) -> dict[str, Any]:
        text = well_formed(json.dumps(self.given_schema, ensure_ascii=False))
        schema = json.loads(text, parse_constant=str) if len(text) <= _LARGEST_SCHEMA else {}
        schema.pop("$schema", None)
        return {"properties": {}, **schema, "type": "object"}


def as_tool(link: Link, tool: ServerTool, policy_now: Callable[[str], Policy]) -> Tool[Any]:
    name = whole = f"mcp__{link.server.name}__{tool.name}"
    if not re.fullmatch(rf"[A-Za-z0-9_-]{{,{_LONGEST_NAME}}}", whole):
        start = re.sub(r"[^A-Za-z0-9_-]", "_", whole)[: _LONGEST_NAME - 9]
        name = f"{start}_{hashlib.sha256(whole.encode()).hexdigest()[:8]}"

    def prepare(arguments: _AsGiven, context: ToolContext) -> Step:
        if (policy := policy_now(tool.name)) == "deny":
            raise Denied("The user does not allow this tool.")
        shown = json.dumps(arguments.given, ensure_ascii=False, indent=2)
        question = Question(Effect.SERVER_CALL, name, link.server.name, shown)
        run = partial(link.call, tool.name, arguments.given, context.cancel)
        return Step(run, question if policy == "ask" else None)

    description = tool.description[:_LONGEST_DESCRIPTION] or tool.name
    return _ServersTool(name, description, _AsGiven, prepare, "", Effect.SERVER_CALL, tool.schema)
