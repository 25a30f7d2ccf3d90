"""This module holds what more than one protocol needs."""

from typing import Any

from kxen_desktop.providers.loose_json import pick_text
from kxen_desktop.providers.profiles import Profile
from kxen_desktop.providers.request import Endpoint, Request
from kxen_desktop.store.settings.options import Effort

Json = dict[str, Any]

CACHED = {"cache_control": {"type": "ephemeral"}}
THINKING_BUDGETS = {"low": 2_048, "medium": 6_000, "high": 24_000}


def url_below(endpoint: Endpoint, path: str) -> str:
    return endpoint.base_url.rstrip("/") + path


def effort_of(request: Request, profile: Profile) -> Effort | None:
    return None if "reasoning" in request.refused else profile.nearest_effort(request.effort)


def extend(whole: Json, name: str, piece: object) -> None:
    """Add the piece's text of that name to a field that `joined` will make a text of."""
    if text := pick_text(piece, name):
        if not isinstance(whole.get(name), _Pieces):
            whole[name] = _Pieces([pick_text(whole, name)])
        whole[name].append(text)


def joined(whole: Json) -> Json:
    return {name: "".join(it) if isinstance(it, _Pieces) else it for name, it in whole.items()}


class _Pieces(list[str]):
    """This class collects a text's pieces.

    Adding to a text in a dictionary would copy it each time.
    """
