"""These edits change what works while the user is away: goals, schedules and agents' runs."""

from contextlib import suppress
from typing import TYPE_CHECKING

from kxen_desktop.disk.errors import KxenError
from kxen_desktop.store.base.text import well_formed
from kxen_desktop.store.goals.records import Goal, GoalContract
from kxen_desktop.store.root import DataRoot

if TYPE_CHECKING:
    from kxen_desktop.store.agent.records import RunState


class UnattendedEdits:
    def __init__(self, root: DataRoot) -> None:
        self._root = root

    def set_goal(self, session_id: str, contract: GoalContract) -> Goal:
        return self._root.goals.create(session_id, contract)

    def adjust_goal(self, goal_id: str, contract: GoalContract) -> Goal:
        return self._root.goals.adjust(goal_id, contract)

    def cancel_goal(self, goal_id: str) -> None:
        self._root.goals.cancel(goal_id)

    def save_schedule(
        self, session_id: str, cron: str, prompt: str, *, once: bool, job_id: str | None
    ) -> None:
        self._root.schedules.save(session_id, cron, prompt, once=once, job_id=job_id)

    def confirm_schedules(self, job_ids: list[str]) -> None:
        self._root.schedules.confirm(job_ids)

    def switch_schedule(self, job_id: str, enabled: bool) -> None:
        if not enabled:
            self._withdraw_firings(job_id)
        self._root.schedules.set_enabled(job_id, enabled)

    def remove_schedule(self, job_id: str) -> None:
        self._withdraw_firings(job_id)
        self._root.schedules.change(job_id, lambda _: None)

    def _withdraw_firings(self, job_id: str) -> None:
        for job in (it for it in self._root.schedules.read() if it.id == job_id):
            with suppress(KxenError):  # The queue checks again before it delivers one.
                self._root.queues.withdraw_firings(job.session_id, job_id)

    def resolve_agent_call(
        self, run: "RunState", operation_id: str, result: str, *, is_error: bool
    ) -> None:
        """Record what the user says became of a call whose outcome was unknown."""
        self._root.agent_runs.resolve(run, operation_id, well_formed(result), is_error=is_error)
