"""The mirror keeps importing what is new in the histories that the user lets it follow."""

from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path

from kxen_desktop.cancel import CancelToken
from kxen_desktop.engine.importing.bookmarks import Bookmarks
from kxen_desktop.engine.importing.importer import Importer
from kxen_desktop.engine.importing.places import database_in, is_transcript_name, transcript_folders
from kxen_desktop.engine.importing.survey import Found, Skipped, Survey, survey, survey_files
from kxen_desktop.language import tr
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.mirrors import MirroredSource
from kxen_desktop.store.root import DataRoot
from kxen_desktop.store.usage.imports import Tool


@dataclass
class MirrorReport:
    new: list[str] = field(default_factory=list)
    grown: list[str] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    missing: dict[Tool, str] = field(default_factory=dict)  # A source may delete all that it has.
    trouble: dict[Tool, str] = field(default_factory=dict)  # Why a whole source was not copied.


class Mirror:
    """A Mirror remembers how far it has read, so one serves a whole run of the app."""

    def __init__(self, root: DataRoot) -> None:
        self._root, self._bookmarks = root, Bookmarks(root.fs)
        self._codex_threads: dict[Path, Found] = {}

    def sync(self, cancel: CancelToken, changed: Collection[Path] | None = None) -> MirrorReport:
        """Copy what is new. If it is known which paths have `changed`, no other is looked at."""
        report = MirrorReport()
        for tool, source in self._root.mirrors.read().sources.items():
            try:
                path = Path(source.path)
                if (stamp := self._root.fs.stamp(path)) and tool == "opencode":
                    stamp = self._root.fs.stamp(path := database_in(path, stamp))
                if stamp:
                    self._sync(tool, source, changed, report, cancel)
                else:
                    report.missing[tool] = tr("{path} does not exist.", path=path)
            except (Invalid, OSError) as error:
                report.trouble[tool] = str(error)
        report.grown = [it for it in dict.fromkeys(report.grown) if it not in report.new]
        return report

    def watched_folders(self) -> dict[Path, bool]:
        """Return the folders in which news would show, and whether deeper ones count too.

        For a source that is not there yet, that is the nearest folder above it.
        """
        fs, folders = self._root.fs, {}
        for tool, source in self._root.mirrors.read_or_empty().sources.items():
            if stamp := fs.stamp(path := Path(source.path)):
                if tool == "opencode" or not stamp.is_folder:
                    folders[database_in(path, stamp).parent] = False
                else:
                    folders |= dict.fromkeys(transcript_folders(fs, tool, path), True)
            elif above := next((it for it in path.parents if fs.stamp(it)), None):
                folders.setdefault(above, False)
        return folders

    def totals(self) -> tuple[int, int]:
        """Return the input and output tokens of all that has come from the followed programs."""
        followed = self._root.mirrors.read().sources
        spent = [
            it for line in self._root.imports.all() if line.tool in followed for it in line.spent
        ]
        return sum(it.input for it in spent), sum(it.output for it in spent)

    def close(self) -> None:
        self._bookmarks.close()

    def _sync(
        self,
        tool: Tool,
        source: MirroredSource,
        changed: Collection[Path] | None,
        report: MirrorReport,
        cancel: CancelToken,
    ) -> None:
        found = self._news(tool, Path(source.path), changed, cancel)
        report.skipped += found.skipped
        if wanted := [it for it in found.files if it.size and it.directory not in source.left_out]:
            around = (
                self._relatives(Path(source.path), wanted, cancel)
                if tool == "codex"
                else found.files
            )
            done = Importer(self._root, around, cancel, self._bookmarks).run(wanted)
            report.new += done.sessions
            report.grown += done.extended
            report.skipped += done.skipped
            cancel.check()
            if done.failure:
                raise Invalid(done.failure)

    def _news(
        self, tool: Tool, path: Path, changed: Collection[Path] | None, cancel: CancelToken
    ) -> Survey:
        root, step = self._root, lambda: self._step(cancel)
        inside = [
            it for it in changed or () if it.is_relative_to(path) or it.name == f"{path.name}-wal"
        ]
        if changed is not None and not inside:
            return Survey()
        stamps = {it: stamp for it in inside if (stamp := root.fs.stamp(it))}
        if changed is None or tool == "opencode" or any(it.is_folder for it in stamps.values()):
            found = survey(root, tool, path, step, only_new=True)
            if tool == "opencode" and found.skipped:
                raise Invalid(f"{found.skipped[0].path}: {found.skipped[0].reason}.")
            return found
        listed = [it for it in stamps.items() if is_transcript_name(it[0].name)]
        return survey_files(root, tool, path, listed, step, only_new=True)

    def _relatives(self, path: Path, files: list[Found], cancel: CancelToken) -> list[Found]:
        """Return the threads that these may have come from. All are read only for a new fork."""
        threads = self._codex_threads
        if any(
            (it.base or it.forked_from or it.is_sub_agent) and it.path not in threads
            for it in files
        ):
            threads.clear()
            files = survey(self._root, "codex", path, lambda: self._step(cancel)).files
        threads |= {it.path: it for it in files}
        return list(threads.values())

    def _step(self, cancel: CancelToken) -> None:
        self._root.storage.bulk_gate.step()
        cancel.check()
