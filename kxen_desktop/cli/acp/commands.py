"""This module lists the slash commands that an editor offers."""

from acp import schema

from kxen_desktop.engine.core import Engine
from kxen_desktop.engine.knowledge.invocation import offered
from kxen_desktop.engine.workspace.mcp_library import offered_prompts
from kxen_desktop.store.sessions.prompt import COMPACT_COMMAND

# The window has buttons for these two.
RETRY_COMMAND, REWIND_COMMAND = "/retry", "/rewind"


def available_commands(engine: Engine, directory: str) -> schema.AvailableCommandsUpdate:
    commands = {
        COMPACT_COMMAND: ("Summarise the conversation", ""),
        RETRY_COMMAND: ("Ask again for a reply that failed or was cut off", ""),
        REWIND_COMMAND: ("Take the last turn back, files and all", "[number of turns | undo]"),
    }
    for name, concept in sorted(offered(engine.root.knowledge.library.in_force(directory)).items()):
        commands.setdefault(f"/{name}", (concept.description, concept.argument_hint))
    for offer in offered_prompts(engine.mcp, directory):
        commands.setdefault(offer.command, (offer.prompt.about, offer.argument_hint))
    return schema.AvailableCommandsUpdate(
        available_commands=[
            schema.AvailableCommand(name=typed[1:], description=about, input=_input(hint))
            for typed, (about, hint) in commands.items()
        ]
    )


def _input(hint: str) -> schema.AvailableCommandInput | None:
    return (
        schema.AvailableCommandInput(schema.UnstructuredCommandInput(hint=hint)) if hint else None
    )
