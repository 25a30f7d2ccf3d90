"""This module uses a run's stream as the loop's journal, and as its model's history.

A reply that asks for tools is stored as a `tool_intent` turn before any runs. So a run that waits
for the user, or was cut off, carries on from that reply, and does not pay for it again.
"""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import count

from kxen_desktop.cancel import Cancelled
from kxen_desktop.engine.turn.journal import NoJournal
from kxen_desktop.engine.turn.tool_round import not_run
from kxen_desktop.providers.calls import RawCall
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.base.ids import new_id
from kxen_desktop.store.base.json_read import parse_record
from kxen_desktop.store.base.json_write import compact
from kxen_desktop.store.bots.operations import (
    BotOperation,
    Intent,
    OperationOutput,
    OutcomeKnown,
    Prepared,
    Succeeded,
)
from kxen_desktop.store.bots.run import (
    AS_RECEIVED,
    BotRun,
    Operated,
    RunTurn,
    TurnRecorded,
    stepped,
)
from kxen_desktop.store.bots.stream import Stream
from kxen_desktop.store.bots.values import (
    RUNTIME,
    Data,
    Part,
    Tagged,
    Text,
    ToolCall,
    ToolResult,
    derived,
    hash_of,
    in_words,
)
from kxen_desktop.store.sessions import records
from kxen_desktop.store.sessions.detail import MessageDetail
from kxen_desktop.store.sessions.endings import text_of
from kxen_desktop.store.sessions.records import Message, TextPart, ToolCallPart, calls_in
from kxen_desktop.store.sessions.results import (
    CUT_OFF_CALL,
    CallResult,
    CallStatus,
    result_from_text,
)
from kxen_desktop.store.usage.records import BOTS_SCOPE

_WITHOUT_EFFECT = ("read", "glob", "grep", "git_log", "todo", "ask_owner")


class Suspended(Cancelled):
    """This error means that the run waits for the user, or is in doubt. The run's thread ends."""


def noted(schema: str, fields: dict[str, str]) -> TurnRecorded:
    parts: list[Part] = [Data(schema_id=schema, fields=fields)]
    return TurnRecorded(record=RunTurn(record_id=new_id("turn"), kind="checkpoint", parts=parts))


def recorded(reply: Message, kind: str, record_id: str) -> TurnRecorded:
    parts: list[Part] = [Text(text=text)] if (text := text_of(reply)) else []
    calls = [it for it in reply.parts if isinstance(it, ToolCallPart)]
    for call in calls:
        intent = _intent(call)
        parts.append(
            ToolCall(
                call_id=intent.call_id,
                tool_name=intent.capability_id,
                arguments_json=intent.arguments_json,
            )
        )
    if kind == "response":
        parts += [
            ToolResult(call_id=it.id or "", content=it.output, is_error=it.status.is_error)
            for it in calls
        ]
    turn = RunTurn.model_validate({"record_id": record_id, "kind": kind, "parts": parts})
    return TurnRecorded(record=turn)


def history_of(run: BotRun) -> list[Message]:
    """Return the run's history, without a round that is not over."""
    turns = [it for it in run.turns.values() if it.kind in ("request", "response")]
    received = _received_in(run)
    return [_message(run, it, received) for it in turns]


def open_round(run: BotRun) -> Message | None:
    """Return the round that is not over, if any, with the results that it has so far."""
    turns = [it for it in run.turns.values() if it.kind in ("tool_intent", "response")]
    is_open = turns and turns[-1].kind == "tool_intent"
    return _message(run, turns[-1], _received_in(run)) if is_open else None


def untold(run: BotRun) -> list[BotOperation]:
    """Return the operations that are in no turn. kxen stores a round only once it is over."""
    told = {
        it.call_id for turn in run.turns.values() for it in turn.parts if isinstance(it, ToolCall)
    }
    return [it for it in run.operations.values() if it.intent.call_id not in told]


def as_part(operation: BotOperation) -> ToolCallPart:
    intent = operation.intent
    call = not_run(RawCall(None, intent.call_id, intent.capability_id, intent.arguments_json))
    result = CUT_OFF_CALL if operation.phase == "outcome_marked_unknown" else operation.result
    return call.with_result(result) if result else call


class StreamJournal(NoJournal):
    def __init__(self, stream: Stream[BotRun], call_in_flight: Callable[[], Tagged]) -> None:
        super().__init__()
        self.current: BotOperation | None = None  # That of the call which is being prepared or run.
        self.doubt = ""  # Why a call has no outcome, if one has none.
        self._stream, self._call_in_flight = stream, call_in_flight

    @property
    def run(self) -> BotRun:
        return self._stream.read()

    def requesting(self, detail: MessageDetail) -> None:
        self.write([self._call_in_flight()])  # A crash leaves this call UNKNOWN.

    def write(self, events: Sequence[Tagged] | Callable[[BotRun], Sequence[Tagged]]) -> BotRun:
        return self._stream.append(RUNTIME, events)

    def plan(self, reply: Message, number: int, *more: Tagged) -> Message:
        """Store a reply and prepare its calls, in one batch. They get new ids."""
        run, events, parts = self._stream.read(), list(more), list[records.Part]()
        left_open, taken = [it for it in run.operations.values() if it.is_open], set(run.operations)
        for part in reply.parts:
            if isinstance(part, ToolCallPart):
                same = (it for it in left_open if _is_same(as_part(it), part))
                if earlier := next(same, None):  # kxen had prepared it.
                    left_open.remove(earlier)
                    part = part.model_copy(update={"id": earlier.intent.call_id})
                else:
                    part = part.model_copy(update={"id": new_id("call")})
                    events.append(_prepared(run.id, _intent(part), taken))
            parts.append(part)
        reply = reply.model_copy(update={"parts": parts})
        events.append(_as_received(reply))
        self.write(
            [recorded(reply, "tool_intent", derived("turn", run.id, f"intent {number}")), *events]
        )
        return reply

    def recall(self, call: ToolCallPart) -> CallResult | None:
        operations = self._stream.read().operations.values()
        self.current = next(it for it in operations if it.intent.call_id == call.id)
        return self.current.result

    def started(self, position: int, call: ToolCallPart) -> None:
        assert self.current is not None
        self.write([stepped(self.current, "started")])

    def finished(self, position: int, call: ToolCallPart) -> None:
        assert self.current is not None
        operation = self._stream.read().operations[self.current.id]
        is_in_doubt = call.status is CallStatus.UNKNOWN
        if operation.phase == "started" and is_in_doubt and call.name not in _WITHOUT_EFFECT:
            self.doubt = call.result.text
            raise Suspended
        outcome = Succeeded(
            value=OperationOutput(output=call.output, is_error=call.status.is_error)
        )
        known = Operated(
            operation_id=operation.id,
            event=OutcomeKnown(generation=operation.generation, outcome=outcome),
        )
        steps = [stepped(operation, "started"), known, stepped(operation, "settled")]
        phases = (
            "prepared",
            "started",
            "outcome_recorded",
        )  # One that was refused is only prepared.
        self.write(steps[phases.index(operation.phase) :] if operation.phase in phases else [])


def _intent(call: ToolCallPart) -> Intent:
    return Intent(
        call_id=call.id or "",
        capability_id=re.sub(r"[^A-Za-z0-9_-]", "_", call.name)[:128] or "unnamed",
        arguments_json=compact(call.args).decode(),
    )


def _prepared(run_id: str, intent: Intent, taken: set[str]) -> Operated:
    first = derived("op", run_id, intent.capability_id, intent.arguments_json)
    ids = (derived("op", first, str(it)) if it > 1 else first for it in count(1))
    taken.add(its_id := next(it for it in ids if it not in taken))
    step = Prepared(
        operation_id=its_id,
        generation=derived("gen", its_id, "1"),
        intent=intent,
        intent_hash=hash_of(intent),
    )
    return Operated(operation_id=its_id, event=step)


def _is_same(one: ToolCallPart, other: ToolCallPart) -> bool:
    return (one.name, one.args) == (other.name, other.args)


def _as_received(reply: Message) -> TurnRecorded:
    """Return a note of a reply's model and signed reasoning, for which a turn has no room."""
    bare = reply.model_copy(update={"parts": []})
    return noted(AS_RECEIVED, {calls_in(reply)[0].id or "": compact(bare).decode()})


def _received_in(run: BotRun) -> dict[str, str]:
    """Return those notes, each by the id of its reply's first call."""
    parts = (it for turn in run.turns.values() if turn.kind == "checkpoint" for it in turn.parts)
    notes = (it for it in parts if isinstance(it, Data) and it.schema_id == AS_RECEIVED)
    return {call_id: text for note in notes for call_id, text in note.fields.items()}


def _message(run: BotRun, turn: RunTurn, received: dict[str, str]) -> Message:
    parts: list[records.Part] = [TextPart(text=text)] if (text := in_words(turn.parts)) else []
    results = {it.call_id: it for it in turn.parts if isinstance(it, ToolResult)}
    operations = {it.intent.call_id: it for it in run.operations.values()}
    for it in turn.parts:
        if isinstance(it, ToolCall):
            call = not_run(RawCall(None, it.call_id, it.tool_name, it.arguments_json))
            if result := results.get(it.call_id):
                call = call.with_result(result_from_text(result.content, is_error=result.is_error))
            elif it.call_id in operations:
                call = as_part(operations[it.call_id])
            parts.append(call)
    message = Message(
        id=turn.record_id,
        session_id=BOTS_SCOPE,
        role="user" if turn.kind == "request" else "assistant",
        parts=parts,
        created_at=turn.created_at_ms,
    )
    if (calls := calls_in(message)) and (kept := received.get(calls[0].id or "")):
        with suppress(Invalid):
            bare = parse_record(Message, kept.encode())
            return message.model_copy(update={"model": bare.model, **(bare.model_extra or {})})
    return message
