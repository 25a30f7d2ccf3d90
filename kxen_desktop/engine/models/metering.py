"""This module is the one way to pay. Every request that can cost money is made here."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Protocol

from kxen_desktop.cancel import Cancelled, CancelToken
from kxen_desktop.disk.errors import KxenError
from kxen_desktop.engine.events import BudgetWarning, Throttled
from kxen_desktop.engine.models.admission import Admission
from kxen_desktop.engine.models.local_context import LocalContexts
from kxen_desktop.engine.models.pricing import tariff_of, with_tariff
from kxen_desktop.engine.models.retries import Retries
from kxen_desktop.engine.models.settings_review import SettingsReview
from kxen_desktop.engine.models.tokens import worst_case
from kxen_desktop.frozen import frozen
from kxen_desktop.providers.client import ModelClient
from kxen_desktop.providers.errors import ModelError, Problem
from kxen_desktop.providers.events import Event, UsageReport
from kxen_desktop.providers.kept_client import KeptClient
from kxen_desktop.providers.request import EmbeddingRequest, Endpoint, Request
from kxen_desktop.store.base.findings import TroubleChanged
from kxen_desktop.store.base.records import ModelRef
from kxen_desktop.store.root import DataRoot
from kxen_desktop.store.settings.config import Limits
from kxen_desktop.store.usage.records import BOTS_SCOPE, SYSTEM_SCOPE_PREFIX, Attempt, Tariff
from kxen_desktop.store.usage.store import with_report, with_worst_case

_RUNNING_COUNT_SECONDS = 1.0  # Some servers count in every piece, and each save is synced.
_PROVIDER_FAULTS = (
    Problem.SERVER,
    Problem.STALLED,
    Problem.DROPPED,
    Problem.NOT_RUNNING,
    Problem.UNREACHABLE,
)

_log = logging.getLogger(__name__)


class Books(Protocol):
    """Books are where a call is accounted for.

    Once `start` returns, a crash leaves the call UNKNOWN.
    """

    def prepare(self, scope: str, model: ModelRef) -> Attempt: ...
    def start(self, attempt: Attempt) -> Attempt: ...
    def report(
        self, attempt: Attempt, input_tokens: int, output_tokens: int, **detail: int | bool
    ) -> Attempt: ...
    def settle(self, attempt: Attempt) -> None: ...


@frozen
class PaidCall:
    scope: str  # A session id, or a `system_` scope.
    model: ModelRef
    endpoint: Endpoint
    request: Request | EmbeddingRequest
    directory: str | None = None  # The workspace, whose own limits count if it is trusted.
    books: Books | None = None  # Usually `usage-attempts/`.
    is_of_turn: bool = False  # The turn's end settles what is held.
    kept_client: KeptClient | None = None


@dataclass
class Spending:
    """A Spending is what one or more calls cost. It is filled in even when a call fails."""

    input_tokens: int = 0
    output_tokens: int = 0
    calls: int = 0
    complete: bool = True
    unreported: int = 0
    held_back: int = 0  # The most that the UNKNOWN calls can have used besides.
    last_input_tokens: int = 0


class Meter:
    def __init__(self, root: DataRoot) -> None:
        self._root = root
        self.local_contexts = LocalContexts(root)
        self.settings_review = SettingsReview(root)
        self._admission, self._admission_aside = Admission(), Admission()
        self.retries = Retries(root, self._admission)

    def call(
        self,
        call: PaidCall,
        on_event: Callable[[Event], None],
        cancel: CancelToken,
        spending: Spending,
    ) -> None:
        """Make one request: its attempt is on disk first, and is settled however it ends."""
        cancel.check()
        root, provider = self._root, call.model.provider
        limits = root.settings.config(call.directory).limits
        stall_seconds = root.preferences.read_or_empty().stall_timeout_seconds
        self.check_budgets(call.scope, call.directory, provider)
        if isinstance(call.request, Request):
            self.local_contexts.check_fits(call.model, call.endpoint, call.request, cancel)
        # Embeddings wait their turn apart, so that no reply ever waits for them.
        is_aside = isinstance(call.request, EmbeddingRequest)
        admission = self._admission_aside if is_aside else self._admission
        terms, kept = (call.endpoint, cancel, stall_seconds), call.kept_client
        with (
            kept.lent(*terms) if kept else closing(ModelClient(*terms)) as client,
            admission.admitted(
                limits,
                provider,
                cancel,
                lambda it: root.feed.publish(Throttled(call.scope, it and not is_aside)),
            ),
        ):
            root.budgets.check_room(
                call.directory, provider
            )  # Others may have spent while it waited.
            now, address = datetime.now(UTC), call.endpoint.base_url
            tariff = tariff_of(call.model, limits, root.settings, now, address)
            try:
                with _logged(call, spending):
                    # Other processes spend from a budget too, and must learn of a call at once.
                    call = replace(call, is_of_turn=False) if root.budgets.today(limits) else call
                    self._metered(client, call, tariff, on_event, cancel, spending)
            except ModelError as error:
                admission.note_outcome(provider, failed=error.problem in _PROVIDER_FAULTS)
                raise
            finally:
                self._warn_of_budgets(limits)
            admission.note_outcome(provider, failed=False)

    def check_budgets(self, scope: str, directory: str | None, provider: str) -> None:
        """Raise unless the budgets can be read and have room."""
        self.settings_review.tell(scope, directory)
        self.settings_review.check_budgets(directory, provider)
        if self._root.budgets.today(self._root.settings.config(directory).limits):
            self._root.usage.settle_held()  # A workspace with no budget may hold some.
        self._root.budgets.check_room(directory, provider)

    def _warn_of_budgets(self, limits: Limits) -> None:
        with suppress(KxenError):
            for warning in self._root.budgets.new_warnings(limits):
                self._root.notifications.add(warning)
                self._root.feed.publish(BudgetWarning(warning))
            if any(budget.unacknowledged for budget in self._root.budgets.today(limits)):
                self._root.feed.publish(TroubleChanged())

    def _prepare(self, call: PaidCall) -> Attempt:
        if call.books:
            return call.books.prepare(call.scope, call.model)
        is_session = not call.scope.startswith(SYSTEM_SCOPE_PREFIX)
        goal = self._root.goals.active_in(call.scope) if is_session else None
        return self._root.usage.prepare(call.scope, call.model, goal.id if goal else None)

    def _metered(
        self,
        client: ModelClient,
        call: PaidCall,
        tariff: Tariff,
        on_event: Callable[[Event], None],
        cancel: CancelToken,
        spending: Spending,
    ) -> None:
        books = call.books or self._root.usage
        attempt, saved_at = with_tariff(self._prepare(call), tariff), 0.0
        attempt = with_worst_case(attempt, *(worst := worst_case(call.request, call.endpoint)))
        try:
            cancel.check()
            attempt = books.start(attempt)
            with closing(client.stream(call.request)) as events:
                for event in events:
                    if isinstance(event, UsageReport):
                        is_recent = time.monotonic() - saved_at < _RUNNING_COUNT_SECONDS
                        may_wait = is_recent and attempt.is_partial and not event.final
                        attempt = (with_report if may_wait else books.report)(
                            attempt,
                            event.input_tokens,
                            event.output_tokens,
                            cache_read=event.cache_read,
                            cache_write=event.cache_write,
                            is_partial=not event.final,
                        )
                        saved_at = saved_at if may_wait else time.monotonic()
                    on_event(event)
        except ModelError as error:
            if error.did_no_work:  # It must not use up a goal's budget as an UNKNOWN.
                attempt = attempt.model_copy(update={"goal_id": None})
            if error.status:  # No reply had begun, and no provider bills a request that it refused.
                is_refused = 400 <= error.status < 500 and error.status != 408
                attempt = with_worst_case(attempt, 0 if is_refused else worst[0], 0)
            if _counts_as_free(call, error):
                attempt = books.report(attempt, 0, 0)
            with suppress(KxenError):
                self._learn_from(error, call.model)
            raise
        finally:
            if attempt.phase == "started" and not client.has_sent:
                # The zero is saved first, so that a crash now leaves no UNKNOWN either.
                attempt = books.report(attempt, 0, 0).model_copy(update={"phase": "prepared"})
            if call.is_of_turn and not call.books and attempt.phase == "started":
                self._root.usage.settle_soon(attempt)
            else:
                books.settle(attempt)
            if attempt.phase == "started":
                spending.calls += 1
                spending.input_tokens += attempt.input
                spending.output_tokens += attempt.output
                spending.complete &= not attempt.is_unknown
                spending.unreported += attempt.is_unknown
                spending.held_back += sum(attempt.held_back or ())
                spending.last_input_tokens = attempt.input

    def _learn_from(self, error: ModelError, model: ModelRef) -> None:
        settings = self._root.settings
        if error.problem is Problem.NO_TOOLS:
            settings.remember_lack_of_tools(model)
        elif error.refused_option:
            settings.remember_refusal(model, error.refused_option)
        elif error.context_limit:
            settings.remember_limits(model.provider, {model.model: error.context_limit})


@contextmanager
def _logged(call: PaidCall, spending: Spending) -> Iterator[None]:
    """Log a call.

    A server's own words may quote a message, so only the kind of a failure is named.
    """
    name = f"{call.model.provider}/{call.model.model} for {call.scope}"
    before, started = replace(spending), time.monotonic()
    level, outcome = logging.INFO, "answered"
    _log.info("Calling %s", name)
    try:
        yield
    except (Cancelled, KeyboardInterrupt):
        outcome = "stopped"
        raise
    except BaseException as error:
        level, outcome = logging.WARNING, f"failed ({_kind_of_failure(error)})"
        raise
    finally:
        tokens = "UNKNOWN"
        if spending.unreported == before.unreported:
            sent = spending.input_tokens - before.input_tokens
            tokens = f"{sent} in, {spending.output_tokens - before.output_tokens} out"
        seconds = time.monotonic() - started
        _log.log(level, "%s %s after %.2f s; tokens: %s", name, outcome, seconds, tokens)


def _kind_of_failure(error: BaseException) -> str:
    if isinstance(error, ModelError):
        return error.problem.name + (f", HTTP {error.status}" if error.status else "")
    return type(error).__name__


def _counts_as_free(call: PaidCall, error: ModelError) -> bool:
    """kxen leaves a refused system call UNKNOWN, and both apps keep the one ledger."""
    is_kxens = call.scope.startswith(SYSTEM_SCOPE_PREFIX) and call.scope != BOTS_SCOPE
    return error.turned_away and not is_kxens
