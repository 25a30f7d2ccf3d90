"""This module defines a model request that belongs to no wire format."""

from dataclasses import dataclass, field
from typing import Any, Literal
from urllib.parse import urlsplit

from kxen_desktop.frozen import frozen
from kxen_desktop.providers.builtin import provider_at
from kxen_desktop.providers.profiles import Profile, profile_of
from kxen_desktop.store.settings.config import WireProtocol
from kxen_desktop.store.settings.options import Effort
from kxen_desktop.store.settings.own import Network, Option


@frozen
class Endpoint:
    provider: str
    protocol: WireProtocol
    base_url: str
    key: str | None = field(default=None, repr=False)
    query: dict[str, str] = field(default_factory=dict, repr=False)
    network: Network = field(default_factory=Network)
    workspace: str | None = None  # Anthropic's, for a key that is not tied to one.

    @property
    def host(self) -> str:
        return urlsplit(self.base_url).netloc

    def profile(self, model: str) -> Profile:
        """Return a model's profile.

        A server that the user added at a built-in provider's address counts as that provider.
        """
        return profile_of(provider_at(self.host) or self.provider, model)


@frozen
class Image:
    media_type: str
    base64: str

    @property
    def url(self) -> str:
        return f"data:{self.media_type};base64,{self.base64}"


@frozen
class FinishedCall:
    id: str
    name: str
    arguments: str  # A JSON object.
    output: str
    signature: Any = None  # What came with the call, and must go back with it.
    is_error: bool = False


@dataclass
class Turn:
    """A Turn is what one side says. It is never empty."""

    role: Literal["user", "assistant"]
    text: str = ""
    images: list[Image] = field(default_factory=list)
    calls: list[FinishedCall] = field(default_factory=list)
    native: Any = None  # A `Native`'s content, and only ever one that this very model sent.


@frozen
class ToolSpec:
    name: str
    description: str
    parameters: dict[str, Any]  # A JSON schema.


@frozen
class Request:
    model: str
    system: str
    turns: list[Turn]
    max_output_tokens: int | None = None
    effort: Effort | None = None
    tools: list[ToolSpec] = field(default_factory=list)
    conversation: str = ""  # Set if the same start will be sent again, and so is worth caching.
    refused: frozenset[Option] = frozenset()  # What the provider has refused before.
    counted: tuple[int, int] = (0, 0)  # So many of its turns are known to have so many tokens.


@frozen
class EmbeddingRequest:
    model: str
    url: str
    texts: list[str]
