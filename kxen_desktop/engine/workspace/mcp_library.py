"""The user reaches MCP servers' resources by `@`, and their prompts by `/`."""

import re
from collections.abc import Callable
from html import escape

from kxen_desktop.disk.errors import KxenError
from kxen_desktop.engine.knowledge.invocation import words_of
from kxen_desktop.engine.sessions.attachments import MOST_TEXT_BYTES, NotAttached
from kxen_desktop.engine.workspace.mcp_servers import McpServers
from kxen_desktop.frozen import frozen
from kxen_desktop.language import tr
from kxen_desktop.store.base.text import well_formed
from kxen_desktop.store.sessions.drafts import Attachment
from kxen_desktop.store.sessions.records import NoteItem
from kxen_desktop.store.sessions.results import CallResult
from kxen_desktop.tools.mcp.link import Link
from kxen_desktop.tools.mcp.status import ServerPrompt, ServerResource


@frozen
class OfferedResource:
    link: Link
    resource: ServerResource

    @property
    def mention(self) -> str:
        return re.sub(r"\s", "%20", f"{self.link.server.name}:{self.resource.uri}")

    def attachment(self) -> Attachment:
        """Read the resource now, and never again. This blocks."""
        uri = self.resource.uri
        return _held(
            self.resource.name or uri,
            "mcp_resource",
            self.mention,
            lambda: self.link.read_resource(uri),
        )


@frozen
class OfferedPrompt:
    link: Link
    prompt: ServerPrompt

    @property
    def command(self) -> str:
        return "-".join(f"/{self.link.server.name}:{self.prompt.name}".split())

    @property
    def argument_hint(self) -> str:
        arguments = self.prompt.arguments.items()
        return " ".join(f"<{name}>" if required else f"[{name}]" for name, required in arguments)

    def attachment(self, typed: str) -> Attachment:
        """Return the prompt as an attachment.

        Words fill the arguments in their order, and the last one takes the rest. This blocks.
        """
        names, words = list(self.prompt.arguments), words_of(typed.removeprefix(self.command))
        if len(words) > len(names) > 0:
            words[len(names) - 1 :] = [" ".join(words[len(names) - 1 :])]
        given = dict(zip(names, words, strict=False))
        if any(required and name not in given for name, required in self.prompt.arguments.items()):
            cause = tr("it takes the arguments {names}", names=self.argument_hint)
            raise NotAttached(self.command, cause)
        return _held(
            typed, "mcp_prompt", self.command, lambda: self.link.get_prompt(self.prompt.name, given)
        )


def offered_resources(servers: McpServers, directory: str) -> list[OfferedResource]:
    return [
        OfferedResource(link, it)
        for link in servers.links(directory)
        for it in link.status.library.resources
        if not it.is_template
    ]


def offered_prompts(servers: McpServers, directory: str) -> list[OfferedPrompt]:
    return [
        OfferedPrompt(link, it)
        for link in servers.links(directory)
        for it in link.status.library.prompts
    ]


def is_server_prompt(attachment: Attachment) -> bool:
    return attachment.content.startswith("\n<mcp_prompt ")


def _held(name: str, tag: str, origin: str, fetch: Callable[[], CallResult]) -> Attachment:
    """kxen knows no such source, so a note names it."""
    try:
        result = fetch()
    except KxenError as error:
        raise NotAttached(origin, str(error).rstrip(".。")) from None
    text = well_formed(result.text)
    if result.status.is_error:
        raise NotAttached(origin, text.rstrip("."))
    if len(text.encode()) > MOST_TEXT_BYTES:
        raise NotAttached(origin, tr("it holds more than {most} KB", most=MOST_TEXT_BYTES >> 10))
    return Attachment(
        name=well_formed(name),
        source=NoteItem(text=f"MCP {origin}"),
        content=f'\n<{tag} from="{escape(origin)}">\n{text}\n</{tag}>\n',
        source_images=list(result.attachments),
    )
