"""Bots for tests, published without the ceremony."""

from kxen_desktop.store.base.ids import new_id
from kxen_desktop.store.bots.definition import (
    BotContract,
    BotDefinition,
    PathGrant,
    Published,
    Resources,
    Revision,
    WorkspaceGrant,
    workspace_id,
)
from kxen_desktop.store.bots.routine import ByCron, Plan, Timetable
from kxen_desktop.store.bots.values import OWNER, Text, hash_of

WATCH = "bot_af78fd2414af47b6910f29e3bd4d5d50"  # In the sample root.
BLOCKED_RUN = "brun_cc5b03ef18fe44a79f83e49fe7a93beb"


def definition(name="Ann", **values):
    usual = {
        "objective": "Review",
        "instructions": "Be brief",
        "success_criteria": ["It names the risks"],
        "output_contract": BotContract(description="A list"),
    }
    return BotDefinition(display_name=name, **usual | values)


def granting(bots, folder, read=".", write=".", connectors=()):
    bots.store.note("folders", str(folder))
    paths = [
        PathGrant(relative_path=path, access=access)
        for access, path in (("read", read), ("write", write))
        if path is not None
    ]
    grant = WorkspaceGrant(workspace_id=workspace_id(str(folder)), paths=paths)
    return Resources(workspaces=[grant], connectors=list(connectors))


def published(bots, name="Ann", bot_id=None, **values):
    bot_id, made = bot_id or new_id("bot"), definition(name, **values)
    bots.publishing.save_draft(bot_id, made)
    revision = Revision(
        revision_id=new_id("brev"),
        revision_number=len(bots.store.bots.get(bot_id).revisions) + 1,
        definition=made,
        content_hash=hash_of(made),
    )
    bots.store.bots[bot_id].append(OWNER, [Published(revision=revision)])
    return bot_id


def plan(bot_id, cron="0 9 * * *", zone="UTC", name="Morning", **values):
    schedule = Timetable(expression=ByCron(expression=cron), timezone=zone, **values)
    return Plan(bot_id=bot_id, name=name, schedule=schedule, input=[Text(text="Go")])
