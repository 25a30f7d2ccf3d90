"""Running the tool calls of one reply. Each is journalled before it runs, and gets one result."""

from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, Protocol

from kxen_desktop.cancel import Cancelled, CancelToken
from kxen_desktop.disk.errors import KxenError, describe
from kxen_desktop.engine.events import CallOutput, CallsChanged
from kxen_desktop.engine.turn.approvals import Approvals, Decision
from kxen_desktop.language import tr
from kxen_desktop.providers.calls import RawCall, unwrapped
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.base.feed import Feed
from kxen_desktop.store.base.ids import new_id, now_ms
from kxen_desktop.store.base.json_read import parse_value
from kxen_desktop.store.base.records import normalise
from kxen_desktop.store.base.text import well_formed
from kxen_desktop.store.root import DataRoot
from kxen_desktop.store.sessions.calls import NOT_RUN
from kxen_desktop.store.sessions.records import (
    ApprovalPart,
    Message,
    Part,
    SessionMeta,
    ToolCallPart,
    new_message,
)
from kxen_desktop.store.sessions.seen import FilesRead, FilesReadInSession
from kxen_desktop.tools.interface import Effect, Question, Step, Tool, ToolContext, bounded
from kxen_desktop.tools.processes import ShellCommands
from kxen_desktop.tools.toolbox import TOOLS, tools_for
from kxen_desktop.tools.workspace import Workspace

_SUMMARY_BYTES = 80
CUT_SHORT = "ERROR: the tool was cut short, perhaps half done."
# Of the tools that a turn makes for itself.
_MORE_SUMMARIES = {
    "ask_owner": ["question"],
    "bot_artifact": ["name"],
    "bot_memory": ["text", "action"],
    "bot_message": ["text"],
    "bot_task": ["title"],
    "draft": ["display_name", "objective"],
    "git_log": ["since"],
    "goal": ["evidence", "reason"],
    "knowledge": ["id"],
    "team": ["title", "name", "action"],
    "workflow": ["name", "run_id", "script"],
}


class CallJournal(Protocol):
    """Each method returns once its record is durable. A call is known by its place in the round.

    One that was started and never finished is UNKNOWN, and is never run again.
    """

    def prepared(self, round_: Message) -> None: ...

    def approving(self, approval: Message) -> None: ...

    def started(self, position: int, call: ToolCallPart) -> None: ...

    def finished(self, position: int, call: ToolCallPart) -> None: ...

    def settled(self) -> None: ...


class NoJournal:
    """For work that is journalled as a whole, by whoever started it."""

    def __init__(self) -> None:
        self.message_id = new_id("msg")

    def add(self, *, text: str = "", reasoning: str = "") -> None: ...

    def prepared(self, round_: Message) -> None: ...

    def approving(self, approval: Message) -> None: ...

    def started(self, position: int, call: ToolCallPart) -> None: ...

    def finished(self, position: int, call: ToolCallPart) -> None: ...

    def keep(self, reply: Message) -> None: ...

    def settled(self) -> None: ...


@dataclass(frozen=True)
class Aside:
    """How work beside a session's own turn differs from it."""

    asker: str
    keep_approval: Callable[[Message], object]
    feed: Feed = field(default_factory=Feed)
    seen: FilesRead = field(default_factory=FilesRead)
    tools: Callable[[], Sequence[Tool[Any]]] | None = None  # If not those of the session's mode.


class _Halt(Exception):
    """What must be recorded could not be, so the round goes no further."""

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
    return ToolCallPart(
        name=name, input=shown, output=NOT_RUN, args=arguments, id=well_formed(raw.id) or None
    )


class ToolRound:
    only: Collection[str] | None = None  # The names of the tools that may be used, if not all.
    replay: Callable[[ToolCallPart], str | None] | None = None  # The result of one that has run.

    def __init__(
        self,
        root: DataRoot,
        approvals: Approvals,
        commands: ShellCommands,
        session: SessionMeta,
        journal: CallJournal,
        cancel: CancelToken,
        more_tools: Sequence[Tool[Any]] = (),
        aside: Aside | None = None,
    ) -> None:
        self._aside = aside = aside or Aside(
            "",
            self._log_approval,
            root.feed,
            FilesReadInSession(root.storage, root.sessions, session.id),
        )
        self._more_tools = more_tools
        self._root = root
        self._approvals = approvals
        self._session = session
        self._journal = journal
        self._cancel = cancel
        self._round_id = ""
        self._parts: list[Part] = []
        redact = root.settings.credentials.redact
        self._context = ToolContext(
            root,
            session.id,
            Workspace(root, session.directory),
            commands,
            cancel,
            self._require,
            lambda text: aside.feed.publish(CallOutput(session.id, redact(text))),
            aside.seen,
            aside.keep_approval,
        )

    def run(self, planned: Message) -> tuple[Message, Exception | None]:
        """The round with its results, and why the turn cannot go on, if it cannot."""
        self._round_id, self._parts = planned.id, list(planned.parts)
        halt: Exception | None = None
        try:
            self._record(lambda: self._journal.prepared(planned))
            for position, part in enumerate(planned.parts):
                if isinstance(part, ToolCallPart):
                    self._cancel.check()
                    self._run_call(position, part)
        except Cancelled as stop:
            halt = stop
        except _Halt as failure:
            halt = failure.cause
        return planned.model_copy(update={"parts": self._parts}), halt

    def _run_call(self, position: int, call: ToolCallPart) -> None:
        self._show(position)
        if self.replay and (earlier := self.replay(call)) is not None:
            self._finish(position, call, earlier)
            return
        try:
            step = self._prepare(call)
            if step.question:
                self._require(step.question)
            self._cancel.check()
        except (KxenError, OSError) as error:
            self._finish(position, call, _as_error(error))
            return
        call = call.model_copy(update={"started_at": now_ms()})
        self._record(lambda: self._journal.started(position, call))
        self._parts[position] = call
        self._show(position)
        output = CUT_SHORT
        try:
            output = step.run()
        except (KxenError, OSError) as error:
            output = _as_error(error)
        finally:
            self._finish(position, call.model_copy(update={"finished_at": now_ms()}), output)

    def _prepare(self, call: ToolCallPart) -> Step:
        offered = self._aside.tools() if self._aside.tools else self._tools_of_mode()
        tool: Tool[Any] | None = next((it for it in offered if it.name == call.name), None)
        if self.only is not None and call.name not in self.only:
            raise Invalid("There is no such tool.")
        if tool is None:
            known = any(it.name == call.name for it in (*TOOLS, *self._more_tools))
            raise Invalid(
                "The user's mode does not allow this tool." if known else "There is no such tool."
            )
        if not isinstance(call.args, dict):
            raise Invalid("The arguments are not a whole JSON object, so it was not run.")
        return tool.prepare(tool.parse(call.args), self._context)

    def _tools_of_mode(self) -> list[Tool[Any]]:
        return tools_for(self._root.options.in_force(self._session.id).mode, self._more_tools)

    def _log_approval(self, approval: Message) -> None:
        with self._root.sessions.alive(self._session.id):  # A workflow's calls ask side by side.
            self._journal.approving(approval)
            self._root.sessions.append(approval)

    def _require(self, question: Question) -> None:
        question = replace(question, asker=self._aside.asker)
        decision = self._approvals.decide(self._session, question, self._cancel)
        if decision is None:
            return
        part = ApprovalPart(
            command=question.subject, reason=_reason(question, decision), decision=decision.verdict
        )
        approval = new_message(self._session.id, "assistant", [part])
        self._record(lambda: self._aside.keep_approval(approval))
        self._cancel.check()
        if decision.verdict == "timeout":
            raise _Halt(Invalid(tr("An approval was not answered in time. Retry to carry on.")))
        if not decision.allows:
            raise Invalid(f"The user denied this. {decision.note or 'Do not try it another way.'}")

    def _finish(self, position: int, call: ToolCallPart, output: str) -> None:
        output = well_formed(bounded(self._root.settings.credentials.redact(output)))
        self._parts[position] = call = call.model_copy(update={"output": output})
        self._record(lambda: self._journal.finished(position, call))
        self._show(position + 1)

    def _record(self, write: Callable[[], object]) -> None:
        try:
            write()
        except KxenError as error:
            raise _Halt(error) from error

    def _show(self, position: int) -> None:
        calls = tuple(it for it in self._parts[: position + 1] if isinstance(it, ToolCallPart))
        self._aside.feed.publish(CallsChanged(self._session.id, self._round_id, calls))


def _as_error(error: Exception) -> str:
    return f"ERROR: {describe(error) if isinstance(error, OSError) else error}"


def _reason(question: Question, decision: Decision) -> str:
    if decision.verdict == "rule_allow":
        return f"rule: {decision.prefix}"
    return well_formed(decision.note) or ("" if question.effect is Effect.EDIT else question.where)
