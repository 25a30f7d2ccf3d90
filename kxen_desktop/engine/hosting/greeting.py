"""This module opens the protocol with an agent, and learns what it can do."""

from acp import PROTOCOL_VERSION
from acp.meta import AGENT_METHODS
from acp.schema import InitializeResponse
from pydantic import ValidationError

from kxen_desktop import __version__
from kxen_desktop.cancel import CancelToken
from kxen_desktop.engine.hosting.link import AgentLink
from kxen_desktop.language import tr
from kxen_desktop.store.base.errors import Invalid

# No files and no terminal are offered, so the agent uses its own, under its own rules. The two
# extensions make Claude Code and Codex send a command's output, and name their sign-in command.
_OURS = {
    "protocolVersion": PROTOCOL_VERSION,
    "clientInfo": {"name": "kxen-desktop", "title": "Kxen Desktop", "version": __version__},
    "clientCapabilities": {
        "auth": {"terminal": True},
        "_meta": {"terminal_output": True, "terminal-auth": True},
    },
}


def greet(link: AgentLink, cancel: CancelToken) -> InitializeResponse:
    said = link.ask(AGENT_METHODS["initialize"], _OURS, cancel)
    try:
        if (
            greeting := InitializeResponse.model_validate(said)
        ).protocol_version == PROTOCOL_VERSION:
            return greeting
    except ValidationError:
        pass
    raise Invalid(
        tr("{name} does not speak version 1 of the Agent Client Protocol.", name=link.agent.name)
    )
