"""The one loop: project the stored facts into a request, stream, store the result."""

from dataclasses import dataclass
from functools import partial

from kxen_desktop.cancel import Cancelled, CancelToken
from kxen_desktop.disk.errors import KxenError
from kxen_desktop.disk.filesystem import HeldLock
from kxen_desktop.engine.changes import ReplyStarted
from kxen_desktop.engine.compaction import Compactor
from kxen_desktop.engine.context import system_prompt, turns_of
from kxen_desktop.engine.metering import Meter, PaidCall
from kxen_desktop.engine.models import Models
from kxen_desktop.engine.reply import Reply
from kxen_desktop.providers.client import load_wire
from kxen_desktop.providers.errors import ModelError, Problem
from kxen_desktop.providers.request import Request
from kxen_desktop.store.records import ModelRef
from kxen_desktop.store.root import DataRoot
from kxen_desktop.store.sessions.endings import Ending, Outcome
from kxen_desktop.store.sessions.records import Message, SessionMeta
from kxen_desktop.store.settings.config import CHAT_ROLE

_UNEXPECTED = "Kxen Desktop met an unexpected error. The details are in its error log."


@dataclass(frozen=True)
class Services:
    root: DataRoot
    models: Models
    meter: Meter
    compactor: Compactor


class Run:
    """Work whose prompt is saved and whose run lock is held. Call `execute` exactly once."""

    def __init__(
        self, services: Services, session_id: str, cancel: CancelToken, lock: HeldLock
    ) -> None:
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
            self._lock.release()

    def _work(self) -> Message:
        raise NotImplementedError


class TurnRun(Run):
    """The closing message records a failure too; only saving it can raise."""

    def _work(self) -> Message:
        try:
            ending = self._converse()
        except Cancelled:
            ending = Ending(Outcome.INTERRUPTED)
        except KxenError as error:
            ending = Ending(Outcome.FAILED, str(error))
        except Exception:
            self._close(Ending(Outcome.FAILED, _UNEXPECTED))
            raise
        return self._close(ending)

    def _converse(self) -> Ending:
        session = self._root.sessions.meta(self.session_id)
        models = self._services.models.with_fallbacks(CHAT_ROLE, session)
        if not models:
            raise ModelError(Problem.NO_MODEL)
        self._services.meter.first_that_answers(
            models, session.directory, partial(self._ask, session)
        )
        if self._reply.finish is None:
            self._cancel.check()  # A connection that Stop cut can look like one that closed.
        return self._reply.ending_of_stream()

    def _ask(self, session: SessionMeta, model: ModelRef) -> None:
        root, services, reply = self._root, self._services, self._reply
        reply.model = model
        endpoint = services.models.endpoint(model)
        if reply.journal:  # That of a model which gave way to this one.
            reply.journal.discard()
        reply.journal = root.replies.begin(session.id, model)
        reply.message_id = reply.journal.message_id
        root.feed.publish(ReplyStarted(session.id, reply.message_id, model))
        services.compactor.compact_if_needed(session.id, self._cancel)

        options = root.options.in_force(session.id)
        system, turns = (
            system_prompt(session, options.instructions),
            turns_of(root.sessions.history(session.id)),
        )
        request = Request(model.model, system, turns, options.output_limit, options.effort)
        call = PaidCall(session.id, model, endpoint, request, session.directory)
        load_wire(endpoint.protocol)  # Before the clock starts: it is no part of the model's time.
        reply.start_clock()
        services.meter.call_through_rate_limits(call, reply.take, self._cancel, reply.spending)

    def _close(self, ending: Ending) -> Message:
        message, journal = self._reply.as_message(ending), self._reply.journal
        try:
            self._root.sessions.append(message)
        except KxenError:
            if journal:
                journal.keep(message)
            raise
        if journal:
            journal.discard()
        return message


class CompactionRun(Run):
    """`/compact`. A failure is raised and not stored, since there is no reply to retry."""

    def store_as(self, message_id: str) -> "CompactionRun":
        self._reply.message_id = message_id
        return self

    def _work(self) -> Message:
        reply = self._reply
        model = self._services.models.for_role(CHAT_ROLE, self._root.sessions.meta(self.session_id))
        if model:
            self._root.feed.publish(ReplyStarted(self.session_id, reply.message_id, model))
        reply.model = self._services.compactor.compact(
            self.session_id, self._cancel, reply.spending
        )
        message = reply.as_message(Ending(Outcome.COMPACTED))
        self._root.sessions.append(message)
        return message
