"""This module runs a script by the `workflow` tool, by Resume, or by `kxenctl`."""

import json
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from pydantic import Field

from kxen_desktop.cancel import Cancelled, CancelToken
from kxen_desktop.disk.errors import KxenError
from kxen_desktop.engine.events import WorkflowChanged
from kxen_desktop.engine.services import Services
from kxen_desktop.engine.sessions.built_in import BuiltInResponder
from kxen_desktop.engine.sessions.run import SessionRun, starting_run
from kxen_desktop.engine.turn.equipment import OwnPart
from kxen_desktop.engine.turn.tool_round import not_run
from kxen_desktop.engine.workflows.execution import ScriptExecution
from kxen_desktop.language import tr
from kxen_desktop.providers.calls import RawCall
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.base.ids import new_id
from kxen_desktop.store.base.text import well_formed
from kxen_desktop.store.sessions.records import Message
from kxen_desktop.store.sessions.results import STOPPED_BY_USER, CallResult, CallStatus
from kxen_desktop.store.sessions.seen import FilesRead, FilesReadInSession
from kxen_desktop.store.workflows.spellings import is_same_script
from kxen_desktop.store.workflows.store import Progress
from kxen_desktop.tools.interface import Arguments, Step, Tool, ToolContext

_DESCRIPTION = """\
Fan work out to sub-agents with a script: the body of an async JavaScript function, which must \
return its result. Each agent costs money: use it for wide jobs, or when the user asks. It has \
only: await agent(prompt, {role, label}), up to 32, each with your tools but none of this \
conversation; await tool(name, args), up to 64; await parallel([() => …], {concurrency}), where a \
failure becomes {__failed, error}; phase(name); log(text). Leave out the script to resume the \
latest: finished calls are replayed free. A changed script, or a prompt that depends on the time \
or on chance, pays again."""


class WorkflowArguments(Arguments):
    name: str = Field("", description="A few words for the user.")
    script: str = ""
    run_id: str = ""


class Workflows:
    def __init__(self, services: Services, responder: BuiltInResponder) -> None:
        self._responder = responder
        self._services, self._root = services, services.root
        self._store = self._root.workflows()
        self._live: dict[str, Progress] = {}
        self.plugin = OwnPart(
            "", [Tool("workflow", _DESCRIPTION, WorkflowArguments, self._prepare)]
        )

    def shown(self, session_id: str) -> Progress | None:
        """Return the workflow that is running, or else the latest, as its journal has it."""
        if live := self._live.get(session_id):
            return live
        if (latest := self._store.latest(session_id)) is None:
            return None
        entries = {}
        with suppress(KxenError):
            entries = self._store.journal(session_id, latest.run_id).read()
        calls = []
        for call in latest.calls:
            if call.state == "running":
                if (entry := entries.get(call.key)) is None:
                    continue
                state = "unknown" if entry.result is None else "done"
                call = call.model_copy(update={"state": state})
            calls.append(call)
        state = "stopped" if latest.state == "running" else latest.state
        return latest.model_copy(update={"state": state, "calls": calls})

    def unfinished(self, session_id: str) -> list[str]:
        """Return the keys of the latest run's calls that only the user may have repeated."""
        if (latest := self._store.latest(session_id)) is None:
            return []
        return [it.key for it in self._store.journal(session_id, latest.run_id).unfinished()]

    def dismiss(self, session_id: str) -> None:
        self._store.save_latest(session_id, None)
        self._root.feed.publish(WorkflowChanged(session_id))

    def resume(self, session_id: str, again: list[str], cancel: CancelToken) -> SessionRun:
        with starting_run(self._root, session_id, needs_tools=True) as lock:
            if (latest := self._store.latest(session_id)) is None:
                raise Invalid(tr("There is no workflow to resume."))
            self._store.settle(self._store.journal(session_id, latest.run_id), again, "again")
            arguments = json.dumps({"name": latest.name, "run_id": latest.run_id})
            call = not_run(RawCall(0, new_id("call"), "workflow", arguments))
            return SessionRun(partial(self._responder.answer, session_id, cancel, call), lock)

    def run_alone(
        self, session_id: str, progress: Progress, cancel: CancelToken
    ) -> tuple[str, str]:
        """Run a script alone, and return its result and summary.

        Only its approvals enter the conversation.
        """
        root = self._root
        with starting_run(self._root, session_id, needs_tools=True) as lock:
            seen = FilesReadInSession(root.storage, root.sessions, session_id)
            execution = self._execution(session_id, progress, seen, root.sessions.append)
            result = self._execute(session_id, execution, cancel)
        lock.release()
        return result, _summary(execution.progress)

    def _prepare(self, given: WorkflowArguments, context: ToolContext) -> Step:
        session_id, script, name = context.session_id, well_formed(given.script), given.name
        latest, run_id = self._store.latest(session_id), well_formed(given.run_id)
        if not script.strip():
            if latest is None or run_id not in ("", latest.run_id):
                raise Invalid("Give a script, or nothing to resume the latest workflow.")
            script, name, run_id = latest.script, latest.name, latest.run_id
        elif latest and latest.state != "done" and is_same_script(latest.script, script):
            run_id = run_id or latest.run_id  # After a crash, the model has never seen its id.
        run_id = run_id or new_id("wf")
        progress = Progress(run_id=run_id, name=well_formed(name)[:200], script=script)
        execution = self._execution(session_id, progress, context.seen, context.keep_approval)

        def run() -> CallResult:
            try:
                text, status = self._execute(session_id, execution, context.cancel), CallStatus.OK
            except (KxenError, Cancelled) as error:
                text, status = str(error) or f"{STOPPED_BY_USER}.", CallStatus.FAILED
            ended = execution.progress
            agents = tuple((it.agent_id, it.title) for it in ended.calls if it.agent_id)
            return CallResult(f"{text}\n\n{_summary(ended)}", status, agents=agents)

        return Step(run)

    def _execution(
        self,
        session_id: str,
        progress: Progress,
        seen: FilesRead,
        keep_approval: Callable[[Message], object],
    ) -> ScriptExecution:
        session, show = self._root.sessions.meta(session_id), partial(self._show, session_id)
        return ScriptExecution(self._services, session, progress, show, seen, keep_approval)

    def _execute(self, session_id: str, execution: ScriptExecution, cancel: CancelToken) -> str:
        try:
            return execution.run(cancel)
        finally:
            self._live.pop(session_id, None)
            self._root.feed.publish(WorkflowChanged(session_id))

    def _show(self, session_id: str, progress: Progress) -> None:
        self._live[session_id] = progress
        self._root.feed.publish(WorkflowChanged(session_id))


def _summary(progress: Progress) -> str:
    lines = [f"Workflow {progress.run_id}: {progress.state}"]
    for phase in dict.fromkeys(["", *progress.phases, *(it.phase for it in progress.calls)]):
        lines += [f"Phase: {phase}"] * bool(phase)
        lines += [
            f"- {it.kind} {it.title}: {it.state}" for it in progress.calls if it.phase == phase
        ]
    return "\n".join([*lines, *(f"Log: {it}" for it in progress.log[-20:])])
