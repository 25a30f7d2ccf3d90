"""This module delivers queued messages.

An item goes out only while it is released: by being queued since this start, or by Resume. That is
held in memory alone, so after a restart everything waits.
"""

import threading
from collections.abc import Set
from contextlib import suppress
from functools import partial
from typing import Literal

from kxen_desktop.cancel import CancelToken
from kxen_desktop.disk.errors import KxenError, SaveUnconfirmed
from kxen_desktop.engine.goals.pursuit import GoalWork
from kxen_desktop.engine.sessions.attachments import Attachments
from kxen_desktop.engine.sessions.responder import Responder
from kxen_desktop.engine.sessions.run import SessionRun, starting_run
from kxen_desktop.engine.sessions.taken_back import with_what_was_taken_back
from kxen_desktop.engine.turn.parts import Plugin, TurnProgress
from kxen_desktop.frozen import frozen
from kxen_desktop.language import tr
from kxen_desktop.store.base.errors import Damaged, Invalid
from kxen_desktop.store.base.ids import now_ms
from kxen_desktop.store.hosting.agents import agent_in
from kxen_desktop.store.root import DataRoot
from kxen_desktop.store.sessions.endings import split_ending
from kxen_desktop.store.sessions.errors import IdCollision
from kxen_desktop.store.sessions.prompt import Prompt, as_steering
from kxen_desktop.store.sessions.queue import QueueChanged, QueueItem
from kxen_desktop.store.sessions.records import Message

Way = Literal["steer", "queue", "interrupt"]


class Outbox:
    def __init__(
        self, root: DataRoot, attachments: Attachments, responder: Responder, goals: GoalWork
    ) -> None:
        self._responder, self._goals = responder, goals
        self._root = root
        self._queues = root.queues
        self._attachments = attachments
        self._guard = threading.Lock()
        self._released: dict[str, frozenset[str]] = {}
        self.held: set[str] = set()  # The sessions in which a waiting message is being edited.
        self._steering: set[str] = set()  # The items that may join a turn that is under way.

    def released(self, session_id: str) -> frozenset[str]:
        """Return the ids of the session's released messages.

        This reads no file, so the GUI thread may ask.
        """
        return self._released.get(session_id, frozenset())

    def is_steering(self, item_id: str) -> bool:
        """It reads no file, so the GUI thread may ask."""
        return item_id in self._steering

    def usual_way(self) -> Way:
        """Return what a message sent during a run does."""
        try:
            return self._root.settings.config().send_when_running or "steer"
        except Damaged:
            return "queue"

    def add(self, session_id: str, prompt: Prompt, way: Way) -> None:
        if prompt.is_empty:
            raise Invalid(tr("The message is empty."))
        item = self._queues.enqueue(session_id, prompt, first=way == "interrupt")
        is_hosted = agent_in(self._root.sessions.meta(session_id).model)  # It cannot be steered.
        if way == "steer" and not (prompt.asks_to_compact or is_hosted):
            self._steering.add(item.id)
        self.release(session_id, item.id)

    def deliver_steering(self, session_id: str) -> None:
        """Put corrections into the conversation. Call from its run, between two requests."""
        if session_id in self.held or not (ids := self._steering & self.released(session_id)):
            return
        queue = self._queues.read(session_id)
        due = [] if queue.in_flight else [it for it in queue.queued if it.id in ids]
        for waiting in due:
            try:
                item = self._queues.claim(session_id, waiting.id)
            except Invalid:  # The user has just removed it.
                continue
            self._append(session_id, item, None, steers=True)
            self._queues.drop(session_id, item.id)
        self._steering -= {it.id for it in due}
        self._change_released(session_id, remove={it.id for it in due})

    def release(self, session_id: str, item_id: str) -> None:
        self._change_released(session_id, add={item_id})

    def resume(self, session_id: str) -> None:
        self._change_released(session_id, add={it.id for it in self._queues.read(session_id).items})

    def pause(self, session_id: str) -> None:
        """Pause the session's queue. This reads no file, so the GUI thread may call it."""
        self._change_released(session_id, remove=self.released(session_id))

    def deliver_next(self, session_id: str, cancel: CancelToken) -> SessionRun | None:
        """Save the first released message and return its run. None if there is nothing to run."""
        self._drop_called_off(session_id)
        released = self.released(session_id)
        waiting = [it for it in self._queues.read(session_id).items if it.id in released]
        self._change_released(session_id, remove=released - {it.id for it in waiting[1:]})
        if not waiting:
            return None
        if waiting[0].schedule_job_id:  # Or its job, if cut off, would queue it again.
            self._root.schedules.acknowledge(waiting[0].id, now_ms())

        with starting_run(self._root, session_id) as lock:
            left = self._queues.read(session_id).in_flight
            if left and left.id != waiting[0].id and self._root.sessions.find(session_id, left.id):
                self._queues.drop(session_id, left.id)  # Delivered, but for its acknowledgement.
            item = self._queues.claim(session_id, waiting[0].id)
            stored = self._root.sessions.find(session_id, item.id)
            if Prompt(item.text, item.context, "", item.images).asks_to_compact:
                self._queues.drop(session_id, item.id)
                if stored is None:
                    return SessionRun(
                        partial(self._responder.compact, session_id, cancel, item.id), lock
                    )
            else:
                self._append(session_id, item, stored)
                self._queues.drop(session_id, item.id)  # Before the call, which must never repeat.
                last = self._root.sessions.last_message(session_id)
                if last and last.id == item.id:
                    return SessionRun(partial(self._answer, session_id, item, cancel), lock)
        lock.release()  # A crash left it claimed, and the conversation has gone on since.
        return None

    def _drop_called_off(self, session_id: str) -> None:
        for item in self._queues.read(session_id).items:
            job_id = item.schedule_job_id if item.id in self.released(session_id) else None
            if job_id and self._root.schedules.is_called_off(job_id):
                self._queues.drop(session_id, item.id)

    def _answer(self, session_id: str, item: QueueItem, cancel: CancelToken) -> Message:
        closing = self._responder.answer(session_id, cancel)
        if item.schedule_job_id:
            ending = split_ending(closing)[1]
            error = None if ending.answered else ending.error or tr("The reply broke off.")
            with suppress(KxenError):
                self._root.schedules.change(item.schedule_job_id, lambda it: it.with_result(error))
        return closing

    def _append(
        self, session_id: str, item: QueueItem, stored: Message | None, *, steers: bool = False
    ) -> None:
        try:
            if stored and stored.role != "user":
                raise IdCollision(item.id)
            self._root.sessions.append(stored or self._message_of(session_id, item, steers=steers))
        except SaveUnconfirmed:
            raise  # It stays claimed: the line may be there.
        except KxenError:
            with suppress(KxenError):
                self._queues.release(session_id)
            raise

    def _message_of(self, session_id: str, item: QueueItem, *, steers: bool) -> Message:
        context = self._queues.stored_context(session_id, item)
        if context is None:
            context = self._attachments.context_for_kxen(session_id, item.context)
        prompt = Prompt(item.text, item.context, context, item.images)
        if not steers:
            prompt = with_what_was_taken_back(self._root, session_id, prompt)
        parts = prompt.parts()
        message = Message(
            id=item.id, session_id=session_id, role="user", parts=parts, created_at=item.created_at
        )
        return as_steering(message) if steers else self._goals.noted_in(message)

    def _change_released(
        self, session_id: str, add: Set[str] = frozenset(), remove: Set[str] = frozenset()
    ) -> None:
        with self._guard:
            self._released[session_id] = (self.released(session_id) | add) - remove
        if add or remove:
            self._root.feed.publish(QueueChanged(session_id))


@frozen
class Steering(Plugin):
    """This plugin lets what the user sends during a turn reach the model at its next step."""

    outbox: Outbox
    session_id: str

    def before_request(self, progress: TurnProgress) -> None:
        self.outbox.deliver_steering(self.session_id)
