"""This module puts an agent's request for permission to the user. No rule of ours answers it."""

from collections.abc import Callable
from contextlib import suppress

from kxen_desktop.cancel import Cancelled, CancelToken
from kxen_desktop.engine.hosting.link import PermissionAsked
from kxen_desktop.engine.hosting.recorder import Recorder
from kxen_desktop.engine.turn.approvals import Approvals, Decision, nobody
from kxen_desktop.language import tr
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.base.text import well_formed
from kxen_desktop.store.sessions.records import ApprovalPart, SessionMeta, new_message
from kxen_desktop.store.sessions.results import NOT_RUN, CallResult, CallStatus

_DENIED = CallResult("The user denied this.", CallStatus.DENIED)  # English


def answer_permission(
    asked: PermissionAsked,
    approvals: Approvals,
    session: SessionMeta,
    recorder: Recorder,
    cancel: CancelToken,
    pass_on: Callable[[str], None],
) -> None:
    """Ask, save the decision, and only then tell the agent.

    The protocol has no room for the note on a denial, so that goes to `pass_on`.
    """
    chosen, options = None, asked.request.options
    once = next((it for it in options if it.kind == "allow_once"), None)
    others = {
        well_formed(it.name): it for it in options if it.kind.startswith("allow") and it is not once
    }
    try:
        call = recorder.update_call(asked.request.tool_call, awaits_answer=True)
        question = call.question(tuple(others))
        decision = Decision("cancel")
        with cancel.interrupting(asked.withdrawn.cancel), suppress(Cancelled):
            if not (cancel.cancelled or asked.withdrawn.cancelled):
                decision = approvals.ask(session, question, asked.withdrawn)
        reason = well_formed(decision.prefix or decision.note)
        part = ApprovalPart(
            command=recorder.redact(question.subject), reason=reason, decision=decision.verdict
        )
        recorder.keep_aside(new_message(session.id, "assistant", [part]))
        option = (others.get(decision.prefix) or once) if decision.allows else None
        if option is None:
            call.verdict = _DENIED if decision.verdict == "deny" else NOT_RUN
            option = next(
                (it for it in options if it.kind == "reject_once" and decision.verdict == "deny"),
                None,
            )
        recorder.keep(call)
        chosen = option.option_id if option else None
    finally:
        asked.answer.set_result(chosen)
    if decision.verdict == "timeout":
        raise Invalid(tr("An approval was not answered in time. Retry to carry on."))
    if decision.verdict == "deny" and decision.note and approvals.approver is not nobody:
        pass_on(decision.note)
