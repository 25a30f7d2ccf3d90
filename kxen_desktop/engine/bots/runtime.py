"""This module moves the bots along, and decides which runs may spend.

A run works only while it is released: by being asked for since this start, or by Resume. That is
held in memory alone, so after a restart every unfinished run waits.
"""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial

from kxen_desktop.cancel import CancelToken
from kxen_desktop.disk.errors import KxenError
from kxen_desktop.engine.background import BackgroundWork
from kxen_desktop.engine.bots.briefing import by_contract
from kxen_desktop.engine.bots.conversations import Conversations
from kxen_desktop.engine.bots.designing import BuilderTurn
from kxen_desktop.engine.bots.dispatch import dispatch, post_result, result_id, unanswered
from kxen_desktop.engine.bots.failures import FAILURES, end_row_of_failures, keeps_failing
from kxen_desktop.engine.bots.publishing import Publishing
from kxen_desktop.engine.bots.queueing import current_revision, queue, spec_of
from kxen_desktop.engine.bots.routines import Routines
from kxen_desktop.engine.bots.turn import carry_on
from kxen_desktop.engine.events import BotRunRested, TurnNote
from kxen_desktop.engine.services import Services
from kxen_desktop.language import tr
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.base.ids import new_id, now_ms
from kxen_desktop.store.base.text import well_formed
from kxen_desktop.store.bots import BotsChanged
from kxen_desktop.store.bots.conversation import Conversation
from kxen_desktop.store.bots.definition import Move, Moved
from kxen_desktop.store.bots.routine import Routine
from kxen_desktop.store.bots.run import (
    CUT_OFF,
    WAITING,
    ApprovalGiven,
    BotRun,
    CancelAsked,
    InputGiven,
    RunStarted,
    Trigger,
)
from kxen_desktop.store.bots.values import OWNER, RUNTIME, Tagged, Text
from kxen_desktop.store.usage.records import BOTS_SCOPE

MOST_AT_WORK = 8


class BotRuntime:
    """A BotRuntime's methods block, unless they say that the GUI thread may call them."""

    def __init__(self, services: Services, background: BackgroundWork) -> None:
        self._services, self._background, self._feed = services, background, services.root.feed
        self.store = services.root.bots()
        self._asked: set[str] = set()  # Messages and occurrences whose runs are to be released.
        self.talks = Conversations(self.store, self._asked.add)
        self.routines = Routines(self.store)
        self.publishing = Publishing(services)
        self._guard = threading.RLock()
        self._released: dict[str, None] = {}  # In order.
        self._ours: set[str] = set()  # Every run that has been released since this start.
        self._working: dict[str, CancelToken] = {}

    @property
    def is_at_work(self) -> bool:
        """Say whether any bot is at work. The GUI thread may ask."""
        return bool(self._working)

    def waits_for_resume(self, run: BotRun) -> bool:
        is_going = run.id in self._released or run.id in self._working
        return run.status in ("queued", "running") and not is_going

    def waits_for_user(self, run: BotRun) -> bool:
        return run.status in WAITING or self.waits_for_resume(run)

    @contextmanager
    def acting(self) -> Iterator[None]:
        """Wrap any change that the user makes. What follows from the change is done afterwards."""
        with self._guard:
            try:
                yield
            finally:
                self.settle()

    def start(self, bot_id: str, text: str) -> str:
        with self.acting():
            revision, run_id = current_revision(self.store.bots.get(bot_id)), new_id("brun")
            if not text.strip():
                raise Invalid(tr("The message is empty."))
            given = by_contract(revision.definition.input_contract, text, "bot_contract_input")
            queue(
                self.store, OWNER, spec_of(run_id, bot_id, revision, Trigger(kind="manual"), given)
            )
            self._release(run_id)
        return run_id

    def start_test(self, bot_id: str, shown_hash: str, text: str) -> str:
        with self.acting():
            self._release(run_id := self.publishing.start_test(bot_id, shown_hash, text))
        return run_id

    def start_routine(self, routine_id: str) -> None:
        with self.acting():
            if (occurrence := self.routines.fire(routine_id, now_ms(), by_hand=True)) is None:
                raise Invalid(tr("The routine is paused, or its last run is not over."))
            self._asked.add(occurrence)

    def ask_builder(self, bot_id: str, cancel: CancelToken) -> None:
        BuilderTurn(self._services, self.publishing, bot_id, cancel).execute()

    def resume(self, run_id: str) -> None:
        with self.acting():
            self._release(run_id)

    def decide(self, run_id: str, approval_id: str, *, approved: bool) -> None:
        """Approve or deny what a run asks for. Denying ends the run."""

        def decided(run: BotRun) -> list[Tagged]:
            if (
                run.status != "approval_required"
                or not run.approval
                or run.approval.approval_id != approval_id
            ):
                raise Invalid(tr("The run no longer waits for that."))
            given = ApprovalGiven(decision="approved" if approved else "denied")
            return [given] if approved else [*run.winding_up(), given]

        self._carry_on(run_id, decided)

    def answer(self, run_id: str, request_id: str, text: str) -> None:
        def answered(run: BotRun) -> list[Tagged]:
            if (
                run.status != "input_required"
                or not run.question
                or run.question.request_id != request_id
            ):
                raise Invalid(tr("The run no longer waits for that."))
            return [InputGiven(parts=[Text(text=well_formed(text))])]

        self._carry_on(run_id, answered)

    def cancel(self, run_id: str) -> None:
        with self.acting():
            self._cancel(run_id, tr("You cancelled it."))

    def move(self, bot_id: str, move: Move) -> None:
        with self.acting():
            bot = self.store.bots.get(bot_id)
            if (move, bot.status) == ("resumed", "paused"):
                end_row_of_failures(self.store, bot)
            self.store.bots[bot_id].append(OWNER, [Moved(type=move)])

    def revive(self, bot_id: str) -> None:
        """Make a paused bot active, or an archived or trashed one paused.

        Its routines stay paused.
        """
        # The format has no way out of the archive but through the trash.
        ways: dict[str, list[Move]] = {
            "paused": ["resumed"],
            "trashed": ["restored"],
            "archived": ["trashed", "restored"],
        }
        with self.acting():
            for move in ways.get(self.store.bots.get(bot_id).status, []):
                self.move(bot_id, move)

    def confirm_routines(self, routine_ids: list[str]) -> None:
        self.store.note("confirmed", *routine_ids)
        self.tick(now_ms())
        self._feed.publish(BotsChanged())

    def tick(self, now: int) -> None:
        with self.acting():
            self.settle()
            waiting = self.routines.unconfirmed()
            for routine in self.store.routines.all():
                if routine.status == "active" and routine.id not in waiting:
                    with self._apart():
                        self._fire(routine.id, now)

    def settle(self) -> None:
        """Carry results to where they belong, and start what is released. It may be redone."""
        with self._guard:
            for run in self.store.open_runs():
                with self._apart():
                    self._settle_run(run)
            for routine in self.store.routines.all():
                with self._apart():
                    self._settle_routine(routine)
            for talk in self.store.conversations.all():
                with self._apart():
                    self._settle_talk(talk)
            ready = [it for it in self._released if it not in self._working]
            for run_id in ready[: MOST_AT_WORK - len(self._working)]:
                self._working[run_id] = CancelToken()
                self.store.at_work.add(run_id)
                del self._released[run_id]
                self._background.start(partial(self._work, run_id))

    @contextmanager
    def _apart(self) -> Iterator[None]:
        """Turn an error in the block into a note, so that one stream holds up no other."""
        try:
            yield
        except KxenError as error:
            self._feed.publish(TurnNote(BOTS_SCOPE, str(error)))

    def _release(self, run_id: str) -> None:
        self._released[run_id] = None
        self._ours.add(run_id)
        self._feed.publish(BotsChanged("bot_run", run_id))

    def _carry_on(self, run_id: str, events: Callable[[BotRun], list[Tagged]]) -> None:
        with self.acting():
            if self.store.runs[run_id].append(OWNER, events).is_open:
                self._release(run_id)

    def _fire(self, routine_id: str, now: int) -> None:
        try:
            if occurrence := self.routines.fire(routine_id, now):
                self._asked.add(occurrence)
        except Invalid as error:  # Such as a time zone that is not known here.
            self.routines.pause(routine_id, str(error))

    def _cancel(self, run_id: str, reason: str) -> None:
        self._released.pop(run_id, None)
        stream = self.store.runs[run_id]
        if cancel := self._working.get(run_id):
            cancel.cancel()

        def canceled(run: BotRun) -> list[Tagged]:
            if cancel and run.status == "running":
                return [CancelAsked(reason=reason)] * (run.cancellation is None)
            return run.canceling(reason)

        stream.append(OWNER, canceled)
        if not cancel:
            self.store.reconcile(run_id)

    def _is_active(self, bot_id: str, *also: str) -> bool:
        """Say whether a bot is active.

        One that cannot be read counts as active, and so is left as it is.
        """
        bot = self.store.bots.find(bot_id)
        return bot is None or bot.status in ("active", *also)

    def _settle_run(self, run: BotRun) -> None:
        testable = ("draft", "paused") * (run.spec.trigger.kind == "builder_test")
        if not self._is_active(run.spec.bot_id, *testable):
            self._cancel(run.id, tr("Its bot is no longer active."))
        elif self._is_shut_out(run.spec.bot_id, run.spec.conversation_id):
            self._cancel(run.id, tr("The bot has left the conversation."))
        elif run.status == "queued" and self._is_called_off(run.spec.trigger):
            self._cancel(run.id, tr("Its routine was paused or removed."))

    def _is_called_off(self, trigger: Trigger) -> bool:
        routine = self.store.routines.find(trigger.source_id or "")
        return trigger.kind == "routine" and routine is not None and routine.status != "active"

    def _is_shut_out(self, bot_id: str, talk_id: str | None) -> bool:
        talk = self.store.conversations.find(talk_id or "")
        return bool(talk and (talk.status in ("archived", "blocked") or bot_id not in talk.bots))

    def _settle_routine(self, routine: Routine) -> None:
        if routine.status == "active" and not self._is_active(routine.plan.bot_id):
            self.routines.pause(routine.id, tr("Its bot is no longer active."))
        elif routine.status == "active" and self._is_shut_out(
            routine.plan.bot_id, routine.plan.target_conversation_id
        ):
            self.routines.pause(routine.id, tr("The bot has left the conversation."))
        self._release_if_asked(self.routines.settle(routine))
        for it in (
            self.store.routines.get(routine.id).unfinished if routine.status == "paused" else []
        ):
            # One that was recorded before the pause has been queued only now.
            if (run := self.store.runs.find(it.run_id or "")) and run.is_open:
                self._settle_run(run)

    def _settle_talk(self, talk: Conversation) -> None:
        for run_id in unanswered(talk) if talk.status == "active" else []:
            if (run := self.store.runs.find(run_id)) and not run.is_open:
                if run_id in self._ours:
                    self._asked.add(result_id(run_id))
                post_result(self.store, run)
        if talk.status == "active" and talk.moderator and not self._is_active(talk.moderator):
            self.talks.set_paused(talk.id, True)
        self._release_if_asked(dispatch(self.store, self.talks, talk.id))
        if (after := self.store.conversations.get(talk.id)).event_version > talk.event_version:
            self._settle_talk(after)  # A run that was taken up again may be over already.

    def _release_if_asked(self, queued: Iterator[tuple[str, str]]) -> None:
        for run_id, cause in queued:
            if cause in self._asked:
                self._release(run_id)

    def _work(self, run_id: str, closing: CancelToken) -> None:
        cancel, doubt, stream = self._working[run_id], "", self.store.runs[run_id]
        try:
            with closing.interrupting(cancel.cancel), self._apart():
                closing.check()
                run = stream.append(RUNTIME, lambda it: [RunStarted()] * (it.status == "queued"))
                if run.status == "running" and not (run.blocking() or run.cancellation):
                    doubt = carry_on(self._services, self.talks, run, cancel)
        finally:
            with self._apart():
                self.store.reconcile(run_id, doubt or CUT_OFF)
                self._pause_if_failing(stream.read())
            with self._guard:
                with self._apart():  # Cancel may have come since.
                    self.store.reconcile(run_id)
                self.store.at_work.discard(run_id)
                del self._working[run_id]
                if closing.cancelled:
                    self._released.clear()
                    self._asked.clear()
                    self._ours.clear()
                self.settle()
            self._announce(run_id)

    def _announce(self, run_id: str) -> None:
        self._feed.publish(BotsChanged("bot_run", run_id))
        with suppress(KxenError):
            run = self.store.runs.get(run_id)
            if run.spec.trigger.kind != "builder_test":
                self._feed.publish(
                    BotRunRested(run_id, self.store.name_of(run.spec.bot_id), run.status)
                )

    def _pause_if_failing(self, latest: BotRun) -> None:
        bot = self.store.bots.get(latest.spec.bot_id)
        if latest.status not in FAILURES or bot.status != "active" or not bot.revisions:
            return
        if keeps_failing(self.store, bot, max(bot.resumed_at_ms, bot.revisions[-1].created_at_ms)):
            paused = Moved(type="paused")
            self.store.bots[bot.id].append(RUNTIME, lambda it: [paused] * (it.status == "active"))
            note = tr("“{bot}” is paused, because its last runs failed.", bot=bot.name)
            self._services.root.notifications.add(note)
            self._feed.publish(TurnNote(BOTS_SCOPE, note))
