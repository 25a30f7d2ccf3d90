"""This list model holds one session's messages.

Rows are read and rendered on demand, on workers.
"""

from collections import OrderedDict
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from PySide6.QtCore import (
    QModelIndex,
    QObject,
    QPersistentModelIndex,
    QTimer,
    Signal,
)

from kxen_desktop.disk.errors import KxenError
from kxen_desktop.frozen import frozen
from kxen_desktop.store.base.feed import Change
from kxen_desktop.store.checkpoints.authors import TurnChangesNoted
from kxen_desktop.store.search.text import text_of
from kxen_desktop.store.sessions.events import (
    HistoryChanged,
    MessageAppended,
    SessionBlocked,
    SessionRepaired,
)
from kxen_desktop.store.sessions.log import LogIndex, read_rows
from kxen_desktop.store.sessions.records import Compaction, Message
from kxen_desktop.ui.chat.live import LiveReply
from kxen_desktop.ui.chat.runs import Runs
from kxen_desktop.ui.context import AppContext
from kxen_desktop.ui.tasks import CoalescedRead
from kxen_desktop.ui.transcript.entries import Remark, TranscriptEntry
from kxen_desktop.ui.transcript.entry_model import EntryModel
from kxen_desktop.ui.transcript.pages import RenderedRows, RowRenderer
from kxen_desktop.ui.transcript.present import (
    CHARACTERS_AT_FIRST,
    present,
    present_live,
)
from kxen_desktop.ui.transcript.steps import Steps

Index = QModelIndex | QPersistentModelIndex

_PAGE = 16
_PAGE_BYTES = 2**20  # A page that is larger is read a row at a time, as each comes into sight.
_ENTRIES_KEPT, _BYTES_KEPT, _FEWEST_KEPT = 400, 48 * 2**20, 24
_STREAM_FRAME_MS = 40
MOST_CHARACTERS = 4 * CHARACTERS_AT_FIRST
_NO_PARENT = QModelIndex()


@frozen
class _Tail:
    """A _Tail holds the end of the log and the live reply.

    They are read together so that they change together.
    """

    log: LogIndex | None
    count: int
    rows: RenderedRows
    live: TranscriptEntry | None
    trouble: KxenError | None
    compaction: Compaction | None = None
    is_preview: bool = False
    steps: Steps | None = None


class TranscriptModel(EntryModel):
    """This model holds the stored rows, then the reply being written, if there is one."""

    refreshed = Signal()

    def __init__(self, context: AppContext, runs: Runs, session_id: str, parent: QObject) -> None:
        super().__init__(context.tasks, session_id, parent)
        self.loaded = False
        self.trouble: KxenError | None = None
        self._context = context
        self._runs = runs
        self._log: LogIndex | None = None
        self._compaction: Compaction | None = None
        self._stored = 0
        self._live: TranscriptEntry | None = None
        self._entries: OrderedDict[int, TranscriptEntry] = OrderedDict()
        self._steps: Steps | None = None
        self._absorbed: set[int] = set()
        self._heads: dict[int, int] = {}
        self._open_runs: set[int] = set()
        self._is_end_stale = False
        self._limits: dict[str, int] = {}
        self._requested: set[range] = set()
        self._tail = CoalescedRead(context.tasks, self, self._prepare_tail, self._apply_tail)
        self._frame = QTimer(self, singleShot=True, interval=_STREAM_FRAME_MS)
        self._frame.timeout.connect(self.refresh)
        context.changed.connect(self._follow)
        runs.reply_changed.connect(self._follow_reply)
        self.refresh()

    @property
    def version(self) -> object:
        """It differs once the stored messages do."""
        return id(self._log), self._stored

    def rowCount(self, parent: Index = _NO_PARENT) -> int:
        return 0 if parent.isValid() else self._stored + (self._live is not None)

    def entry(self, row: int) -> TranscriptEntry | None:
        """Return the row's entry, or None until it has been read and `dataChanged` is emitted."""
        if row >= self._stored:
            return self._live
        if row in self._entries:
            self._entries.move_to_end(row)
            return self._entries[row]
        if row >= 0 and not any(row in rows for rows in self._requested):
            self._read_page(row)
        return None

    def is_hidden(self, row: int) -> bool:
        head = self._heads.get(row, row)
        return row in self._absorbed or (head != row and head not in self._open_runs)

    def reveal(self, row: int) -> bool:
        if (head := self._heads.get(row)) is not None and head not in self._open_runs:
            self.toggle_run(head)
            self._entries.pop(head, None)
            return True
        return False

    def toggle_run(self, head: int) -> None:
        self._open_runs ^= {head}
        self._read_page(head)

    def row_of(self, message_id: str) -> int | None:
        return self._log.rows.get(message_id) if self._log else None

    def read_whole(self, row: int, then: Callable[[str], object]) -> None:
        if (log := self._log) is not None:
            rows = read_rows(self._context.root.fs, log, row, row + 1)
            self._context.tasks.read(
                lambda: "".join(text_of(it) for it in rows if isinstance(it, Message)),
                owner=self,
                done=then,
            )

    def refresh(self) -> None:
        self._frame.stop()
        self._tail.request()

    def show_more(self, row: int) -> bool:
        """Show more of a row.

        Return False if that would be more than can be laid out without a pause.
        """
        if (entry := self.entry(row)) is None:
            return True
        limit = self._limits.get(entry.message_id, CHARACTERS_AT_FIRST) * 2
        if limit > MOST_CHARACTERS or entry.hidden_characters > 4 * MOST_CHARACTERS:
            return False
        self._limits[entry.message_id] = limit
        self._read_page(row)
        return True

    def _follow(self, change: Change) -> None:
        if isinstance(change, MessageAppended):
            concerned = change.message.session_id
        elif isinstance(change, TurnChangesNoted):
            concerned, self._is_end_stale = change.session_id, True
        elif isinstance(change, HistoryChanged | SessionBlocked | SessionRepaired):
            concerned = change.session_id
        else:
            return
        if concerned == self.session_id:
            self.refresh()

    def _follow_reply(self, session_id: str) -> None:
        if session_id == self.session_id and not self._frame.isActive():
            self._frame.start()

    def _prepare_tail(self) -> Callable[[], _Tail]:
        live = self._runs.reply(self.session_id)
        if live:  # What the user watched arrive is not folded away once it is stored.
            self._limits[live.message_id] = CHARACTERS_AT_FIRST + len(live.text + live.reasoning)
        settled, self._is_end_stale = max(self._stored - self._is_end_stale, 0), False
        known = _Tail(
            self._log, settled, RenderedRows(), None, None, self._compaction, steps=self._steps
        )
        read = partial(self._read_tail, known, live, dict(self._limits), frozenset(self._open_runs))
        return (
            read if self.loaded or not self.session_id else lambda: self._read_preview() or read()
        )

    def _read_preview(self) -> _Tail | None:
        if not (newest := self._context.root.sessions.preview(self.session_id)):
            return None
        waiting = Remark("hourglass", self.tr("Loading the earlier messages…"))
        entries = [TranscriptEntry("", "system", (waiting,)), *map(present, newest)]
        return _Tail(
            None, len(entries), RenderedRows(dict(enumerate(entries))), None, None, is_preview=True
        )

    def _read_tail(
        self,
        known: _Tail,
        live: LiveReply | None,
        limits: dict[str, int],
        open_runs: frozenset[int],
    ) -> _Tail:
        root, compaction = self._context.root, None
        with suppress(KxenError):  # It is named as the session's trouble.
            compaction = root.sessions.compaction(self.session_id)
        try:
            log = root.sessions.index(self.session_id)
            count = len(log)
            if live and log.rows.get(live.message_id, count) < count:
                live = None
            steps = known.steps if log is known.log and compaction == known.compaction else None
            start = max(count - _PAGE, known.count if steps else 0)
            while start < count - 1 and log.bounds[count] - log.bounds[start] > _PAGE_BYTES:
                start += 1
            steps = steps or Steps(root.fs, log, compaction.upto_message_id if compaction else "")
            # New rows may take in the decisions before them, or end a run.
            stretches = [range(start := steps.start_of_decisions(start), count)]
            if 0 < start < count and (run := steps.run_around(start - 1, count)):
                stretches.insert(0, run.rows[:1])
            has_calls = bool(live and live.calls)
            rows = RowRenderer(
                root, self.session_id, log, count, steps, compaction, limits, open_runs, has_calls
            ).render(stretches)
            shown = present_live(live, steps.decisions_before(count) * has_calls) if live else None
        except KxenError as error:
            return _Tail(None, 0, RenderedRows(), None, error)
        trouble = root.sessions.trouble(self.session_id)
        return _Tail(log, count, rows, shown, trouble, compaction, steps=steps)

    def _apply_tail(self, tail: _Tail) -> None:
        before, first_changed = self.rowCount(), min([self._stored, *tail.rows.entries])
        after = tail.count + (tail.live is not None)

        def take() -> None:
            self._log, self._stored, self._live = tail.log, tail.count, tail.live
            self._compaction, self._steps = tail.compaction, tail.steps
            self._keep(tail.rows)

        if self.is_preview:
            self.renumbered.emit(tail.count - self._stored)
        is_other = tail.log is not self._log or tail.compaction != self._compaction
        if is_other or tail.is_preview or self.is_preview:
            self.is_preview = tail.is_preview
            self.beginResetModel()
            for known in (self._entries, self._requested, self._absorbed, self._heads):
                known.clear()
            take()
            self.endResetModel()
        elif after > before:
            self.beginInsertRows(_NO_PARENT, before, after - 1)
            take()
            self.endInsertRows()
        elif after < before:
            self.beginRemoveRows(_NO_PARENT, after, before - 1)
            take()
            self.endRemoveRows()
        else:
            take()
        if first_changed < min(before, after):
            self.dataChanged.emit(self.index(first_changed), self.index(min(before, after) - 1))
        self.loaded, self.trouble = True, tail.trouble
        self.refreshed.emit()
        if tail.is_preview:
            self.refresh()

    def _read_page(self, row: int) -> None:
        log, compaction, start = self._log, self._compaction, row - row % _PAGE
        stop = min(start + _PAGE, self._stored)
        if log is None or self._steps is None:
            return
        if log.bounds[stop] - log.bounds[start] > _PAGE_BYTES:
            start, stop = row, row + 1

        def done(entries: RenderedRows) -> None:
            if log is self._log and compaction == self._compaction:
                self._requested.discard(range(start, stop))
                self._keep(entries)
                self.dataChanged.emit(self.index(start), self.index(stop - 1))

        live = self._runs.reply(self.session_id)
        renderer = RowRenderer(
            self._context.root,
            self.session_id,
            log,
            self._stored,
            self._steps,
            compaction,
            dict(self._limits),
            frozenset(self._open_runs),
            bool(live and live.calls),
        )
        self._requested.add(range(start, stop))
        self._context.tasks.read(
            partial(renderer.render, [range(start, stop)]),
            owner=self,
            done=done,
            failed=lambda _: self.refresh(),  # The log changed or broke; the tail says which.
        )

    def _keep(self, rows: RenderedRows) -> None:
        self._entries.update(rows.entries)
        self._heads |= rows.heads
        self._absorbed -= rows.absorbed.keys()
        self._absorbed |= {row for row, it in rows.absorbed.items() if it}
        bounds = self._log.bounds if self._log else None
        held = sum(bounds[row + 1] - bounds[row] for row in self._entries) if bounds else 0
        while len(self._entries) > (_FEWEST_KEPT if held > _BYTES_KEPT else _ENTRIES_KEPT):
            row, _ = self._entries.popitem(last=False)
            held -= bounds[row + 1] - bounds[row] if bounds else 0
