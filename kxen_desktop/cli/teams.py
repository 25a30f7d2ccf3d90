"""This module implements `kxenctl team` and `kxenctl workflow`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from kxen_desktop.cli.client import run_once
from kxen_desktop.cli.command import DONE, Command, json_text, say, stopped_by_signals, warn
from kxen_desktop.disk.errors import describe
from kxen_desktop.engine.core import Engine
from kxen_desktop.engine.sessions.driver_events import WorkflowReturned
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.base.json_write import Fields
from kxen_desktop.store.base.text import decode_text, well_formed
from kxen_desktop.store.root import DataRoot


def show_team(root: DataRoot, arguments: Namespace) -> int:
    root.sessions.check_live(arguments.session)
    team = root.teams().of(arguments.session)
    members, tasks = team.members, team.tasks.read()
    if arguments.json:
        print(json_text({"members": members, "tasks": tasks}, Fields.AS_READ))
        return DONE
    for member in members:
        say(f"{member.name:<16}  {member.status:<22}  {member.role}  {member.model.model}")
    for task in tasks:
        title = " ".join(task.title.split())
        say(f"{task.id:>3}  {task.status:<11}  {task.assignee or '-':<16}  {title}")
    if not (members or tasks):
        say("This session has no team.")
    return DONE


def run_workflow(root: DataRoot, arguments: Namespace) -> int:
    from kxen_desktop.store.workflows.store import Progress  # Late, for the other commands' sake.

    path = Path(arguments.file)
    try:
        script = decode_text(root.fs.read(path))
    except (OSError, Invalid) as error:
        cause = describe(error) if isinstance(error, OSError) else error
        raise Invalid(f"{path} cannot be read: {cause}.") from None
    if not arguments.run_id.strip():
        raise Invalid("--run-id is empty. Give the run a name.")
    progress = Progress(
        run_id=well_formed(arguments.run_id), name=well_formed(path.name), script=script
    )
    engine = Engine(root)
    with stopped_by_signals() as cancel:
        try:
            returned = run_once(
                engine,
                arguments.session,
                lambda driver: driver.run_workflow(arguments.session, progress),
                WorkflowReturned,
                cancel,
                yes=arguments.yes,
            )
        finally:
            engine.close()
    if arguments.json:
        print(json_text({"result": returned.result, "summary": returned.summary}))
    else:
        say(returned.result)
        warn(returned.summary)
    return DONE


def _workflow_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="the script")
    parser.add_argument("--session", required=True, metavar="ID", help="whose workspace and bill")
    parser.add_argument("--run-id", required=True, metavar="ID", help="the same id resumes")
    parser.add_argument("--yes", action="store_true", help="approve whatever would be asked")


COMMANDS = (
    Command(
        "team show",
        "list a session's teammates and tasks",
        show_team,
        lambda parser: parser.add_argument("session", metavar="SESSION"),
    ),
    Command(
        "workflow run", "run a script, or resume it", run_workflow, _workflow_arguments, writes=True
    ),
)
