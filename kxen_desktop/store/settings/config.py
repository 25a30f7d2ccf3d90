"""`config.toml`. People edit it, so a rewrite keeps its comments, layout and unknown keys."""

import tomllib
from contextlib import suppress
from dataclasses import dataclass
from typing import Annotated, Any, Literal, Self

import tomlkit
from pydantic import AfterValidator, Field, model_validator
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import InlineTable

from kxen_desktop.store.document import Document
from kxen_desktop.store.errors import Invalid
from kxen_desktop.store.json_read import validate_record
from kxen_desktop.store.place import Place
from kxen_desktop.store.records import ModelRef, OmitEmpty, Record
from kxen_desktop.store.settings.endpoints import check_endpoint
from kxen_desktop.store.text import decode_text

CUSTOM_PREFIX = "custom:"
CHAT_ROLE = "chat"
# kxen has defaults for these, so a fallback may name one that the file does not.
_KXEN_ROLES = {CHAT_ROLE, "execution", "research", "suggestion", "thinking", "planning", "review"}

WireProtocol = Literal["openai", "anthropic"]


def check_identity(text: str) -> str:
    if not text or any(character.isspace() for character in text):
        raise ValueError("may not be empty or hold spaces")
    return text


def check_name(text: str) -> str:
    if ":" in text:
        raise ValueError("may not hold a colon")
    return check_identity(text)


def _check_account(text: str) -> str:
    if text == "default":
        raise ValueError("is left out for the default account")
    return check_name(text)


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
    base_url: Annotated[str, AfterValidator(check_endpoint)]
    models: Annotated[list[Identity], Field(min_length=1)]
    protocol: WireProtocol = "openai"
    capabilities: Annotated[list[Literal["text", "vision", "audio"]], Field(min_length=1)] = Field(
        default=["text"]
    )
    query_params: OmitEmpty[dict[Identity, str]] = Field(default_factory=dict)


class Config(Record):
    """The keys that Kxen Desktop acts on. The others are kept and not judged."""

    send_when_running: Literal["", "queue", "interrupt"] = ""
    roles: dict[Identity, RoleBinding] = Field(default_factory=dict)
    custom_providers: dict[Annotated[str, AfterValidator(check_name)], CustomProvider] = Field(
        default_factory=dict
    )

    @model_validator(mode="after")
    def _fallbacks_exist(self) -> Self:
        for role, binding in self.roles.items():
            if binding.fallback and binding.fallback not in _KXEN_ROLES | self.roles.keys():
                raise ValueError(f"has a roles.{role}.fallback that names no role")
        return self


@dataclass(frozen=True)
class ConfigText:
    text: str
    table: dict[str, Any]
    config: Config

    @classmethod
    def parse(cls, text: str) -> "ConfigText":
        try:
            table = tomllib.loads(text)
        except tomllib.TOMLDecodeError as error:
            last_line = f"line {text.rstrip().count(chr(10)) + 1}"
            raise Invalid(str(error).replace("end of document", last_line)) from None
        return cls(text, table, validate_record(Config, table))

    def with_values(self, section: str, name: str, values: dict[str, Any]) -> "ConfigText":
        """Set keys of `[section.name]`, removing those given as None. The result is validated."""
        before = self.table.get(section, {})
        entry = {k: v for k, v in (before.get(name, {}) | values).items() if v is not None}
        wanted = self.table | {section: before | {name: entry}}
        text = self.text.replace("\r\n", "\n")
        for edit in (_edited_in_place, _with_table_appended):
            # tomlkit can misplace a new table among dotted keys, so its result is checked.
            with suppress(TOMLKitError, tomllib.TOMLDecodeError):
                edited = edit(text, section, name, entry)
                if tomllib.loads(edited) == wanted:
                    line_end = "\r\n" if "\r\n" in self.text else "\n"
                    return ConfigText.parse(edited.replace("\n", line_end))
        raise Invalid(
            f"config.toml cannot be edited safely. Give [{section}.{name}] a heading there."
        )


def _edited_in_place(text: str, section: str, name: str, entry: dict[str, Any]) -> str:
    document: Any = tomlkit.parse(text)
    if section not in document:
        document[section] = tomlkit.table(is_super_table=True)
    if name not in document[section]:
        inline = isinstance(document[section], InlineTable)
        document[section][name] = tomlkit.inline_table() if inline else tomlkit.table()
    table = document[section][name]
    for key in table.keys() - entry.keys():
        del table[key]
    for key, value in entry.items():
        before = table.get(key)
        if isinstance(before, list) and isinstance(value, list) and value[: len(before)] == before:
            before.extend(value[len(before) :])  # In place, for the comments inside it.
        elif before != value:
            table[key] = value
    return tomlkit.dumps(document)


def _with_table_appended(text: str, section: str, name: str, entry: dict[str, Any]) -> str:
    return f"{text.rstrip()}\n\n{tomlkit.dumps({section: {name: entry}})}"


class ConfigFile(Document[ConfigText]):
    cost_of_setting_aside = "Models must be connected again. Your keys stay."

    def __init__(self, place: Place) -> None:
        super().__init__(
            place,
            place.layout / "config.toml",
            ConfigText.parse(""),
            decode=lambda data: ConfigText.parse(decode_text(data)),
            encode=lambda value: value.text.encode(),
        )
