"""This module leads to an agent's own sign-in. The credentials never pass through the app."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import field
from pathlib import Path
from typing import Any

from acp import schema
from acp.meta import AGENT_METHODS

from kxen_desktop.cancel import CancelToken
from kxen_desktop.engine.hosting.greeting import greet
from kxen_desktop.engine.hosting.link import AgentLink
from kxen_desktop.frozen import frozen
from kxen_desktop.store.base.command_line import split_command
from kxen_desktop.store.base.text import well_formed
from kxen_desktop.store.hosting.agents import HostedAgent
from kxen_desktop.store.root import DataRoot

_BROWSER_SECONDS = 600


@frozen
class SignInWay:
    id: str
    name: str
    about: str
    command: list[str]  # It is run in a terminal. If it is empty, the agent does it all.
    variables: dict[str, str] = field(default_factory=dict)


def ways_to_sign_in(root: DataRoot, name: str, cancel: CancelToken) -> list[SignInWay]:
    with _outside_any_workspace(root, name) as link:
        return [_way(link.agent, it) for it in greet(link, cancel).auth_methods or ()]


def sign_in(root: DataRoot, name: str, way: SignInWay, cancel: CancelToken) -> None:
    """Have the agent sign in, which may open the browser. This blocks until it has."""
    with _outside_any_workspace(root, name) as link:
        greet(link, cancel)
        request = schema.AuthenticateRequest(method_id=way.id)
        link.ask(AGENT_METHODS["authenticate"], request, cancel, _BROWSER_SECONDS)


@contextmanager
def _outside_any_workspace(root: DataRoot, name: str) -> Iterator[AgentLink]:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as empty:
        link = AgentLink(root, root.hosted_agents.named(name), Path(empty), lambda _: True)
        try:
            yield link
        finally:
            link.stop()


def _way(agent: HostedAgent, method: Any) -> SignInWay:
    words, command = split_command(agent.command)[1], []
    variables = {key: it for key, it in agent.env.items() if it not in agent.secrets}
    named = (method.field_meta or {}).get("terminal-auth")
    # The SDK also reads a method that names no type as one for a terminal.
    if isinstance(method, schema.TerminalAuthMethod) and "type" in method.model_fields_set:
        command, variables = [*words, *(method.args or ())], variables | (method.env or {})
    elif isinstance(named, dict) and isinstance(named.get("args"), list):
        program = str(named.get("command"))  # Our own copy of it is not on PATH.
        program = words[0] if Path(words[0]).stem == program else program
        command = [program, *map(str, named["args"])]
    about = well_formed(method.description or "").strip()
    return SignInWay(method.id, well_formed(method.name), about, command, variables)
