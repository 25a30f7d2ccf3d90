"""This module estimates tokens where no provider has counted them."""

import json

from kxen_desktop.providers.request import EmbeddingRequest, Endpoint, Request

IMAGE_TOKENS = 1_500
MESSAGE_TOKENS = 4
_LONG_REPLY = 32_000
_DENSEST = 2  # Times the estimate: dense text has a token for every two characters.


def estimate_tokens(text: str) -> int:
    """Estimate about four characters a token in English and code, and one in Chinese."""
    plain = len(text.encode("ascii", "ignore"))
    return -(-plain // 4) + len(text) - plain


def estimate_uncounted(request: Request) -> int:
    """Estimate the tokens of all that the provider has not counted in an earlier request."""
    first = request.counted[0]
    texts = [it.output for it in request.turns[first - 1].calls] if first else [request.system]
    tools = [] if first else request.tools
    texts += [f"{it.name} {it.description} {json.dumps(it.parameters)}" for it in tools]
    for turn in request.turns[first:]:
        texts += [turn.text, *(it.name + it.arguments + it.output for it in turn.calls)]
    images = sum(len(it.images) for it in request.turns[first:])
    return sum(estimate_tokens(it) + MESSAGE_TOKENS for it in texts) + images * IMAGE_TOKENS


def worst_case(request: Request | EmbeddingRequest, endpoint: Endpoint) -> tuple[int, int]:
    """Return the input and output tokens that a budget assumes if the call gives no count."""
    if isinstance(request, EmbeddingRequest):
        return _DENSEST * sum(map(estimate_tokens, request.texts)), 0
    output = request.max_output_tokens or max(endpoint.profile(request.model).output, _LONG_REPLY)
    return request.counted[1] + _DENSEST * estimate_uncounted(request), output
