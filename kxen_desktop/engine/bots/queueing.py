"""This module makes a run of a revision.

Nothing is paid until the runtime is told to let the run go.
"""

from kxen_desktop.language import tr
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.bots.definition import Bot, Revision
from kxen_desktop.store.bots.run import Permission, Queued, RunSpec, Trigger
from kxen_desktop.store.bots.store import Bots
from kxen_desktop.store.bots.values import Actor, BotBudget, Part


def current_revision(bot: Bot) -> Revision:
    if bot.status != "active" or not bot.revisions:
        raise Invalid(tr("“{bot}” is not published, or not active.", bot=bot.name))
    return bot.revisions[-1]


def spec_of(
    run_id: str,
    bot_id: str,
    revision: Revision,
    trigger: Trigger,
    given: list[Part],
    budget: BotBudget | None = None,
) -> RunSpec:
    definition = revision.definition
    return RunSpec(
        run_id=run_id,
        bot_id=bot_id,
        revision_id=revision.revision_id,
        revision_hash=revision.content_hash,
        mrm_role=definition.mrm_role,
        trigger=trigger,
        input=given,
        permission=Permission(
            capabilities=definition.capabilities,
            resources=definition.resources,
            approval=definition.approval,
            budget=definition.run_budget.within(budget),
        ),
    )


def queue(store: Bots, actor: Actor, spec: RunSpec, key: str = "") -> None:
    """Queue a run. If it is there already, only make it last."""
    stream = store.runs[spec.run_id]
    if stream.read().status:
        stream.confirm()
    else:
        stream.append(actor, [Queued(spec=spec)], key)
