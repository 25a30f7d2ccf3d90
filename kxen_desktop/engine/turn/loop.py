"""This is the one turn loop: ask a model, run the calls that it makes, and ask again."""

from contextlib import ExitStack
from dataclasses import replace

from kxen_desktop.cancel import Cancelled, CancelToken
from kxen_desktop.disk.errors import KxenError
from kxen_desktop.engine.events import ReplyStarted
from kxen_desktop.engine.models.metering import PaidCall
from kxen_desktop.engine.models.retries import Asking
from kxen_desktop.engine.services import Services
from kxen_desktop.engine.turn.context_size import USUAL_LIMIT
from kxen_desktop.engine.turn.journal import RoundNotKept, TurnJournal
from kxen_desktop.engine.turn.parts import TurnParts
from kxen_desktop.engine.turn.reply import Reply
from kxen_desktop.engine.turn.request_context import RequestMaker
from kxen_desktop.engine.turn.tool_round import ToolRound
from kxen_desktop.frozen import frozen
from kxen_desktop.language import marked, tr
from kxen_desktop.providers.errors import ModelError, Problem
from kxen_desktop.providers.events import Event
from kxen_desktop.providers.kept_client import KeptClient
from kxen_desktop.providers.request import Endpoint, Request, ToolSpec
from kxen_desktop.store.base.records import ModelRef
from kxen_desktop.store.sessions.endings import Ending, Outcome
from kxen_desktop.store.sessions.records import Message, calls_in
from kxen_desktop.store.sessions.results import CallStatus
from kxen_desktop.tools.interface import MOST_OUTPUT
from kxen_desktop.web import load_http, load_http_ahead

_MOST_SHORTENINGS = 6
_LEAST_OUTPUT = 3_000
_UNEXPECTED = marked("Kxen Desktop met an unexpected error. The details are in its log.")


@frozen
class TurnResult:
    closing: Message
    ending: Ending
    error: KxenError | None  # What made it fail.


def run_turn(services: Services, parts: TurnParts, cancel: CancelToken) -> TurnResult:
    """Block until the turn is over. A failure is a result too, so only keeping it can raise."""
    return _Loop(services, parts, cancel).run()


class _Loop:
    def __init__(self, services: Services, parts: TurnParts, cancel: CancelToken) -> None:
        self._services, self._parts, self._cancel = services, parts, cancel
        self._scope, self._progress = parts.scope, parts.progress
        self._give_way = services.root.storage.bulk_gate.give_way  # Many turns may run at once.
        self._requests, self._client = RequestMaker(), KeptClient()
        self._limits = [*parts.limits, *parts.plugins]
        self._reply = Reply(parts.scope.id, parts.feed, parts.progress.spending)

    def run(self) -> TurnResult:
        try:
            ending = self._converse()
        except RoundNotKept as failure:
            raise failure.cause from None
        except Cancelled:
            ending = Ending(Outcome.INTERRUPTED)
        except KxenError as error:
            cause = error.as_stored if isinstance(error, ModelError) else str(error)
            return self._close(Ending(Outcome.FAILED, cause), error)
        except Exception:
            self._close(Ending(Outcome.FAILED, tr(_UNEXPECTED)))
            raise
        return self._close(ending)

    def _converse(self) -> Ending:
        parts, reply = self._parts, self._reply
        self._services.meter.settings_review.tell(self._scope.id, self._scope.directory)
        if not (models := parts.models()):
            raise ModelError(Problem.NO_MODEL)
        load_http_ahead(self._services.root.storage.bulk_gate)  # A checkpoint mostly waits for git.
        with ExitStack() as during_turn:
            during_turn.callback(self._client.close)
            during_turn.callback(self._services.root.usage.settle_held)
            during_turn.callback(self._services.commands.stand_down, self._scope.id)
            for plugin in parts.plugins:
                self._give_way()
                during_turn.enter_context(plugin.during_turn())
            if parts.first_round:
                self._run_round(parts.first_round, self._begin_reply(models[0]))
            while True:
                model = self._services.meter.retries.first_that_answers(models, self._asking())
                models = models[models.index(model) :]
                if reply.finish is None:
                    self._cancel.check()  # A connection that Stop cut can look closed.
                ending = reply.ending_of_stream()
                # A stream that was cut short may have cut a call short too, so none is run.
                if not reply.has_calls or ending.outcome is not Outcome.COMPLETE:
                    return ending
                self._progress.rounds += 1
                round_ = reply.as_round()
                for limit in self._limits:
                    limit.before_round(round_, self._progress)
                assert reply.journal is not None
                self._run_round(parts.conversation.plan(round_), reply.journal)

    def _asking(self) -> Asking:
        return Asking(
            self._scope,
            self._ask,
            self._cancel,
            self._parts.feed,
            self._set_reply_aside,
            is_under_way=self._progress.replies > 0,
            may_repeat=self._parts.endpoint is None,  # Someone is trying that model out, and waits.
        )

    def _ask(self, model: ModelRef) -> None:
        self._reply.model = model
        endpoint = self._parts.endpoint or self._services.models.endpoint(model)
        for shortenings_left in reversed(range(_MOST_SHORTENINGS + 1)):
            if self._reply.journal:  # It is empty: its request was not sent.
                self._reply.discard()
            for limit in self._limits:
                limit.before_request(self._progress)
            self._give_way()
            journal = self._begin_reply(model)
            request = self._request(model, endpoint, journal)
            try:
                self._send(
                    PaidCall(self._scope.id, model, endpoint, request, self._scope.directory)
                )
                return
            except ModelError as error:
                is_too_long = error.problem in (Problem.TOO_LONG, Problem.CONTEXT_TOO_SMALL)
                if not (
                    is_too_long and shortenings_left and self._parts.conversation.make_room(model)
                ):
                    raise
                self._set_reply_aside(error)

    def _set_reply_aside(self, error: ModelError) -> None:
        """Set aside what came of a failed request.

        It stays on disk, and the model is not shown it again.
        """
        reply, keep = self._reply, self._parts.keep_partial
        if keep and reply.has_words:
            cause = error.as_stored.partition("\n")[2]
            partial = reply.as_message(
                Ending(Outcome.FAILED, f"{Problem.ASKED_AGAIN.value}\n{cause}")
            )
            try:
                keep(partial.model_copy(update={"stats": None}))
            except Exception as failure:
                raise RoundNotKept(failure) from failure
            reply.next_round()
        else:
            reply.discard()

    def _begin_reply(self, model: ModelRef) -> TurnJournal:
        journal = self._reply.journal = self._parts.conversation.begin_reply(model)
        self._reply.message_id = journal.message_id
        self._parts.feed.publish(ReplyStarted(self._scope.id, journal.message_id, model))
        return journal

    def _send(self, call: PaidCall) -> None:
        call = replace(call, is_of_turn=True, kept_client=self._client)
        if not self._progress.replies:
            call = replace(call, books=self._parts.first_books)
        load_http(self._services.root.storage.bulk_gate)  # It is no part of the model's time.
        self._reply.start_clock()
        progress, spending = self._progress, self._progress.spending
        calls, was_free = spending.calls, False
        try:
            self._services.meter.call(call, self._take, self._cancel, spending)
        except ModelError as error:
            was_free = error.did_no_work
            raise
        finally:
            progress.may_have_cost |= spending.calls > calls and not was_free
        progress.replies += 1

    def _take(self, event: Event) -> None:
        self._give_way()
        self._reply.take(event)

    def _request(self, model: ModelRef, endpoint: Endpoint, journal: TurnJournal) -> Request:
        parts = self._parts
        history = parts.conversation.history(model)
        tools, options = parts.access.toolbox.offered(model), parts.options()
        specs = [ToolSpec(it.name, it.description, it.schema()) for it in tools]
        context = self._requests.context_for(history, parts.guidance(tools), specs, model, endpoint)
        self._reply.answers(context, endpoint.protocol)
        journal.requesting(context.news)
        return Request(
            model.model,
            context.system,
            context.turns,
            options.output_limit,
            options.effort,
            specs,
            self._scope.id,
            self._services.models.refused_options(model),
            context.counted,
        )

    def _run_round(self, planned: Message, journal: TurnJournal) -> None:
        parts = self._parts
        tools = ToolRound(
            self._services,
            self._scope,
            parts.access,
            journal,
            parts.feed,
            self._cancel,
            self._most_output(planned),
        )
        try:
            done, halt = tools.run(planned)
            self._services.commands.stand_by(self._scope.id)
            parts.conversation.add_round(done)
        except Exception as error:
            raise RoundNotKept(error) from error
        self._reply.next_round()
        self._progress.calls_that_worked += sum(it.status is CallStatus.OK for it in calls_in(done))
        for limit in self._limits:
            limit.after_round(done)
        if halt:
            raise halt
        self._cancel.check()

    def _most_output(self, planned: Message) -> int:
        """Share a quarter of the context, in characters, among the round's results."""
        limit = self._services.models.context_limit(planned.model) if planned.model else None
        share = (limit or USUAL_LIMIT) // len(calls_in(planned))
        return max(min(share, MOST_OUTPUT), _LEAST_OUTPUT)

    def _close(self, ending: Ending, error: KxenError | None = None) -> TurnResult:
        closing = self._parts.conversation.close(self._reply.as_message(ending), ending)
        for plugin in self._parts.plugins:
            plugin.after_turn(ending, self._progress)
        return TurnResult(closing, ending, error)
