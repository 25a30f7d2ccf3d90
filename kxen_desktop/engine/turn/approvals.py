"""This module decides whether a call may run. Silence is never a yes."""

import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Literal, Protocol

from kxen_desktop.cancel import CancelToken
from kxen_desktop.engine.scope import Scope
from kxen_desktop.frozen import frozen
from kxen_desktop.store.base.feed import Change, Feed
from kxen_desktop.store.root import DataRoot
from kxen_desktop.store.settings.approval_rules import ApprovalRule, covers, is_simple, new_rule
from kxen_desktop.tools.interface import Effect, Question

Verdict = Literal["allow", "rule_allow", "deny", "timeout", "cancel"]

_SUBCOMMAND = re.compile(r"[a-z][a-z:-]*")
# What follows one of these is itself a program, so the first word alone would allow anything.
_RUNNERS = re.compile(
    r"(ba|z|fi)?sh|cmd|pwsh|powershell|python[\d.]*|py|node|ruby|perl|env|sudo|xargs|npx|uvx?|find|rm"
)


@frozen
class Decision:
    verdict: Verdict
    note: str = ""
    remember: Literal["session", "workspace"] | None = None
    prefix: str = ""

    @property
    def allows(self) -> bool:
        return self.verdict in ("allow", "rule_allow")


_ASK = Decision("deny")  # Known by identity: neither the mode nor a rule decides.


@dataclass(frozen=True, eq=False)
class PendingApproval:
    session_id: str
    question: Question
    seconds: float | None
    _answers: list[Decision] = field(default_factory=list)
    _answered: threading.Event = field(default_factory=threading.Event)

    def answer(self, decision: Decision) -> None:
        """Give the answer, from any thread. The first answer counts."""
        self._answers.append(decision)
        self._answered.set()

    def wait(self, cancel: CancelToken) -> Decision:
        with cancel.interrupting(lambda: self.answer(Decision("cancel"))):
            if cancel.cancelled:
                self.answer(Decision("cancel"))
            if not self._answered.wait(self.seconds):
                self.answer(Decision("timeout"))
        return self._answers[0]


@frozen
class ApprovalChanged(Change):
    session_id: str
    pending: PendingApproval | None


class Approver(Protocol):
    def __call__(self, pending: PendingApproval, cancel: CancelToken) -> Decision: ...


def nobody(pending: PendingApproval, cancel: CancelToken) -> Decision:
    return Decision("deny", "Nobody is there to approve it.")  # English


def through(feed: Feed) -> Approver:
    """Return an approver that asks whoever follows the feed."""

    def ask(pending: PendingApproval, cancel: CancelToken) -> Decision:
        feed.publish(ApprovalChanged(pending.session_id, pending))
        try:
            return pending.wait(cancel)
        finally:
            feed.publish(ApprovalChanged(pending.session_id, None))

    return ask


def suggested_prefix(question: Question) -> str | None:
    """Return a prefix to suggest for a rule, or None where no rule could ever match."""
    if question.sandbox and question.sandbox.asks_for_more and not question.caution:
        return question.subject
    if question.caution or question.effect is Effect.EDIT or not is_simple(question.subject):
        return None
    words = question.subject.split()
    if (
        question.effect is Effect.FETCH
        or "=" in words[0]
        or _RUNNERS.fullmatch(words[0].rpartition("/")[2])
    ):
        prefix = " ".join(words[:3] if words[1:2] == ["-m"] else words)
    else:
        length = (
            3
            if words[1:2] in (["run"], ["exec"])
            else 2
            if words[1:] and _SUBCOMMAND.fullmatch(words[1])
            else 1
        )
        prefix = " ".join(words if words[0] == "git" and length == 1 else words[:length])
    return prefix if covers(prefix, question.subject) else question.subject.strip()


class Approvals:
    def __init__(self, root: DataRoot) -> None:
        self.approver: Approver = nobody
        self._root = root
        self._session_rules: dict[str, list[ApprovalRule]] = {}  # Never stored, as in kxen.
        self._turns: dict[str, threading.RLock] = {}
        self._waiting: set[str] = set()
        self.without_checkpoint: set[str] = set()  # The sessions whose latest turn has none.

    def decide(self, scope: Scope, question: Question, cancel: CancelToken) -> Decision | None:
        """Return the decision on a call, or None if the mode lets it pass unasked.

        The mode is read anew for each call.
        """
        if (settled := self._unasked(scope, question)) is not _ASK:
            return settled
        with self._turn(scope.id, cancel):
            if (settled := self._unasked(scope, question)) is not _ASK:
                return settled  # The answer to the question before covers this one.
            decision = self.ask(scope, question, cancel)
            if decision.allows and decision.remember and not question.caution:
                self._remember(scope, question, decision)
            return decision

    def ask(self, scope: Scope, question: Question, cancel: CancelToken) -> Decision:
        """Ask the user, whatever the mode and the rules say."""
        seconds = min(self._root.settings.config().approval_timeout_seconds, threading.TIMEOUT_MAX)
        with self._turn(scope.id, cancel):
            self._waiting.add(scope.id)
            try:
                return self.approver(PendingApproval(scope.id, question, seconds or None), cancel)
            finally:
                self._waiting.discard(scope.id)

    def is_waiting(self, session_id: str) -> bool:
        return session_id in self._waiting

    @contextmanager
    def _turn(self, session_id: str, cancel: CancelToken) -> Iterator[None]:
        """Wait for the turn to ask.

        A session shows one question at a time, however many models work in it.
        """
        turn = self._turns.setdefault(session_id, threading.RLock())
        while not turn.acquire(timeout=0.05):
            cancel.check()
        try:
            yield
        finally:
            turn.release()

    def _unasked(self, scope: Scope, question: Question) -> Decision | None:
        if question.caution:
            return _ASK
        sandbox = question.sandbox
        is_confined = (
            sandbox and sandbox.mechanism and not (sandbox.asks_for_more or sandbox.is_weak)
        )
        if (question.effect is Effect.EDIT or is_confined) and self._goes_unasked(scope):
            return None
        rule = None if question.effect is Effect.EDIT else self._rule_for(scope, question)
        return Decision("rule_allow", prefix=rule.prefix) if rule else _ASK

    def _goes_unasked(self, scope: Scope) -> bool:
        """Say whether the mode lets a call pass unasked.

        Auto is nobody's choice, so it allows only what a rewind can take back.
        """
        mode = self._root.options.in_force(scope.id).mode
        return mode == "accept" or (mode == "auto" and scope.id not in self.without_checkpoint)

    def _rule_for(self, scope: Scope, question: Question) -> ApprovalRule | None:
        label, asks_for_more = _confinement_of(question)

        def fits(rule: ApprovalRule) -> bool:
            return rule.allows(question.subject, label, asks_for_more=asks_for_more)

        of_session = filter(fits, self._session_rules.get(scope.id, []))
        return next(of_session, None) or self._root.approval_rules.use(scope.directory, fits)

    def _remember(self, scope: Scope, question: Question, decision: Decision) -> None:
        label, asks_for_more = _confinement_of(question)
        prefix = question.subject if asks_for_more else decision.prefix
        rule = new_rule(prefix, label, is_exact=asks_for_more)
        if question.effect is Effect.EDIT:
            self._root.options.set(scope.id, mode="accept")
        elif decision.remember == "session":
            self._session_rules.setdefault(scope.id, []).append(rule)
        else:
            self._root.approval_rules.add(scope.directory, rule)


def _confinement_of(question: Question) -> tuple[str, bool]:
    return (it.label, it.asks_for_more) if (it := question.sandbox) else ("", False)
