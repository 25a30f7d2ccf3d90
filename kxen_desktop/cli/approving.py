"""This module asks for approvals at a terminal."""

import sys
import threading

from kxen_desktop.cancel import CancelToken
from kxen_desktop.cli.command import warn
from kxen_desktop.engine.turn.approvals import Approver, Decision, PendingApproval, nobody
from kxen_desktop.store.base.text import with_visible_controls
from kxen_desktop.tools.interface import Effect
from kxen_desktop.tools.sandbox.wording import sandbox_in_words


def approver(*, yes: bool) -> Approver:
    person = _ask if sys.stdin and sys.stdin.isatty() else nobody

    def yes_to_calls(pending: PendingApproval, cancel: CancelToken) -> Decision:
        is_no_call = pending.question.effect in (Effect.GO_ON, Effect.CHOICE)
        return person(pending, cancel) if is_no_call else Decision("allow")

    return yes_to_calls if yes else person


def _ask(pending: PendingApproval, cancel: CancelToken) -> Decision:
    question = pending.question
    lines = [
        f"{question.asker}: " * bool(question.asker) + question.subject,
        f"({question.where})" * bool(question.where),
        question.diff.rstrip(),
        question.caution,
        sandbox_in_words(question.sandbox) if question.sandbox else "",
        *(f"  {number}. {it}" for number, it in enumerate(question.choices, 1)),
    ]
    warn(with_visible_controls("\n".join(filter(None, lines))))
    is_choice = question.effect is Effect.CHOICE
    warn(
        "Type a number, or your own answer."
        if is_choice
        else "Allow this? Type y, or a note to deny it."
    )
    print("\a", end="", file=sys.stderr, flush=True)  # Terminals turn the bell into a notification.

    def listen() -> None:
        typed = sys.stdin.readline().strip()
        if is_choice:
            numbered = {str(number): it for number, it in enumerate(question.choices, 1)}
            pending.answer(Decision("allow", numbered.get(typed, typed)))
        elif typed.lower() in ("y", "yes"):
            pending.answer(Decision("allow"))
        else:
            pending.answer(Decision("deny", "" if typed.lower() in ("n", "no") else typed))

    threading.Thread(target=listen, daemon=True).start()  # So that Ctrl+C and the time limit work.
    return pending.wait(cancel)
