"""This module turns failures and endings into the protocol's errors and stop reasons."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal

from acp import RequestError

from kxen_desktop.disk.errors import KxenError
from kxen_desktop.log.writer import log_unexpected
from kxen_desktop.providers.errors import Problem
from kxen_desktop.store.base.errors import Invalid, RootInUse
from kxen_desktop.store.base.text import well_formed
from kxen_desktop.store.sessions.endings import Ending, Outcome
from kxen_desktop.store.sessions.errors import NoSuchSession

StopReason = Literal["end_turn", "max_tokens", "refusal", "cancelled"]

HOW_TO_CONNECT = (
    "Connect a model in Kxen Desktop under Settings → Models, or with `kxenctl provider add --use`."
)
_NEEDS_SETUP, _NOT_FOUND, _WRONG_PARAMETERS, _FAILED = -32000, -32002, -32602, -32603
_OF_SETUP = {it.value for it in (Problem.NO_MODEL, Problem.NO_KEY, Problem.WRONG_KEY)}

_log = logging.getLogger(__name__)


def no_model() -> RequestError:
    return RequestError(_NEEDS_SETUP, f"No model is connected. {HOW_TO_CONNECT}")


@contextmanager
def as_request_errors() -> Iterator[None]:
    """Put each cause in the error's message, which is all that most editors show."""
    try:
        yield
    except RequestError:
        raise
    except RootInUse:
        words = "This session is open in another editor, or in kxenctl. Close it there first."
        raise RequestError(_FAILED, words) from None
    except NoSuchSession as error:
        raise RequestError(_NOT_FOUND, well_formed(str(error))) from None
    except (KxenError, OSError) as error:
        _log.warning("An editor's request failed", exc_info=error)
        code = _WRONG_PARAMETERS if isinstance(error, Invalid) else _FAILED
        raise RequestError(code, well_formed(str(error))) from None
    except Exception as error:  # noqa: BLE001 (the editor is promised a cause, not a traceback)
        raise RequestError(_FAILED, log_unexpected(error)) from None


def stop_reason(ending: Ending) -> StopReason:
    """Return why a turn stopped, or raise what it failed with."""
    if ending.outcome is Outcome.INTERRUPTED:
        return "cancelled"
    if ending.outcome is Outcome.OUTPUT_LIMIT:
        return "max_tokens"
    if ending.outcome is not Outcome.FAILED:
        return "end_turn"
    if (problem := ending.error.partition("\n")[0]) == Problem.FILTERED.value:
        return "refusal"
    raise RequestError(_NEEDS_SETUP if problem in _OF_SETUP else _FAILED, ending.in_words)
