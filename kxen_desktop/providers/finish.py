"""This module interprets a server's reason for ending a reply.

A reason that is not known is never success.
"""

from kxen_desktop.language import tr
from kxen_desktop.providers.errors import ModelError, Problem
from kxen_desktop.providers.events import Finished

_WHOLE = {
    "completed",
    "end_turn",
    "eos",
    "eos_token",
    "function_call",
    "stop",
    "stop_sequence",
    "tool_calls",
    "tool_use",
}
_AT_OUTPUT_LIMIT = {"length", "max_output_tokens", "max_tokens", "model_length"}
_FAILURES = {
    "content_filter": Problem.FILTERED,
    "refusal": Problem.FILTERED,
    "sensitive": Problem.FILTERED,
    "model_context_window_exceeded": Problem.TOO_LONG,
    "error": Problem.SERVER,
    "insufficient_system_resource": Problem.SERVER,
    "network_error": Problem.SERVER,
}


def is_finished(reason: str) -> bool:
    return reason.lower() in _WHOLE | _AT_OUTPUT_LIMIT


def finished(reason: str) -> Finished:
    """Return the event for a reason, or raise ModelError for a reply that was cut off."""
    if is_finished(reason):
        return Finished(at_output_limit=reason.lower() in _AT_OUTPUT_LIMIT)
    kind = reason.lower().partition(":")[0]  # Gemini adds its own reason after a colon.
    raise ModelError(
        _FAILURES.get(kind, Problem.CUT_OFF),
        tr("The reply ended with the reason “{finish}”.", finish=ascii(reason)[1:-1]),
    )
