"""The one loop: project the stored facts into a request, stream, store the result."""

from dataclasses import dataclass

from kxen_desktop.cancel import Cancelled, CancelToken
from kxen_desktop.disk.errors import KxenError
from kxen_desktop.disk.filesystem import HeldLock
from kxen_desktop.engine.changes import RateLimited, ReplyStarted, RunEnded
from kxen_desktop.engine.context import system_prompt, turns_of
from kxen_desktop.engine.metering import Meter, PaidCall
from kxen_desktop.engine.models import Models
from kxen_desktop.engine.reply import Reply
from kxen_desktop.providers.client import load_wire
from kxen_desktop.providers.errors import ModelError, Problem
from kxen_desktop.providers.request import Request
from kxen_desktop.store.root import DataRoot
from kxen_desktop.store.sessions.endings import Ending, Outcome
from kxen_desktop.store.sessions.records import Message
from kxen_desktop.store.settings.config import CHAT_ROLE

_RATE_LIMIT_PAUSES = (1.0, 4.0)  # Three tries in all.
_LONGEST_PAUSE = 60.0
_UNEXPECTED = "Kxen Desktop met an unexpected error. The details are in its error log."


@dataclass(frozen=True)
class Run:
    """A turn whose prompt is saved and whose run lock is held. Call `execute` exactly once."""

    session_id: str
    cancel: CancelToken
    _root: DataRoot
    _models: Models
    _meter: Meter
    _lock: HeldLock

    def execute(self) -> Message:
        """Return the closing message, saved. It records a failure too; only saving it can raise."""
        reply = Reply(self.session_id, self._root.feed)
        try:
            try:
                ending = self._converse(reply)
            except Cancelled:
                ending = Ending(Outcome.INTERRUPTED)
            except KxenError as error:
                ending = Ending(Outcome.FAILED, str(error))
            except Exception:
                self._close(reply, Ending(Outcome.FAILED, _UNEXPECTED))
                raise
            return self._close(reply, ending)
        finally:
            self._lock.release()  # First, so that whoever hears of the end can start a run.
            self._root.feed.publish(RunEnded(self.session_id))

    def _converse(self, reply: Reply) -> Ending:
        sessions = self._root.sessions
        session = sessions.meta(self.session_id)
        reply.model = model = self._models.for_role(CHAT_ROLE, session)
        if model is None:
            raise ModelError(Problem.NO_MODEL)
        endpoint = self._models.endpoint(model)
        reply.journal = self._root.replies.begin(session.id, model)
        self._root.feed.publish(ReplyStarted(session.id, reply.journal.message_id, model))

        turns = turns_of(sessions.history(session.id))
        request = Request(model.model, system_prompt(session), turns)
        load_wire(endpoint.protocol)  # Before the clock starts: it is no part of the model's time.
        reply.start_clock()
        self._call_through_rate_limits(PaidCall(session.id, model, endpoint, request), reply)
        if reply.finish is None:
            self.cancel.check()  # A connection that Stop cut can look like one that closed.
        return reply.ending_of_stream()

    def _call_through_rate_limits(self, call: PaidCall, reply: Reply) -> None:
        """Only an HTTP 429 is tried again: it is the one failure known to have cost nothing."""
        for usual_pause in (*_RATE_LIMIT_PAUSES, None):
            try:
                self._meter.call(call, reply.take, self.cancel, reply.spending)
                return
            except ModelError as error:
                limited = error.problem is Problem.RATE_LIMIT and error.turned_away
                if not limited or usual_pause is None:
                    raise
                pause = usual_pause if error.retry_after is None else error.retry_after
                if pause > _LONGEST_PAUSE:
                    raise
            self._root.feed.publish(RateLimited(self.session_id, pause))
            self.cancel.sleep(pause)

    def _close(self, reply: Reply, ending: Ending) -> Message:
        message = reply.as_message(ending)
        try:
            self._root.sessions.append(message)
        except KxenError:
            if reply.journal:
                reply.journal.keep(message)
            raise
        if reply.journal:
            reply.journal.discard()
        return message
