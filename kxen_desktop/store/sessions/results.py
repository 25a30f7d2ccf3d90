"""A tool call's result has a status, a text and attachments.

kxen's format has only the text, and tells a failure by its first word. So the text is worded as
kxen words it, and the true status is kept beside it in the call's `desktop` field.
"""

from dataclasses import replace
from enum import StrEnum

from kxen_desktop.frozen import frozen
from kxen_desktop.store.base.records import Record

ERROR_MARK = "ERROR: "
STOPPED_BY_USER = "it was stopped by the user"  # English
UNCONFINED = "none"
_MOST_OUTPUT_SO_FAR = 28_000
WRITES_ONLY = (
    " (writes only)"  # It follows the name of a mechanism that confines nothing else.  # English
)
_NOT_RUN = "(interrupted: aborted before execution)"  # English
_UNKNOWN = "outcome UNKNOWN."  # English
_DENIALS = ("The user denied", "denied by user")  # English
_ADVICE = (  # English
    "while this ran, so it may have had all, some or none of its effect. "
    "Check before relying on it, and do not repeat it unless the user asks."
)


class CallStatus(StrEnum):
    OK = "ok"
    FAILED = "failed"
    DENIED = "denied"
    UNKNOWN = "unknown"  # It was started, and may have had all, some or none of its effect.
    NOT_RUN = "not_run"

    @property
    def is_error(self) -> bool:
        return self not in (CallStatus.OK, CallStatus.NOT_RUN)


class InlineImage(Record):
    """An InlineImage is an image that is not a part of a message.

    Its data is in standard base64.
    """

    media_type: str
    data: str


@frozen
class CallResult:
    text: str
    status: CallStatus = CallStatus.OK
    attachments: tuple[InlineImage, ...] = ()
    sandbox: str = ""  # How a command was confined.
    agents: tuple[tuple[str, str], ...] = ()  # A workflow's: the id and the title of each.

    @property
    def was_stopped(self) -> bool:
        """Say whether the user stopped it. To the model, that is a failure like any other."""
        return self.status is CallStatus.FAILED and self.text.startswith(STOPPED_BY_USER)

    @property
    def output(self) -> str:
        """The output is the text as kxen and the model read it."""
        return ERROR_MARK * self.status.is_error + self.text


def failure(text: str) -> CallResult:
    return CallResult(text, CallStatus.FAILED)


def unknown_outcome(cause: str) -> CallResult:
    return CallResult(f"{_UNKNOWN} {cause} {_ADVICE}", CallStatus.UNKNOWN)


def with_output(result: CallResult, output: str) -> CallResult:
    """Add what a call had printed before it was cut off."""
    shown = f"\nIts output until then:\n{output[-_MOST_OUTPUT_SO_FAR:]}"  # English
    return replace(result, text=result.text + shown * bool(output.strip()))


NOT_RUN = CallResult(_NOT_RUN, CallStatus.NOT_RUN)
CUT_OFF_CALL = unknown_outcome("The app was cut off")  # English


def result_from_text(output: str, *, is_error: bool | None = None) -> CallResult:
    """Read a record that has no status of ours. Nothing else may tell a status from a text.

    The journals that bots and `kxen-agent` share with kxen say only whether it `is_error`.
    """
    if output == _NOT_RUN:
        return NOT_RUN
    if not (output.startswith(ERROR_MARK) if is_error is None else is_error):
        return CallResult(output)
    result = failure(output.removeprefix(ERROR_MARK))
    if result.text.startswith(_UNKNOWN):
        return replace(result, status=CallStatus.UNKNOWN)
    is_denied = result.text.startswith(_DENIALS)
    return replace(result, status=CallStatus.DENIED) if is_denied else result
