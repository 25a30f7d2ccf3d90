"""This module keeps the hosted agents in `desktop/agents.json`.

The values of their secret variables are in `desktop/agent-secrets.json`.

A session that an agent answers has `agent:<name>` as its model's provider. So the choice follows a
branch as a model does, and kxen reads the session but sends nothing from it.
"""

import re
import shlex
import threading
from dataclasses import field

from pydantic import Field

from kxen_desktop.frozen import frozen
from kxen_desktop.language import marked, tr
from kxen_desktop.store.base.command_line import split_command
from kxen_desktop.store.base.document import RecordFile
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.base.findings import Finding, Store
from kxen_desktop.store.base.records import ModelRef, OmitEmpty, OmitNone, OwnRecord, Record
from kxen_desktop.store.base.secret_values import is_secret_variable, secrets_in_words
from kxen_desktop.store.base.storage import Storage
from kxen_desktop.store.base.text import well_formed

AGENT_PREFIX = "agent:"
_NAME = re.compile(r"\w[\w .+-]{0,39}(?<! )")
_VARIABLE = re.compile(r"[A-Za-z_]\w*", re.ASCII)


def agent_in(model: ModelRef | None) -> str | None:
    """Return the name of the agent that stands in a model's place, if one does."""
    is_agent = model and model.provider.startswith(AGENT_PREFIX)
    return model.provider.removeprefix(AGENT_PREFIX) if model and is_agent else None


def as_model(name: str, its_model: str = "") -> ModelRef:
    return ModelRef(provider=AGENT_PREFIX + name, model=its_model or name)


class _StoredAgent(Record):
    command: str
    env: OmitEmpty[dict[str, str]] = Field(default_factory=dict)
    secret_env: OmitEmpty[list[str]] = Field(default_factory=list)  # Only their names.


class AgentsFile(OwnRecord):
    agents: dict[str, _StoredAgent] = Field(default_factory=dict)
    default: OmitNone[str] = None  # It answers new sessions.


class AgentSecrets(OwnRecord):
    env: dict[str, dict[str, str]] = Field(default_factory=dict)  # By agent.


class _Listed(RecordFile[AgentsFile]):
    cost_of_setting_aside = marked("The agents must be added again.")


class _Secrets(RecordFile[AgentSecrets]):
    cost_of_setting_aside = marked("The agents' secret variables must be entered again.")
    may_hold_secrets = True


@frozen
class HostedAgent:
    name: str
    command: str
    env: dict[str, str] = field(default_factory=dict, repr=False)
    secrets: tuple[str, ...] = field(default=(), repr=False)
    missing: tuple[str, ...] = ()  # These secret variables have no value, as after a restore.


class HostedAgents(Store):
    def __init__(self, storage: Storage) -> None:
        folder = storage.layout.desktop
        self.listed = _Listed(
            storage, folder / "agents.json", AgentsFile, AgentsFile.model_construct()
        )
        self.secrets = _Secrets(
            storage, folder / "agent-secrets.json", AgentSecrets, AgentSecrets.model_construct()
        )
        self._guard = threading.Lock()

    def all(self) -> list[HostedAgent]:
        return [self.named(it) for it in self.listed.read().agents]

    def named(self, name: str) -> HostedAgent:
        if (entry := self.listed.read().agents.get(name)) is None:
            raise Invalid(
                tr("There is no agent called {name}. Add it in Settings → Agents.", name=name)
            )
        saved = self.secrets.read_or_empty().env.get(name, {})
        secret = {it: saved[it] for it in entry.secret_env if it in saved}
        missing = tuple(it for it in entry.secret_env if it not in saved)
        return HostedAgent(name, entry.command, entry.env | secret, (*secret.values(),), missing)

    @property
    def default(self) -> str | None:
        listed = self.listed.read_or_empty()
        return listed.default if listed.default in listed.agents else None

    def add(self, name: str, line: str, env: dict[str, str]) -> None:
        """Add an agent, or replace the one of that name. Its secrets are saved first."""
        if not _NAME.fullmatch(name):
            raise Invalid(
                tr("An agent's name has up to 40 letters, digits, spaces, dots and dashes.")
            )
        leading, words = split_command(line := well_formed(line).strip())
        env = {key: well_formed(it) for key, it in (leading | env).items()}
        _check(words, env)
        secret = {key: it for key, it in env.items() if is_secret_variable(key, it)}
        entry = _StoredAgent(
            command=shlex.join(words) if leading else line,
            env={key: it for key, it in env.items() if key not in secret},
            secret_env=list(secret),
        )
        with self._guard:
            agents = self.listed.read().agents
            self._save_secrets(name, secret)
            self.listed.set(agents=agents | {name: entry})

    def remove(self, name: str) -> None:
        with self._guard:
            self.named(name)
            before = self.listed.read()
            self.listed.set(
                agents={key: it for key, it in before.agents.items() if key != name},
                default=None if before.default == name else before.default,
            )
            self._save_secrets(name, {})

    def choose_default(self, name: str | None) -> None:
        self.listed.set(default=name)

    def recover(self) -> None:
        self.listed.recover()
        self.secrets.recover()

    def findings(self) -> list[Finding]:
        return [*self.listed.findings(), *self.secrets.findings()]

    def _save_secrets(self, name: str, values: dict[str, str]) -> None:
        others = {key: it for key, it in self.secrets.read().env.items() if key != name}
        self.secrets.set(env=others | ({name: values} if values else {}))


def _check(words: list[str], env: dict[str, str]) -> None:
    if not words or not words[0]:
        raise Invalid(tr("The command is empty."))
    if any("\0" in it for it in (*words, *env.values())):
        raise Invalid(tr("A command cannot hold a NUL character."))
    if wrong := [it for it in env if not _VARIABLE.fullmatch(it)]:
        raise Invalid(tr("“{name}” is not the name of a variable.", name=wrong[0]))
    if secrets_in_words(words[1:]):
        raise Invalid(
            tr("The command seems to hold a key. Give that as a variable, which is kept privately.")
        )
