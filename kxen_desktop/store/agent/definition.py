"""This module holds an agent's definition and its policy.

Both are hashed, so fields stand in the hash's order.
"""

import hashlib
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, ConfigDict, Field, StrictBool, model_validator

from kxen_desktop.language import tr
from kxen_desktop.store.base.json_write import compact
from kxen_desktop.store.base.records import Id, OmitNone, Record, UInt

KEY_PROVIDERS = (
    "anthropic",
    "openai",
    "xai",
    "google",
    "openrouter",
    "groq",
    "mistral",
    "deepseek",
)


def hash_of(value: str | Record) -> str:
    data = value.encode(errors="replace") if isinstance(value, str) else compact(value)
    return f"sha256:{hashlib.sha256(data).hexdigest()}"


def distinct(items: list[str]) -> list[str]:
    if len(set(items)) != len(items):
        raise ValueError(tr("names something twice"))
    return items


def _not_a_key(name: str) -> str:
    if name.lower() in (f"{it}_api_key" for it in KEY_PROVIDERS):
        raise ValueError(tr("a provider's key is never passed to a tool"))
    return name


def _short(name: str) -> str:
    if len(name.encode()) > _NAME_BYTES:
        raise ValueError(tr("is longer than {most} bytes", most=_NAME_BYTES))
    return name


_NAME_BYTES = 256
Name = Annotated[str, Field(pattern=r"^[^\s\x00-\x1f\x7f-\x9f]+$"), AfterValidator(_short)]
Prose = Annotated[str, Field(max_length=8000, pattern=r"\S")]
_Few = Field(max_length=128)
_Distinct = AfterValidator(distinct)


class Closed(Record):
    """A Closed record refuses unknown fields, as kxen does in these files."""

    model_config = ConfigDict(extra="forbid")


class Metadata(Closed):
    name: Id
    description: OmitNone[Annotated[str, Field(max_length=2000)]] = None


class Capabilities(Closed):
    required: list[Name] = Field(default_factory=list)
    optional: list[Name] = Field(default_factory=list)

    @model_validator(mode="after")
    def _names_some(self) -> Self:
        if not distinct(self.required + self.optional):
            raise ValueError(tr("names no capability"))
        return self


class AgentLimits(Closed):
    modelRole: Name = "execution"
    maxTurns: Annotated[int, Field(ge=1, le=1024)] = 32
    maxWallClockMs: OmitNone[Annotated[UInt, Field(gt=0)]] = None
    maxPureRetries: Annotated[int, Field(ge=0, le=255)] = 1


class AgentOutput(Closed):
    format: Literal["text", "json"] = "text"
    requiredFields: Annotated[
        list[Annotated[str, Field(max_length=256, pattern=r"\S")]], _Few, _Distinct
    ] = Field(default_factory=list)

    @model_validator(mode="after")
    def _json_has_fields(self) -> Self:
        if self.format == "json" and not self.requiredFields:
            raise ValueError(tr("json needs requiredFields"))
        return self


class AgentSpec(Closed):
    objective: Prose
    instructions: Annotated[list[Prose], Field(min_length=1, max_length=128), _Distinct]
    successCriteria: Annotated[
        list[Annotated[str, Field(max_length=4000, pattern=r"\S")]], _Few, _Distinct
    ] = Field(default_factory=list)
    capabilities: Capabilities
    execution: AgentLimits = Field(default_factory=AgentLimits)
    output: AgentOutput = Field(default_factory=AgentOutput)


class AgentDefinition(Closed):
    apiVersion: Literal["kxen.ai/v1alpha1"]
    kind: Literal["DCPAgent"]
    metadata: Metadata
    spec: AgentSpec


class Policy(Closed):
    allowedCapabilities: OmitNone[list[str]] = None
    deniedCapabilities: list[str] = Field(default_factory=list)
    allowShell: StrictBool = False
    allowMcp: StrictBool = False
    allowCodeOrchestration: StrictBool = False
    allowDynamicTools: StrictBool = False
    passEnv: list[
        Annotated[str, Field(pattern=r"^[A-Za-z_][A-Za-z0-9_]*$"), AfterValidator(_not_a_key)]
    ] = Field(default_factory=list)
    maxTurns: OmitNone[Annotated[UInt, Field(gt=0)]] = None
    maxWallClockMs: OmitNone[Annotated[UInt, Field(gt=0)]] = None

    def permits(self, capability: str) -> bool:
        is_listed = self.allowedCapabilities is None or capability in self.allowedCapabilities
        return (
            is_listed
            and capability not in self.deniedCapabilities
            and (self.allowShell or capability not in ("exec", "task"))
            and (self.allowMcp or not capability.startswith("mcp__"))
        )

    def bounding(self, definition: AgentDefinition) -> AgentDefinition:
        execution = definition.spec.execution
        bounds = {
            name: min(filter(None, (getattr(self, name), getattr(execution, name))), default=None)
            for name in ("maxTurns", "maxWallClockMs")
        }
        spec = definition.spec.model_copy(update={"execution": execution.model_copy(update=bounds)})
        return definition.model_copy(update={"spec": spec})
