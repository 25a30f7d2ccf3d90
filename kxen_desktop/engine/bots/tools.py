"""This module defines the tools that only a bot has."""

from collections.abc import Callable
from typing import Any, Literal

from pydantic import Field

from kxen_desktop.engine.bots.conversations import Conversations
from kxen_desktop.engine.bots.journal import StreamJournal, Suspended
from kxen_desktop.engine.bots.mail import BotMail
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.base.text import well_formed
from kxen_desktop.store.bots.definition import BotDefinition
from kxen_desktop.store.bots.memory import MemoryKind, remember, revise
from kxen_desktop.store.bots.run import ArtifactCommitted, InputAsked, InputRequest, RunSpec
from kxen_desktop.store.bots.store import Bots
from kxen_desktop.store.bots.values import AsBot, Ref, derived, in_words
from kxen_desktop.tools.interface import Arguments, Step, Tool, ToolContext


class AskArguments(Arguments):
    question: str = Field(min_length=1, max_length=4000)


class MemoryArguments(Arguments):
    action: Literal["add", "revise", "remove"]
    text: str = Field("", max_length=4000)
    kind: MemoryKind = "fact"
    item_id: str = ""


class ArtifactArguments(Arguments):
    name: str
    content: str
    media_type: str = Field("text/markdown", pattern=r"^[\w.+-]+/[\w.+-]+$")


class MessageArguments(Arguments):
    to: str = Field(description="The bot's name")
    text: str = Field(min_length=1)


class BotTaskArguments(MessageArguments):
    title: str = Field(min_length=1, max_length=200)
    expected_output: str = Field(min_length=1)


class OwnTools:
    def __init__(
        self,
        store: Bots,
        talks: Conversations,
        journal: StreamJournal,
        spec: RunSpec,
        definition: BotDefinition,
    ) -> None:
        self._store, self._mail, self._journal = store, BotMail(store, talks), journal
        self._spec, self._definition = spec, definition

    def granted(self) -> list[Tool[Any]]:
        peers = ", ".join(self._mail.peers_of(self._spec))
        later = f"Its answer comes in a later run, so do not wait. You can reach: {peers}."
        tools = [
            _tool(
                "bot_artifact", "Leave a text file for your owner.", ArtifactArguments, self._leave
            )
        ]
        if self._definition.memory.enabled:
            about = "Keep something for your later runs. Never a secret."
            tools.append(_tool("bot_memory", about, MemoryArguments, self._remember))
        if peers:
            tools += [
                _tool("bot_message", f"Ask another bot. {later}", MessageArguments, self._message),
                _tool(
                    "bot_task",
                    f"Hand a task to another bot. {later}",
                    BotTaskArguments,
                    self._message,
                ),
            ]
        ask = Tool(
            "ask_owner", "Ask your owner, if you cannot go on without.", AskArguments, self._ask
        )
        return [ask, *(it for it in tools if it.name in self._spec.permission.capabilities)]

    def _id(self, prefix: str) -> str:
        assert self._journal.current is not None
        return derived(prefix, self._journal.current.id)

    def _ask(self, given: AskArguments, _: ToolContext) -> Step:
        request = InputRequest(request_id=self._id("input"), prompt=well_formed(given.question))
        answers = self._store.runs.get(self._spec.run_id).answers
        if request.request_id not in answers:
            self._journal.write([InputAsked(request=request)])
            raise Suspended
        return Step(lambda: in_words(answers[request.request_id]))

    def _remember(self, given: MemoryArguments) -> str:
        spec = self._spec
        if spec.trigger.kind == "builder_test":
            raise Invalid("A test run leaves the memory alone.")
        stream, actor = self._store.memories[spec.bot_id], AsBot(id=spec.bot_id)
        if given.action == "add":
            source, most = Ref(kind="bot_run", id=spec.run_id), self._definition.memory.max_items
            return f"Kept as {remember(stream, actor, given.kind, given.text, source, most)}."
        if (item := stream.read().items.get(given.item_id)) and item.provenance.kind != "bot_run":
            raise Invalid("Your owner wrote that, and only your owner can change it.")
        revise(stream, actor, given.item_id, given.text if given.action == "revise" else None)
        return "Done."

    def _leave(self, given: ArtifactArguments) -> str:
        spec = self._spec
        manifest = self._store.artifacts.add(
            self._id("artifact"),
            Ref(kind="bot", id=spec.bot_id),
            well_formed(given.name),
            given.media_type,
            well_formed(given.content).encode(),
            [spec.conversation_id] if spec.conversation_id else [],
        )
        self._journal.write([ArtifactCommitted(artifact=manifest.ref)])
        return f"Left {manifest.display_name}, of {manifest.size_bytes} bytes."

    def _message(self, given: MessageArguments) -> str:
        task = (given.title, given.expected_output) if isinstance(given, BotTaskArguments) else None
        self._mail.request(self._spec, self._id("bmsg"), given.to, given.text, task)
        return f"Sent to {given.to}."


def _tool(name: str, about: str, shape: type[Any], run: Callable[[Any], str]) -> Tool[Any]:
    return Tool(name, about, shape, lambda given, _: Step(lambda: run(given)))
