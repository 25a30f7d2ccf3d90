"""This module renders stored rows with what surrounds them. It runs on a worker."""

from collections.abc import Iterable
from dataclasses import field

from kxen_desktop.frozen import frozen
from kxen_desktop.store.checkpoints.authors import TurnChanges
from kxen_desktop.store.root import DataRoot
from kxen_desktop.store.sessions.log import LogIndex, read_rows
from kxen_desktop.store.sessions.records import Compaction, Message
from kxen_desktop.ui.transcript.entries import TranscriptEntry
from kxen_desktop.ui.transcript.present import (
    CHARACTERS_AT_FIRST,
    Surroundings,
    present,
    unconfirmed,
)
from kxen_desktop.ui.transcript.steps import Steps


@frozen
class RenderedRows:
    entries: dict[int, TranscriptEntry] = field(default_factory=dict)
    absorbed: dict[int, bool] = field(default_factory=dict)  # Whether a row shows within another.
    heads: dict[int, int] = field(default_factory=dict)  # The first row of each row's run.


@frozen
class RowRenderer:
    """A RowRenderer is the model's state at one moment, in a form that a worker may use."""

    root: DataRoot
    session_id: str
    log: LogIndex
    count: int
    steps: Steps
    compaction: Compaction | None
    limits: dict[str, int]
    open_runs: frozenset[int]
    has_live_calls: bool

    def render(self, stretches: Iterable[range]) -> RenderedRows:
        fs, steps, done = self.root.fs, self.steps, RenderedRows()
        stored = {
            row: it
            for rows in stretches
            for row, it in enumerate(read_rows(fs, self.log, rows.start, rows.stop), rows.start)
        }
        for row, it in stored.items():
            steps.note(row, it)
        block, changes = self.root.sessions.blocks.get(self.session_id), self._changes_by_row()
        for row, it in stored.items():
            done.absorbed[row] = steps.shows_on_a_call(
                row, self.count, has_live_calls=self.has_live_calls
            )
            run = None if row in done.heads else steps.run_around(row, self.count)
            done.heads.update(dict.fromkeys(run.rows, run.rows.start) if run else {})
            around = Surroundings(
                steps.decisions_before(row) if steps.has_calls(row) else [],
                run if run and run.rows.start == row else None,
                row in self.open_runs,
                changes.get(row),
            )
            message_id = it.id if isinstance(it, Message) else ""
            entry = present(
                it, self.limits.get(message_id, CHARACTERS_AT_FIRST), self.compaction, around
            )
            is_unconfirmed = block and block.appending and block.appending.id == message_id
            done.entries[row] = unconfirmed(entry) if is_unconfirmed else entry
        return done

    def _changes_by_row(self) -> dict[int, TurnChanges]:
        """A team's changes go under the first report that follows them, and not an earlier one."""
        found: dict[int, TurnChanges] = {}
        for it in self.root.authors.of(self.session_id):
            after = -1 if it.after_id == self.session_id else self.log.rows.get(it.after_id)
            if after is None or not it.files:
                continue
            row = after + (not it.is_closed)
            if it.is_of_team:
                row = self.steps.report_after(after, self.count)
            if earlier := found.get(row):
                files = {file.path: file for file in (*earlier.files, *it.files)}
                is_of_team = earlier.is_of_team or it.is_of_team
                it = it.model_copy(update={"files": [*files.values()], "is_of_team": is_of_team})
            found[row] = it
        return found
