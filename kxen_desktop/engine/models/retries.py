"""This module retries a request that fails for a passing reason, then asks a fallback."""

import random
import time
from collections.abc import Callable

from kxen_desktop.cancel import CancelToken
from kxen_desktop.engine.events import PendingRetry, RetryChanged
from kxen_desktop.engine.models.admission import Admission
from kxen_desktop.engine.scope import Scope
from kxen_desktop.frozen import frozen
from kxen_desktop.providers.errors import ModelError, Problem
from kxen_desktop.store.base.feed import Feed
from kxen_desktop.store.base.records import ModelRef
from kxen_desktop.store.root import DataRoot
from kxen_desktop.store.settings.config import CUSTOM_PREFIX
from kxen_desktop.store.usage.budgets import OverBudget

PAUSES = (1.0, 2, 4, 8, 16, 32, 60, 120, 180, 180)  # In seconds. They make ten minutes.
_JITTER = 0.2
_LONGEST_ASKED = 900  # A provider that asks for a longer wait has had enough for now.
_SECONDS_A_TRY = 90  # Silent streams take minutes each, and must not stretch this to an hour.
_OFFLINE_PAUSES, _OFFLINE_STEP = 720, 4  # About three hours of looking for the network.


@frozen
class Asking:
    scope: Scope
    ask: Callable[[ModelRef], None]  # It makes one request.
    cancel: CancelToken
    feed: Feed
    after_failure: Callable[[ModelError], None] = lambda error: None  # Only if another follows.
    is_under_way: bool = False  # The provider has answered in this turn.
    may_repeat: bool = True


class Retries:
    def __init__(self, root: DataRoot, admission: Admission) -> None:
        self._root, self._admission = root, admission
        self._reached: set[str] = set()

    def first_that_answers(self, models: list[ModelRef], asking: Asking) -> ModelRef:
        limits = self._root.settings.config(asking.scope.directory).limits
        for model in models[:-1]:
            if self._admission.is_resting(limits, model.provider):
                continue
            try:
                return self._persist(model, asking, has_fallback=True)
            except OverBudget:
                pass
            except ModelError as error:
                if not (error.did_no_work or (error.may_pass and self._most_tries(asking))):
                    raise
                asking.after_failure(error)
        return self._persist(models[-1], asking, has_fallback=False)

    def _persist(self, model: ModelRef, asking: Asking, *, has_fallback: bool) -> ModelRef:
        most = self._most_tries(asking)
        tries = offline = 0
        spent = 0.0
        while True:
            began = time.monotonic()
            try:
                asking.ask(model)
            except ModelError as error:
                is_offline = error.found_no_server and self._expects_back(model, error, asking)
                if is_offline and most and not has_fallback and offline < _OFFLINE_PAUSES:
                    offline += 1
                    retry = PendingRetry(
                        str(error), offline, None, _pause(min(offline, _OFFLINE_STEP + 1))
                    )
                else:
                    # A try that the computer slept through counts as one that timed out.
                    spent += min(time.monotonic() - began, 3 * _SECONDS_A_TRY)
                    tries, asked = tries + 1, error.retry_after or 0
                    is_over = (
                        tries > most or spent > most * _SECONDS_A_TRY or asked > _LONGEST_ASKED
                    )
                    if is_over or not (error.may_pass or is_offline):
                        raise
                    retry = PendingRetry(str(error), tries, most, max(_pause(tries), asked))
                    spent += retry.seconds
                asking.after_failure(error)
                _wait(retry, asking)
            else:
                self._reached.add(model.provider)
                return model

    def _most_tries(self, asking: Asking) -> int:
        return self._root.preferences.read_or_empty().retries * asking.may_repeat

    def _expects_back(self, model: ModelRef, error: ModelError, asking: Asking) -> bool:
        """Say whether the server is expected back.

        A mistyped address, or a local server that was never started, is reported at once.
        """
        if error.problem is Problem.NOT_RUNNING:
            return asking.is_under_way
        return model.provider in self._reached or not model.provider.startswith(CUSTOM_PREFIX)


def _pause(number: int) -> float:
    return PAUSES[min(number, len(PAUSES)) - 1] * random.uniform(1 - _JITTER, 1 + _JITTER)


def _wait(retry: PendingRetry, asking: Asking) -> None:
    with asking.cancel.interrupting(retry.hurry.set):
        asking.cancel.check()
        asking.feed.publish(RetryChanged(asking.scope.id, retry))
        retry.hurry.wait(retry.seconds)
    asking.feed.publish(RetryChanged(asking.scope.id, None))
    asking.cancel.check()
