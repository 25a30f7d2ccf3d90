"""This module reads and writes `config.toml`.

People edit it, so a rewrite keeps its comments, layout and unknown keys.
"""

import re
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, StrictBool, model_validator

from kxen_desktop.frozen import frozen
from kxen_desktop.language import marked, tr
from kxen_desktop.store.base.document import Document
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.base.json_read import validate_record
from kxen_desktop.store.base.records import ModelRef, OmitEmpty, Record, UInt
from kxen_desktop.store.base.storage import Storage
from kxen_desktop.store.base.text import decode_text
from kxen_desktop.store.settings.commands import CommandSettings
from kxen_desktop.store.settings.endpoints import check_address, check_endpoint, split_route
from kxen_desktop.store.settings.hooks import Hooks
from kxen_desktop.store.settings.toml_text import (
    Keys,
    Table,
    leaves,
    parse_toml,
    with_line,
    with_values,
)

CUSTOM_PREFIX = "custom:"
CHAT_ROLE, COMPACTION_ROLE, REVIEW_ROLE = "chat", "compaction", "review"
PLANNING_ROLE, EXECUTION_ROLE = "planning", "execution"
# Those that teammates, a workflow's agents and bots choose from.
WORKING_ROLES = (EXECUTION_ROLE, PLANNING_ROLE, REVIEW_ROLE, "research", "thinking")
USED_ROLES = (CHAT_ROLE, COMPACTION_ROLE, *WORKING_ROLES)
# kxen has defaults for these, so a fallback may name one that the file does not.
_KXEN_ROLES = {CHAT_ROLE, "suggestion", *WORKING_ROLES}

WireProtocol = Literal["openai", "openai-responses", "anthropic"]
LARGEST_CONTEXT = 100_000_000
# kxen refuses the whole file if a limit is larger. Earlier releases wrote such, so they are read.
LARGEST_NUMBER = 2**32 - 1
_PROTOCOL_OF_ROUTE: dict[str, Table] = {
    "/messages": {"protocol": "anthropic"},
    "/responses": {"responses": True},
}


def check_identity(text: str) -> str:
    if not text or any(character.isspace() for character in text):
        raise ValueError(tr("may not be empty or hold spaces"))
    return text


def check_name(text: str) -> str:
    if ":" in text:
        raise ValueError(tr("may not hold a colon"))
    return check_identity(text)


def _check_account(text: str) -> str:
    if text == "default":
        raise ValueError(tr("is left out for the default account"))
    return check_name(text)


def _check_protocol(value: object) -> object:
    if value == "openai-responses":
        raise ValueError(tr('is written "openai" here, with the line responses = true'))
    return value


def _without_route(value: object) -> object:
    return split_route(value)[0] if isinstance(value, str) else value


Identity = Annotated[str, AfterValidator(check_identity)]


class RoleBinding(Record):
    provider: Identity
    model: Identity
    fallback: Identity | None = None
    account: Annotated[str, AfterValidator(_check_account)] | None = None

    @property
    def ref(self) -> ModelRef:
        return ModelRef(provider=self.provider, model=self.model, account=self.account)


class CustomProvider(Record):
    base_url: Annotated[str, AfterValidator(check_address)]
    models: Annotated[list[str], Field(min_length=1)]
    protocol: Annotated[Literal["openai", "anthropic"], BeforeValidator(_check_protocol)] = "openai"
    capabilities: Annotated[list[Literal["text", "vision", "audio"]], Field(min_length=1)] = Field(
        default=["text"]
    )
    query_params: OmitEmpty[dict[Identity, str]] = Field(default_factory=dict)
    # kxen ignores these two. It would not start with a third protocol.
    responses: OmitEmpty[StrictBool] = False
    context_windows: OmitEmpty[dict[str, Annotated[int, Field(gt=0, le=LARGEST_CONTEXT)]]] = Field(
        default_factory=dict
    )

    @model_validator(mode="before")
    @classmethod
    def _as_pasted(cls, value: object) -> object:
        """A route at the end of the address says the protocol, unless the table does."""
        if isinstance(value, dict) and isinstance(value.get("base_url"), str):
            address, route = split_route(value["base_url"])
            return {**_PROTOCOL_OF_ROUTE.get(route, {}), **value, "base_url": address}
        return value

    @property
    def wire_protocol(self) -> WireProtocol:
        return "openai-responses" if self.responses and self.protocol == "openai" else self.protocol

    def speaking(self, protocol: WireProtocol) -> Self:
        stored = "anthropic" if protocol == "anthropic" else "openai"
        responses = protocol == "openai-responses"
        return self.model_copy(update={"protocol": stored, "responses": responses})


class SharedProvider(CustomProvider):
    """A SharedProvider is a custom provider that kxen takes too."""

    base_url: Annotated[str, AfterValidator(check_endpoint)]


Dollars = Annotated[float, Field(ge=0, allow_inf_nan=False)]


class ProviderLimits(Record):
    concurrent: UInt | None = None
    rpm: UInt | None = None
    circuit_failure_threshold: UInt = 3  # 0 is off.
    circuit_cooldown_seconds: UInt = 60
    input_usd_per_million: Dollars | None = None
    output_usd_per_million: Dollars | None = None
    daily_cost_budget_usd: Dollars | None = None

    def cost(self, input_tokens: int, output_tokens: int) -> float | None:
        if self.input_usd_per_million is None or self.output_usd_per_million is None:
            return None
        return (
            input_tokens * self.input_usd_per_million + output_tokens * self.output_usd_per_million
        ) / 1e6


class Limits(Record):
    global_concurrent: UInt = 8
    daily_token_budget: UInt | None = None
    providers: dict[str, ProviderLimits] = Field(default_factory=dict)

    def of(self, provider: str) -> ProviderLimits:
        return self.providers.get(provider) or ProviderLimits()


_WHOLE_LIMITS = {
    it for it in (*Limits.model_fields, *ProviderLimits.model_fields) if "usd" not in it
}


class Embedding(Record):
    provider: Literal["", "openai", "openrouter", "ollama"] = ""  # Empty is off.
    model: str = ""
    base_url: Annotated[
        str, BeforeValidator(_without_route), AfterValidator(lambda it: it and check_endpoint(it))
    ] = ""


class WebSearch(Record):
    engine: str = ""  # Empty takes the first that is set up.
    searxng_url: str = ""  # Earlier releases opened any value, so it is checked only when set.


class Suggestions(Record):
    enabled: StrictBool = True
    semantic: StrictBool = False


class Experimental(Record):
    automatic_knowledge_distillation: StrictBool = False
    remote_mcp: StrictBool = False


class Sandbox(Record):
    workflow_timeout_seconds: UInt = 0  # 0 is the default, as for the next.
    memory_limit_mb: UInt = 0


class Config(Record):
    """A Config holds the keys that Kxen Desktop acts on. The others are kept and not judged."""

    send_when_running: Literal["", "queue", "interrupt"] = ""
    approval_timeout_seconds: UInt = 0  # 0 waits for ever.
    pass_env: list[str] = Field(default_factory=list)
    commands: CommandSettings = Field(default_factory=CommandSettings)
    hooks: Hooks = Field(default_factory=Hooks)
    checkpoint_keep: Annotated[int, Field(ge=0, lt=2**32)] = 0  # 0 is the default.
    limits: Limits = Field(default_factory=Limits)
    embedding: Embedding = Field(default_factory=Embedding)
    search: WebSearch = Field(default_factory=WebSearch)
    composer_suggestions: Suggestions = Field(default_factory=Suggestions)
    experimental: Experimental = Field(default_factory=Experimental)
    sandbox: Sandbox = Field(default_factory=Sandbox)
    roles: dict[Identity, RoleBinding] = Field(default_factory=dict)
    custom_providers: dict[Annotated[str, AfterValidator(check_name)], SharedProvider] = Field(
        default_factory=dict
    )

    @model_validator(mode="after")
    def _fallbacks_exist(self) -> Self:
        for role, binding in self.roles.items():
            if binding.fallback and binding.fallback not in _KXEN_ROLES | self.roles.keys():
                mistake = Invalid(tr("roles.{role}.fallback: names no role", role=role))
                mistake.place = ("roles", role, "fallback")
                raise mistake
        return self

    def inert_keys(self) -> list[str]:
        """Return the keys that are accepted, but have no effect in Kxen Desktop."""
        used = set(USED_ROLES)
        while more := {self.roles[it].fallback or it for it in used & self.roles.keys()} - used:
            used |= more
        unknown = [".".join(keys) for keys in self.unknown_keys()]
        endpoints = self.custom_providers.items()
        return [
            *unknown,
            *(
                f"custom_providers.{name}.capabilities"
                for name, it in endpoints
                if "capabilities" in it.model_fields_set
            ),
            *(f"roles.{role}" for role in self.roles if role not in used),
        ]

    def unknown_keys(self) -> dict[Keys, Record]:
        """Return each unknown key with the table that holds it."""
        tables: dict[Keys, Record] = {(): self}
        tables |= {(name,): it for name, it in self if isinstance(it, Record)}
        tables |= {("limits", "providers", name): it for name, it in self.limits.providers.items()}
        tables |= {("roles", name): it for name, it in self.roles.items()}
        tables |= {("custom_providers", name): it for name, it in self.custom_providers.items()}
        return {(*start, key): it for start, it in tables.items() for key in it.model_extra or {}}


def kxens_objections(table: Table) -> list[str]:
    """Return kxen's objections to values that can be read here but would stop it starting."""
    objections = []
    for keys, value in leaves(table):
        key = ".".join(keys)
        if keys[0] == "limits" and keys[-1] in _WHOLE_LIMITS and _is_above(value, LARGEST_NUMBER):
            objections.append(tr("{key} may be at most {most:,}.", key=key, most=LARGEST_NUMBER))
        elif _is_above(value, 2**63 - 1):
            objections.append(tr("{key} may be at most {most:,}.", key=key, most=2**63 - 1))
        elif keys[2:3] == ("query_params",) and re.search(r"[\x00-\x1f\x7f-\x9f]", str(value)):
            objections.append(tr("{key} may not hold control characters.", key=key))
    return objections


def _is_above(value: object, most: int) -> bool:
    return isinstance(value, int) and value > most


@frozen
class ConfigText:
    text: str
    table: Table
    config: Config

    @classmethod
    def parse(cls, text: str) -> "ConfigText":
        table = parse_toml(text)
        try:
            return cls(text, table, validate_record(Config, table))
        except Invalid as mistake:
            raise with_line(text, mistake) from None

    def with_values(self, *changes: tuple[Keys, Table]) -> "ConfigText":
        """Each change sets values in one table, removing those given as None."""
        text = self.text
        for keys, values in changes:
            text = with_values(text, keys, values)
        validate_record(Config, table := parse_toml(text))  # A line number would mean nothing here.
        if new := set(kxens_objections(table)) - set(kxens_objections(self.table)):
            raise Invalid(min(new))
        return ConfigText.parse(text)


class ConfigFile(Document[ConfigText]):
    cost_of_setting_aside = marked("Models must be connected again. Your keys stay.")

    def __init__(self, storage: Storage) -> None:
        super().__init__(
            storage,
            storage.layout / "config.toml",
            ConfigText.parse(""),
            decode=lambda data: ConfigText.parse(decode_text(data)),
            encode=lambda value: value.text.encode(),
        )
