"""This module tracks which teammates are at work, and what wakes them.

A member works only while it is awake: started or resumed since this start. That is held in memory
alone, so after a restart everyone waits. An idle member has no thread.
"""

import threading
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

from kxen_desktop.cancel import CancelToken
from kxen_desktop.disk.errors import KxenError
from kxen_desktop.engine.background import BackgroundWork
from kxen_desktop.engine.events import CrewChanged, TurnNote
from kxen_desktop.engine.services import Services
from kxen_desktop.engine.sessions.responder import Responder
from kxen_desktop.engine.sessions.run import SessionRun, check_workspace, starting_run
from kxen_desktop.engine.teams.member import latest_wake, member_turn
from kxen_desktop.engine.teams.tool import lead_tool, member_tool
from kxen_desktop.engine.turn.loop import run_turn
from kxen_desktop.engine.turn.parts import Plugin, Tools, TurnProgress
from kxen_desktop.frozen import frozen
from kxen_desktop.language import tr
from kxen_desktop.providers.errors import ModelError, Problem
from kxen_desktop.store.base.errors import Damaged, Invalid
from kxen_desktop.store.base.records import ModelRef
from kxen_desktop.store.base.text import well_formed
from kxen_desktop.store.sessions.endings import awaits_reply
from kxen_desktop.store.sessions.errors import SessionBusy
from kxen_desktop.store.sessions.records import SessionMeta
from kxen_desktop.store.sessions.seen import FilesRead
from kxen_desktop.store.teams import board, mail_in
from kxen_desktop.store.teams.records import AWAKE, LEAD, OBSERVER, Member
from kxen_desktop.store.teams.team import Team

MOST_AWAKE = 8
MOST_WAKES = 100  # Since the user last spoke, so that models cannot talk for ever.
_ENDING_SECONDS = 15
_CARRY_ON = "Carry on. Check what is done before you repeat anything."  # English


@dataclass
class _Presence:
    cancel: CancelToken = field(default_factory=CancelToken)
    seen: FilesRead = field(default_factory=FilesRead)
    is_working: bool = False
    has_thread: bool = False  # A window that is closing gives out no more.
    resting: threading.Lock = field(default_factory=threading.Lock)
    gone: threading.Event = field(default_factory=threading.Event)


@frozen
class _LeadPlugin(Plugin):
    crew: "Crew"
    session: SessionMeta

    def before_request(self, progress: TurnProgress) -> None:
        self.crew.take_in_lead_mail(self.session)

    def tools(self, mode: object) -> Tools:
        return [lead_tool(self.crew)]


class Crew:
    """A Crew's methods block, unless they say that the GUI thread may call them."""

    def __init__(
        self, services: Services, background: BackgroundWork, responder: Responder
    ) -> None:
        self._responder = responder
        self._services, self._root, self._background = services, services.root, background
        self.team = self._root.teams().of
        self._awake: dict[tuple[str, str], _Presence] = {}
        self._wakes: Counter[str] = Counter()
        self._calling: set[str] = set()  # Sessions whose lead has new mail.
        self._held: set[str] = set()  # Sessions whose lead is not to be woken.
        self._stopped: set[tuple[str, str]] = set()  # By the user, who has not spoken since.
        self._goals: dict[str, str] = {}  # What each team has worked for since the user spoke.
        self._root.deletions.before_each.append(self.end_all)

    def awake(self, session_id: str) -> set[str]:
        """Return the session's members that are awake. The GUI thread may ask."""
        return {name for its_id, name in self._awake.copy() if its_id == session_id}

    def is_at_work(self, session_id: str | None = None) -> bool:
        """Say whether a member is at work, in one session or in any. The GUI thread may ask."""
        return any(it.is_working for _, it in self._present(session_id))

    def calls_lead(self, session_id: str) -> bool:
        """Say whether the team calls for its lead. The GUI thread may ask."""
        return session_id in self._calling and session_id not in self._held

    def hold_lead(self, session_id: str) -> None:
        """Until its next turn. The GUI thread may call it."""
        self._held.add(session_id)

    def stop(self, session_id: str, name: str | None = None) -> None:
        """Stop one member or all. This returns at once, so the GUI thread may call it."""
        for (its_id, its_name), presence in self._present(session_id):
            if name in (None, its_name):
                self._stopped.add((its_id, its_name))
                presence.cancel.cancel()
                self._background.start(partial(self._rest_if_idle, its_id, its_name, presence))
            if name is None:
                self.hold_lead(its_id)

    def is_left_to_user(self, session_id: str, name: str) -> bool:
        """Say whether the lead may not start a member, as the user has stopped it or the team."""
        return session_id in self._held or (session_id, name) in self._stopped

    def end_all(self, session_id: str | None = None) -> None:
        """Stop, and wait until nothing more is written."""
        present = self._present(session_id)
        for _, presence in present:
            presence.cancel.cancel()
        for (its_id, name), presence in present:
            self._rest_if_idle(its_id, name, presence)
            if not presence.gone.wait(_ENDING_SECONDS) and session_id:
                raise SessionBusy(tr("{name} is still at work. Try again in a moment.", name=name))

    def spawn(
        self,
        session_id: str,
        name: str,
        role: str,
        prompt: str,
        *,
        plan: bool = False,
        model: ModelRef | None = None,
    ) -> None:
        team, session = self.team(session_id), self._root.sessions.meta(session_id)
        if (model := model or self._services.models.for_role(role, session)) is None:
            raise ModelError(Problem.NO_MODEL)
        with team.changing():
            self._check_room(session_id)
            team.add_member(name, role, model, prompt, plan=plan)
            self._awake[session_id, name] = _Presence()
        self.stir(session_id)

    def send(self, session_id: str, sender: str, to: str, text: str) -> None:
        self.team(session_id).send(sender, to, text)
        if to == LEAD:
            self._calling.add(session_id)
        self.stir(session_id)

    def change_tasks(
        self, session_id: str, how: Callable[[board.Board], board.Board]
    ) -> board.Board:
        """Change the tasks as the lead or the user.

        Whoever is at work on a task that is taken away is stopped.
        """
        with (team := self.team(session_id)).changing():
            before, tasks = team.tasks.read(), team.change_tasks(how)
            for old, new in zip(before, tasks, strict=False):
                presence = self._awake.get((session_id, old.assignee or ""))
                if presence and presence.is_working and new.assignee != old.assignee:
                    self.stop(session_id, old.assignee)
        self.stir(session_id)
        return tasks

    def resume(self, session_id: str, name: str, prompt: str = "") -> None:
        """Resume a member.

        A `prompt` replaces its brief. With no prompt and nothing left undone, no call is made.
        """
        team = self.team(session_id)
        with team.changing():
            team.member(name)
            if (session_id, name) in self._awake:
                raise Invalid(tr("{name} has not been stopped.", name=name))
            self._check_room(session_id)
            self._root.teams().recover_member(team, name)
            team.apply_verdict(name)
            tasks = board.held_by(team.change_tasks(partial(board.taken_up, name=name)), name)
            history = team.history(name).read()
            team.set(name, status="idle", prompt=well_formed(prompt) or team.member(name).prompt)
            if history and (prompt or tasks or awaits_reply(history[-1])):
                held = (f"Task {it.id} is yours: {it.title}" for it in tasks)  # English
                self._tell(team, name, "\n".join([well_formed(prompt) or _CARRY_ON, *held]))
            self._awake[session_id, name] = _Presence()
        self.stir(session_id)

    def decide_plan(self, session_id: str, name: str, *, approved: bool, feedback: str) -> None:
        team = self.team(session_id)
        with team.changing():
            team.decide_plan(name, approved=approved, feedback=feedback)
            if (session_id, name) not in self._awake:
                self.resume(session_id, name)
        self.stir(session_id)

    def dismiss(self, session_id: str, name: str) -> None:
        """Dismiss a member. Its tasks go back on the board."""
        team = self.team(session_id)
        team.member(name)
        if presence := self._awake.get((session_id, name)):
            presence.cancel.cancel()
            self._rest_if_idle(session_id, name, presence)
            presence.gone.wait(_ENDING_SECONDS)
        with team.changing():
            team.set(name, status="shutdown")
            for task in board.held_by(team.tasks.read(), name):
                team.change_tasks(partial(board.released, task_id=task.id))
        self.stir(session_id)

    def heard_from_user(self, session_id: str) -> None:
        """Note that the user has spoken in the session. The GUI thread may call this."""
        self._wakes.pop(session_id, None)
        self._goals.pop(session_id, None)
        self._held.discard(session_id)
        self._stopped = {it for it in self._stopped.copy() if it[0] != session_id}

    def stir(self, session_id: str) -> None:
        """Call when mail or tasks have changed. Whoever has something to do sets to work."""
        team = self.team(session_id)
        with team.changing():
            for (_, name), presence in self._present(session_id):
                is_idle = not (presence.is_working or presence.cancel.cancelled)
                if is_idle and self._has_work(team, team.member(name)):
                    presence.is_working = True
                    self._background.start(partial(self._work, team, name, presence))
        self._root.feed.publish(CrewChanged(session_id))

    def wake_lead(self, session_id: str, cancel: CancelToken) -> SessionRun | None:
        """Return a turn of the session's own model, on the mail that waits for it."""
        self._calling.discard(session_id)
        if self._root.goals.is_spent(self._goal_of(session_id)):
            return None
        with starting_run(self._root, session_id) as lock:
            if self.team(session_id).deliver_to_lead():
                return SessionRun(partial(self._responder.answer, session_id, cancel), lock)
        lock.release()
        return None

    def take_in_lead_mail(self, session: SessionMeta) -> None:
        last = self._root.sessions.last_message(session.id)
        if last and last.role == "user" and not mail_in(last):
            self.heard_from_user(session.id)
        self._calling.discard(session.id)
        self._goal_of(session.id)
        with suppress(Damaged):  # It is a finding, and the session goes on without its team.
            if (team := self.team(session.id)).inbox(LEAD).read().waiting:
                team.deliver_to_lead()

    def plugin_for(self, session: SessionMeta) -> Plugin:
        return _LeadPlugin(self, session)

    def _present(self, session_id: str | None) -> list[tuple[tuple[str, str], _Presence]]:
        return [it for it in self._awake.copy().items() if session_id in (None, it[0][0])]

    def _goal_of(self, session_id: str) -> str | None:
        if goal := self._root.goals.active_in(session_id):
            self._goals[session_id] = goal.id
        return self._goals.get(session_id)

    def _check_room(self, session_id: str) -> None:
        if len(self.awake(session_id)) >= MOST_AWAKE:
            raise Invalid(tr("A team has at most {most} members at work.", most=MOST_AWAKE))

    def _has_work(self, team: Team, member: Member) -> bool:
        try:
            history = team.history(member.name).read()
            has_mail = bool(team.inbox(member.name).read().waiting)
        except Damaged:
            return True  # Its worker meets it, and blocks this member alone.
        is_asked = not history or history[-1].role == "user"
        return is_asked or has_mail or self._may_claim(team, member)

    def _may_claim(self, team: Team, member: Member) -> bool:
        tasks = team.tasks.read_or_empty()
        is_free = member.approved and member.role != OBSERVER
        return is_free and not board.held_by(tasks, member.name) and bool(board.claimable(tasks))

    def _work(self, team: Team, name: str, presence: _Presence, closing: CancelToken) -> None:
        is_idle, presence.has_thread = False, True
        try:
            with closing.interrupting(presence.cancel.cancel):
                while not (closing.cancelled or presence.cancel.cancelled):
                    if is_idle := not self._prepare_wake(team, name, presence):
                        break
                    member, tool = team.member(name), member_tool(self, name)
                    services, cancel = self._services, presence.cancel
                    goal_id = self._goal_of(team.session_id)
                    parts = member_turn(
                        services, team, member, tool, presence.seen, goal_id, cancel
                    )
                    is_answered = run_turn(services, parts, cancel).ending.answered
                    if team.inbox(LEAD).read_or_empty().waiting and not presence.cancel.cancelled:
                        self._calling.add(team.session_id)
                    self.stir(team.session_id)
                    if not is_answered:
                        break
        except KxenError as error:
            note = tr("{name} has stopped. {cause}", name=name, cause=error)
            self._root.feed.publish(TurnNote(team.session_id, note))
        finally:
            if not is_idle:
                self._rest(team, name, presence)
            elif presence.cancel.cancelled:  # It came while this worker was still there.
                self._rest_if_idle(team.session_id, name, presence)
            self._root.feed.publish(CrewChanged(team.session_id))

    def _prepare_wake(self, team: Team, name: str, presence: _Presence) -> bool:
        """Put what it is to do into its history. With nothing to do, it gives up its worker."""
        with team.changing():
            member = team.member(name)
            if not self._has_work(team, member):
                team.set(name, status="idle" if member.approved else "awaiting_plan_approval")
                presence.is_working = presence.has_thread = False
                return False
            check_workspace(self._root, team.session_id, needs_tools=True)
            if self._wakes[team.session_id] >= MOST_WAKES:
                raise Invalid(
                    tr("The team has taken {most} turns since you last spoke.", most=MOST_WAKES)
                )
            self._wakes[team.session_id] += 1
            team.set(name, status="working")
            if not team.history(name).read():
                self._tell(team, name, member.prompt)
            team.take_mail(name)
            if team.history(name).read()[-1].role != "user":
                self._hand_out_task(team, member)
            return True

    def _hand_out_task(self, team: Team, member: Member) -> None:
        """It is claimed first, so that one task wakes only one member."""
        text = _CARRY_ON
        if self._may_claim(team, member):
            tasks = team.change_tasks(partial(board.claimed, name=member.name))
            task = board.held_by(tasks, member.name)[0]
            text = f"Task {task.id} is yours: {task.title}"  # English
        self._tell(team, member.name, text)

    def _tell(self, team: Team, name: str, text: str) -> None:
        team.tell(name, f"{name}:w{latest_wake(team.history(name).read()) + 1}:u", text)

    def _rest_if_idle(self, session_id: str, name: str, presence: _Presence, *_: object) -> None:
        """Call once it is cancelled. One that has a thread is put to rest by that."""
        if not presence.has_thread:
            self._rest(self.team(session_id), name, presence)
            self._root.feed.publish(CrewChanged(session_id))

    def _rest(self, team: Team, name: str, presence: _Presence) -> None:
        key = team.session_id, name
        with presence.resting:
            if self._awake.get(key) is presence:
                with suppress(KxenError), team.changing():  # The next start does the same.
                    if team.member(name).status in AWAKE:
                        team.set(name, status="blocked")
                    team.change_tasks(partial(board.interrupted, name=name))
                del self._awake[key]
            presence.gone.set()
