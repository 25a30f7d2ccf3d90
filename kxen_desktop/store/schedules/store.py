"""This module keeps the prompts that are sent at set times in `schedule.json`.

A job is given a `dispatch_id`, which becomes its queued message's id, and loses it once that
message is in the queue. A crash in between repeats those steps with the same id.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from pydantic import Field, StrictBool

from kxen_desktop.language import marked, tr
from kxen_desktop.store.base.document import JsonDocument, RecordFile
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.base.findings import Finding
from kxen_desktop.store.base.ids import new_id, now_ms
from kxen_desktop.store.base.json_read import validate_record
from kxen_desktop.store.base.records import Id, OmitEmpty, OmitNone, OwnRecord, Record, UInt
from kxen_desktop.store.base.storage import Storage
from kxen_desktop.store.base.text import well_formed
from kxen_desktop.store.deletion.kxen_shares import own_records
from kxen_desktop.store.deletion.share import BundleManifest, SessionShare
from kxen_desktop.store.schedules.cron import Cron
from kxen_desktop.store.schedules.crontab import from_crontab, still_to_come

_RESULTS_KEPT = 10


class Result(Record):
    at: UInt
    ok: StrictBool
    error: OmitNone[str] = None


class Job(Record):
    id: Id
    cron: str
    prompt: str
    session_id: str
    once: StrictBool
    next_fire: UInt
    enabled: StrictBool = True
    history: list[Result] = Field(default_factory=list)  # Newest first.
    dispatch_id: OmitNone[Id] = None

    def with_result(self, error: str | None) -> "Job":
        result = Result(at=now_ms(), ok=error is None, error=error)
        return self.model_copy(update={"history": [result, *self.history][:_RESULTS_KEPT]})


class Confirmed(OwnRecord):
    """This record lists the jobs that were made here or agreed to. No other job runs."""

    ids: list[str] = Field(default_factory=list)
    # Those that have fired and were to stay. Only so is a removed job told from one that ran once.
    repeating: OmitEmpty[list[str]] = Field(default_factory=list)


class Schedules(JsonDocument[list[Job]], SessionShare):
    cost_of_setting_aside = marked("Its schedules no longer run, and must be made again.")

    def __init__(self, storage: Storage) -> None:
        super().__init__(storage, storage.layout / "schedule.json", list[Job], [])
        path = storage.layout.desktop / "schedules.json"
        self.confirmed = RecordFile(storage, path, Confirmed, Confirmed.model_construct())
        self.confirmed.cost_of_setting_aside = marked("Schedules wait for your yes again.")

    def unconfirmed(self) -> list[Job]:
        agreed = self.confirmed.read_or_empty().ids
        return [it for it in self.read() if it.id not in agreed]

    def confirm(self, ids: list[str]) -> None:
        with self._guard:
            self.confirmed.set(ids=list(dict.fromkeys([*self.confirmed.read().ids, *ids])))

    def save(
        self, session_id: str, cron: str, prompt: str, *, once: bool, job_id: str | None = None
    ) -> str:
        """Save a new job, or with `job_id` change that one, and return its id.

        `cron` is a line as typed. One that kxen cannot say in one expression makes a second job.
        """
        if not prompt.strip():
            raise Invalid(tr("The message is empty."))
        first, *more = (
            Job(
                id=new_id("cron"),
                cron=str(part),
                prompt=well_formed(prompt),
                session_id=session_id,
                once=once,
                next_fire=time,
            )
            for part, time in still_to_come(from_crontab(cron), now_ms(), once=once)
        )
        with self._guard:
            jobs = self.read()
            before = next((it for it in jobs if it.id == job_id), None)
            if job_id and before is None:
                raise Invalid(tr("That schedule no longer exists."))
            if before:
                typed = {it: getattr(first, it) for it in first.model_fields_set - {"id"}}
                first = before.model_copy(update=typed)
                more = [it.model_copy(update={"enabled": before.enabled}) for it in more]
            self.confirm([it.id for it in (first, *more)])
            kept = [first if it is before else it for it in jobs] if before else [*jobs, first]
            self.update(lambda _: [*kept, *more])
        return first.id

    def note_firing(self, job: Job) -> None:
        """Call before its message is queued."""
        with self._guard:
            repeating = self.confirmed.read().repeating
            if (job.id in repeating) == job.once:
                others = [it for it in repeating if it != job.id]
                self.confirmed.set(repeating=others if job.once else [*others, job.id])

    def is_called_off(self, job_id: str) -> bool:
        """Say whether a job has been removed or switched off, by any hand, since it fired."""
        job = next((it for it in self.read() if it.id == job_id), None)
        if job is None:
            return job_id in self.confirmed.read_or_empty().repeating
        with suppress(Invalid):  # A job whose last time has come switches itself off.
            return not job.enabled and Cron(job.cron).after(job.next_fire) is not None
        return not job.enabled

    def set_enabled(self, job_id: str, enabled: bool) -> None:
        def switched(job: Job) -> Job:
            when = _next_fire(job.cron, now_ms()) if enabled else job.next_fire
            claim = job.dispatch_id if enabled else None
            values = {"enabled": enabled, "next_fire": when, "dispatch_id": claim}
            return job.model_copy(update=values)

        self.change(job_id, switched)

    def change(self, job_id: str, how: Callable[[Job], Job | None]) -> None:
        """Change a job, or remove it if `how` returns None."""
        self.update(
            lambda jobs: list(filter(None, (how(it) if it.id == job_id else it for it in jobs)))
        )

    def acknowledge(self, dispatch_id: str, now: int) -> None:
        """Call once its message is in the queue. Times that were missed are passed over."""

        def acknowledged(job: Job) -> Job | None:
            if job.once:
                return None
            job = job.model_copy(update={"dispatch_id": None})
            try:
                return job.model_copy(update={"next_fire": _next_fire(job.cron, now)})
            except Invalid as error:
                return job.model_copy(update={"enabled": False}).with_result(str(error))

        for job in self.read():
            if job.dispatch_id == dispatch_id:
                self.change(job.id, acknowledged)

    def recover(self) -> None:
        super().recover()
        self.confirmed.recover()

    def findings(self) -> list[Finding]:
        return super().findings() + self.confirmed.findings()

    def capture(self, session_id: str) -> dict[str, Any]:
        return {"schedules": [job for job in self.read() if job.session_id == session_id]}

    def check_restore(self, manifest: BundleManifest) -> None:
        if _jobs_in(manifest):
            self.read()

    def restore(self, manifest: BundleManifest) -> None:
        # Jobs keep their ids, so an import that is repeated adds none twice.
        jobs = _jobs_in(manifest)
        if jobs and not self.capture(manifest.session_id)["schedules"]:
            self.update(lambda present: present + jobs)

    def remove(self, session_id: str) -> None:
        self.update(lambda jobs: [it for it in jobs if it.session_id != session_id])


def _jobs_in(manifest: BundleManifest) -> list[Job]:
    return [validate_record(Job, it) for it in own_records(manifest, "schedules")]


def _next_fire(cron: str, now: int) -> int:
    if (when := Cron(cron).after(now)) is None:
        raise Invalid(tr("That time never comes again."))
    return when
