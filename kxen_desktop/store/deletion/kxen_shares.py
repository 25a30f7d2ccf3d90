"""A session's share of the stores that only kxen acts on. Their records travel untouched."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from kxen_desktop.disk.durable import remove_file, sweep_temp_files
from kxen_desktop.language import marked, tr
from kxen_desktop.store.deletion.share import Manifest, SessionShare
from kxen_desktop.store.document import JsonDocument
from kxen_desktop.store.errors import Damaged, Invalid
from kxen_desktop.store.ids import is_id, now_ms
from kxen_desktop.store.json_read import parse_value, validate_record
from kxen_desktop.store.json_write import pretty
from kxen_desktop.store.place import Place
from kxen_desktop.store.usage.ledger import Ledger
from kxen_desktop.store.usage.records import Attempt

Records = list[dict[str, Any]]


def _own_records(manifest: Manifest, name: str) -> Records:
    records = manifest.share(name) or []
    for record in records if isinstance(records, list) else [None]:
        if not (
            isinstance(record, dict)
            and is_id(str(record.get("id", "")))
            and record.get("session_id") == manifest.session_id
        ):
            raise Invalid(tr("its {name} are not those of this session", name=name))
    return list(records)


def _without(records: Records, session_id: str) -> Records:
    return [record for record in records if record.get("session_id") != session_id]


class Teams(SessionShare):
    def __init__(self, place: Place) -> None:
        self._folder = place.layout / "teams"

    def bundled_paths(self, session_id: str) -> dict[str, Path]:
        return {"team": self._folder / session_id}


class Schedules(JsonDocument[Records], SessionShare):
    cost_of_setting_aside = marked("Its schedules no longer run, and must be made again.")

    def __init__(self, place: Place) -> None:
        super().__init__(place, place.layout / "schedule.json", Records, [])

    def is_dispatching(self, delivery_id: str) -> bool:
        """kxen would deliver such a message a second time."""
        return any(job.get("dispatch_id") == delivery_id for job in self.read())

    def capture(self, session_id: str) -> dict[str, Any]:
        return {"schedules": [job for job in self.read() if job.get("session_id") == session_id]}

    def check_restore(self, manifest: Manifest) -> None:
        if _own_records(manifest, "schedules"):
            self.read()

    def restore(self, manifest: Manifest) -> None:
        # Jobs keep their ids, so an import that is repeated adds none twice.
        jobs = _own_records(manifest, "schedules")
        if jobs and not self.capture(manifest.session_id)["schedules"]:
            self.update(lambda present: present + jobs)

    def remove(self, session_id: str) -> None:
        self.update(lambda jobs: _without(jobs, session_id))


class Goals(SessionShare):
    def __init__(self, place: Place) -> None:
        self._place = place
        self._folder = place.layout / "goals"

    def capture(self, session_id: str) -> dict[str, Any]:
        return {"goals": list(self._of(session_id).values())}

    def check_restore(self, manifest: Manifest) -> None:
        for goal in _own_records(manifest, "goals"):
            present = self._place.load(self._folder / f"{goal['id']}.json", parse_value)
            if isinstance(present, dict) and present.get("session_id") != manifest.session_id:
                raise Invalid(tr("its goal {goal} now belongs to another session", goal=goal["id"]))

    def restore(self, manifest: Manifest) -> None:
        sweep_temp_files(self._place.fs, self._folder)
        for goal in _own_records(manifest, "goals"):
            path = self._folder / f"{goal['id']}.json"
            # One that is there is written again too: a crash may have left it unsynced.
            self._place.save(path, self._place.load(path, bytes) or pretty(goal))

    def remove(self, session_id: str) -> None:
        for path in self._of(session_id):
            remove_file(self._place.fs, path)

    def _of(self, session_id: str) -> dict[Path, dict[str, Any]]:
        def if_it_may_be_ours(data: bytes) -> Any:
            # Another session's damaged goal holds up no deletion.
            return parse_value(data) if session_id.encode() in data else None

        goals = {}
        for name in self._place.fs.names(self._folder):
            if name.endswith(".json") and is_id(name.removesuffix(".json")):
                goal = self._place.load(self._folder / name, if_it_may_be_ours)
                if isinstance(goal, dict) and goal.get("session_id") == session_id:
                    goals[self._folder / name] = goal
        return goals


class Consolidation(JsonDocument[dict[str, Any]], SessionShare):
    """How far kxen has distilled each session into notes, and the call that it was making."""

    def __init__(self, place: Place, ledger: Ledger) -> None:
        super().__init__(place, place.layout / "consolidate.json", dict[str, Any], {})
        self._ledger = ledger

    def settle(self, session_id: str) -> None:
        record = self._place.load(self._attempt(session_id), parse_value)
        if (
            not isinstance(record, dict)
            or record.get("metering_ack")
            or not record.get("operation_id")
        ):
            return
        usage = record.get("usage")
        fields = {
            "operation_id": record["operation_id"],
            "session_id": session_id,
            "goal_id": record.get("goal_id"),
            "usage_reported": isinstance(usage, dict),
            "created_at": now_ms(),
        }
        counts = (
            {name: usage.get(name) for name in ("input", "output")}
            if isinstance(usage, dict)
            else {}
        )
        self._ledger.count_once(validate_record(Attempt, fields | counts))

    def remove(self, session_id: str) -> None:
        def without(marks: Any) -> Any:
            is_map = isinstance(marks, dict)
            return (
                {key: mark for key, mark in marks.items() if key != session_id} if is_map else marks
            )

        remove_file(self._place.fs, self._attempt(session_id))
        with suppress(Damaged):
            self.update(lambda maps: {name: without(marks) for name, marks in maps.items()})

    def _attempt(self, session_id: str) -> Path:
        return self._place.layout / "consolidation-attempts" / f"{session_id}.json"
