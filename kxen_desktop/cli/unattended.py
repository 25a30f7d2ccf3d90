"""This module implements `kxenctl goal` and `kxenctl schedule`."""

from argparse import Namespace

from kxen_desktop.cli.command import DONE, Command, json_text, local_time, say, warn
from kxen_desktop.store.base.findings import FindingKind
from kxen_desktop.store.root import DataRoot
from kxen_desktop.store.schedules.crontab import as_crontab


def list_goals(root: DataRoot, arguments: Namespace) -> int:
    for finding in root.goals.findings():
        if finding.kind is FindingKind.DAMAGED:
            warn(f"{finding.headline}. {finding.reason}")
    if arguments.json:
        print(json_text(root.goals.all()))
    else:
        for it in root.goals.all():
            say(f"{it.id}  {it.status:<14}  {' '.join(it.contract.objective.split())}")
    return DONE


def list_schedules(root: DataRoot, arguments: Namespace) -> int:
    if arguments.json:
        print(json_text(root.schedules.read()))
    else:
        for it in root.schedules.read():
            when = local_time(it.next_fire) if it.enabled else "paused"
            say(f"{it.id}  {when:<16}  {as_crontab(it.cron)}  {' '.join(it.prompt.split())}")
    return DONE


COMMANDS = (
    Command("goal list", "list the goals, newest first", list_goals),
    Command("schedule list", "list the scheduled prompts", list_schedules),
)
