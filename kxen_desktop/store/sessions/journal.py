"""This module journals a reply under way in `sessions/<id>/desktop/reply-<message id>.jsonl`.

The first line names the reply and the message it follows; each later line is a piece of it.
Every piece is written before it is shown, so a killed process loses none. Text is synced about once
a second, so a power cut may lose the last moments of a reply that was never shown as saved. Each
step of a tool call is synced at once.
"""

import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import BinaryIO

import jiter

from kxen_desktop.disk.durable import before_commit, remove_file
from kxen_desktop.disk.errors import KxenError, describe
from kxen_desktop.frozen import frozen
from kxen_desktop.language import tr
from kxen_desktop.store.base.errors import Damaged, Invalid
from kxen_desktop.store.base.ids import new_id, now_ms
from kxen_desktop.store.base.json_read import parse_record
from kxen_desktop.store.base.json_write import compact
from kxen_desktop.store.base.records import ModelRef, OmitEmpty, OmitNone, OwnRecord, Record, UInt
from kxen_desktop.store.base.storage import Storage
from kxen_desktop.store.sessions.detail import MessageDetail, with_detail
from kxen_desktop.store.sessions.endings import Ending, Outcome, reply_parts
from kxen_desktop.store.sessions.growing_parts import GrowingParts
from kxen_desktop.store.sessions.records import Message, Part, RunStats, ToolCallPart
from kxen_desktop.store.sessions.results import CUT_OFF_CALL, CallStatus, with_output

MOST_REPLY_CHARACTERS = 4_000_000
_LARGEST_READ_WHOLE = 32_000_000  # In bytes. It is also the longest line that is ever read.
_MOST_TEXT_PIECES = 500_000
_TEXT_LINES = (b'{"text":', b'{"reasoning":')
_SYNC_SECONDS = 1.0
_NOT_MEASURED = RunStats.model_construct(
    ttft_ms=0, duration_ms=0, input_tokens=0, output_tokens=0, tokens_per_sec=0
)


class ReplyHeader(OwnRecord):
    message_id: str
    follows: str | None
    model: ModelRef
    created_at: UInt


class CallState(Record):
    position: UInt  # Among the round's parts.
    call: ToolCallPart


class CallPrinted(Record):
    position: UInt
    text: str  # What a running call has printed since the last such piece.


class ReplyPiece(Record):
    reasoning: OmitEmpty[str] = ""
    text: OmitEmpty[str] = ""
    detail: OmitNone[MessageDetail] = None  # What its request was the first to hold.
    round: OmitNone[Message] = None  # The reply asks for tools, of which none has run yet.
    approval_id: OmitNone[str] = None  # That message is about to go in before the round.
    state: OmitNone[CallState] = None
    printed: OmitNone[CallPrinted] = None
    whole: OmitNone[Message] = None  # Written only when the finished reply could not be appended.


_GAP = ReplyPiece.model_construct(text=" […] ")


class PieceWriter:
    """This writer appends the pieces of a reply to a file that exists."""

    def __init__(self, storage: Storage, path: Path) -> None:
        self._fs = storage.fs
        self._path = path
        self._synced_at = time.monotonic()
        self._torn = False

    def requesting(self, detail: MessageDetail) -> None:
        self._write(ReplyPiece(detail=detail), sync=False)

    def add(self, *, text: str = "", reasoning: str = "") -> None:
        is_due = time.monotonic() - self._synced_at >= _SYNC_SECONDS
        self._write(ReplyPiece(reasoning=reasoning, text=text), sync=is_due)

    def prepared(self, round_: Message) -> None:
        self._write(ReplyPiece(round=round_))

    def approving(self, approval: Message) -> None:
        self._write(ReplyPiece(approval_id=approval.id))

    def started(self, position: int, call: ToolCallPart) -> None:
        self.finished(position, call.with_result(CUT_OFF_CALL))

    def finished(self, position: int, call: ToolCallPart) -> None:
        self._write(ReplyPiece(state=CallState(position=position, call=call)))

    def printed(self, position: int, text: str) -> None:
        is_due = time.monotonic() - self._synced_at >= _SYNC_SECONDS
        self._write(ReplyPiece(printed=CallPrinted(position=position, text=text)), sync=is_due)

    def _write(self, piece: ReplyPiece, *, sync: bool = True) -> None:
        # The empty line tells a write that failed from damage.
        line = b"\n\n" * self._torn + compact(piece) + b"\n"
        with before_commit(self._path):
            self._torn = True
            self._fs.append(self._path, line)
            self._torn = False
            if sync:
                self._fs.sync_file(self._path)
                self._synced_at = time.monotonic()


class ReplyJournal(PieceWriter):
    """This is the `TurnJournal` of a session, and of a teammate."""

    def __init__(self, storage: Storage, path: Path, header: ReplyHeader) -> None:
        self.message_id = header.message_id
        storage.save(path, compact(header) + b"\n")
        super().__init__(storage, path)

    def keep(self, reply: Message) -> None:
        """Call if appending failed, so that the reply comes back as it ended."""
        with suppress(KxenError):
            self._write(ReplyPiece(whole=reply))

    def settled(self) -> None:
        """Call once the reply is in the log."""
        with suppress(KxenError):  # The next start sees the message and removes the journal.
            remove_file(self._fs, self._path)


class JournalTooLarge(KxenError):
    """This error means that reading a journal would slow every start.

    Earlier releases put no limit on a reply.
    """

    def __init__(self, size: int) -> None:
        super().__init__(
            tr("At {count:,} MB, it is too large to put back whole.", count=size // 10**6)
        )


@frozen
class CutOffReply:
    """A CutOffReply holds the contents of a journal that was left behind."""

    header: ReplyHeader | None  # None if it cannot be read.
    pieces: list[ReplyPiece]

    @classmethod
    def read(cls, storage: Storage, path: Path, *, shortened: bool = False) -> "CutOffReply | None":
        """Read a journal, or return None if the file is gone.

        A huge one is read only `shortened`.
        """
        try:
            with storage.fs.open(path) as file:
                if (size := file.seek(0, 2)) > _LARGEST_READ_WHOLE and not shortened:
                    raise JournalTooLarge(size)
                file.seek(0)
                return cls._parse(_lines_that_fit(file) if shortened else iter(file))
        except FileNotFoundError:
            return None
        except OSError as error:
            raise Damaged(path, describe(error)) from error

    @classmethod
    def _parse(cls, lines: Iterator[bytes]) -> "CutOffReply":
        header, pieces = None, []
        with suppress(Invalid):
            header = parse_record(ReplyHeader, next(lines, b""))
        for line in filter(bytes.strip, lines):
            try:
                pieces.append(parse_record(ReplyPiece, line))
            except Invalid:
                pieces.append(_GAP)
        while pieces and pieces[-1] is _GAP:  # The reply ends where the writing was cut off.
            pieces.pop()
        return cls(header, pieces)

    @property
    def may_follow(self) -> set[str | None]:
        approvals = {piece.approval_id for piece in self.pieces if piece.approval_id}
        return {self.header.follows, *approvals} if self.header else set()

    def message(self, session_id: str) -> Message:
        """Return the reply as a message.

        Each call has one result: its own, UNKNOWN, or that it was not run.
        """
        stored = [(at, it) for at, one in enumerate(self.pieces) if (it := one.whole or one.round)]
        if stored:
            at, message = stored[-1]
            parts = _with_later_pieces(message.parts, self.pieces[at + 1 :])
            return message.model_copy(update={"session_id": session_id, "parts": parts})
        reasoning, text = (
            "".join(it.reasoning for it in self.pieces),
            "".join(it.text for it in self.pieces),
        )
        details = [it.detail for it in self.pieces if it.detail]
        cut_off = Message(
            id=self.header.message_id if self.header else new_id("msg"),
            session_id=session_id,
            role="assistant",
            parts=reply_parts(reasoning, text, Ending(Outcome.INTERRUPTED)),
            model=self.header.model if self.header else None,
            stats=_NOT_MEASURED,
            created_at=self.header.created_at if self.header else now_ms(),
        )
        return with_detail(cut_off, details[-1] if details else None)


def _with_later_pieces(start: list[Part], pieces: list[ReplyPiece]) -> list[Part]:
    """Return a round's parts as they last stood. A hosted agent may speak while its calls run."""
    parts, printed = GrowingParts(start), defaultdict[int, list[str]](list)
    for piece in pieces:
        if piece.state:
            parts.put(piece.state.position, piece.state.call)
        elif piece.printed:
            printed[piece.printed.position].append(piece.printed.text)
        elif piece is not _GAP:
            parts.say(text=piece.text, reasoning=piece.reasoning)
    return [
        it.with_result(with_output(it.result, "".join(printed[at])))
        if at in printed and isinstance(it, ToolCallPart) and it.status is CallStatus.UNKNOWN
        else it
        for at, it in enumerate(parts.all())
    ]


def _lines_that_fit(file: BinaryIO) -> Iterator[bytes]:
    """Yield the lines with the start of the text, and with every step of a tool call."""
    characters, pieces = MOST_REPLY_CHARACTERS, _MOST_TEXT_PIECES
    for line in iter(partial(file.readline, _LARGEST_READ_WHOLE), b""):
        if line.startswith(_TEXT_LINES):
            if characters > 0 and pieces > 0 and (piece := _start_of_text(line, characters)):
                characters, pieces = characters - len(piece.text + piece.reasoning), pieces - 1
                yield compact(piece)
        elif len(line) < _LARGEST_READ_WHOLE and line.startswith(b"{"):
            yield line


def _start_of_text(line: bytes, characters: int) -> ReplyPiece | None:
    with suppress(ValueError):  # The line may be only the start of one.
        said = jiter.from_json(line, partial_mode="trailing-strings")
        texts = {name: it[:characters] for name, it in said.items() if isinstance(it, str)}
        return ReplyPiece(text=texts.get("text", ""), reasoning=texts.get("reasoning", ""))
    return None
