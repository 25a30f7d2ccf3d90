"""This module runs the tool calls of one reply.

Each is journalled before it runs, and gets one result.

Calls are checked, approved and started in the reply's order. Neighbours that only read then run
side by side. Any other call waits for all before it, and holds up all after it.
"""

import threading
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import partial
from typing import Any, cast

from kxen_desktop.cancel import Cancelled, CancelToken
from kxen_desktop.disk.errors import KxenError, describe
from kxen_desktop.engine.events import CallOutput, CallsChanged
from kxen_desktop.engine.scope import Scope
from kxen_desktop.engine.services import Services
from kxen_desktop.engine.turn import hooks
from kxen_desktop.engine.turn.approvals import Decision
from kxen_desktop.engine.turn.journal import TurnJournal
from kxen_desktop.engine.turn.parts import ToolAccess
from kxen_desktop.language import tr
from kxen_desktop.providers.calls import RawCall, unwrapped
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.base.feed import Feed
from kxen_desktop.store.base.ids import now_ms
from kxen_desktop.store.base.json_read import parse_value
from kxen_desktop.store.base.records import normalise
from kxen_desktop.store.base.text import well_formed
from kxen_desktop.store.sessions.records import (
    ApprovalPart,
    Message,
    Part,
    ToolCallPart,
    new_message,
)
from kxen_desktop.store.sessions.results import NOT_RUN, CallResult, CallStatus
from kxen_desktop.tools.environment import without_secrets
from kxen_desktop.tools.interface import (
    MOST_OUTPUT,
    Denied,
    Effect,
    Question,
    Step,
    ToolContext,
    bounded,
)
from kxen_desktop.tools.toolbox import TOOLS
from kxen_desktop.tools.workspace import Workspace

_SUMMARY_BYTES = 80
_CUT_SHORT = CallResult("the tool was cut short, perhaps half done.", CallStatus.UNKNOWN)
# Of the tools that a turn makes for itself.
_MORE_SUMMARIES = {
    "agent": ["name", "prompt"],
    "ask_owner": ["question"],
    "ask_user": ["question"],
    "bot_artifact": ["name"],
    "bot_memory": ["text", "action"],
    "bot_message": ["text"],
    "bot_task": ["title"],
    "draft": ["display_name", "objective"],
    "git_log": ["since"],
    "goal": ["evidence", "reason"],
    "knowledge": ["id"],
    "team": ["title", "name", "action"],
    "websearch": ["query"],
    "workflow": ["name", "run_id", "script"],
}


class _Halt(Exception):
    """This error means that something could not be recorded, so the round goes no further."""

    def __init__(self, cause: KxenError) -> None:
        self.cause = cause


def not_run(raw: RawCall) -> ToolCallPart:
    name, text = well_formed(raw.name), well_formed(unwrapped(raw.arguments))
    arguments: Any = text
    with suppress(Invalid, ValueError):
        arguments = normalise(parse_value(text.encode()) if text.strip() else {}, depth=6)
    fields = [it.summary_field for it in TOOLS if it.name == name] + _MORE_SUMMARIES.get(name, [])
    given = [arguments.get(it) for it in fields] if isinstance(arguments, dict) else []
    summary = next((it for it in given if it), next(iter(given), None))
    line = (summary if isinstance(summary, str) else text).strip().partition("\n")[0].encode()
    shown = line[:_SUMMARY_BYTES].decode(errors="ignore") + "…" * (len(line) > _SUMMARY_BYTES)
    call = ToolCallPart(
        name=name, input=shown, output="", args=arguments, id=well_formed(raw.id) or None
    )
    return call.with_result(NOT_RUN)


class ToolRound:
    def __init__(
        self,
        services: Services,
        scope: Scope,
        access: ToolAccess,
        journal: TurnJournal,
        feed: Feed,
        cancel: CancelToken,
        most_output: int = MOST_OUTPUT,
    ) -> None:
        self._scope, self._access, self._journal = scope, access, journal
        self._feed, self._cancel = feed, cancel
        self._round_id = ""
        self._parts: list[Part] = []
        self._last_shown = 0
        self._running: list[Future[None]] = []
        self._guard = threading.RLock()  # A journal takes one write at a time.
        self._hook_guard = threading.Lock()  # The user's hooks were not written to overlap.
        self._redact = partial(without_secrets, services.root)
        self._context = ToolContext(
            services.root,
            scope.id,
            Workspace(services.root, scope.directory),
            services.commands,
            cancel,
            self._require,
            lambda text: feed.publish(CallOutput(scope.id, self._redact(text))),
            access.files_read,
            access.keep_approval,
            most_output,
            language_servers=services.language_servers,
        )

    def run(self, planned: Message) -> tuple[Message, Exception | None]:
        """Return the round with its results, and why the turn cannot go on, if it cannot."""
        self._round_id, self._parts = planned.id, list(planned.parts)
        halt: Exception | None = None
        try:
            self._record(lambda: self._journal.prepared(planned))
            self._run_calls(planned.parts)
        except Cancelled as stop:
            halt = stop
        except _Halt as failure:
            halt = failure.cause
        return planned.model_copy(update={"parts": self._parts}), halt

    def _run_calls(self, parts: list[Part]) -> None:
        """Run the calls.

        However the round ends, each call that was started has its result by then.
        """
        most = self._access.most_at_once
        overlaps = [most > 1 and self._may_overlap(it) for it in parts] + [False]
        try:
            with ThreadPoolExecutor(most, "tool") as pool:
                for position, call in enumerate(parts):
                    if not isinstance(call, ToolCallPart):
                        continue
                    self._wait_until_fewer_than(most if overlaps[position] else 1)
                    self._cancel.check()
                    if (step := self._approved(position, call)) is None:
                        continue
                    self._start(position, call, step)
                    if overlaps[position] and overlaps[position + 1] and not step.runs_alone:
                        self._running.append(pool.submit(self._run_step, position, step))
                    else:
                        self._run_step(position, step)
        finally:
            self._raise_what_failed()

    def _may_overlap(self, part: Part) -> bool:
        with suppress(KxenError, OSError):  # It is refused when its turn comes.
            if isinstance(part, ToolCallPart):
                return self._access.toolbox.find(part.name).may_overlap
        return False

    def _wait_until_fewer_than(self, count: int) -> None:
        while len(unfinished := [it for it in self._running if not it.done()]) >= count:
            wait(unfinished, return_when=FIRST_COMPLETED)
        self._raise_what_failed()

    def _raise_what_failed(self) -> None:
        """Raise what failed.

        One call's Stop must not hide that another's result could not be recorded.
        """
        errors = [error for it in self._running if it.done() and (error := it.exception())]
        if errors:
            raise min(errors, key=lambda it: isinstance(it, Cancelled))

    def _approved(self, position: int, call: ToolCallPart) -> Step | None:
        """Return the step to run, or None for a call that has its result without running."""
        self._show(position)
        if earlier := self._access.recall(call):
            self._finish(position, call, earlier)
            return None
        try:
            step = self._prepare(call)
            if step.runs_alone:
                self._wait_until_fewer_than(1)
            with self._hook_guard:
                hooks.before_call(self._context, call)
            if step.question:
                self._require(step.question)
            self._cancel.check()
        except (KxenError, OSError) as error:
            self._finish(position, call, _as_result(error))
            return None
        return step

    def _start(self, position: int, call: ToolCallPart, step: Step) -> None:
        call = call.model_copy(update={"started_at": now_ms()})
        if step.sub_agent_id:
            call = call.with_result(NOT_RUN, sub_agent_id=step.sub_agent_id)
        self._record(lambda: self._journal.started(position, call))
        self._parts[position] = call
        self._show(position)

    def _run_step(self, position: int, step: Step) -> None:
        call, result = cast(ToolCallPart, self._parts[position]), _CUT_SHORT
        try:
            with ExitStack() as watched:
                if call.name.startswith("mcp__"):  # A server may write any file.
                    watched.callback(self._context.root.authors.begin_command(self._scope.id))
                result = CallResult(given) if isinstance(given := step.run(), str) else given
        except (KxenError, OSError) as error:
            result = _as_result(error)
        finally:
            self._finish(position, call.model_copy(update={"finished_at": now_ms()}), result)
        with self._hook_guard:
            hooks.after_call(self._context, cast(ToolCallPart, self._parts[position]))

    def _prepare(self, call: ToolCallPart) -> Step:
        tool = self._access.toolbox.find(call.name)
        if not isinstance(call.args, dict):
            raise Invalid("The arguments are not a whole JSON object, so it was not run.")
        return tool.prepare(tool.parse(call.args), self._context)

    def _require(self, question: Question) -> None:
        if (decision := self._access.decide(question)) is None:
            return
        part = ApprovalPart(
            command=question.subject, reason=_reason(question, decision), decision=decision.verdict
        )
        approval = new_message(self._scope.id, "assistant", [part])
        self._record(lambda: self._access.keep_approval(approval))
        self._cancel.check()
        if decision.verdict == "timeout":
            raise _Halt(Invalid(tr("An approval was not answered in time. Retry to carry on.")))
        if not decision.allows:
            raise Denied(f"The user denied this. {decision.note or 'Do not try it another way.'}")

    def _finish(self, position: int, call: ToolCallPart, result: CallResult) -> None:
        call = call.with_result(replace(result, text=self._shown(result)))
        with self._guard:
            self._parts[position] = call
            self._record(lambda: self._journal.finished(position, call))
            self._show(position + 1)

    def _shown(self, result: CallResult) -> str:
        text, context = well_formed(self._redact(result.text)), self._context
        if len(text) <= context.most_output:
            return text
        where = context.commands.long_outputs.keep_text(context.session_id, text)
        return f"{bounded(text, context.most_output - 200)}\n{where}"

    def _record(self, write: Callable[[], object]) -> None:
        try:
            with self._guard:
                write()
        except KxenError as error:
            raise _Halt(error) from error

    def _show(self, position: int) -> None:
        with self._guard:
            self._last_shown = max(self._last_shown, position)
            parts = self._parts[: self._last_shown + 1]
            calls = tuple(it for it in parts if isinstance(it, ToolCallPart))
            self._feed.publish(CallsChanged(self._scope.id, self._round_id, calls))


def _as_result(error: Exception) -> CallResult:
    status = CallStatus.DENIED if isinstance(error, Denied) else CallStatus.FAILED
    return CallResult(describe(error) if isinstance(error, OSError) else str(error), status)


def _reason(question: Question, decision: Decision) -> str:
    if decision.verdict == "rule_allow":
        return f"rule: {decision.prefix}"
    return well_formed(decision.note) or ("" if question.effect is Effect.EDIT else question.where)
