"""The one loop, with a run's stream as its journal and its revision as its permissions."""

import math
import threading
import time
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from kxen_desktop.cancel import CancelToken
from kxen_desktop.disk.errors import KxenError
from kxen_desktop.engine.bots import briefing
from kxen_desktop.engine.bots.conversations import Conversations
from kxen_desktop.engine.bots.grants import GIT_LOG, GrantedWorkspace
from kxen_desktop.engine.bots.journal import (
    StreamJournal,
    Suspended,
    as_part,
    history_of,
    noted,
    open_round,
    recorded,
    untold,
)
from kxen_desktop.engine.bots.tools import OwnTools
from kxen_desktop.engine.events import BotSaid
from kxen_desktop.engine.services import Services
from kxen_desktop.engine.turn.approvals import Approvals
from kxen_desktop.engine.turn.prompt import Guidance, server_passages
from kxen_desktop.engine.turn.side_run import SideRun
from kxen_desktop.engine.turn.tool_round import Aside, ToolRound
from kxen_desktop.language import tr
from kxen_desktop.providers.request import Request
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.base.feed import Feed
from kxen_desktop.store.base.json_write import pretty
from kxen_desktop.store.base.records import ModelRef
from kxen_desktop.store.base.text import well_formed
from kxen_desktop.store.bots.definition import CAPABILITIES, FILE_TOOLS
from kxen_desktop.store.bots.run import (
    SEEN,
    SPENT,
    ApprovalAsked,
    ApprovalRequest,
    BotRun,
    BotRunUsage,
    Completed,
    Failed,
)
from kxen_desktop.store.bots.values import Tagged, derived, in_words
from kxen_desktop.store.sessions.endings import Ending, Outcome, text_of
from kxen_desktop.store.sessions.records import (
    Message,
    SessionMeta,
    TextPart,
    ToolCallPart,
    new_message,
)
from kxen_desktop.store.sessions.seen import FilesRead
from kxen_desktop.store.usage.records import BOTS_SCOPE, saturating_sum
from kxen_desktop.tools.interface import Effect, Question, Step, Tool, ToolContext, bounded
from kxen_desktop.tools.reading import digest_of
from kxen_desktop.tools.toolbox import tools_for

_CONTROLLED = (Effect.EDIT, Effect.SERVER_CALL)
_MOST_CALLS_A_ROUND = 100  # A batch holds 256 events.
_MOST_TURNS = 1000


class OverLimit(Invalid):
    pass


class _AskedAlready(Approvals):
    def decide(self, session: SessionMeta, question: Question, cancel: CancelToken) -> None:
        """The revision has decided, in `BotTurn._prepare`."""


def bot_session(folder: str) -> SessionMeta:
    """What the loop takes for a session. It is never stored."""
    return SessionMeta(id=BOTS_SCOPE, title="", directory=folder, created_at=0, updated_at=0)


def announcing(root_feed: Feed, its_id: str) -> Feed:
    (feed := Feed()).subscribe(lambda it: root_feed.publish(BotSaid(its_id, it)))
    return feed


class BotTurn(SideRun):
    """From wherever the run stands, to its end or its next question."""

    def __init__(
        self, services: Services, talks: Conversations, run: BotRun, cancel: CancelToken
    ) -> None:
        root, self._spec = services.root, run.spec
        self._bots = store = root.bots()
        self._stream = store.runs[run.id]
        self.journal = StreamJournal(self._stream)
        self._definition = store.bots.get(run.spec.bot_id).definitions[run.spec.revision_hash]
        self._permission = permission = run.spec.permission
        self._grant = next(iter(permission.resources.workspaces), None)
        self._folder = store.folder_of(self._grant.workspace_id) if self._grant else None
        session = bot_session(self._folder or str(root.layout.root))
        aside = Aside("", bool, announcing(root.feed, run.id), FilesRead(run.notes.get(SEEN)))
        models = services.models.with_fallbacks(run.spec.mrm_role, session)
        services = replace(services, approvals=_AskedAlready(root))
        super().__init__(services, session, cancel, models, "", history_of(run), aside)
        self._own = OwnTools(store, talks, self.journal, run.spec, self._definition)
        self._before, self._began = run, time.monotonic()
        self._turns = sum(it.role == "assistant" for it in self.history)
        self._tools: list[Tool[Any]] = []
        self._code = "model_error"
        self._was_counted = run.notes.get(SPENT, {}).get("uncounted") != "1"  # The last whole call.

    def _converse(self) -> Ending:
        limit = self._permission.budget.max_wall_clock_ms
        left = (limit - self._usage().wall_clock_ms) / 1000 if limit else threading.TIMEOUT_MAX
        timer = threading.Timer(min(left, threading.TIMEOUT_MAX), self._cancel.cancel)
        timer.start()
        try:
            if self._grant and not self._folder:
                raise Invalid(tr("Its folder is not known here. Edit the bot, and choose it."))
            self._open()
            return super()._converse()
        except OverLimit:
            self._code = "budget_exceeded"
            raise
        finally:
            timer.cancel()

    def _open(self) -> None:
        if not self.history or self.history[0].role != "user":
            text = briefing.opening(self._bots, self._spec, self._definition)
            request = new_message(BOTS_SCOPE, "user", [TextPart(text=text)])
            if not self.history:
                record_id = derived("turn", self._spec.run_id, "context")
                self.journal.write([recorded(request, "request", record_id)])
            self.history.insert(0, request)
        if done := [as_part(it) for it in untold(self._before) if it.phase == "settled"]:
            round_ = new_message(BOTS_SCOPE, "assistant", [*done])
            self.journal.write([recorded(round_, "response", round_.id)])
            self.history.append(round_)
            self._turns += 1
        ours = {derived("input", it) for it in self._before.operations}
        for request_id, answer in self._before.answers.items():
            if request_id not in ours:  # To a question that was asked in kxen.
                self.history.append(
                    new_message(BOTS_SCOPE, "user", [TextPart(text=in_words(answer))])
                )

    def _round_ids(self) -> list[str]:
        return [derived("turn", self._spec.run_id, str(it)) for it in range(_MOST_TURNS)]

    def _loop(
        self, session: SessionMeta, models: list[ModelRef], round_ids: list[str]
    ) -> Ending | None:
        if unfinished := open_round(self._before):
            self._gather_tools()
            self._turns, self._reply.journal = self._turns + 1, self.journal
            super()._run_tools(session, unfinished)
        return super()._loop(session, models, round_ids)

    def _before_request(self, session: SessionMeta) -> None:
        budget, usage = self._permission.budget, self._usage()
        self._cancel.check()
        if budget.max_turns is not None and self._turns >= budget.max_turns:
            raise OverLimit(tr("It reached its limit of {most} turns.", most=budget.max_turns))
        if budget.max_tokens is not None:
            if usage.input_tokens + usage.output_tokens >= budget.max_tokens:
                raise OverLimit(
                    tr("It reached its limit of {most} tokens.", most=budget.max_tokens)
                )
            if not self._was_counted:
                raise OverLimit(
                    tr("A call gave no count, so what is left of its tokens is UNKNOWN.")
                )

    def _ask(self, session: SessionMeta, model: ModelRef) -> None:
        unreported = self.spending.unreported
        super()._ask(session, model)
        self._turns += 1
        self._was_counted = self.spending.unreported == unreported

    def _begin_journal(self, model: ModelRef) -> StreamJournal:
        self.journal.write([self._spent(in_flight=1)])  # A crash leaves this call UNKNOWN.
        return self.journal

    def _request(self, session: SessionMeta, model: ModelRef) -> Request:
        self._gather_tools()
        standing = briefing.system_passages(self._bots, self._spec, self._definition, self._folder)
        tools = self._tools if self._services.models.takes_tools(model) else []
        if tools and (connectors := self._permission.resources.connectors):
            standing += server_passages(
                self._services.mcp.instructions(session.directory, connectors)
            )
        return self._request_with(Guidance(standing), model, tools)

    def _gather_tools(self) -> None:
        permission, mcp = self._permission, self._services.mcp
        names = [it for it in permission.capabilities if self._folder or it not in FILE_TOOLS]
        tools = [it for it in tools_for(None) if it.name in names and it.name in CAPABILITIES]
        tools += [GIT_LOG] * ("read" in names) + self._own.granted()
        if connectors := permission.resources.connectors:
            mcp.prepare(self._session, self._cancel, connectors)
            tools += mcp.tools(self._session.directory, connectors)
        if permission.approval == "deny_controlled_effects":
            tools = [it for it in tools if it.effect not in _CONTROLLED]
        self._tools = [replace(it, prepare=partial(self._prepare, it)) for it in tools]

    def _offered(self) -> Sequence[Tool[Any]]:
        return self._tools

    def _prepare(self, tool: Tool[Any], arguments: Any, context: ToolContext) -> Step:
        if self._folder and self._grant:
            to_write = tool.effect is Effect.EDIT
            granted = GrantedWorkspace(
                self._root, self._folder, self._grant.paths, to_write=to_write
            )
            context = replace(context, workspace=granted)
        step, operation = tool.prepare(arguments, context), self.journal.current
        asks = tool.effect in _CONTROLLED or self._permission.approval == "always_manual"
        assert operation is not None
        if asks and tool.name != "ask_owner" and operation.id not in self._stream.read().approved:
            question = step.question or Question(tool.effect, tool.name, "")
            detail = question.diff or pretty(arguments.model_dump(exclude_defaults=True)).decode()
            request = ApprovalRequest(
                approval_id=derived("approval", operation.id),
                operation_id=operation.id,
                summary=well_formed(f"{question.subject}\n{bounded(detail, 200_000)}"),
            )
            # What it had seen is kept, so that only the change that was shown can be made.
            if tool.effect is Effect.EDIT:
                self._remember_target(question, context)
            seen = noted(SEEN, dict(self._seen.digests))
            self.journal.write([seen, ApprovalAsked(request=request)])
            raise Suspended
        return Step(step.run)

    def _remember_target(self, question: Question, context: ToolContext) -> None:
        name = question.subject.partition(" ")[2]
        if data := self._root.storage.load(context.workspace.folder / name, bytes):
            self._seen.note(name, digest_of(data))

    def _tool_round(self, session: SessionMeta) -> ToolRound:
        tools = super()._tool_round(session)
        tools.replay = self.journal.replay
        return tools

    def _run_tools(self, session: SessionMeta, planned: Message) -> None:
        calls = sum(isinstance(it, ToolCallPart) for it in planned.parts)
        most = self._permission.budget.max_tool_calls
        if calls > _MOST_CALLS_A_ROUND or (most and self._usage().tool_calls + calls > most):
            limit = most or _MOST_CALLS_A_ROUND
            raise OverLimit(tr("It would go over its limit of {most} tool calls.", most=limit))
        super()._run_tools(session, self.journal.plan(planned, self._turns, self._spent()))

    def _save(self, message: Message) -> None:
        """A round that is not over stays open, and resuming goes by the journal."""
        calls = {it.id for it in message.parts if isinstance(it, ToolCallPart)}
        run = self._stream.read()
        if not any(it.is_open and it.intent.call_id in calls for it in run.operations.values()):
            self.journal.write([self._response(message), noted(SEEN, dict(self._seen.digests))])
            super()._save(message)

    def _close(self, ending: Ending) -> Message:
        closing = self._reply.as_message(ending)
        self.journal.write(partial(self._ending, ending, closing))
        return closing

    def _ending(self, ending: Ending, closing: Message, run: BotRun) -> list[Tagged]:
        """A run that waits, is in doubt or was stopped stays open."""
        if not run.is_open:
            return []
        usage, limit = self._usage(), self._permission.budget.max_wall_clock_ms
        is_late = ending.outcome is Outcome.INTERRUPTED and usage.wall_clock_ms >= (limit or 2**64)
        is_stopped = ending.outcome is Outcome.INTERRUPTED and not is_late
        if is_stopped or run.status != "running" or run.in_phase("started"):
            return [self._spent()]
        events = [self._spent(), *run.winding_up()]
        events += [self._response(closing, "final")] * bool(text_of(closing))
        if ending.outcome is Outcome.COMPLETE:
            try:
                contract = self._definition.output_contract
                result = briefing.by_contract(contract, text_of(closing), "bot_contract_output")
                return [*events, Completed(result=result, usage=usage)]
            except KxenError as error:
                return [*events, Failed(code="output_contract", message=str(error), usage=usage)]
        cause = tr("It reached its time limit.") if is_late else ending.in_words
        code = "budget_exceeded" if is_late else self._code
        return [
            *events,
            Failed(code=code, message=cause or tr("The reply broke off."), usage=usage),
        ]

    def _response(self, reply: Message, *more: str) -> Tagged:
        return recorded(
            reply, "response", derived("turn", self._spec.run_id, str(self._turns), *more)
        )

    def _usage(self) -> BotRunUsage:
        before = self._before.usage
        return BotRunUsage(
            input_tokens=saturating_sum(before.input_tokens, self.spending.input_tokens),
            output_tokens=saturating_sum(before.output_tokens, self.spending.output_tokens),
            tool_calls=len(self._stream.read().operations),
            turns=self._turns,
            wall_clock_ms=before.wall_clock_ms + math.ceil((time.monotonic() - self._began) * 1000),
        )

    def _spent(self, in_flight: int = 0) -> Tagged:
        unknown = self._before.unknown_calls + self.spending.unreported + in_flight
        more = {"unknown_calls": unknown, "uncounted": int(not self._was_counted)}
        return noted(SPENT, {key: str(it) for key, it in (dict(self._usage()) | more).items()})
