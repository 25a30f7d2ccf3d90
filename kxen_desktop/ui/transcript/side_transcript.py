"""This module shows a teammate's or a bot's conversation, beside the session's own."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from PySide6.QtCore import QTimer

from kxen_desktop.store.sessions.records import ApprovalPart, Message, calls_in
from kxen_desktop.ui.chat.live import LiveReply
from kxen_desktop.ui.tasks import CoalescedRead, Tasks
from kxen_desktop.ui.transcript.controls import MessageAction
from kxen_desktop.ui.transcript.entries import TranscriptEntry
from kxen_desktop.ui.transcript.entry_model import HeldEntries
from kxen_desktop.ui.transcript.long_text import LongTextDialog
from kxen_desktop.ui.transcript.present import Surroundings, present, present_live
from kxen_desktop.ui.transcript.steps import decisions_alone
from kxen_desktop.ui.transcript.view import TranscriptView

_FRAME_MS = 60


class SideTranscript(TranscriptView):
    """A SideTranscript runs `read` on a worker, and `live` on the GUI thread."""

    def __init__(
        self,
        tasks: Tasks,
        read: Callable[[], Sequence[Message | TranscriptEntry]],
        live: Callable[[], LiveReply | None] = lambda: None,
    ) -> None:
        super().__init__()
        self.rows = HeldEntries(tasks, "", self)
        self._source, self._live = read, live
        self._presented: dict[str, tuple[Message, TranscriptEntry]] = {}
        self._read = CoalescedRead(tasks, self, self._prepare_read, self.rows.show)
        self._frame = QTimer(self, singleShot=True, interval=_FRAME_MS)
        self._frame.timeout.connect(self._read.request)
        self.set_model(self.rows)
        self.acted.connect(self._act)
        self._read.request()

    def refresh(self) -> None:
        self._read.request()

    def refresh_soon(self) -> None:
        """While a reply streams."""
        if not self._frame.isActive():
            self._frame.start()

    def _prepare_read(self) -> Callable[[], list[TranscriptEntry]]:
        live = self._live()

        def read() -> list[TranscriptEntry]:
            entries = self._entries(self._source())
            is_live = live and all(it.message_id != live.message_id for it in entries)
            return [*entries, present_live(live)] if live and is_live else entries

        return read

    def _entries(self, rows: Sequence[Message | TranscriptEntry]) -> list[TranscriptEntry]:
        """A decision is stored before the round that it is about, and is shown on its call."""
        entries, decisions, first_decision = list[TranscriptEntry](), list[ApprovalPart](), 0
        for row in rows:
            if isinstance(row, TranscriptEntry):
                entries.append(row)
            elif alone := decisions_alone(row):
                entries.append(self._entry(row))
                decisions += alone
                continue
            elif calls_in(row):
                entries[first_decision:] = [self._entry(row, decisions)]
            else:
                entries.append(self._entry(row))
            decisions, first_decision = [], len(entries)
        return entries

    def _entry(self, message: Message, decisions: Sequence[ApprovalPart] = ()) -> TranscriptEntry:
        known = self._presented.get(message.id)
        if known is None or known[0] != message:
            entry = replace(
                present(message, around=Surroundings(decisions)), needs_connection=False
            )
            known = self._presented[message.id] = message, entry
        return known[1]

    def _act(self, row: int, action: MessageAction) -> None:
        if action is MessageAction.SHOW_MORE and (entry := self.rows.entry(row)):
            LongTextDialog(entry.text, "", self).open()
