"""Approvals at a terminal."""

import sys
import threading

from kxen_desktop.cancel import CancelToken
from kxen_desktop.cli.command import warn
from kxen_desktop.engine.turn.approvals import Approver, Decision, PendingApproval, nobody
from kxen_desktop.store.base.text import with_visible_controls


def approver(*, yes: bool) -> Approver:
    if yes:
        return lambda pending, cancel: Decision("allow")
    return _ask if sys.stdin and sys.stdin.isatty() else nobody


def _ask(pending: PendingApproval, cancel: CancelToken) -> Decision:
    question = pending.question
    asker = f"{question.asker}: " * bool(question.asker)
    warn(
        with_visible_controls(
            f"{asker}{question.subject}\n({question.where})\n{question.diff}".rstrip()
            + f"\n{question.caution}" * bool(question.caution)
        )
    )
    warn("Allow this? Type y, or a note to deny it.")
    print("\a", end="", file=sys.stderr, flush=True)  # Terminals turn the bell into a notification.

    def listen() -> None:
        typed = sys.stdin.readline().strip()
        is_yes = typed.lower() in ("y", "yes")
        pending.answer(
            Decision("allow")
            if is_yes
            else Decision("deny", "" if typed.lower() in ("n", "no") else typed)
        )

    threading.Thread(target=listen, daemon=True).start()  # So that Ctrl+C and the time limit work.
    return pending.wait(cancel)
