"""This module keeps goals in `goals/<id>.json`. Each change is one atomic write of one file."""

import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from kxen_desktop.disk.durable import sweep_temp_files
from kxen_desktop.disk.errors import KxenError
from kxen_desktop.frozen import frozen
from kxen_desktop.language import marked, tr
from kxen_desktop.store.base.document import Document
from kxen_desktop.store.base.errors import Damaged, Invalid
from kxen_desktop.store.base.feed import Change
from kxen_desktop.store.base.findings import (
    Finding,
    FindingKind,
    Remedy,
    Resolved,
    Store,
    TroubleChanged,
)
from kxen_desktop.store.base.ids import is_id, new_id, now_ms
from kxen_desktop.store.base.json_read import parse_record
from kxen_desktop.store.base.json_write import pretty
from kxen_desktop.store.base.storage import Storage
from kxen_desktop.store.base.text import decode_text
from kxen_desktop.store.goals.records import Goal, GoalContract

_CUT_OFF = marked("Grading was cut off. It may have been billed, and its verdict is UNKNOWN.")


@frozen
class GoalChanged(Change):
    goal: Goal


class _GoalFile(Document[Goal | None]):
    cost_of_setting_aside = marked("The goal must be set again. Usage keeps what it spent.")
    after_setting_aside: Callable[[], None]

    def _set_aside(self) -> Resolved:
        resolved = super()._set_aside()
        self.after_setting_aside()
        return resolved


class Goals(Store):
    def __init__(self, storage: Storage) -> None:
        self._storage = storage
        self._folder = storage.layout / "goals"
        self._guard = threading.RLock()
        self._files: dict[str, _GoalFile] = {}
        self.on_loss: Callable[[], None] = lambda: None  # A damaged goal has been set aside.

    def get(self, goal_id: str) -> Goal | None:
        return self._file(goal_id).read() if is_id(goal_id) else None

    def all(self) -> list[Goal]:
        """Newest first. One that cannot be read is a finding."""
        goals = (it.read_or_empty() for it in self._listed())
        return sorted(filter(None, goals), key=lambda it: -it.updated_at)

    def shown_in(self, session_id: str) -> Goal | None:
        """Return the goal in force, the session's own before a global one.

        Failing that, return a draft or the session's latest goal.
        """

        def rank(goal: Goal) -> tuple[bool, bool, bool]:
            return goal.is_over, goal.status in ("draft", "queued"), goal.session_id is None

        own_or_global = (
            it
            for it in self.all()
            if it.session_id == session_id
            or (it.session_id is None and not it.is_over and it.status not in ("draft", "queued"))
        )
        return min(own_or_global, key=rank, default=None)

    def active_in(self, session_id: str) -> Goal | None:
        goal = self.shown_in(session_id)
        return goal if goal and goal.status == "active" else None

    def is_spent(self, goal_id: str | None) -> bool:
        goal = self.get(goal_id) if goal_id else None
        return goal is not None and goal.status == "budget_limited"

    def create(self, session_id: str, contract: GoalContract) -> Goal:
        _check(contract)
        with self._guard:
            if (other := self.shown_in(session_id)) and other.session_id and not other.is_over:
                raise Invalid(tr("This session has a goal already. Cancel that one first."))
            now = now_ms()
            goal = Goal(
                id=new_id("goal"),
                contract=contract,
                status="draft",
                created_at=now,
                updated_at=now,
                session_id=session_id,
            )
            self._file(goal.id).update(lambda _: goal)
        self._storage.feed.publish(GoalChanged(goal))
        return goal

    def change(self, goal_id: str, how: Callable[[Goal], Goal], *, afresh: bool = False) -> Goal:
        def changed(before: Goal | None) -> Goal:
            if before is None:
                raise Invalid(tr("That goal no longer exists."))
            after = how(before)
            return before if after == before else after.but(updated_at=now_ms())

        with self._guard:
            goal = self._file(goal_id).update(changed, even_if_unchanged=afresh)
            assert goal is not None
            self._storage.feed.publish(GoalChanged(goal))
        return goal

    def resume(self, goal_id: str) -> Goal:
        """Resume a goal, or start a draft. A goal whose budget is used up stops again at once."""

        def resumed(goal: Goal) -> Goal:
            _check_open(goal)
            if goal.grading_is_unknown:
                raise Invalid(tr("Acknowledge its UNKNOWN grading first."))
            now = now_ms()
            pause = max(now - (goal.paused_at or now), 0)
            return (
                goal.unblocked()
                .ready_to_grade()
                .but(status="active", activated_at=goal.activated_at or now)
                .but(paused_ms=goal.paused_ms + pause, paused_at=None)
                .within_budget(now)
            )

        return self.change(goal_id, resumed)

    def pause(self, goal_id: str) -> Goal:
        return self.change(
            goal_id,
            lambda it: it.but(status="paused", paused_at=now_ms()) if it.status == "active" else it,
        )

    def cancel(self, goal_id: str) -> Goal:
        goal = self.change(
            goal_id,
            lambda it: it if it.is_over else it.but(status="canceled", completion_attempt=None),
        )
        self._storage.feed.publish(TroubleChanged())
        return goal

    def adjust(self, goal_id: str, contract: GoalContract | None = None) -> Goal:
        """New terms, if given. It acknowledges whatever of the goal is UNKNOWN."""

        def adjusted(goal: Goal) -> Goal:
            _check_open(goal)
            _check(terms := contract or goal.contract)
            if goal.grading_is_unknown:
                goal = goal.but(completion_attempt=None).unblocked()
                goal = goal.but(status="active") if goal.status == "blocked" else goal
            goal = goal.ready_to_grade()
            known = goal.acknowledged_unmetered_calls + goal.unmetered_calls
            goal = goal.but(
                contract=terms,
                tokens_held_back=0,
                unmetered_calls=0,
                acknowledged_unmetered_calls=known,
            )
            return goal.but(status="active") if goal.status == "budget_limited" else goal

        goal = self.change(goal_id, lambda it: adjusted(it).within_budget(now_ms()))
        self._storage.feed.publish(TroubleChanged())
        return goal

    def charge(
        self, goal_id: str, operation_id: str, tokens: int | None, held_back: int | None = None
    ) -> None:
        """Charge a call once, with its receipt.

        If the receipt is there, the goal is written afresh, as it may be unsynced.
        """
        if self.get(goal_id):
            self.change(
                goal_id,
                lambda it: it.charged(operation_id, tokens, now_ms(), held_back),
                afresh=True,
            )

    def drop_receipts(self, goal_id: str, is_spent: Callable[[str], bool]) -> None:
        def dropped(goal: Goal | None) -> Goal | None:
            kept = [it for it in goal.metering_receipts if not is_spent(it)] if goal else []
            return goal and goal.but(metering_receipts=kept)

        if is_id(goal_id):
            self._file(goal_id).update(dropped)

    def recover(self) -> None:
        """Recover the goals after usage, which may take a grading's counts from its goal."""
        sweep_temp_files(self._storage.fs, self._folder)
        for goal in self.all():
            if _reconciled(goal) != goal:
                self.change(goal.id, _reconciled)

    def findings(self) -> list[Finding]:
        unknown = [it for it in self.all() if it.grading_is_unknown and not it.is_over]
        of_files = [found for it in self._listed() for found in it.findings()]
        return of_files + list(map(self._finding, unknown))

    def _finding(self, goal: Goal) -> Finding:
        def acknowledge() -> Resolved:
            self.adjust(goal.id)
            return Resolved(tr("Noted. The goal goes on when you resume it."))

        found = self._storage.finding(
            FindingKind.UNKNOWN,
            self._file(goal.id).path,
            tr(_CUT_OFF),
            Remedy("acknowledge", tr("Acknowledge"), acknowledge),
            headline=tr("Whether a goal was reached is UNKNOWN"),
            safe=tr("The goal waits, and is not graded again unasked."),
        )
        return replace(found, subject=goal.id, session_id=goal.session_id)

    def _listed(self) -> list[_GoalFile]:
        with suppress(KxenError):
            names = [it for it in self._storage.fs.names(self._folder) if it.endswith(".json")]
            return [self._file(it[:-5]) for it in names if is_id(it[:-5])]
        return []

    def _file(self, goal_id: str) -> _GoalFile:
        path = self._folder / f"{goal_id}.json"

        def decode(data: bytes) -> Goal:
            goal = parse_record(Goal, decode_text(data).encode())
            if goal.id != goal_id:
                raise Damaged(path, tr("it describes another goal, {id}", id=goal.id))
            return goal

        def make() -> _GoalFile:
            file = _GoalFile(self._storage, path, None, decode, pretty)
            file.after_setting_aside = self.on_loss
            return file

        return self._files.get(goal_id) or self._files.setdefault(goal_id, make())


def _check(contract: GoalContract) -> None:
    if not (contract.objective.strip() and contract.criteria):
        raise Invalid(tr("A goal needs an objective and at least one criterion."))


def _check_open(goal: Goal) -> None:
    if goal.is_over:
        raise Invalid(tr("That goal has ended."))


def _reconciled(goal: Goal) -> Goal:
    attempt = goal.completion_attempt
    if attempt is None or (attempt.phase == "scored" and goal.status != "canceled"):
        return goal
    if goal.is_over or attempt.phase == "claimed":
        return goal.but(completion_attempt=None)
    if attempt.phase == "prepared":
        goal = goal.but(completion_attempt=attempt.model_copy(update={"phase": "unknown"}))
        return goal.blocked(tr(_CUT_OFF)) if goal.status == "active" else goal
    return goal
