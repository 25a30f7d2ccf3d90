"""This module runs an import.

Each transcript is read, stored as sessions, and then noted with its tokens.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from datetime import date
from itertools import chain, takewhile
from tempfile import SpooledTemporaryFile
from typing import IO

from kxen_desktop.cancel import Cancelled, CancelToken
from kxen_desktop.disk.errors import KxenError, NotSaved, SaveUnconfirmed
from kxen_desktop.engine.importing.bookmarks import Bookmarks, Reading
from kxen_desktop.engine.importing.claude_code import ClaudeReader
from kxen_desktop.engine.importing.codex import CodexReader
from kxen_desktop.engine.importing.opencode import read_opencode
from kxen_desktop.engine.importing.placing import Placed, Placing
from kxen_desktop.engine.importing.records import Json, read_records
from kxen_desktop.engine.importing.spool import Spool, digest
from kxen_desktop.engine.importing.survey import Found, Skipped, reason_for, workspace_for
from kxen_desktop.engine.importing.transcript import Transcript
from kxen_desktop.language import tr
from kxen_desktop.providers.loose_json import pick_count
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.base.ids import new_id
from kxen_desktop.store.base.records import UINT_MAX, ModelRef
from kxen_desktop.store.base.text import well_formed
from kxen_desktop.store.root import DataRoot
from kxen_desktop.store.usage.imports import TOOL_NAMES, Import, ImportedSpending, Known, Tool

_SPOOL_IN_MEMORY = 32 * 2**20
_PROGRESS_BYTES = 2**20
_LINES_NAMED = 5


@dataclass
class ImportReport:
    sessions: list[str] = field(default_factory=list)
    sub_agents: list[str] = field(default_factory=list)  # These are among the sessions.
    extended: list[str] = field(default_factory=list)
    unchanged: int = 0  # Transcripts with nothing new.
    input: int = 0
    output: int = 0
    skipped: list[Skipped] = field(default_factory=list)
    was_cancelled: bool = False
    failure: str = ""  # Why it could not go on.


class Importer:
    """An Importer runs once. `around` is where the history of a fork is looked for.

    The mirror gives it `bookmarks`. Then a session that the user deleted never comes back.
    """

    def __init__(
        self,
        root: DataRoot,
        around: Sequence[Found],
        cancel: CancelToken,
        bookmarks: Bookmarks | None = None,
    ) -> None:
        self._is_mirror, self._bookmarks = bookmarks is not None, bookmarks or Bookmarks(root.fs, 0)
        self._root = root
        self._around = around
        self._cancel = cancel
        self._report = ImportReport()
        self._headless: set[Found] = set()  # Read again next time, when their start may be here.
        self._known = Known(set(), set(), {}, {}, {})
        self._parents = {it.id: it.forked_from for it in around if it.forked_from}
        self._titles = dict(pair for it in around for pair in it.titles_by_leaf)

    def run(
        self, files: Sequence[Found], progress: Callable[[float], object] = lambda _: None
    ) -> ImportReport:
        """Import the files.

        What was stored before a cancel or a failure stays, and is in the report.
        """
        with self._root.imports.one_at_a_time:
            self._known = self._root.imports.known()
            return self._run(files, progress)

    def _run(self, files: Sequence[Found], progress: Callable[[float], object]) -> ImportReport:
        report, new = self._report, [it for it in files if not it.is_imported]
        report.unchanged, total = len(files) - len(new), sum(it.size for it in new) + 1
        done = shown = 0

        def on_line(position: int) -> None:
            nonlocal shown
            self._step()
            if done + position - shown > min(_PROGRESS_BYTES, total // 100):
                shown = done + position
                progress(min(shown / total, 1))

        for file in new:
            try:
                self._import(file, on_line)
            except Cancelled:
                report.was_cancelled = True
                break
            except (NotSaved, SaveUnconfirmed) as error:
                report.failure = str(error)
                break
            except (KxenError, OSError) as error:
                report.skipped.append(Skipped(file.path, reason_for(error)))
            done += file.size
        return report

    def _import(self, file: Found, on_line: Callable[[int], None]) -> None:
        if file.tool == "opencode":
            with self._new_spool() as spool:
                transcript = Transcript(Spool(spool), file.modified_at)
                read_opencode(file.path, file.id, transcript, lambda: on_line(0))
                self._store(file, transcript, [])
            return
        reading = self._bookmarks.take(file.path) or self._new_reading(file)
        can_go_on, damaged = False, list[int]()

        def note_line(position: int) -> None:
            on_line(position)
            reading.end = position

        try:
            records = read_records(self._root.fs, file.path, damaged.append, note_line, reading.end)
            with closing(records):
                for record in self._with_base(file, records):
                    reading.reader.take(record)
            is_open_ended = reading.reader.finish() and file.base is None
            self._store(file, reading.transcript, damaged)
            can_go_on = is_open_ended
        finally:
            self._bookmarks.keep(file.path, reading, can_go_on=can_go_on)

    def _new_spool(self) -> IO[bytes]:
        return SpooledTemporaryFile(_SPOOL_IN_MEMORY, dir=str(self._root.layout / "cache"))

    def _new_reading(self, file: Found) -> Reading:
        spool = self._new_spool()
        transcript = Transcript(Spool(spool), file.modified_at, titles_by_leaf=self._titles)
        if file.tool == "codex":
            return Reading(spool, transcript, CodexReader(transcript, self._family_of))
        return Reading(spool, transcript, ClaudeReader(transcript))

    def _store(self, file: Found, transcript: Transcript, damaged: list[int]) -> None:
        report = self._report
        if not transcript.is_recognised:
            foreign = tr("it is not a transcript of {tool}", tool=TOOL_NAMES[file.tool])
            raise Invalid(foreign if file.size else tr("the file is empty"))
        transcript.id = well_formed(transcript.id) or file.mark
        transcript.title = file.name or transcript.title
        if not self._root.places.ever_hosted().isdisjoint((transcript.id, transcript.started_by)):
            # It is here already, and so are its tokens.
            self._root.places.note_hosted(transcript.id)
            self._record(
                self._line(file.tool, transcript, Placed()).model_copy(update={"file": file.mark})
            )
            report.unchanged += 1
            return
        placed = self._place(transcript)
        # Its sub-agents need to know its sessions, but its line must come last.
        self._known.add(line := self._line(file.tool, transcript, placed))
        has_news = bool(placed.made or placed.extended)
        for side_chain in transcript.side_chains:
            if (its := self._place(side_chain)).ends:
                self._record(self._line(file.tool, side_chain, its))
                has_news = True
        calls, spent = self._new_calls(transcript)
        mark = "" if file in self._headless else file.mark
        self._record(line.model_copy(update={"file": mark, "calls": calls, "spent": spent}))
        report.input += sum(it.input for it in spent)
        report.output += sum(it.output for it in spent)
        report.unchanged += bool(transcript.entries) and not (has_news or spent)
        if damaged:
            numbers = ", ".join(map(str, damaged[:_LINES_NAMED])) + ", …" * (
                len(damaged) > _LINES_NAMED
            )
            reason = tr(
                "the rest was imported, but these lines are cut off or damaged: {numbers}",
                numbers=numbers,
            )
            report.skipped.append(Skipped(file.path, reason, len(damaged)))

    def _place(self, transcript: Transcript) -> Placed:
        transcript.directory = workspace_for(self._root, transcript.directory)
        placing = Placing(
            self._root, self._known, transcript, self._step, keeps_deleted=self._is_mirror
        )
        try:
            placing.run()
        finally:
            self._report.sessions += placing.placed.made
            self._report.extended += placing.placed.extended
            self._report.sub_agents += placing.placed.made * transcript.is_sub_agent
        return placing.placed

    def _line(self, tool: Tool, transcript: Transcript, placed: Placed) -> Import:
        return Import(
            id=new_id("import"),
            tool=tool,
            file="",
            conversation=well_formed(transcript.id),
            directory=transcript.directory,
            sessions=placed.sessions,
            ends=placed.ends,
            calls={},
            spent=[],
        )

    def _record(self, line: Import) -> None:
        self._root.imports.add(line)
        self._known.add(line)

    def _new_calls(self, transcript: Transcript) -> tuple[dict[str, int], list[ImportedSpending]]:
        calls: dict[str, int] = {}
        sums: defaultdict[tuple[str, ModelRef], list[int]] = defaultdict(lambda: [0] * 4)
        for call_id, call in transcript.calls.items():
            key = digest(call_id)[:16]
            added: tuple[int, ...] = call[2:]
            if (counted := self._known.calls.get(key)) is not None:
                added = 0, 0, 0, max(call.output - counted, 0)  # It was still being written.
            if any(added):
                calls[key] = call.output
                its_sums = sums[date.fromtimestamp(call.at / 1000).isoformat(), call.model]
                its_sums[:] = [min(sum(it), UINT_MAX) for it in zip(its_sums, added, strict=True)]
        return calls, [
            ImportedSpending(
                day=day, model=model, input=it[0], cache_read=it[1], cache_write=it[2], output=it[3]
            )
            for (day, model), it in sums.items()
        ]

    def _with_base(self, file: Found, records: Iterator[Json], *later: Found) -> Iterator[Json]:
        """Yield a file's records after those of its base.

        A paginated Codex file begins where another has got to.
        """
        if file.base is None:
            yield from records
            return
        thread, end = file.base
        others = [
            it for it in self._around if it.path not in [each.path for each in (file, *later)]
        ]
        named = (it for it in others if it.path.name.partition(".")[0].endswith(thread))
        if (base := next(chain(named, (it for it in others if it.id == thread)), None)) is None:
            reason = tr("the rest was imported, but its start is in a file that is not here")
            self._report.skipped.append(Skipped(file.path, reason, max(end, 1)))
            self._headless.update((file, *later))
            yield from records
            return
        yield next(records, {})
        with closing(
            read_records(self._root.fs, base.path, on_line=lambda _: self._step())
        ) as earlier:
            shared = takewhile(lambda it: pick_count(it, "ordinal") < end, earlier)
            yield from self._with_base(base, shared, file, *later)
        yield from records

    def _family_of(self, thread: str) -> str:
        line = [thread]
        while (parent := self._parents.get(line[-1])) and parent not in line:
            line.append(parent)
        return line[-1]

    def _step(self) -> None:
        self._root.storage.bulk_gate.step()
        self._cancel.check()
