"""This module starts and resumes an agent's sessions. Each step can safely be cut off."""

import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from kxen_desktop.cancel import CancelToken
from kxen_desktop.engine.agent.binding import capture, check_same
from kxen_desktop.engine.agent.drafting import draft
from kxen_desktop.engine.agent.journal import OperationJournal
from kxen_desktop.engine.agent.locking import BUILT_IN, available, lock_of
from kxen_desktop.engine.agent.turn import AgentLog, agent_turn
from kxen_desktop.engine.core import Engine
from kxen_desktop.engine.events import Compacting, TurnNote
from kxen_desktop.engine.models.metering import Spending
from kxen_desktop.engine.turn.loop import run_turn
from kxen_desktop.store.agent.definition import AgentDefinition, AgentOutput, Policy, hash_of
from kxen_desktop.store.agent.records import AgentSession, RunState, Status
from kxen_desktop.store.agent.root import AgentRoot
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.base.feed import Change
from kxen_desktop.store.base.ids import new_id, now_ms
from kxen_desktop.store.base.json_read import parse_value
from kxen_desktop.store.sessions.endings import Ending, Outcome, split_ending
from kxen_desktop.store.sessions.records import (
    UNTITLED,
    Message,
    Role,
    SessionMeta,
    TextPart,
)

Emit = Callable[[dict[str, object]], None]


class Runner:
    """A Runner serves one invocation of `kxen-agent`."""

    def __init__(self, root: AgentRoot, policy: Policy, emit: Emit, cancel: CancelToken) -> None:
        self._root, self._store, self._sessions = root, root.agent, root.sessions
        self._policy, self._emit, self._cancel = policy, emit, cancel
        self._engine = Engine(root)
        root.passed_variables = policy.passEnv
        root.make()
        root.recover()

    def start(self, task: str, definition: AgentDefinition | None, folder: Path) -> RunState:
        workspace, now = capture(self._root, folder), now_ms()
        meta = SessionMeta(
            id=new_id("ses"),
            title=UNTITLED,
            directory=workspace.root,
            created_at=now,
            updated_at=now,
        )
        if definition:  # A refusal should leave nothing behind.
            available(self._root, workspace.root, definition, self._policy)
        run_id = self._root.usage.run_id = new_id("run")
        with self._sessions.idle(meta.id), self._store.holding(meta.id, run_id):
            definition = definition or draft(
                self._engine.services, meta, task, self._policy, self._cancel
            )
            session = AgentSession(
                schemaVersion=1,
                sessionId=meta.id,
                agent=lock_of(self._root, workspace.root, definition, self._policy),
                workspace=workspace,
                createdAtMs=now,
                updatedAtMs=now,
            )
            # The run is queued before the session is listed, so that one always has its task.
            session, run = self._queue(session, run_id, task)
            self._sessions.publish(meta, ())
            self._emit({"type": "session_created", "session_id": meta.id})
            return self._execute(session, run)

    def resume(
        self, session_id: str, task: str | None, folder: Path, *, may_move: bool
    ) -> RunState:
        self._store.session(session_id)
        if self._sessions.index(session_id).unterminated:
            self._root.recovery.repair(session_id)
        with self._sessions.idle(session_id):
            session = self._bound(self._store.session(session_id), folder, may_move=may_move)
            last = self._store.run(session_id, session.runIds[-1]) if session.runIds else None
            if last and not last.has_ended and task not in (None, last.input):
                raise Invalid("Its last run is unfinished. Resume that first, with no task.")
            if (last is None or last.settled) and task is None:
                raise Invalid("NO_PENDING_WORK: Give the session a new task.")
            self._emit({"type": "session_resumed", "session_id": session_id})
            if last and last.has_ended and not last.settled:
                last = self._settle(session, last)
            if task and (last is None or last.has_ended):
                self._capabilities(session)
                session, last = self._queue(session, new_id("run"), task)
            assert last is not None
            if last.has_ended:
                return last
            self._root.usage.run_id = last.runId
            with self._store.holding(session_id, last.runId):
                return self._execute(session, last)

    def _bound(self, session: AgentSession, folder: Path, *, may_move: bool) -> AgentSession:
        found = capture(self._root, folder)
        check_same(session.workspace, found, may_move=may_move)
        if found.root != session.workspace.root:
            session = self._store.save_session(session, workspace=found)
        self._sessions.set_directory(session.sessionId, found.root)
        return session

    def _capabilities(self, session: AgentSession) -> list[str]:
        lock = session.agent
        if lock.policyHash != hash_of(self._policy):
            raise Invalid("Resume it with the policy and flags that it was started with.")
        offered = available(self._root, session.workspace.root, lock.definition, self._policy)
        return [it for it in lock.effectiveCapabilities if it in offered]

    def _queue(
        self, session: AgentSession, run_id: str, task: str
    ) -> tuple[AgentSession, RunState]:
        run = RunState(
            runId=run_id,
            sessionId=session.sessionId,
            agentDefinitionHash=session.agent.definitionHash,
            status="queued",
            input=task,
            inputMessageId=f"{run_id}_input",
            createdAtMs=(now := now_ms()),
            updatedAtMs=now,
        )
        self._store.save_run(run)
        return self._store.save_session(session, runIds=[*session.runIds, run_id]), run

    def _execute(self, session: AgentSession, run: RunState) -> RunState:
        names = {"session_id": run.sessionId, "run_id": run.runId}
        capabilities, spec = self._capabilities(session), session.agent.definition.spec
        for name in sorted(set(spec.capabilities.optional) - set(capabilities)):
            if name in BUILT_IN or name.startswith("mcp__"):  # Loading it has named any other.
                note = f"The optional capability {name} is not allowed or not set up."
                self._root.feed.publish(TurnNote(run.sessionId, note))
        if run.agentDefinitionHash != session.agent.definitionHash:
            raise Invalid("agentDefinitionHash does not fit the rest")

        def tell(event: dict[str, object]) -> None:
            self._emit({"type": "agent", **names, "event": event})

        def follow(change: Change) -> None:
            if change == Compacting(run.sessionId, active=False):
                tell(
                    {"kind": "compacted", "summary": self._sessions.history(run.sessionId).summary}
                )

        self._say(run, run.inputMessageId, "user", run.input)
        journal = OperationJournal(self._store, run, tell)
        if unknown := journal.reconcile():
            self._store.make_journal_whole(run)
            error = "A tool's outcome is UNKNOWN. Check it, then use `kxen-agent run resolve`."
            run = self._store.save_run(run, status="input_required", error=error)
            self._emit({"type": "run_input_required", **names, "operation_ids": unknown})
            return run
        self._emit({"type": "run_started", **names})
        services, root, cancel = self._engine.services, self._root, self._cancel
        log = AgentLog(services, root, run, spec.execution.maxTurns, journal, cancel)
        turn = agent_turn(self._engine, root, log, journal, spec, capabilities, cancel)
        seconds = min((spec.execution.maxWallClockMs or 2**62) / 1000, threading.TIMEOUT_MAX)
        clock = threading.Timer(seconds, self._cancel.cancel)
        clock.daemon = True
        clock.start()
        unsubscribe = self._root.feed.subscribe(follow)
        try:
            closing = run_turn(services, turn, cancel).closing
        finally:
            clock.cancel()
            unsubscribe()
            self._engine.close()
        self._store.make_journal_whole(run)
        parts, ending = split_ending(closing)
        text = "".join(it.text for it in parts if isinstance(it, TextPart)) * ending.answered
        status, cause = _verdict(ending, text, spec.output)
        run = self._store.save_run(
            log.run, status=status, finalText=text, error=cause, turns=log.turns
        )
        tell(_last_event(run, closing, turn.progress.spending))
        return self._settle(session, run, closing)

    def _settle(
        self, session: AgentSession, run: RunState, closing: Message | None = None
    ) -> RunState:
        if run.finalText:
            detail = {"model": run.model, "stats": closing.stats if closing else None}
            detail |= (closing and closing.model_extra) or {}
            self._say(run, f"{run.runId}_final", "assistant", run.finalText, **detail)
        run = self._store.save_run(run, settled=True)
        self._store.save_session(session)
        result = {
            name: getattr(run, name) for name in ("sessionId", "runId", "status", "finalText")
        }
        result |= {"error": run.error} if run.error else {}
        self._emit(
            {"type": "run_finished", "result": result | {"turns": run.turns, "model": run.model}}
        )
        return run

    def _say(self, run: RunState, message_id: str, role: Role, text: str, **more: object) -> None:
        """Append a message once. If it is there already, make sure that it lasts."""
        message = Message(
            id=message_id,
            session_id=run.sessionId,
            role=role,
            parts=[TextPart(text=text)],
            created_at=now_ms(),
        )
        stored = self._sessions.find(run.sessionId, message_id)
        self._sessions.append(stored or message.model_copy(update=more))


def _verdict(ending: Ending, text: str, output: AgentOutput) -> tuple[Status, str | None]:
    if ending.outcome is Outcome.INTERRUPTED:
        return "canceled", "It was interrupted, or reached its time limit."
    if ending.outcome is not Outcome.COMPLETE:
        return "failed", ending.error or "The reply broke off."
    if output.format == "text":
        return "completed", None
    with suppress(Invalid):
        found = parse_value(text.encode())
        if isinstance(found, dict) and found.keys() >= {*output.requiredFields}:
            return "completed", None
    keys = ", ".join(output.requiredFields)
    return "failed", f"The answer is not one JSON object with the keys {keys}."


def _last_event(run: RunState, closing: Message, spent: Spending) -> dict[str, object]:
    if run.status != "completed":
        is_stopped = run.status == "canceled"
        return {"kind": "aborted"} if is_stopped else {"kind": "error", "message": run.error}
    more = {"unmetered_calls": spent.unreported, "last_input_tokens": spent.last_input_tokens}
    return {
        "kind": "done",
        "turns": run.turns,
        "stats": closing.stats and dict(closing.stats) | more,
    }
