"""This module makes `tools.json` the loop's journal, and reads it for a resumed run."""

from collections.abc import Callable
from itertools import count

from kxen_desktop.disk.errors import KxenError
from kxen_desktop.engine.turn.journal import NoJournal
from kxen_desktop.engine.turn.tool_round import not_run
from kxen_desktop.providers.calls import RawCall
from kxen_desktop.store.agent.records import AgentOperation, RunState
from kxen_desktop.store.agent.store import AgentStore
from kxen_desktop.store.base.ids import new_id, now_ms
from kxen_desktop.store.base.json_write import compact
from kxen_desktop.store.sessions.records import Message, Part, ToolCallPart
from kxen_desktop.store.sessions.results import CallResult, result_from_text

Tell = Callable[[dict[str, object]], None]

_CUT_OFF = "The process ended after the tool had started, and before its result was saved."


class OperationJournal(NoJournal):
    def __init__(self, store: AgentStore, run: RunState, tell: Tell) -> None:
        self.message_id = f"{run.runId}_final"
        self.failure: KxenError | None = None
        self._store, self._run, self._tell = store, run, tell
        self._resumed = self.operations  # Until the first round is over.
        self._replays: dict[str | None, CallResult | None] = {}
        self._untold: dict[int, ToolCallPart | None] = {}  # By position. None while it runs.

    @property
    def operations(self) -> list[AgentOperation]:
        return self._store.journal(self._run).operations

    def reconcile(self) -> list[str]:
        """Returns the UNKNOWN operations. With none, every result is in the conversation."""
        run, sessions = self._run, self._store.sessions
        its_own = [it for it in sessions.messages(run.sessionId) if it.id.startswith(run.runId)]
        stored = {it.id for each in its_own for it in each.parts if isinstance(it, ToolCallPart)}

        def reconciled(it: AgentOperation) -> AgentOperation:
            if it.phase == "started":
                return it.but(phase="outcome_unknown", unknownReason=_CUT_OFF)
            is_stored = it.phase == "outcome_known" and stored & {*it.callIds}
            return it.but(phase="settled") if is_stored else it

        if its_own:
            sessions.append(its_own[-1])  # Its writer may have been killed before syncing it.
        self._change(lambda all_: list(map(reconciled, all_)))
        if unknown := [it.operationId for it in self.operations if it.phase == "outcome_unknown"]:
            return unknown
        if parts := [_as_part(it) for it in self.operations if it.phase == "outcome_known"]:
            ids = (f"{run.runId}_recovered_tools" + f"_{it}" * (it > 1) for it in count(1))
            free = next(it for it in ids if not sessions.find(run.sessionId, it))
            sessions.append(
                Message(
                    id=free,
                    session_id=run.sessionId,
                    role="assistant",
                    parts=parts,
                    created_at=now_ms(),
                )
            )
            self.settled()
        self._resumed = self.operations
        return []

    def planned(self, round_: Message) -> Message:
        """Return the round with call ids that are unique in the run. Some servers' ids are not.

        A call that a resumed model repeats, id and all, gets its stored result.
        """
        taken = {call for it in self.operations for call in it.callIds}
        parts: list[Part] = []
        for part in round_.parts:
            if isinstance(part, ToolCallPart):
                again = [_result_of(it) for it in self._resumed if _is_same(it, part)]
                if not (part.id or "").strip() or part.id in taken:
                    part = part.model_copy(update={"id": new_id("call")})
                taken.add(part.id or "")
                self._replays[part.id] = next(iter(again), None)
            parts.append(part)
        self._resumed = []
        return round_.model_copy(update={"parts": parts})

    def recall(self, call: ToolCallPart) -> CallResult | None:
        return self._replays.get(call.id)

    def started(self, position: int, call: ToolCallPart) -> None:
        self._change(lambda all_: [*all_, _operation_for(call)])
        self._untold[position] = None
        self._announce(call)

    def finished(self, position: int, call: ToolCallPart) -> None:
        """Record a call's result. A call that was refused has not been started."""
        begun = [it for it in self.operations if call.id in it.callIds]
        done = (begun[0] if begun else _operation_for(call)).known(
            call.output, is_error=call.status.is_error
        )
        if begun:  # It keeps its place, so that a resumed run has the reply's order.
            self._change(lambda all_: [done if it in begun else it for it in all_])
        else:
            self._change(lambda all_: [*all_, done])
            self._announce(call)
        self._untold[position] = call
        self._tell_results()

    def settled(self) -> None:
        self._change(
            lambda all_: [
                it.but(phase="settled") if it.phase == "outcome_known" else it for it in all_
            ],
        )

    def add(self, *, text: str = "", reasoning: str = "") -> None:
        self._tell({"kind": "text" if text else "reasoning", "text": text or reasoning})

    def tell_of_retry(self) -> None:
        """Announce a retry, which voids the text since the last tool result."""
        self._tell({"kind": "phase", "name": "retry"})

    def _change(self, how: Callable[[list[AgentOperation]], list[AgentOperation]]) -> None:
        try:
            self._store.change_journal(self._run, how)
        except KxenError as error:
            self.failure = error
            raise

    def _tell_results(self) -> None:
        """Announce the results.

        The events have no ids, so only their order pairs a result with its call.
        """
        while self._untold and (call := self._untold[first := min(self._untold)]):
            del self._untold[first]
            about = {"name": call.name, "summary": call.input, "output": call.output}
            self._tell({"kind": "tool_result", **about})

    def _announce(self, call: ToolCallPart) -> None:
        about = {"name": call.name, "summary": call.input, "arguments": _arguments(call)}
        self._tell({"kind": "tool_call", **about})


def _arguments(call: ToolCallPart) -> str:
    return compact(call.args).decode()


def _operation_for(call: ToolCallPart) -> AgentOperation:
    return AgentOperation(
        operationId=new_id("op"),
        callIds=[call.id or ""],
        toolName=call.name.strip() or "unnamed",
        argumentsJson=_arguments(call),
        phase="started",
        startedAtMs=(now := now_ms()),
        updatedAtMs=now,
    )


def _as_part(operation: AgentOperation) -> Part:
    call = RawCall(None, operation.callIds[-1], operation.toolName, operation.argumentsJson)
    return not_run(call).with_result(_result_of(operation) or CallResult(""))


def _result_of(operation: AgentOperation) -> CallResult | None:
    if operation.output is None:
        return None
    return result_from_text(operation.output, is_error=operation.isError)


def _is_same(operation: AgentOperation, call: ToolCallPart) -> bool:
    stored = not_run(RawCall(None, "", operation.toolName, operation.argumentsJson))
    return call.id in operation.callIds and (stored.name, stored.args) == (call.name, call.args)
