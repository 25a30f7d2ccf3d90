"""This module reads what the Team panel shows, on a worker."""

from dataclasses import field
from typing import Literal

from kxen_desktop.engine.teams.crew import Crew
from kxen_desktop.frozen import frozen
from kxen_desktop.store.base.errors import Damaged
from kxen_desktop.store.sessions.endings import split_ending
from kxen_desktop.store.teams.records import LEAD, LEFT, Member, Task
from kxen_desktop.store.teams.team import Team

State = Literal["working", "idle", "plan", "stopped", "left"]


@frozen
class ShownMember:
    member: Member
    state: State
    is_awake: bool
    problem: str = ""


@frozen
class TeamSnapshot:
    members: list[ShownMember] = field(default_factory=list)
    tasks: list[Task] = field(default_factory=list)
    mail_for_lead: int = 0
    damage: str = ""


def take_snapshot(crew: Crew, session_id: str) -> TeamSnapshot | None:
    team, awake = crew.team(session_id), crew.awake(session_id)
    try:
        members = [_shown(team, it, it.name in awake) for it in team.members]
        snapshot = TeamSnapshot(members, team.tasks.read(), len(team.inbox(LEAD).read().waiting))
    except Damaged as damage:
        return TeamSnapshot(damage=str(damage))
    return snapshot if snapshot != TeamSnapshot() else None


def _shown(team: Team, member: Member, is_awake: bool) -> ShownMember:
    if member.status in LEFT:
        return ShownMember(member, "left", False)
    try:
        history = team.history(member.name).read()
    except Damaged as damage:
        return ShownMember(member, "stopped", is_awake, problem=str(damage))
    last = history[-1] if history and history[-1].id.endswith(":final") else None
    ending = split_ending(last)[1] if last else None
    state: State = "idle" if is_awake else "stopped"
    if is_awake and member.status == "working":
        state = "working"
    elif not member.approved and ending and ending.answered:
        state = "plan"
    problem = ending.in_words if ending and state == "stopped" else ""
    return ShownMember(member, state, is_awake, problem)
