"""This module holds the rules of the task list. Each function makes a new list."""

from graphlib import CycleError, TopologicalSorter
from uuid import uuid4

from kxen_desktop.language import tr
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.teams.records import Task

Board = list[Task]
OPEN = ("pending", "in_progress", "blocked")
_GIVEN_UP = ("failed", "canceled")


def checked(tasks: Board) -> Board:
    needs = {it.id: it.depends_on for it in tasks}
    if len(needs) < len(tasks):
        raise Invalid(tr("two tasks have one id"))
    for it in tasks:
        if (
            not it.title.strip()
            or len(set(it.depends_on)) < len(it.depends_on)
            or not set(it.depends_on) <= needs.keys()
            or (it.status in ("in_progress", "completing") and it.assignee is None)
            or (it.status == "completing" and it.attempt_id is None)
        ):
            raise Invalid(tr("task {id} has no title, no assignee or a wrong dependency", id=it.id))
    try:
        TopologicalSorter(needs).prepare()
    except CycleError:
        raise Invalid(tr("tasks depend on each other in a circle")) from None
    return tasks


def find(tasks: Board, task_id: int) -> Task:
    for it in tasks:
        if it.id == task_id:
            return it
    raise Invalid(tr("There is no task {id}.", id=task_id))


def created(tasks: Board, title: str, depends_on: list[int]) -> Board:
    if not title.strip():
        raise Invalid(tr("A task needs a title."))
    for other in depends_on:
        if find(tasks, other).status in _GIVEN_UP:
            raise Invalid(tr("Task {id} was given up, so nothing can wait for it.", id=other))
    number = max((it.id for it in tasks), default=0) + 1
    needs = list(dict.fromkeys(depends_on))
    return [*tasks, Task(id=number, title=title.strip(), status="pending", depends_on=needs)]


def claimable(tasks: Board) -> Task | None:
    done = {it.id for it in tasks if it.status == "completed"}
    free = (it for it in tasks if it.status == "pending" and it.assignee is None)
    return next((it for it in free if set(it.depends_on) <= done), None)


def held_by(tasks: Board, name: str) -> Board:
    return [it for it in tasks if it.assignee == name and it.status in OPEN]


def claimed(tasks: Board, name: str) -> Board:
    task = claimable(tasks)
    return _with(tasks, task.id, status="in_progress", assignee=name) if task else tasks


def _completed(tasks: Board, task_id: int, by: str | None) -> Board:
    _check_open(tasks, task_id, by)
    attempt = find(tasks, task_id).attempt_id or str(uuid4())
    return _with(tasks, task_id, status="completed", attempt_id=attempt)


def _given_up(tasks: Board, task_id: int, status: str, by: str | None) -> Board:
    """Give up a task. The tasks that wait for it go the same way."""
    _check_open(tasks, task_id, by)
    tasks = _with(tasks, task_id, status=status, assignee=by, attempt_id=None)
    gone = [task_id]
    for each in gone:
        for it in tasks:
            if it.status == "pending" and each in it.depends_on:
                tasks = _with(tasks, it.id, status=status)
                gone.append(it.id)
    return tasks


def released(tasks: Board, task_id: int) -> Board:
    _check_open(tasks, task_id, None)
    return _with(tasks, task_id, status="pending", assignee=None, attempt_id=None)


def decided(tasks: Board, task_id: int, action: str, by: str | None = None) -> Board:
    """`action` is complete, fail, cancel or release. `by` is None for the lead or the user."""
    if action == "complete":
        return _completed(tasks, task_id, by)
    if action == "release":
        return released(tasks, task_id)
    return _given_up(tasks, task_id, "failed" if action == "fail" else "canceled", by)


def interrupted(tasks: Board, name: str | None = None) -> Board:
    """Mark the tasks under way as blocked, for one member or for all."""
    for it in tasks:
        if it.status in ("in_progress", "completing") and name in (None, it.assignee):
            tasks = _with(tasks, it.id, status="blocked")
    return tasks


def taken_up(tasks: Board, name: str) -> Board:
    """Put a member's blocked tasks back in progress.

    One that was cut off while kxen ran its hook stays, for the lead to decide.
    """
    for it in held_by(tasks, name):
        if it.status == "blocked" and it.attempt_id is None:
            tasks = _with(tasks, it.id, status="in_progress")
    return tasks


def _check_open(tasks: Board, task_id: int, by: str | None) -> None:
    task = find(tasks, task_id)
    if task.status not in OPEN:
        raise Invalid(tr("Task {id} is over already.", id=task_id))
    if by and (task.assignee, task.status) != (by, "in_progress"):
        raise Invalid(tr("{name} is not working on task {id}.", name=by, id=task_id))


def _with(tasks: Board, task_id: int, **values: object) -> Board:
    return [it.model_copy(update=values) if it.id == task_id else it for it in tasks]
