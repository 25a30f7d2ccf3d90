"""This module lets a client with no Bots page attend one run, and answer what it asks."""

import time
from collections.abc import Callable

from kxen_desktop.cancel import CancelToken
from kxen_desktop.engine.bots.runtime import BotRuntime
from kxen_desktop.engine.turn.approvals import Approver, PendingApproval
from kxen_desktop.store.bots.run import BotRun
from kxen_desktop.tools.interface import Effect, Question

_LOOK_SECONDS = 0.05


def attend_run(
    bots: BotRuntime,
    run_id: str,
    cancel: CancelToken,
    approver: Approver,
    ask: Callable[[str], str],
) -> BotRun:
    """Wait for the run, and for other bots' runs that it has started unless they ask something."""
    while True:
        if cancel.cancelled:
            bots.cancel(run_id)
        with bots.acting():
            run, is_at_work = bots.store.runs.get(run_id), bots.is_at_work
        if run.status == "approval_required" and run.approval:
            subject, _, detail = run.approval.summary.partition("\n")
            question = Question(Effect.NONE, subject, bots.store.name_of(run.spec.bot_id), detail)
            decision = approver(PendingApproval("", question, None), cancel)
            bots.decide(run_id, run.approval.approval_id, approved=decision.allows)
        elif run.status == "input_required" and run.question:
            bots.answer(run_id, run.question.request_id, ask(run.question.prompt))
        elif not is_at_work or (cancel.cancelled and not run.is_open):
            return run
        time.sleep(_LOOK_SECONDS)
