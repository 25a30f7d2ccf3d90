"""This module sorts model failures by what the user can do about them."""

import re
from enum import Enum

from kxen_desktop.disk.errors import KxenError
from kxen_desktop.language import marked, tr
from kxen_desktop.store.settings.own import Option

_MAX_DETAIL = 600
_TOO_LONG = re.compile(
    r"context[ _-]?(length|size|window|limit)|prompt is too long|too many (input )?tokens"
    r"|maximum (number of tokens|prompt length)|input (is )?too long|exceeded model token limit"
    r"|range of input length",
    re.IGNORECASE,
)
_CONTEXT_LIMIT = re.compile(
    r"(?:context (?:length is |size \()|n_ctx: )(\d{3,9})\b|> (\d{3,9}) maximum"
)
_NO_TOOLS = re.compile(
    r"(not|n't) support (tool|function)|support tool use|requires --(jinja|enable-auto-tool)",
    re.IGNORECASE,
)
_NEEDS_RESPONSES = re.compile(r"(use|only supported in) /?v1/responses", re.IGNORECASE)
_NO_REASONING_OPTIONS = re.compile(
    r"(not|n't) support (thinking|reasoning|parameter .?reasoning)"
    r"|(unsupported|unknown|unrecognized|invalid)[^.]{,40}reasoning[._ ]?effort"
    r"|reasoning[._ ]?effort\W{,3} ?(is not|must be|does not)"
    r"|encrypted content is not supported|thinking(\.type\.\w+)?\W{,3} ?is not supported",
    re.IGNORECASE,
)
_NO_SUMMARIES = re.compile(r"reasoning[. ]summar(y|ies)", re.IGNORECASE)
_STALE_REASONING = re.compile(
    r"invalid .?data.? in .?redacted_thinking|not decrypt the provided encrypted_content|"
    r"invalid .?signature|invalid_encrypted_content|(corrupted|invalid) thought.?signature"
    r"|thought signature is not valid|blocks in the latest assistant message cannot be modified",
    re.IGNORECASE,
)
# Whole words only: a model's name may hold one.
_NO_IMAGES = re.compile(r"(?<![\w/-])(images?|image_url|vision|multimodal)(?![\w-])", re.IGNORECASE)
_NEEDS_WORKSPACE = re.compile(r"anthropic-workspace-id", re.IGNORECASE)
_NO_CREDIT = re.compile(
    r"insufficient[ _](quota|balance|credit)|credit balance|exceeded_current_quota|余额不足",
    re.IGNORECASE,
)
_RATE_LIMIT = re.compile(r'rate[ _]limit|"code": "?429', re.IGNORECASE)
_BAD_KEY = re.compile(
    r"api[ _-]?key (is )?(not valid|invalid)|(incorrect|invalid)[ _]api[ _-]?key"
    r"|pass a valid api key",
    re.IGNORECASE,
)


class Problem(Enum):
    """A Problem's value is stored as the first line of a failed reply.

    The window recognises it there.
    """

    NO_MODEL = marked("No model is connected. Connect one, then retry.")
    NO_KEY = marked("This model has no API key. Connect it with a key, or choose another model.")
    UNKNOWN_PROVIDER = marked("This model's provider is not set up here. Choose another model.")
    WRONG_KEY = marked(
        "The provider did not accept the API key. Connect the model again with a valid key."
    )
    FORBIDDEN = marked("The provider refused access. Check that your key may use this model.")
    NO_CREDIT = marked("The account has no credit left. Top it up, or choose another model.")
    RATE_LIMIT = marked("The provider's rate limit was reached. Wait a little, then retry.")
    TOO_LONG = marked(
        "The conversation is too long for this model. Send /compact, "
        "or choose a model with a larger context."
    )
    NO_TOOLS = marked("This model cannot use tools. Retry to ask it without them.")
    NO_IMAGES = marked("The model did not take an image. Retry to ask it without the images.")
    NO_REASONING_OPTIONS = marked(
        "This model refused the reasoning settings. Retry to ask it without them."
    )
    NO_SUMMARIES = marked(
        "The provider does not show this model's reasoning to your account. Retry to go without."
    )
    STALE_REASONING = marked(
        "The provider no longer accepts the model's earlier reasoning. Retry to go on without it."
    )
    NEEDS_RESPONSES = marked(
        "This model needs the protocol “OpenAI Responses”. Connect it again, and choose that."
    )
    NEEDS_WORKSPACE = marked(
        "This key needs the id of its Anthropic workspace. Connect the model again, and enter it."
    )
    CONTEXT_TOO_SMALL = marked(
        "The server would cut this conversation to fit its context, so it was not sent."
    )
    NOT_FOUND = marked("The server does not know this model or address. Check both.")
    REJECTED = marked("The server rejected the request. Its reason is below.")
    FILTERED = marked(
        "The provider declined to answer. Rephrase the message, or choose another model."
    )
    NOT_RUNNING = marked("The model server is not running. Start it, then retry.")
    UNREACHABLE = marked("The server could not be reached. Check the address and your connection.")
    NETWORK_SETUP = marked(
        "The proxy or certificate settings cannot be used. Check them in Settings, "
        "and the variables HTTPS_PROXY, ALL_PROXY and SSL_CERT_FILE."
    )
    STALLED = marked("The server stopped responding. Retry when it is ready.")
    DROPPED = marked("The connection was lost before the reply ended. Retry to ask again.")
    SERVER = marked("The server had a problem of its own. Wait a little, then retry.")
    NOT_A_MODEL = marked(
        "The server did not answer like a model. Check the address and the protocol."
    )
    CUT_OFF = marked("The provider ended the reply before it was whole. Retry to ask again.")
    TOO_LARGE = marked("The server sent more than Kxen Desktop takes, so it was cut off.")
    ASKED_AGAIN = marked("This reply broke off, so it was asked for again.")
    EMPTY = marked("The model sent an empty reply. Retry, or choose another model.")


_KNOWN_BY_WORDS = (
    (_NEEDS_RESPONSES, Problem.NEEDS_RESPONSES),
    (_NO_TOOLS, Problem.NO_TOOLS),
    (_STALE_REASONING, Problem.STALE_REASONING),
    (_NO_SUMMARIES, Problem.NO_SUMMARIES),
    (_NO_REASONING_OPTIONS, Problem.NO_REASONING_OPTIONS),
    (_NO_IMAGES, Problem.NO_IMAGES),
)


class ModelError(KxenError):
    status: int | None = None  # Set when the server refused before any stream began.
    retry_after: float | None = None

    def __init__(self, problem: Problem, detail: str = "") -> None:
        detail = " ".join(detail.split())
        if len(detail) > _MAX_DETAIL:
            detail = detail[:_MAX_DETAIL] + "…"
        super().__init__(f"{tr(problem.value)}\n{detail}".rstrip())
        self.as_stored = f"{problem.value}\n{detail}".rstrip()
        self.problem = problem
        named = _CONTEXT_LIMIT.search(detail) if problem is Problem.TOO_LONG else None
        self.context_limit = int(named[1] or named[2]) if named else None

    @property
    def refused_option(self) -> Option | None:
        if self.problem is Problem.NO_SUMMARIES:
            return "summaries"
        return "reasoning" if self.problem is Problem.NO_REASONING_OPTIONS else None

    @property
    def did_no_work(self) -> bool:
        """Say whether the model did no work, so that asking another cannot mean paying twice."""
        never_left = (
            Problem.NO_KEY,
            Problem.UNKNOWN_PROVIDER,
            Problem.NOT_RUNNING,
            Problem.UNREACHABLE,
            Problem.CONTEXT_TOO_SMALL,
        )
        return self.turned_away or self.problem in never_left

    @property
    def may_pass(self) -> bool:
        """Say whether the same request may well work a little later."""
        passing = Problem.RATE_LIMIT, Problem.SERVER, Problem.STALLED, Problem.DROPPED
        return self.problem in passing and self.status not in (501, 505)

    @property
    def found_no_server(self) -> bool:
        is_unreached = self.problem in (Problem.NOT_RUNNING, Problem.UNREACHABLE)
        return is_unreached and "CERTIFICATE" not in self.as_stored

    @property
    def turned_away(self) -> bool:
        """Say whether the server refused at the door, so that nothing can have been billed."""
        return self.status in (401, 403, 429)


class ServerSaid(Exception):
    """This error holds the server's own words, which may quote a key.

    It never leaves the client.
    """

    def __init__(
        self, body: object, status: int | None = None, retry_after: float | None = None
    ) -> None:
        self.body, self.status, self.retry_after = body, status, retry_after


def problem_of(status: int | None, said: str) -> Problem:
    """Return the kind of problem. `status` is None for an error inside a stream that began well."""
    if status == 402 or _NO_CREDIT.search(said):
        return Problem.NO_CREDIT
    if _NEEDS_WORKSPACE.search(said):
        return Problem.NEEDS_WORKSPACE
    if status == 401 or _BAD_KEY.search(said):
        return Problem.WRONG_KEY
    if status == 429 or (status is None and _RATE_LIMIT.search(said)):
        return Problem.RATE_LIMIT
    if status == 413 or _TOO_LONG.search(said):
        return Problem.TOO_LONG
    for words, problem in _KNOWN_BY_WORDS:
        if words.search(said):
            return problem
    if status is None or status >= 500 or status in (408, 409):
        return Problem.SERVER
    if status < 400:
        return Problem.NOT_A_MODEL  # A redirect, which is never followed.
    return {403: Problem.FORBIDDEN, 404: Problem.NOT_FOUND}.get(status, Problem.REJECTED)
