"""This module keeps whose history the user lets the app follow, in `desktop/mirrors.json`."""

from pydantic import Field

from kxen_desktop.language import marked, tr
from kxen_desktop.store.base.document import RecordFile
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.base.findings import Finding, FindingKind, Remedy, Resolved, TroubleChanged
from kxen_desktop.store.base.records import OmitEmpty, OwnRecord, Record
from kxen_desktop.store.base.storage import Storage
from kxen_desktop.store.usage.imports import TOOL_NAMES, Tool


class MirroredSource(Record):
    path: str
    left_out: OmitEmpty[list[str]] = Field(default_factory=list)  # These workspaces are not copied.


class MirrorsFile(OwnRecord):
    sources: dict[Tool, MirroredSource] = Field(default_factory=dict)


class Mirrors(RecordFile[MirrorsFile]):
    cost_of_setting_aside = marked("No other program's history is followed until you say so again.")

    def __init__(self, storage: Storage) -> None:
        path = storage.layout.desktop / "mirrors.json"
        super().__init__(storage, path, MirrorsFile, MirrorsFile.model_construct())
        self._trouble: dict[Tool, str] = {}

    def follow(self, tool: Tool, source: MirroredSource | None) -> None:
        """Follow that history from now on, or with None stop. What was copied stays."""

        def change(before: MirrorsFile) -> MirrorsFile:
            others = {key: it for key, it in before.sources.items() if key != tool}
            return before.model_copy(
                update={"sources": others | ({tool: source} if source else {})}
            )

        self.update(change)

    def note_trouble(self, causes: dict[Tool, str]) -> None:
        """Note why the latest try could not copy a source."""
        if causes != self._trouble:
            self._trouble = causes
            self._storage.feed.publish(TroubleChanged())

    def findings(self) -> list[Finding]:
        sources = self.read_or_empty().sources
        stuck = [self._stuck(tool, it) for tool, it in self._trouble.items() if tool in sources]
        return [*super().findings(), *stuck]

    def _stuck(self, tool: Tool, cause: str) -> Finding:
        def stop() -> Resolved:
            self.follow(tool, None)
            self._storage.feed.publish(TroubleChanged())
            return Resolved(tr("It is no longer followed."))

        effect = tr("What was copied stays. New sessions there are not copied.")
        return self._storage.finding(
            FindingKind.UNFINISHED,
            self.path,
            Invalid(cause),
            Remedy("stop", tr("Stop Following"), stop, effect),
            headline=tr("The history of {name} cannot be copied", name=TOOL_NAMES[tool]),
            safe=tr("What was copied is safe. It is tried again each minute."),
        )
