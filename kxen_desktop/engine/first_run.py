"""This module finds what the computer already has, and puts one such thing to use.

Looking goes by names alone: those of programs, processes, variables and folders. Nothing is opened
or contacted until the user takes an offer.
"""

import re
import shutil
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from kxen_desktop.cancel import CancelToken
from kxen_desktop.engine.core import Engine
from kxen_desktop.engine.hosting.installing import install
from kxen_desktop.engine.hosting.known import KnownAgent, known_agents
from kxen_desktop.engine.importing.places import usual_folder
from kxen_desktop.engine.models.connect import Connection, Listed
from kxen_desktop.engine.models.key_consent import ConsentAnswer, Source
from kxen_desktop.engine.models.local_servers import LOCAL_SERVERS, UsualServer
from kxen_desktop.frozen import frozen
from kxen_desktop.language import tr
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.base.records import ModelRef
from kxen_desktop.store.hosting.agents import as_model
from kxen_desktop.store.usage.imports import TOOL_NAMES, Tool

# Each provider's everyday family of models. The newest that a key can reach is chosen.
_EVERYDAY_MODELS = {
    "anthropic": r"claude-sonnet-[\d-]+",
    "openai": r"gpt-\d+(\.\d+)?(-sol|-terra)?",
    "google": r"gemini-[\d.]+-flash",
    "xai": r"grok-[\d.]+",
    "openrouter": r"anthropic/claude-sonnet-[\d.]+",
    "deepseek": r"deepseek-(chat|v[\d.]+-flash)",
    "mistral": r"mistral-medium-latest",
    "groq": r"openai/gpt-oss-120b",
}
# Ollama also lists models that run on its own servers.
_NO_LOCAL_CHAT = re.compile(r"embed|rerank|minilm|\bbge\b|cloud$", re.IGNORECASE)


@frozen
class FoundAgent:
    agent: KnownAgent
    command: str | None  # None if only its usual program is there, and the adapter is missing.


@frozen
class FoundOnComputer:
    agents: list[FoundAgent]
    servers: list[UsualServer]
    keys: list[Source]
    histories: dict[Tool, Path]


class FirstRun:
    """Each method of a FirstRun blocks."""

    def __init__(self, engine: Engine) -> None:
        self._engine, self._root = engine, engine.root

    def look(self) -> FoundOnComputer:
        """Once something answers new sessions, only the histories are still on offer."""
        followed = self._root.mirrors.read_or_empty().sources
        folders = {it: usual_folder(it) for it in TOOL_NAMES if it not in followed}
        histories = {tool: it for tool, it in folders.items() if it.exists()}
        if self._root.hosted_agents.default or self._engine.models.menu().default:
            return FoundOnComputer([], [], [], histories)
        agents = [FoundAgent(it, it.installed_command()) for it in known_agents()]
        running = _running_programs()
        return FoundOnComputer(
            [it for it in agents if it.command or shutil.which(it.agent.adapts)],
            [it for it in LOCAL_SERVERS if running.intersection(it.processes)],
            [
                it
                for it in self._engine.consent.sources()
                if not it.tool and it.answer is not ConsentAnswer.NO
            ],
            histories,
        )

    def use_agent(self, found: FoundAgent, cancel: CancelToken) -> ModelRef:
        name, edits = found.agent.name, self._engine.edits.hosting
        if name not in self._root.hosted_agents.listed.read().agents:
            edits.add_agent(name, found.command or install(self._root, found.agent, cancel), {})
        edits.choose_default(name)
        return as_model(name)

    def use_server(self, server: UsualServer, cancel: CancelToken) -> ModelRef:
        listed = self._engine.connector.list_models(server.connection, cancel)
        if (model := next((it for it in listed if not _NO_LOCAL_CHAT.search(it)), None)) is None:
            raise Invalid(
                tr("{name} has no model to chat with. Download one there first.", name=server.name)
            )
        return self._make_default(server.connection, model, listed)

    def can_choose_for(self, key: Source) -> bool:
        """For the other providers the user must choose, since a key belongs to one region."""
        return key.provider in _EVERYDAY_MODELS

    def use_key(self, key: Source, cancel: CancelToken) -> ModelRef | None:
        """Return None if the key is saved, but reaches no everyday model."""
        self._engine.consent.agree(key)
        connection = Connection(key.provider, account=key.account)
        listed = self._engine.connector.list_models(connection, cancel)
        family = [it for it in listed if re.fullmatch(_EVERYDAY_MODELS[key.provider], it)]
        return self._make_default(connection, max(family, key=_version), listed) if family else None

    def _make_default(self, connection: Connection, model: str, listed: Listed) -> ModelRef:
        connection = replace(connection, model=model)
        return self._engine.connector.save(connection, listed, as_default=True)


def _running_programs() -> set[str]:
    import psutil  # Late: only a first run needs it.

    names = set()
    for process in psutil.process_iter():
        with suppress(psutil.Error, OSError):  # Windows cannot name some of its own.
            names.add(process.name().lower().removesuffix(".exe"))
    return names


def _version(model: str) -> tuple[list[int], str]:
    """Order models by their version, in which a date plays no part."""
    return [int(it) for it in re.findall(r"\d+", model) if len(it) < 4], model
