"""This module puts the prompts that are due into their sessions' queues."""

from contextlib import suppress

from kxen_desktop.disk.errors import KxenError
from kxen_desktop.engine.sessions.queue import Outbox
from kxen_desktop.store.base.ids import new_id
from kxen_desktop.store.root import DataRoot
from kxen_desktop.store.schedules.store import Job
from kxen_desktop.store.sessions.queue import QueueItem


class Scheduler:
    def __init__(self, root: DataRoot, outbox: Outbox) -> None:
        self._root = root
        self._schedules = root.schedules
        self._outbox = outbox

    def armed(self) -> list[Job]:
        """Return the jobs that will fire when their time comes."""
        agreed = self._schedules.confirmed.read_or_empty().ids
        return [it for it in self._schedules.read_or_empty() if it.enabled and it.id in agreed]

    def tick(self, now: int) -> set[str]:
        """Returns the sessions that now have a message to deliver."""
        fired = set()
        for job in self.armed():
            if job.dispatch_id or job.next_fire <= now:
                try:
                    self._dispatch(job, now)
                    fired.add(job.session_id)
                except KxenError as error:
                    self._note(job, str(error))
        return fired

    def _dispatch(self, job: Job, now: int) -> None:
        sessions, queues = self._root.sessions, self._root.queues
        sessions.check_live(job.session_id)
        queued, text = queues.read(job.session_id).items, f"[cron {job.id}] {job.prompt}"
        # An earlier firing that still waits stands for this one too.
        waiting = (
            it.id
            for it in queued
            if (it.schedule_job_id, it.text) == (job.id, text)
            and not sessions.find(job.session_id, it.id)
        )
        item_id = job.dispatch_id or next(waiting, None) or new_id("queue")
        self._schedules.note_firing(job)
        self._schedules.change(job.id, lambda it: it.model_copy(update={"dispatch_id": item_id}))
        if all(it.id != item_id for it in queued) and not sessions.find(job.session_id, item_id):
            item = QueueItem(id=item_id, text=text, schedule_job_id=job.id)
            queues.put_back(job.session_id, item, None, len(queued))
        self._schedules.acknowledge(item_id, now)
        self._outbox.release(job.session_id, item_id)

    def _note(self, job: Job, error: str) -> None:
        """It is tried again at each tick, and recorded once."""
        if not job.history or job.history[0].error != error:
            with suppress(KxenError):
                self._schedules.change(job.id, lambda it: it.with_result(error))
