"""This module reads what differs between models from the table `resources/models.toml`."""

import re
import tomllib
from dataclasses import field
from functools import cache, lru_cache
from typing import Any, Literal, get_args

from kxen_desktop.assets import resource
from kxen_desktop.frozen import frozen
from kxen_desktop.store.settings.config import WireProtocol
from kxen_desktop.store.settings.options import Effort

_EFFORTS: tuple[Effort, ...] = get_args(Effort)


@frozen
class Profile:
    """A Profile's defaults suit a server of which nothing is known."""

    protocol: WireProtocol = "openai"  # That of a built-in provider. The user chooses any other's.
    context: int | None = None  # The most input tokens.
    output: int = 8_192  # Asked for where the protocol needs a limit and the user set none.
    output_field: str = "max_tokens"
    is_only_hosted: bool = False  # A local server that offers it is a gateway, and is not free.

    efforts: list[Effort] = field(default_factory=lambda: list(_EFFORTS))  # Those that it accepts.
    # How an effort is written, if not the protocol's oldest way: Claude's adaptive thinking,
    # OpenRouter's `reasoning` object, or Qwen's switch with a number of tokens.
    thinking: Literal["plain", "adaptive", "nested", "switch"] = "plain"
    thinks_unasked: bool = False  # So a summary is asked for even when no effort is set.
    think_tags: bool = True  # An answer that begins with `<think>` begins with reasoning.

    # Its signed reasoning is refused unless all that came before it is unchanged.
    reasoning_is_bound: bool = False
    reasoning_stand_in: str | Literal[False] = False  # For a reply that has no reasoning.
    signature_stand_in: str = ""  # For a call that this model did not sign.
    short_call_ids: bool = False  # Exactly nine letters or digits.
    answers_results: bool = False  # No user's message may come straight after a tool's result.

    inlines_references: bool = False  # A tool's schema may hold no `$ref`.

    marks_cache: bool = False  # It caches only up to a `cache_control`.
    takes_cache_key: bool = False
    asks_for_usage: bool = True
    extra: dict[str, Any] = field(default_factory=dict)  # Fields of every chat completion.
    extra_with_tools: dict[str, Any] = field(default_factory=dict)

    def nearest_effort(self, wanted: Effort | None) -> Effort | None:
        """Return the nearest effort: the next higher that the model accepts, else its highest."""
        if wanted is None or not self.efforts:
            return None
        enough = (it for it in _EFFORTS[_EFFORTS.index(wanted) :] if it in self.efforts)
        return next(enough, self.efforts[-1])


@lru_cache(256)
def profile_of(provider: str, model: str = "") -> Profile:
    name = model.lower().rpartition("/")[2].replace(".", "-")
    values: dict[str, Any] = {}
    for row in _rows():
        if re.fullmatch(row.get("provider", ".*"), provider) and re.match(
            row.get("model", ""), name
        ):
            values |= row
    return Profile(**{key: it for key, it in values.items() if key not in ("provider", "model")})


@cache
def _rows() -> list[dict[str, Any]]:
    rows: list[dict[str, Any]] = tomllib.loads(resource("models.toml").read_text("utf-8"))["rows"]
    return rows
