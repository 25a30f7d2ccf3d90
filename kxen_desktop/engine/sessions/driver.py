"""The session driver decides what runs in each session, and when.

The queue, team mail and the goal follow an answered run. After any other, they wait for the user.
"""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from kxen_desktop.cancel import CancelToken
from kxen_desktop.engine.core import Engine
from kxen_desktop.engine.events import CrewChanged
from kxen_desktop.engine.sessions.driver_events import (
    SessionFailed,
    SessionRested,
    SessionStopping,
    SessionWorking,
    TurnAbandoned,
    TurnClosed,
    WorkflowReturned,
)
from kxen_desktop.engine.sessions.executor import Executor
from kxen_desktop.engine.sessions.queue import Way
from kxen_desktop.engine.sessions.run import SessionRun
from kxen_desktop.engine.sessions.timers import BotTimer, ScheduleTimer
from kxen_desktop.store.base.document import DocumentChanged
from kxen_desktop.store.base.feed import Change
from kxen_desktop.store.bots import BotsChanged
from kxen_desktop.store.sessions.endings import split_ending
from kxen_desktop.store.sessions.events import SessionRemoved
from kxen_desktop.store.sessions.prompt import Prompt
from kxen_desktop.store.sessions.records import Message

if TYPE_CHECKING:
    from kxen_desktop.store.workflows.store import Progress

BeginRun = Callable[[CancelToken], SessionRun | None]


class SessionDriver:
    """A driver lives on its client's thread, where it never waits and never touches the disk.

    While `may_go_on` is false, it starts only what it is asked for.
    """

    def __init__(self, engine: Engine, executor: Executor, may_go_on: Callable[[], bool]) -> None:
        self._engine, self._executor, self._may_go_on = engine, executor, may_go_on
        self._outbox, self._publish = engine.outbox, engine.root.feed.publish
        self._running: dict[str, CancelToken] = {}
        self._submitting: set[str] = set()
        self._making_way: set[str] = set()  # Stopped for a message that is to follow at once.
        self._held = engine.outbox.held
        self._schedule_timer = ScheduleTimer(engine, executor, may_go_on, self._advance)
        self._bot_timer = BotTimer(engine, executor, may_go_on)
        self._keeps_time = False
        self.detach = engine.root.feed.subscribe(self._notice)

    @property
    def any_running(self) -> bool:
        return bool(self._running)

    def is_running(self, session_id: str) -> bool:
        return session_id in self._running

    def has_team_at_work(self, session_id: str | None = None) -> bool:
        crew = self._engine.crew.made
        return crew is not None and crew.is_at_work(session_id)

    def submit(
        self,
        session_id: str,
        prompt: Callable[[], Prompt],
        saved: Callable[[], object] = lambda: None,
        *,
        afterwards: bool = False,
    ) -> None:
        """Send a message. `prompt` runs on a worker, and `saved` once the message is durable.

        During a run it does what the user has set, or with `afterwards` waits for the end.
        """
        if session_id in self._submitting:
            return  # The same text, which has not left the box yet.
        self._submitting.add(session_id)

        def settled(is_saved: bool) -> None:
            self._submitting.discard(session_id)
            if is_saved:
                saved()

        if self.is_running(session_id):
            self._submit_during_run(session_id, prompt, settled, afterwards)
        else:
            send = self._engine.chat.send
            self._begin(session_id, lambda cancel: send(session_id, prompt(), cancel), settled)

    def retry(self, session_id: str) -> None:
        self._begin_for_user(session_id, partial(self._engine.chat.retry, session_id))

    def deliver_team_mail(self, session_id: str) -> None:
        self._begin_for_user(session_id, partial(self._engine.crew().wake_lead, session_id))

    def resume_workflow(self, session_id: str, again: list[str]) -> None:
        """Resume a workflow.

        `again` names the calls of unknown outcome that the user wants repeated.
        """
        resume = self._engine.workflows().resume
        self._begin_for_user(session_id, partial(resume, session_id, again))

    def run_workflow(self, session_id: str, progress: "Progress") -> None:
        """Run a script outside any turn, unless the session is busy."""

        def returned(result: tuple[str, str]) -> None:
            self._publish(WorkflowReturned(session_id, *result))
            self._end(session_id, answered=True)

        if not self.is_running(session_id):
            run = self._engine.workflows().run_alone
            work = partial(run, session_id, progress, self._occupy(session_id))
            self._executor.run(work, done=returned, failed=partial(self._abandon, session_id))

    def resume_queue(self, session_id: str) -> None:
        self._release(session_id, partial(self._outbox.resume, session_id))

    def pursue_goal(self, session_id: str, goal_id: str) -> None:
        self._release(session_id, partial(self._engine.goals.resume, session_id, goal_id))

    def hold_queue(self, session_id: str, held: bool) -> None:
        """Hold or release the queue. It is held while a waiting message is being edited."""
        (self._held.add if held else self._held.discard)(session_id)
        self._advance(session_id)

    def stop(self, session_id: str) -> None:
        """Stop everything in the session that could spend."""
        self.stop_turn(session_id)
        if crew := self._engine.crew.made:
            crew.stop(session_id)

    def stop_turn(self, session_id: str) -> None:
        self._making_way.discard(session_id)
        self._pause(session_id)
        self._cancel(session_id)

    def stop_all(self) -> None:
        for session_id in {*self._running, *self._held}:
            self.stop(session_id)

    def keep_time(self) -> None:
        """Fire the schedules and routines that are due, now and from now on."""
        self._keeps_time = True
        self._bot_timer.tick()
        self._schedule_timer.tick()

    def _submit_during_run(
        self,
        session_id: str,
        prompt: Callable[[], Prompt],
        settled: Callable[[bool], None],
        afterwards: bool,
    ) -> None:
        under_way = self._running[session_id]
        was_stopping = under_way.cancelled

        def enqueue() -> bool:
            way: Way = "queue" if afterwards else self._outbox.usual_way()
            self._outbox.add(session_id, prompt(), way)
            return way == "interrupt"

        def queued(interrupts: bool) -> None:
            settled(True)
            if under_way.cancelled and not was_stopping and session_id not in self._making_way:
                self._outbox.pause(session_id)  # Stop came meanwhile, and covers this one too.
            elif (interrupts or was_stopping) and self._running.get(session_id) is under_way:
                self._make_way(session_id)
            else:
                self._advance(session_id)

        def refused(error: Exception) -> None:
            settled(False)
            self._fail(session_id, error)

        self._executor.save(enqueue, done=queued, failed=refused)

    def _make_way(self, session_id: str) -> None:
        """Stop the run for a saved message, and let the queue go on."""
        self._making_way.add(session_id)
        self._cancel(session_id)

    def _release(self, session_id: str, release: Callable[[], None]) -> None:
        self._executor.save(
            release,
            done=lambda _: self._advance(session_id),
            failed=partial(self._fail, session_id),
        )

    def _advance(self, session_id: str) -> None:
        """Start whatever is released, unless the session is busy."""
        is_free = not self.is_running(session_id) and session_id not in self._held
        if is_free and self._may_go_on() and (begin := self._next_work(session_id)):
            self._begin(session_id, begin)

    def _next_work(self, session_id: str) -> BeginRun | None:
        """Return an idle session's next work: its queue, else its team's mail, else its goal."""
        crew = self._engine.crew.made
        if self._outbox.released(session_id):
            return partial(self._outbox.deliver_next, session_id)
        if crew and crew.calls_lead(session_id):
            return partial(crew.wake_lead, session_id)
        if self._engine.goals.is_released(session_id) and not self.has_team_at_work(session_id):
            return partial(self._engine.chat.pursue_goal, session_id)
        return None

    def _pause(self, session_id: str) -> None:
        """Make the queue, the team's mail and the goal wait for the user."""
        self._outbox.pause(session_id)
        if crew := self._engine.crew.made:
            crew.hold_lead(session_id)
        if goal_id := self._engine.goals.hold(session_id):  # Its clock stops too.
            pause = partial(self._engine.root.goals.pause, goal_id)
            self._executor.save(pause, failed=partial(self._fail, session_id))

    def _cancel(self, session_id: str) -> None:
        if cancel := self._running.get(session_id):
            cancel.cancel()
            self._publish(SessionStopping(session_id))

    def _begin_for_user(self, session_id: str, begin: BeginRun) -> None:
        if not self.is_running(session_id):
            if crew := self._engine.crew.made:
                crew.heard_from_user(session_id)
            self._begin(session_id, begin)

    def _begin(
        self, session_id: str, begin: BeginRun, settled: Callable[[bool], None] = lambda _: None
    ) -> None:
        def execute(run: SessionRun | None) -> None:
            if run is None:
                self._end(session_id, answered=True)
                return
            self._executor.run(run.execute, done=closed, failed=partial(self._abandon, session_id))
            settled(True)

        def refused(error: Exception) -> None:
            settled(False)
            self._abandon(session_id, error)

        def closed(message: Message) -> None:
            self._publish(TurnClosed(session_id, message))
            self._end(session_id, answered=split_ending(message)[1].answered)

        self._executor.save(partial(begin, self._occupy(session_id)), done=execute, failed=refused)

    def _occupy(self, session_id: str) -> CancelToken:
        cancel = self._running[session_id] = CancelToken()
        self._publish(SessionWorking(session_id))
        return cancel

    def _abandon(self, session_id: str, error: Exception) -> None:
        self._publish(TurnAbandoned(session_id))
        self._end(session_id, answered=False)
        self._fail(session_id, error)

    def _fail(self, session_id: str, error: Exception) -> None:
        self._publish(SessionFailed(session_id, error))

    def _end(self, session_id: str, *, answered: bool) -> None:
        was_stopped = self._running.pop(session_id).cancelled
        if not answered and session_id not in self._making_way:
            self._pause(session_id)
        self._making_way.discard(session_id)
        self._advance(session_id)
        if not self.is_running(session_id):
            self._publish(SessionRested(session_id, answered, was_stopped))

    def _notice(self, change: Change) -> None:
        """The feed calls this on the writer's thread."""
        soon = self._executor.call_soon
        if isinstance(change, CrewChanged):
            soon(partial(self._advance, change.session_id))
        elif isinstance(change, SessionRemoved):
            soon(partial(self._let_go, change.session_id))
        elif isinstance(change, DocumentChanged) and self._keeps_time:
            soon(partial(self._schedule_timer.follow, change))
        elif isinstance(change, BotsChanged) and self._keeps_time:
            soon(self._bot_timer.count)

    def _let_go(self, session_id: str) -> None:
        self.stop(session_id)
        self._executor.run(partial(self._engine.commands.stop_all, session_id))
