"""This module is the one way in to the providers.

Every wire format gives the same events and the same errors.
"""

import json
import re
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING, Protocol
from urllib.parse import urlsplit

from kxen_desktop.cancel import Cancelled, CancelToken
from kxen_desktop.language import tr
from kxen_desktop.providers.embeddings import embed
from kxen_desktop.providers.errors import ModelError, Problem, ServerSaid, problem_of
from kxen_desktop.providers.events import (
    CallDelta,
    Event,
    Finished,
    ReasoningDelta,
    TextDelta,
    UsageReport,
)
from kxen_desktop.providers.limits import LONGEST_NAME, MOST_MODELS, too_large, within_reply_limit
from kxen_desktop.providers.local_servers import LoadedContext, loaded_context
from kxen_desktop.providers.loose_json import json_or_none, pick, pick_count, pick_list, pick_text
from kxen_desktop.providers.profiles import Profile
from kxen_desktop.providers.request import EmbeddingRequest, Endpoint, Request
from kxen_desktop.providers.surrogates import SurrogateJoiner
from kxen_desktop.providers.think_tags import ThinkTagSplitter
from kxen_desktop.providers.wires import anthropic, chat, responses
from kxen_desktop.store.base.text import well_formed
from kxen_desktop.store.settings.config import WireProtocol
from kxen_desktop.store.settings.credentials import redact
from kxen_desktop.store.settings.endpoints import is_loopback
from kxen_desktop.web import load_http

if TYPE_CHECKING:
    from kxen_desktop.providers.transport import HttpConnection

_LIST_SECONDS = 20.0
# Each server has its own name for it.
_CONTEXT_FIELDS = (
    ("max_input_tokens",),
    ("context_length",),
    ("context_window",),
    ("max_context_length",),
    ("max_model_len",),
    ("meta", "n_ctx"),
)


class Wire(Protocol):
    def stream(
        self, connection: "HttpConnection", request: Request, profile: Profile
    ) -> Iterator[Event]: ...

    def list_models(self, connection: "HttpConnection") -> object: ...


_WIRES: dict[WireProtocol, Wire] = {
    "openai": chat,
    "openai-responses": responses,
    "anthropic": anthropic,
}


def list_models(endpoint: Endpoint, cancel: CancelToken) -> dict[str, int | None]:
    """Return the models' names and context sizes.

    This is free with every provider, so it is not metered.
    """
    with closing(ModelClient(endpoint, cancel, _LIST_SECONDS)) as client:
        return client.list_models()


class ModelClient:
    """Making a ModelClient contacts nothing, so what fails at that point has cost nothing."""

    def __init__(
        self,
        endpoint: Endpoint,
        cancel: CancelToken,
        stall_seconds: float,
        *,
        stays_open: bool = False,
    ) -> None:
        self._endpoint = endpoint
        self._cancel = cancel
        self._wire = _WIRES[endpoint.protocol]
        load_http()
        from kxen_desktop.providers.transport import HttpConnection

        key = (endpoint.key or "") + (endpoint.workspace or "")
        if not (key.isascii() and key.isprintable()):
            raise ModelError(Problem.WRONG_KEY, tr("The key holds a character that no key has."))
        try:
            self._connection = HttpConnection(
                endpoint, cancel, stall_seconds, stays_open=stays_open
            )
        except (OSError, ValueError, ImportError) as error:
            # Not quoted: a proxy's address may hold a password.
            raise ModelError(Problem.NETWORK_SETUP, type(error).__name__) from None

    @property
    def has_sent(self) -> bool:
        """It stays false if no connection was made, and then nothing can have been spent."""
        return self._connection.has_sent

    def stream(self, request: Request | EmbeddingRequest) -> Generator[Event, None, None]:
        """Stream one request, and never repeat it.

        This raises ModelError or Cancelled. All text is well-formed.
        """
        if isinstance(request, EmbeddingRequest):
            with self._explained():
                yield from embed(self._connection, request)
            return
        profile = self._endpoint.profile(request.model)
        texts = _Texts(splits_tags=profile.think_tags)
        heard = finished = False
        try:
            with self._explained():
                said = self._wire.stream(self._connection, request, profile)
                for event in within_reply_limit(_with_honest_counts(said)):
                    heard, finished = True, finished or isinstance(event, Finished)
                    if _adds_to_reply(event):
                        self._connection.note_progress()
                    yield from texts.feed(event)
        except (ModelError, Cancelled) as error:
            is_cut = isinstance(error, ModelError) and error.problem is Problem.TOO_LARGE
            if is_cut or not finished:  # A whole reply must not invite paying for it again.
                yield from texts.flush()
                raise
        yield from texts.flush()
        if not (heard or self._connection.heard_events):
            self._cancel.check()
            raise self._error(Problem.NOT_A_MODEL, tr("it sent no reply stream"))
        if not (finished or self._connection.has_ended_properly):
            self._cancel.check()
            raise self._error(Problem.DROPPED, tr("the stream stopped in the middle"))

    def list_models(self) -> dict[str, int | None]:
        with self._explained():
            listing = self._wire.list_models(self._connection)
        if not isinstance(listing, dict | list):
            raise self._error(Problem.NOT_A_MODEL, tr("it sent no list of models"))
        entries = pick_list(listing, "data") or pick_list(listing)
        if len(entries) > MOST_MODELS:
            raise too_large(tr("{count:,} models", count=MOST_MODELS))
        sizes = {
            well_formed(pick_text(entry, "id")).removeprefix("models/"): _context_size(entry)
            for entry in entries
        }
        names = (it for it in sizes if it.split() == [it] and len(it) <= LONGEST_NAME)
        return {name: sizes[name] for name in names}

    def loaded_context(self, model: str) -> LoadedContext | None:
        with self._explained():
            return loaded_context(self._connection, model)

    def make_ready_for_another(self) -> bool:
        """Forget the last request, and say whether the client is worth keeping for the next."""
        self._connection.forget_request()
        return self._connection.stays_open

    def close(self) -> None:
        self._connection.close()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        import httpx2

        try:
            with self._cancel.interrupting(self._connection.cut):
                yield
        except (ServerSaid, httpx2.HTTPError, httpx2.InvalidURL, ValueError) as error:
            if self._cancel.cancelled:
                raise Cancelled from None
            # Not chained: the error may quote the key.
            raise self._explain(error) from None

    def _explain(self, error: Exception) -> ModelError:
        import httpx2

        if isinstance(error, ServerSaid):
            return self._refusal(error)
        if isinstance(error, httpx2.ConnectError | httpx2.ConnectTimeout | httpx2.ProxyError):
            local = is_loopback(self._endpoint.base_url) and "SSL" not in str(error)
            return self._error(
                Problem.NOT_RUNNING if local else Problem.UNREACHABLE,
                re.sub(r"^\[\w+ -?\d+\] ", "", str(error)),
            )
        if isinstance(error, httpx2.TimeoutException):
            return self._error(Problem.STALLED, str(error))
        if isinstance(error, httpx2.RequestError):
            return self._error(Problem.DROPPED, str(error))
        return self._error(Problem.NOT_A_MODEL, str(error))

    def _refusal(self, refusal: ServerSaid) -> ModelError:
        said, status = _message_in(refusal.body), refusal.status
        problem = problem_of(status, f"{said} {json.dumps(refusal.body, ensure_ascii=False)}")
        error = self._error(problem, f"HTTP {status}, {said}" if status else said)
        error.status, error.retry_after = status, refusal.retry_after
        return error

    def _error(self, problem: Problem, detail: str) -> ModelError:
        secrets = [
            self._endpoint.key or "",
            *self._endpoint.query.values(),
            urlsplit(self._endpoint.network.proxy_url).password or "",
        ]
        return ModelError(problem, well_formed(redact(f"{self._endpoint.host}: {detail}", secrets)))


class _Texts:
    """This class makes the pieces of text well-formed, and tells reasoning from the answer."""

    def __init__(self, *, splits_tags: bool) -> None:
        self._reasoning, self._answer = SurrogateJoiner(), SurrogateJoiner()
        self._splitter = ThinkTagSplitter() if splits_tags else None

    def feed(self, event: Event) -> Iterable[Event]:
        if isinstance(event, ReasoningDelta):
            return [ReasoningDelta(text)] if (text := self._reasoning.feed(event.text)) else []
        if isinstance(event, TextDelta):
            return self._split(self._answer.feed(event.text))
        return [event]

    def flush(self) -> Iterator[Event]:
        if text := self._reasoning.flush():
            yield ReasoningDelta(text)
        yield from self._split(self._answer.flush())
        yield from self._splitter.flush() if self._splitter else ()

    def _split(self, text: str) -> Iterable[Event]:
        return self._splitter.feed(text) if self._splitter else [TextDelta(text)] * bool(text)


def _with_honest_counts(events: Iterator[Event]) -> Iterator[Event]:
    """Yield the events, marking which counts are final.

    A count is not final if it lacks the input, or if more of the reply follows it.
    """
    last: UsageReport | None = None
    for event in events:
        if isinstance(event, UsageReport):
            event = last = replace(event, final=event.final and event.input_tokens > 0)
        elif last and last.final and _adds_to_reply(event):
            yield (last := replace(last, final=False))
        yield event


def _adds_to_reply(event: Event) -> bool:
    if isinstance(event, CallDelta):
        return bool(event.name or event.arguments)
    return isinstance(event, TextDelta | ReasoningDelta) and bool(event.text)


def _message_in(body: object) -> str:
    """Return the error message in a body.

    Each server keeps it somewhere else. OpenRouter wraps that of the provider behind it.
    """
    body = pick(body, 0) or body
    if raw := pick(body, "error", "metadata", "raw"):
        return _message_in((isinstance(raw, str) and json_or_none(raw)) or raw)
    said = pick_text(body, "error", "message") or pick_text(body, "message")
    return said or str(pick(body, "error") or pick(body, "detail") or body)


def _context_size(entry: object) -> int | None:
    return next(filter(None, (pick_count(entry, *field) for field in _CONTEXT_FIELDS)), None)
