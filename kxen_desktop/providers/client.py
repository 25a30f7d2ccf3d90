"""The one way in to the providers: either wire format, the same events and the same errors."""

import json
import re
import sys
from collections.abc import Generator, Iterator
from contextlib import ExitStack, closing, contextmanager
from typing import TYPE_CHECKING, Protocol
from urllib.parse import urlsplit

from kxen_desktop.cancel import Cancelled, CancelToken
from kxen_desktop.language import tr
from kxen_desktop.pace import Pace, long_lived
from kxen_desktop.providers.embeddings import embed
from kxen_desktop.providers.errors import ModelError, Problem, problem_of
from kxen_desktop.providers.events import Event, Finished, ReasoningDelta, TextDelta
from kxen_desktop.providers.loose_json import json_or_none, pick, pick_count, pick_list, pick_text
from kxen_desktop.providers.request import EmbeddingRequest, Endpoint, Request
from kxen_desktop.providers.surrogates import SurrogateJoiner
from kxen_desktop.store.settings.config import WireProtocol
from kxen_desktop.store.settings.credentials import redact
from kxen_desktop.store.settings.endpoints import is_loopback
from kxen_desktop.store.text import well_formed
from kxen_desktop.web import IMPORTING

if TYPE_CHECKING:
    from kxen_desktop.providers.transport import Connection

_LIST_SECONDS = 20.0
# Each server has its own name for it.
_CONTEXT_FIELDS = (
    ("context_length",),
    ("context_window",),
    ("max_context_length",),
    ("max_input_tokens",),
    ("max_model_len",),
    ("meta", "n_ctx"),
)


class Wire(Protocol):
    SDK_ERROR: type[Exception]

    def stream(self, connection: "Connection", request: Request) -> Iterator[Event]: ...

    def list_models(self, connection: "Connection") -> object: ...


def load_wire(protocol: WireProtocol, pace: Pace | None = None) -> Wire:
    """An SDK takes seconds to import, so it is loaded on first use, on a worker."""
    with IMPORTING, ExitStack() as first_time:
        if f"{__package__}.{protocol}_wire" not in sys.modules:
            first_time.enter_context(long_lived())
            first_time.enter_context((pace or Pace()).between_modules())
        if protocol == "anthropic":
            from kxen_desktop.providers import anthropic_wire

            return anthropic_wire
        from kxen_desktop.providers import openai_wire

        return openai_wire


def list_models(endpoint: Endpoint, cancel: CancelToken) -> dict[str, int | None]:
    """Names and context sizes. Free with every provider, so it is not metered."""
    with closing(ModelClient(endpoint, cancel, _LIST_SECONDS)) as client:
        return client.list_models()


class ModelClient:
    """Making one loads its SDK and contacts nothing, so what fails here has cost nothing."""

    def __init__(self, endpoint: Endpoint, cancel: CancelToken, stall_seconds: float) -> None:
        self._endpoint = endpoint
        self._cancel = cancel
        self._wire = load_wire(endpoint.protocol)
        from kxen_desktop.providers.transport import Connection

        key = endpoint.key or ""
        if not (key.isascii() and key.isprintable()):
            raise ModelError(Problem.WRONG_KEY, tr("The key holds a character that no key has."))
        try:
            self._connection = Connection(endpoint, cancel, stall_seconds)
        except (OSError, ValueError, ImportError) as error:
            # Not quoted: a proxy's address may hold a password.
            raise ModelError(Problem.NETWORK_SETUP, type(error).__name__) from None

    def stream(self, request: Request | EmbeddingRequest) -> Generator[Event, None, None]:
        """One request, never repeated. Raises ModelError or Cancelled; all text is well-formed."""
        if isinstance(request, EmbeddingRequest):
            with self._explained():
                yield from embed(self._connection, request)
            return
        joiners: dict[type[TextDelta | ReasoningDelta], SurrogateJoiner]
        joiners = {ReasoningDelta: SurrogateJoiner(), TextDelta: SurrogateJoiner()}
        heard = finished = False
        try:
            with self._explained():
                for event in self._wire.stream(self._connection, request):
                    heard, finished = True, finished or isinstance(event, Finished)
                    self._connection.note_progress()
                    if not isinstance(event, TextDelta | ReasoningDelta):
                        yield event
                    elif text := joiners[type(event)].feed(event.text):
                        yield type(event)(text)
        except (ModelError, Cancelled):
            if not finished:  # A reply that is whole must not invite paying for it again.
                raise
        for delta, joiner in joiners.items():
            if text := joiner.flush():
                yield delta(text)
        if not (heard or self._connection.heard_events):
            self._cancel.check()
            raise self._error(Problem.NOT_A_MODEL, tr("it sent no reply stream"))

    def list_models(self) -> dict[str, int | None]:
        with self._explained():
            listing = self._wire.list_models(self._connection)
        if isinstance(listing, str):  # Some call their JSON plain text.
            listing = json_or_none(listing)
        if not isinstance(listing, dict | list):
            raise self._error(Problem.NOT_A_MODEL, tr("it sent no list of models"))
        sizes = {
            well_formed(pick_text(entry, "id")).removeprefix("models/"): _context_size(entry)
            for entry in pick_list(listing, "data") or pick_list(listing)
        }
        return {name: size for name, size in sizes.items() if name.split() == [name]}

    def close(self) -> None:
        self._connection.close()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        import httpx2

        try:
            with self._cancel.interrupting(self._connection.cut):
                yield
        except (self._wire.SDK_ERROR, httpx2.HTTPError, httpx2.InvalidURL, ValueError) as error:
            if self._cancel.cancelled:
                raise Cancelled from None
            # Not chained: the SDK's error may quote the key.
            raise self._explain(error) from None

    def _explain(self, error: Exception) -> ModelError:
        import httpx2

        cause = error if isinstance(error, httpx2.HTTPError) else error.__cause__
        if isinstance(cause, httpx2.ConnectError | httpx2.ConnectTimeout | httpx2.ProxyError):
            local = is_loopback(self._endpoint.base_url) and "SSL" not in str(cause)
            return self._error(
                Problem.NOT_RUNNING if local else Problem.UNREACHABLE,
                re.sub(r"^\[\w+ -?\d+\] ", "", str(cause)),
            )
        if isinstance(cause, httpx2.TimeoutException):
            return self._error(Problem.STALLED, str(cause))
        if isinstance(cause, httpx2.RequestError):
            return self._error(Problem.DROPPED, str(cause))
        if isinstance(error, ValueError | httpx2.InvalidURL):
            return self._error(Problem.NOT_A_MODEL, str(error))

        body = getattr(error, "body", None)
        if isinstance(error, httpx2.HTTPStatusError):
            body = json_or_none(error.response.text)
        said = pick_text(body, "error", "message") or pick_text(body, "message")
        said = said or pick_text(body, 0, "error", "message") or str(pick(body, "error") or error)
        response: httpx2.Response | None = getattr(error, "response", None)
        everything = f"{said} {json.dumps(body, ensure_ascii=False, default=str)}"
        if response is None or response.is_success:
            return self._error(problem_of(None, everything), said)
        status = response.status_code
        problem = problem_of(status, everything)
        error = self._error(problem, f"HTTP {status}, {said}")
        error.status = status
        error.retry_after = _seconds(response.headers.get("retry-after", ""))
        return error

    def _error(self, problem: Problem, detail: str) -> ModelError:
        secrets = [
            self._endpoint.key or "",
            *self._endpoint.query.values(),
            urlsplit(self._endpoint.network.proxy_url).password or "",
        ]
        return ModelError(problem, well_formed(redact(f"{self._endpoint.host}: {detail}", secrets)))


def _context_size(entry: object) -> int | None:
    return next(filter(None, (pick_count(entry, *field) for field in _CONTEXT_FIELDS)), None)


def _seconds(retry_after: str) -> float | None:
    try:
        seconds = float(retry_after)
    except ValueError:
        return None
    return seconds if seconds >= 0 else None
