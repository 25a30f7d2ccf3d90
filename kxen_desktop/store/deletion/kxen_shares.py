"""These shares are a session's team and goals, whose files travel untouched."""

from pathlib import Path
from typing import Any

from kxen_desktop.disk.durable import remove_file, sweep_temp_files
from kxen_desktop.language import tr
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.base.ids import is_id
from kxen_desktop.store.base.json_read import parse_value
from kxen_desktop.store.base.json_write import pretty
from kxen_desktop.store.base.storage import Storage
from kxen_desktop.store.deletion.share import BundleManifest, SessionShare

Records = list[dict[str, Any]]


def own_records(manifest: BundleManifest, name: str) -> Records:
    records = manifest.share(name) or []
    for record in records if isinstance(records, list) else [None]:
        if not (
            isinstance(record, dict)
            and is_id(str(record.get("id", "")))
            and record.get("session_id") == manifest.session_id
        ):
            raise Invalid(tr("its {name} are not those of this session", name=name))
    return list(records)


class TeamFiles(SessionShare):
    def __init__(self, storage: Storage) -> None:
        self._folder = storage.layout / "teams"

    def bundled_paths(self, session_id: str) -> dict[str, Path]:
        return {"team": self._folder / session_id}


class GoalFiles(SessionShare):
    def __init__(self, storage: Storage) -> None:
        self._storage = storage
        self._folder = storage.layout / "goals"

    def capture(self, session_id: str) -> dict[str, Any]:
        return {"goals": list(self._of(session_id).values())}

    def check_restore(self, manifest: BundleManifest) -> None:
        for goal in own_records(manifest, "goals"):
            present = self._storage.load(self._folder / f"{goal['id']}.json", parse_value)
            if isinstance(present, dict) and present.get("session_id") != manifest.session_id:
                raise Invalid(tr("its goal {goal} now belongs to another session", goal=goal["id"]))

    def restore(self, manifest: BundleManifest) -> None:
        sweep_temp_files(self._storage.fs, self._folder)
        for goal in own_records(manifest, "goals"):
            path = self._folder / f"{goal['id']}.json"
            # One that is there is written again too: a crash may have left it unsynced.
            self._storage.save(path, self._storage.load(path, bytes) or pretty(goal))

    def remove(self, session_id: str) -> None:
        for path in self._of(session_id):
            remove_file(self._storage.fs, path)

    def _of(self, session_id: str) -> dict[Path, dict[str, Any]]:
        def if_it_may_be_ours(data: bytes) -> Any:
            # Another session's damaged goal holds up no deletion.
            return parse_value(data) if session_id.encode() in data else None

        goals = {}
        for name in self._storage.fs.names(self._folder):
            if name.endswith(".json") and is_id(name.removesuffix(".json")):
                goal = self._storage.load(self._folder / name, if_it_may_be_ours)
                if isinstance(goal, dict) and goal.get("session_id") == session_id:
                    goals[self._folder / name] = goal
        return goals
