"""Comparing one request with the next."""

from itertools import pairwise


def pieces_of(request):
    """Its tools, its system prompt and each of its messages. A cache mark may move."""
    body = _unmarked(request.body)
    return [body.get("tools"), body.get("system"), *body.get("messages", body.get("input"))]


def rewrites(requests):
    """The positions of the requests that do not begin with all of the one before."""
    return [
        at
        for at, (before, after) in enumerate(pairwise(map(pieces_of, requests)), 1)
        if after[: len(before)] != before
    ]


def _unmarked(value):
    if isinstance(value, dict):
        return {key: _unmarked(it) for key, it in value.items() if key != "cache_control"}
    return list(map(_unmarked, value)) if isinstance(value, list) else value
