"""This module gets embeddings from an OpenAI-style endpoint or from Ollama."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from kxen_desktop.language import tr
from kxen_desktop.providers.events import Embedded, Event, UsageReport
from kxen_desktop.providers.loose_json import pick, pick_count, pick_list
from kxen_desktop.providers.request import EmbeddingRequest
from kxen_desktop.store.settings.config import Embedding

if TYPE_CHECKING:
    from kxen_desktop.providers.transport import HttpConnection

# Each provider's usual address, the path below it, and its usual model.
DEFAULTS = {
    "openai": ("https://api.openai.com/v1", "/embeddings", "text-embedding-3-small"),
    "openrouter": ("https://openrouter.ai/api/v1", "/embeddings", "openai/text-embedding-3-small"),
    "ollama": ("http://localhost:11434", "/api/embed", "nomic-embed-text"),
}
_LARGEST_FLOAT32 = 3.4e38


def url_and_model(settings: Embedding) -> tuple[str, str]:
    base, path, model = DEFAULTS[settings.provider]
    return (settings.base_url or base).rstrip("/") + path, settings.model or model


def embed(connection: "HttpConnection", request: EmbeddingRequest) -> Iterator[Event]:
    body = {"model": request.model, "input": request.texts}
    answer = connection.json(request.url, body)
    counted = pick(answer, "usage") or answer
    if tokens := pick_count(counted, "prompt_tokens") or pick_count(counted, "prompt_eval_count"):
        yield UsageReport(tokens, 0, final=True)
    entries = sorted(pick_list(answer, "data"), key=lambda it: pick_count(it, "index"))
    vectors = [pick_list(it, "embedding") for it in entries] or pick_list(answer, "embeddings")
    if len(vectors) != len(request.texts) or not all(map(_is_vector, vectors)):
        raise ValueError(tr("it sent no embeddings"))
    yield Embedded(vectors)


def _is_vector(value: Any) -> bool:
    numbers = value if isinstance(value, list) else []
    return bool(numbers) and all(
        isinstance(it, int | float) and abs(it) < _LARGEST_FLOAT32 for it in numbers
    )
