"""A side turn is a model's work beside a session, on a history of its own.

It obeys the session's mode, approvals and budgets, and is charged to the session.
"""

from collections.abc import Callable
from dataclasses import field, replace
from functools import partial

from kxen_desktop.cancel import CancelToken
from kxen_desktop.engine.services import Services
from kxen_desktop.engine.turn.approvals import Decision
from kxen_desktop.engine.turn.equipment import OwnPart, WorkspaceToolbox, workspace_guidance
from kxen_desktop.engine.turn.parts import (
    Limit,
    Plugin,
    ToolAccess,
    TurnConversation,
    TurnParts,
    TurnProgress,
)
from kxen_desktop.engine.turn.repeats import RepeatWatch
from kxen_desktop.frozen import frozen
from kxen_desktop.language import tr
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.base.records import ModelRef
from kxen_desktop.store.goals.store import Goals
from kxen_desktop.store.sessions.records import Message, SessionMeta
from kxen_desktop.store.sessions.seen import FilesRead
from kxen_desktop.tools.interface import Question


@frozen
class SideWorker:
    """A side worker is whoever works beside the session, such as a teammate."""

    name: str  # Its approvals are shown under this.
    keep_approval: Callable[[Message], object]
    files_read: FilesRead = field(default_factory=FilesRead)
    permits: Callable[[str], bool] = lambda tool: True

    def access(
        self, services: Services, session: SessionMeta, plugins: list[Plugin], cancel: CancelToken
    ) -> ToolAccess:
        options = partial(services.root.options.in_force, session.id)
        return ToolAccess(
            WorkspaceToolbox(services.models, options, plugins, self.permits),
            lambda it: services.approvals.decide(session, replace(it, asker=self.name), cancel),
            self.keep_approval,
            self.files_read,
        )


@frozen
class _GoalBudget(Limit):
    goals: Goals
    goal_id: str | None

    def before_request(self, progress: TurnProgress) -> None:
        if self.goals.is_spent(self.goal_id):
            raise Invalid(tr("The session's goal has used up its budget."))


def side_turn(
    services: Services,
    session: SessionMeta,
    worker: SideWorker,
    job: OwnPart,
    models: list[ModelRef],
    conversation: TurnConversation,
    goal_id: str | None,
    cancel: CancelToken,
) -> TurnParts:
    """Return the parts of a side turn.

    `goal_id` names the goal that the work was started for, whose budget ends it.
    """
    options = partial(services.root.options.in_force, session.id)
    plugins = [*(make(session, cancel) for make in services.side_plugins), job]

    def ask(question: Question) -> Decision:
        return services.approvals.ask(session, replace(question, asker=worker.name), cancel)

    return TurnParts(
        scope=session,
        models=lambda: models,
        conversation=conversation,
        guidance=partial(workspace_guidance, session.directory, options, plugins),
        options=options,
        access=worker.access(services, session, plugins, cancel),
        limits=[RepeatWatch(ask), _GoalBudget(services.root.goals, goal_id)],
        plugins=plugins,
    )
