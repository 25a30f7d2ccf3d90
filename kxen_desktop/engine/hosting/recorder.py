"""This module stores what an agent sends as ordinary rounds, and only then shows it.

A round is what the agent says, then its calls. It goes into the log once those are over. Until
then it is in a reply's journal, where a call that has no result counts as UNKNOWN.
"""

import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from kxen_desktop.engine.events import CallOutput, CallsChanged, ReplyGrew, ReplyStarted
from kxen_desktop.engine.hosting.calls import AgentCall
from kxen_desktop.engine.turn.journal import NoJournal, RoundNotKept, hand_over
from kxen_desktop.language import tr
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.base.ids import new_id, now_ms
from kxen_desktop.store.base.records import ModelRef
from kxen_desktop.store.root import DataRoot
from kxen_desktop.store.sessions.detail import MessageDetail, with_detail
from kxen_desktop.store.sessions.endings import Ending, Outcome, reply_parts
from kxen_desktop.store.sessions.growing_parts import GrowingParts
from kxen_desktop.store.sessions.journal import MOST_REPLY_CHARACTERS, ReplyJournal
from kxen_desktop.store.sessions.records import Message, Part, RunStats, ToolCallPart
from kxen_desktop.store.sessions.replies import unknown_calls
from kxen_desktop.store.sessions.results import NOT_RUN, CallResult, with_output

_MOST_PRINTED = 1_000_000  # Of a round's live output. Its results are kept whatever they print.
_MOST_CALLS = 2_000  # In one round.
_SHOWN_OUTPUT = 8_000
_NOTHING_YET = object()


class ReplyTooLong(Invalid):
    def __init__(self) -> None:
        super().__init__(
            tr("The agent's reply grew beyond what one message can hold, so it was stopped.")
        )


class Recorder:
    def __init__(self, root: DataRoot, session_id: str, folder: str, model: ModelRef) -> None:
        self.model = model
        self.redact: Callable[[str], str] = str
        self.first_word_at: float | None = None
        self.is_stopping = False
        self.left_open: dict[str, AgentCall] = {}  # By this turn and the ones before it.
        self._plan: object = None
        self._root, self._session_id, self._folder = root, session_id, folder
        self._earlier: dict[str, AgentCall] = {}  # Their rounds are in the log.
        self._journal: ReplyJournal | None = None
        self._said_in: object = _NOTHING_YET  # The agent's id of the message that it is writing.
        self._reset()

    @property
    def has_finished_round(self) -> bool:
        return bool(self._shown) and not self.has_open_calls

    @property
    def has_open_calls(self) -> bool:
        return not all(it.is_over for it in self._calls.values())

    def begin(self) -> ReplyJournal:
        """Return the round's journal, which is begun if there is none."""
        if self._journal is None:
            self._journal = self._root.replies.begin(self._session_id, self.model)
            started = ReplyStarted(self._session_id, self._journal.message_id, self.model)
            self._root.feed.publish(started)
        return self._journal

    def say(self, *, text: str = "", reasoning: str = "", message_id: str | None = None) -> None:
        if not (text or reasoning):
            return
        self.end_finished_round()
        if text and self._said_in not in (_NOTHING_YET, message_id):  # It is another message.
            text = f"\n\n{text}"
        self._said_in = message_id if text else self._said_in
        self._count(len(text + reasoning))
        self.begin().add(text=text, reasoning=reasoning)
        self._parts.say(text=text, reasoning=reasoning)
        self._root.feed.publish(ReplyGrew(self._session_id, text, reasoning))

    def update_call(self, update: Any, *, awaits_answer: bool = False) -> AgentCall:
        if (call := self._calls.get(update.tool_call_id)) is None:
            is_late = update.tool_call_id in self._earlier and not awaits_answer
            if is_late and getattr(update, "session_update", "") != "tool_call":
                return self._earlier[update.tool_call_id]
            says_nothing = not (update.title or update.status or update.content or awaits_answer)
            if says_nothing and update.tool_call_id not in self.left_open:
                return AgentCall(update.tool_call_id, self._folder)  # It ended in another turn.
            self.end_finished_round()
            call = AgentCall(update.tool_call_id, self._folder, self._next_position())
            if begun := self.left_open.pop(call.id, None):  # Its end gets a record of its own.
                call = replace(begun, id=new_id("call"), position=call.position)
            self._calls[update.tool_call_id] = call
        printed = call.take(update, is_stopping=self.is_stopping)
        self.keep(call, awaits_answer=awaits_answer)
        if printed and not call.is_over and self._printed < _MOST_PRINTED:
            self._printed += len(printed := self.redact(printed[-_SHOWN_OUTPUT:]))
            self.begin().printed(call.position, printed)
            shown = self.redact(call.output()[-_SHOWN_OUTPUT:])
            self._root.feed.publish(CallOutput(self._session_id, shown))
        return call

    def keep(self, call: AgentCall, *, awaits_answer: bool = False) -> None:
        """Save a call as it stands. Not every agent says when one starts, so any may run."""
        part = call.as_part(call.result(self.redact) if call.is_over else NOT_RUN, self.redact)
        if awaits_answer:
            part = part.model_copy(update={"started_at": None})
        self._put(call.position, part, is_running=not (call.is_over or awaits_answer))

    def add_finished(self, call: ToolCallPart) -> None:
        self.end_finished_round()
        self._put(self._next_position(), call, is_running=False)

    def add_plan(self, plan: ToolCallPart) -> None:
        """Add a plan, unless it is the last one again."""
        if plan.args != self._plan:
            self._plan = plan.args
            self.add_finished(plan)

    def keep_aside(self, message: Message) -> None:
        """Put a decision or a notice into the log, ahead of the round that is under way."""
        self.begin().approving(message)
        self._root.sessions.append(message)

    def end_finished_round(self) -> None:
        if self.has_finished_round:
            self._hand_over(self._message(self._parts.all()))
            self.begin()

    def close(self, ending: Ending, unfinished: CallResult, stats: RunStats | None) -> Message:
        """End the turn. A call that is still open gets the result `unfinished`."""
        for its_id, call in self._calls.items():
            if not call.is_over:
                self.left_open[its_id] = replace(call)
                call.verdict = with_output(unfinished, self.redact(call.output()))
                self._parts.put(call.position, call.as_part(call.verdict, self.redact))
        if self._shown:
            self._hand_over(round_ := self._message(self._parts.all()))
            if not ending.answered and (calls := unknown_calls(round_)):
                self._root.unknown_outcomes.add(self._session_id, round_.id, calls)
        closing = self._message([*self._parts.all(), *reply_parts("", "", ending)])
        detail = MessageDetail(is_whole=True) if ending.outcome is Outcome.COMPLETE else None
        self._hand_over(closing := with_detail(closing.model_copy(update={"stats": stats}), detail))
        return closing

    def _put(self, position: int, part: ToolCallPart, *, is_running: bool) -> None:
        if self._shown.get(position) == part:
            return
        self._count(len(part.output) + len(str(part.args)))
        journal = self.begin()
        self._parts.put(position, part)
        if not self._shown:
            journal.prepared(self._message(self._parts.all()[:position]))
        (journal.started if is_running else journal.finished)(position, part)
        self._shown[position] = part
        shown = CallsChanged(self._session_id, journal.message_id, tuple(self._shown.values()))
        self._root.feed.publish(shown)

    def _next_position(self) -> int:
        if len(self._shown) >= _MOST_CALLS:
            raise ReplyTooLong
        return len(self._parts)

    def _count(self, characters: int) -> None:
        self.first_word_at = self.first_word_at or time.monotonic()
        self._characters += characters
        if self._characters > MOST_REPLY_CHARACTERS:
            raise ReplyTooLong

    def _message(self, parts: list[Part]) -> Message:
        return Message(
            id=self._journal.message_id if self._journal else new_id("msg"),
            session_id=self._session_id,
            role="assistant",
            parts=parts,
            model=self.model,
            created_at=now_ms(),
        )

    def _hand_over(self, message: Message) -> None:
        journal, self._journal = self._journal, None
        self._earlier |= {
            key: replace(it, content=[], terminal="", raw_output=None, arguments=None)
            for key, it in self._calls.items()
        }
        self._reset()
        try:
            hand_over(journal or NoJournal(), message, self._root.sessions.append)
        except Exception as error:
            raise RoundNotKept(error) from error

    def _reset(self) -> None:
        self._parts = GrowingParts()
        self._calls: dict[str, AgentCall] = {}
        self._shown: dict[int, ToolCallPart] = {}
        self._characters = self._printed = 0
        self._said_in = _NOTHING_YET
