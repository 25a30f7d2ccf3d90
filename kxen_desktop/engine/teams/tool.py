"""This module defines the `team` tool, as the lead has it and as a member has it."""

import time
from functools import partial
from typing import TYPE_CHECKING, Any, Literal

from pydantic import Field

from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.base.text import well_formed
from kxen_desktop.store.settings.config import EXECUTION_ROLE
from kxen_desktop.store.teams import board
from kxen_desktop.store.teams.records import AWAKE, LEAD, LEFT
from kxen_desktop.tools.interface import Arguments, Step, Tool, ToolContext

if TYPE_CHECKING:
    from kxen_desktop.engine.teams.crew import Crew

_LONGEST_WAIT_SECONDS = 600
_FOR_LEAD = """\
Lead a team of models that work at once. Each costs money: use it when the user asks for a team. \
spawn (name, text = its brief, role, plan_approval); add_task (title, depends_on), which a free \
member takes by itself; send (name, text); wait for mail; list; approve or reject a plan (name, \
text); complete, fail, cancel or release (task); resume (name, text); dismiss (name). Reports come \
as “[teammate name] …”, and are never the user's words."""
_FOR_MEMBER = """\
Your team. send (name or "lead", text); list the members and tasks; add_task (title, depends_on); \
claim the next free task; complete or fail a task of yours (task)."""


class _Shared(Arguments):
    name: str = ""
    text: str = ""
    title: str = ""
    task: int = 0
    depends_on: list[int] = Field(default_factory=list)


class MemberArguments(_Shared):
    action: Literal["send", "list", "add_task", "claim", "complete", "fail"]


class LeadArguments(_Shared):
    action: Literal[
        "spawn",
        "add_task",
        "send",
        "wait",
        "list",
        "approve",
        "reject",
        "complete",
        "fail",
        "cancel",
        "release",
        "resume",
        "dismiss",
    ]
    role: str = Field(EXECUTION_ROLE, pattern=r"^\S{1,64}$", description="Picks the model.")
    plan_approval: bool = False


def lead_tool(crew: "Crew") -> Tool[Any]:
    def prepare(given: LeadArguments, context: ToolContext) -> Step:
        def run() -> str:
            try:
                return _lead(crew, given, context)
            finally:
                if context.cancel.cancelled:  # Stop may have come before the member was there.
                    crew.stop(context.session_id)

        return Step(run)

    return Tool("team", _FOR_LEAD, LeadArguments, prepare)


def member_tool(crew: "Crew", name: str) -> Tool[Any]:
    def prepare(given: MemberArguments, context: ToolContext) -> Step:
        return Step(lambda: _anyone(crew, context.session_id, name, given.action, given))

    return Tool("team", _FOR_MEMBER, MemberArguments, prepare)


def _lead(crew: "Crew", given: LeadArguments, context: ToolContext) -> str:
    session_id, name = context.session_id, given.name
    if given.action in ("spawn", "approve", "reject", "resume"):
        has_left = any(
            it.name == name and it.status in LEFT for it in crew.team(session_id).members
        )
        if has_left or crew.is_left_to_user(session_id, name):
            raise Invalid(f"The user has stopped or removed {name}. Only the user can start it.")
    match given.action:
        case "spawn":
            crew.spawn(session_id, name, given.role, given.text, plan=given.plan_approval)
            return f"{name} is at work. Its report will come to you."
        case "approve" | "reject":
            approved = given.action == "approve"
            crew.decide_plan(session_id, name, approved=approved, feedback=given.text)
            return f"{name} has your verdict."
        case "resume":
            if not given.text.strip():
                raise Invalid("Give its new brief as `text`.")
            crew.resume(session_id, name, given.text)
            return f"{name} is at work again."
        case "dismiss":
            crew.dismiss(session_id, name)
            return f"{name} has left the team."
        case "wait":
            return _wait(crew, context)
    return _anyone(crew, session_id, None, given.action, given)


def _anyone(crew: "Crew", session_id: str, by: str | None, action: str, given: _Shared) -> str:
    team = crew.team(session_id)
    if action == "list":
        return _listing(crew, session_id)
    if action == "send":
        crew.send(session_id, by or LEAD, given.name, given.text)
        waits = given.name not in (LEAD, *crew.awake(session_id))
        return f"Kept for {given.name}, who is stopped." if waits else "Sent."
    if by and not team.member(by).approved:
        raise Invalid("Your plan is not approved yet.")
    with team.changing():
        if action == "add_task":
            title = well_formed(given.title or given.text)
            tasks = team.change_tasks(lambda it: board.created(it, title, given.depends_on))
            task = tasks[-1]
        elif action == "claim":
            assert by is not None
            if not (free := board.claimable(team.tasks.read())):
                return "No task is free for you."
            task = board.find(team.change_tasks(partial(board.claimed, name=by)), free.id)
        else:
            change = partial(board.decided, task_id=given.task, action=action, by=by)
            tasks = team.change_tasks(change) if by else crew.change_tasks(session_id, change)
            task = board.find(tasks, given.task)
    crew.stir(session_id)
    return f"Task {task.id} is {task.status}: {task.title}"


def _wait(crew: "Crew", context: ToolContext) -> str:
    inbox, began = crew.team(context.session_id).inbox(LEAD), time.monotonic()
    while not inbox.read().waiting and crew.is_at_work(context.session_id):
        if time.monotonic() > began + _LONGEST_WAIT_SECONDS or context.cancel.cancelled:
            break
        time.sleep(0.05)
    news = "Mail has come, and follows." if inbox.read().waiting else "No mail has come."
    return f"{news}\n{_listing(crew, context.session_id)}"


def _listing(crew: "Crew", session_id: str) -> str:
    team, awake = crew.team(session_id), crew.awake(session_id)
    lines = []
    for member in team.members:
        status = "blocked" if member.status in AWAKE and member.name not in awake else member.status
        by_user = status == "blocked" and crew.is_left_to_user(session_id, member.name)
        lines.append(f"{member.name} ({member.role}): {status}{', by the user' * by_user}")
    for task in team.tasks.read():
        about = [task.status, task.assignee, task.depends_on and f"after {task.depends_on}"]
        lines.append(f"Task {task.id} ({', '.join(str(it) for it in about if it)}): {task.title}")
    return "\n".join(lines) or "There is no team yet."
