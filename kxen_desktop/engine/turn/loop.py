"""The one loop: project the stored facts into a request, stream, store the result."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any
from uuid import uuid4

from kxen_desktop.cancel import Cancelled, CancelToken
from kxen_desktop.disk.errors import KxenError
from kxen_desktop.disk.filesystem import HeldLock
from kxen_desktop.engine.events import ReplyStarted, TurnNote
from kxen_desktop.engine.goals.pursuit import Pursuit
from kxen_desktop.engine.models.metering import PaidCall
from kxen_desktop.engine.services import Services
from kxen_desktop.engine.turn.prompt import Guidance, passages, server_passages, system_passages
from kxen_desktop.engine.turn.reply import Reply, RunJournal
from kxen_desktop.engine.turn.request_context import context_for
from kxen_desktop.engine.turn.tool_round import Aside, ToolRound
from kxen_desktop.language import marked, tr
from kxen_desktop.providers.errors import ModelError, Problem
from kxen_desktop.providers.request import Request, ToolSpec
from kxen_desktop.store.base.ids import now_ms
from kxen_desktop.store.base.records import ModelRef
from kxen_desktop.store.sessions.detail import Passage
from kxen_desktop.store.sessions.endings import Ending, Outcome
from kxen_desktop.store.sessions.reader import History
from kxen_desktop.store.sessions.records import Message, SessionMeta, ToolCallPart
from kxen_desktop.store.settings.config import CHAT_ROLE
from kxen_desktop.store.settings.options import ReplyOptions
from kxen_desktop.tools.interface import Tool
from kxen_desktop.tools.knowledge import knowledge_tools
from kxen_desktop.tools.toolbox import tools_for
from kxen_desktop.web import load_http

MOST_ROUNDS = 100
_UNEXPECTED = marked("Kxen Desktop met an unexpected error. The details are in its error log.")


class Run:
    """Work whose prompt is saved and whose run lock is held. Call `execute` exactly once."""

    def __init__(
        self, services: Services, session_id: str, cancel: CancelToken, lock: HeldLock | None
    ) -> None:
        """With no `lock`, the caller keeps holding it."""
        self.session_id = session_id
        self._services = services
        self._root = services.root
        self._cancel = cancel
        self._lock = lock
        self._reply = Reply(session_id, services.root.feed)

    def execute(self) -> Message:
        """Return the closing message, saved."""
        try:
            return self._work()
        finally:
            if self._lock:
                self._lock.release()

    def _work(self) -> Message:
        raise NotImplementedError


class _RoundNotStored(Exception):
    """Its journal holds it. Nothing may go into the log ahead of it."""

    def __init__(self, cause: BaseException) -> None:
        self.cause = cause


class TurnRun(Run):
    """The closing message records a failure too; only saving it can raise.

    A run with another journal or other permissions overrides the steps, and keeps `_loop`.
    """

    _more_tools: Sequence[Tool[Any]] = ()  # Those of the latest request that are not built in.
    _pursuit: Pursuit | None = None
    _aside: Aside | None = None
    _rounds = 0
    _a_tool_worked = False
    afterwards: Callable[[Ending], None] | None = None  # Once the closing message is saved.

    def _work(self) -> Message:
        try:
            ending = self._converse()
        except _RoundNotStored as failure:
            raise failure.cause from None
        except Cancelled:
            ending = Ending(Outcome.INTERRUPTED)
        except ModelError as error:
            ending = Ending(Outcome.FAILED, error.as_stored)
        except KxenError as error:
            ending = Ending(Outcome.FAILED, str(error))
        except Exception:
            self._close(Ending(Outcome.FAILED, tr(_UNEXPECTED)))
            raise
        return self._close(ending)

    def _converse(self) -> Ending:
        session = self._root.sessions.meta(self.session_id)
        models = self._services.models.with_fallbacks(CHAT_ROLE, session)
        if not models:
            raise ModelError(Problem.NO_MODEL)
        self._pursuit = self._services.goals.begin_turn(session)
        run_id = f"run-{now_ms()}-{uuid4().hex[:4]}"
        with self._root.checkpoints.turn_in(session.directory):
            self._checkpoint(session)
            round_ids = [f"{run_id}:t{number}" for number in range(1, MOST_ROUNDS + 1)]
            ending = self._loop(session, models, round_ids)
        return ending or Ending(
            Outcome.FAILED,
            tr(
                "It was stopped after {most_rounds} rounds of tools. Retry to go on.",
                most_rounds=MOST_ROUNDS,
            ),
        )

    def _loop(
        self, session: SessionMeta, models: list[ModelRef], round_ids: list[str]
    ) -> Ending | None:
        """None if the rounds ran out."""
        meter, reply = self._services.meter, self._reply
        for round_id in round_ids:
            model = meter.first_that_answers(models, session.directory, partial(self._ask, session))
            models = models[models.index(model) :]
            if reply.finish is None:
                self._cancel.check()  # A connection that Stop cut can look closed.
            ending = reply.ending_of_stream()
            # A stream that was cut short may have cut a call short too, so none is run.
            if not reply.has_calls or ending.outcome is not Outcome.COMPLETE:
                return ending
            self._rounds += 1
            self._run_tools(session, reply.as_round(round_id))
        return None

    def _checkpoint(self, session: SessionMeta) -> None:
        """Without one, the turn still runs, and the user is told."""
        root = self._root
        prompt, has_used_tools = None, False
        for message in root.sessions.backwards(session.id):
            if message.role == "user":
                prompt = message
                break
            has_used_tools |= any(isinstance(part, ToolCallPart) for part in message.parts)
        if prompt is None or root.options.in_force(session.id).mode == "chat":
            return
        keep = root.settings.config().checkpoint_keep
        try:
            # Before a retry, the user may have changed the files by hand.
            snapshot = root.checkpoints.of(session.directory).checkpoint(
                prompt.id, keep, self._cancel, afresh=not has_used_tools
            )
            note = snapshot.note if snapshot else ""
        except KxenError as error:
            note = str(error)
        if note:
            root.feed.publish(TurnNote(session.id, note))

    def _tool_round(self, session: SessionMeta) -> ToolRound:
        services, journal = self._services, self._reply.journal
        assert journal is not None
        return ToolRound(
            self._root,
            services.approvals,
            services.commands,
            session,
            journal,
            self._cancel,
            self._more_tools,
            self._aside,
        )

    def _begin_journal(self, model: ModelRef) -> RunJournal:
        return self._root.replies.begin(self.session_id, model)

    def _run_tools(self, session: SessionMeta, planned: Message) -> None:
        tools = self._tool_round(session)
        try:
            done, halt = tools.run(planned)
            self._store(done)
        except Exception as error:
            raise _RoundNotStored(error) from error
        self._reply.next_round()
        self._a_tool_worked |= any(
            isinstance(it, ToolCallPart) and not it.failed for it in done.parts
        )
        if self._pursuit:
            self._pursuit.after_round()
        if halt:
            raise halt
        self._cancel.check()

    def _ask(self, session: SessionMeta, model: ModelRef) -> None:
        root, services, reply = self._root, self._services, self._reply
        reply.model = model
        endpoint = services.models.endpoint(model)
        if reply.journal:  # That of a model which gave way to this one.
            reply.journal.settled()
        self._before_request(session)
        reply.journal = self._begin_journal(model)
        reply.message_id = reply.journal.message_id
        reply.feed.publish(ReplyStarted(session.id, reply.message_id, model))
        self._make_room(session)

        request = self._request(session, model)
        call = PaidCall(session.id, model, endpoint, request, session.directory)
        # Before the clock starts: it is no part of the model's time.
        load_http(root.storage.bulk_gate)
        reply.start_clock()
        services.meter.call_through_rate_limits(call, reply.take, self._cancel, reply.spending)

    def _before_request(self, session: SessionMeta) -> None:
        for extension in self._services.extensions:
            extension().before_request(session)

    def _make_room(self, session: SessionMeta) -> None:
        self._services.compactor.compact_if_needed(session.id, self._cancel)

    def _request(self, session: SessionMeta, model: ModelRef) -> Request:
        root, services = self._root, self._services
        options = root.options.in_force(session.id)
        goal = self._pursuit.brief() if self._pursuit else ""
        is_summing_up = self._pursuit is not None and self._pursuit.is_summing_up
        has_tools = not is_summing_up and self._prepare_tools(session, model, options)
        briefing = services.briefer.brief(session, has_tools=has_tools)
        root.knowledge.sent.add(session.id, briefing.prompt_id, briefing.pieces)
        self._more_tools = [
            *knowledge_tools(briefing.concepts),
            *(tool for it in services.extensions for tool in it().tools(session)),
            *services.mcp.tools(session.directory),
        ]
        if self._pursuit and goal:
            self._more_tools = [*self._more_tools, self._pursuit.tool]
        tools = tools_for(options.mode, self._more_tools) if has_tools else []
        guidance = self._guidance(session, options, briefing.guidance, tools, passages(goal=goal))
        return self._as_request(model, guidance, root.sessions.history(session.id), tools, options)

    def _guidance(
        self,
        session: SessionMeta,
        options: ReplyOptions,
        knowledge: Guidance,
        tools: Sequence[Tool[Any]],
        own: list[Passage],
    ) -> Guidance:
        servers = {
            name: text
            for name, text in self._services.mcp.instructions(session.directory).items()
            if any(it.name.startswith(f"mcp__{name}__") for it in tools)
        }
        more = [*knowledge.standing, *server_passages(servers), *own]
        standing = system_passages(session.directory, options, has_tools=bool(tools), more=more)
        return replace(knowledge, standing=standing)

    def _prepare_tools(self, session: SessionMeta, model: ModelRef, options: ReplyOptions) -> bool:
        """Whether the model is to have any."""
        has_tools = options.mode != "chat" and self._services.models.takes_tools(model)
        if has_tools and options.mode != "plan":
            self._services.mcp.prepare(session, self._cancel)
        return has_tools

    def _as_request(
        self,
        model: ModelRef,
        guidance: Guidance,
        history: History,
        tools: Sequence[Tool[Any]],
        options: ReplyOptions,
    ) -> Request:
        models = self._services.models
        endpoint = models.endpoint(model)
        specs = [ToolSpec(it.name, it.description, it.schema()) for it in tools]
        context = context_for(history, guidance, specs, model, endpoint)
        self._reply.answers(context, endpoint.protocol)
        return Request(
            model.model,
            context.system,
            context.turns,
            options.output_limit,
            options.effort,
            specs,
            self.session_id,
            models.refused_options(model),
            context.counted,
        )

    def _close(self, ending: Ending) -> Message:
        message = self._store(self._reply.as_message(ending))
        if self._pursuit and (ending.answered or self._rounds):
            try:
                self._pursuit.end(used_tools=self._a_tool_worked)
            except KxenError as error:  # Uncounted turns would have no end.
                self._services.goals.hold(self.session_id)
                self._root.feed.publish(TurnNote(self.session_id, str(error)))
        if self.afterwards:
            self.afterwards(ending)
        return message

    def _save(self, message: Message) -> None:
        self._root.sessions.append(message)

    def _store(self, message: Message) -> Message:
        journal = self._reply.journal
        try:
            self._save(message)
        except KxenError:
            if journal:
                journal.keep(message)
            raise
        if journal:
            journal.settled()
        return message


class CompactionRun(Run):
    """`/compact`. A failure is raised and not stored, since there is no reply to retry."""

    def store_as(self, message_id: str) -> "CompactionRun":
        self._reply.message_id = message_id
        return self

    def _work(self) -> Message:
        reply = self._reply
        reply.start_clock()
        model = self._services.models.for_role(CHAT_ROLE, self._root.sessions.meta(self.session_id))
        if model:
            self._root.feed.publish(ReplyStarted(self.session_id, reply.message_id, model))
        reply.model = self._services.compactor.compact(
            self.session_id, self._cancel, reply.spending
        )
        message = reply.as_message(Ending(Outcome.COMPACTED))
        self._root.sessions.append(message)
        return message
