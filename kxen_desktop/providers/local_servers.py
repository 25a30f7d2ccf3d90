"""This module asks Ollama or LM Studio how much context a model really has.

Both load a model with far less than it could take, and may cut a longer prompt without a word.
"""

from contextlib import suppress
from enum import Enum
from typing import TYPE_CHECKING, Any

from kxen_desktop.frozen import frozen
from kxen_desktop.language import marked
from kxen_desktop.providers.errors import ServerSaid
from kxen_desktop.providers.loose_json import pick, pick_count, pick_list, pick_text

if TYPE_CHECKING:
    from kxen_desktop.providers.transport import HttpConnection


class LocalServer(Enum):
    """A LocalServer's value says how to give a model more context."""

    OLLAMA = marked(
        "Raise Context length in Ollama's settings, or start it with OLLAMA_CONTEXT_LENGTH=64000."
    )
    LM_STUDIO = marked("In LM Studio, load the model again with a larger Context Length.")


@frozen
class LoadedContext:
    server: LocalServer
    tokens: int | None  # None if the model is not loaded here.


def loaded_context(connection: "HttpConnection", model: str) -> LoadedContext | None:
    """Return the model's loaded context, or None for another kind of server.

    Nothing here generates anything.
    """
    top = connection.endpoint.base_url.rstrip("/").removesuffix("/v1")
    running = _ask(connection, f"{top}/api/ps")
    if isinstance(pick(running, "models"), list):
        if _in_ollama(running, model) is None:
            _ask(connection, f"{top}/api/generate", {"model": model})  # With no prompt, it loads.
            running = _ask(connection, f"{top}/api/ps")
        return LoadedContext(LocalServer.OLLAMA, _in_ollama(running, model))
    listing = _ask(connection, f"{top}/api/v1/models")
    if any(pick(it, "loaded_instances") is not None for it in pick_list(listing, "models")):
        return LoadedContext(LocalServer.LM_STUDIO, _in_lm_studio(listing, model))
    return None


def _ask(connection: "HttpConnection", url: str, body: object = None) -> Any:
    with suppress(ServerSaid):
        return connection.json(url, body)
    return None


def _in_ollama(running: object, model: str) -> int | None:
    names = {model.lower(), f"{model.lower()}:latest"}
    sizes = (
        pick_count(it, "context_length")
        for it in pick_list(running, "models")
        if names & {pick_text(it, "name").lower(), pick_text(it, "model").lower()}
    )
    return next(filter(None, sizes), None)


def _in_lm_studio(listing: object, model: str) -> int | None:
    sizes = (
        pick_count(instance, "config", "context_length")
        for it in pick_list(listing, "models")
        for instance in pick_list(it, "loaded_instances")
        if model in (pick_text(it, "key"), pick_text(instance, "id"))
    )
    return min(filter(None, sizes), default=None)
