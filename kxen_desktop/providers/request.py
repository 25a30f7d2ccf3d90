"""A model request that belongs to no wire format."""

from dataclasses import dataclass, field
from typing import Any, Literal
from urllib.parse import urlsplit

from kxen_desktop.store.settings.config import WireProtocol
from kxen_desktop.store.settings.options import Effort
from kxen_desktop.store.settings.own import Network
from kxen_desktop.values import value_class


@value_class
class Endpoint:
    provider: str
    protocol: WireProtocol
    base_url: str
    key: str | None = field(default=None, repr=False)
    query: dict[str, str] = field(default_factory=dict, repr=False)
    network: Network = field(default_factory=Network)

    @property
    def host(self) -> str:
        return urlsplit(self.base_url).netloc


@value_class
class Image:
    media_type: str
    base64: str


@value_class
class FinishedCall:
    id: str
    name: str
    arguments: dict[str, Any]
    output: str


@dataclass
class Turn:
    """One side's say. It is never empty, and its calls come after its text."""

    role: Literal["user", "assistant"]
    text: str = ""
    images: list[Image] = field(default_factory=list)
    calls: list[FinishedCall] = field(default_factory=list)
    replay: dict[str, Any] = field(default_factory=dict)  # Only ever what this very model sent.


@value_class
class ToolSpec:
    name: str
    description: str
    parameters: dict[str, Any]  # A JSON schema.


@value_class
class Request:
    model: str
    system: str
    turns: list[Turn]
    max_output_tokens: int | None = None
    effort: Effort | None = None
    tools: list[ToolSpec] = field(default_factory=list)
    conversation: str = ""  # Set if the same start will be sent again, and so is worth caching.


@value_class
class EmbeddingRequest:
    model: str
    url: str
    texts: list[str]
