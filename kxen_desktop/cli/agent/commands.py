"""This module holds every command of `kxen-agent` but the run itself.

Each returns its one line of output.
"""

from argparse import Namespace
from pathlib import Path

from kxen_desktop.cli.agent.setup import read_file
from kxen_desktop.cli.command import warn
from kxen_desktop.disk.durable import replace_file
from kxen_desktop.disk.paths import display_path
from kxen_desktop.engine.agent.binding import capture
from kxen_desktop.engine.agent.drafting import parse_definition
from kxen_desktop.engine.agent.no_effect import definition_notes
from kxen_desktop.store.agent.definition import hash_of
from kxen_desktop.store.agent.records import AgentBundle
from kxen_desktop.store.agent.root import AgentRoot
from kxen_desktop.store.agent.store import read_bundle
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.base.ids import new_id, now_ms
from kxen_desktop.store.base.json_read import parse_record
from kxen_desktop.store.base.json_write import pretty
from kxen_desktop.store.base.text import well_formed
from kxen_desktop.store.checkpoints.worktrees import Worktree
from kxen_desktop.store.sessions.errors import NoSuchMessage
from kxen_desktop.store.sessions.fork import fork

Line = dict[str, object]


def validate(root: AgentRoot, arguments: Namespace) -> Line:
    definition = read_file(root, arguments.file, parse_definition)
    for note in definition_notes(definition):
        warn(note, "kxen-agent")
    return {"type": "agent_valid", "definitionHash": hash_of(definition), "definition": definition}


def list_sessions(root: AgentRoot, arguments: Namespace) -> Line:
    return {"type": "session_list", "sessions": root.agent.all()}


def show_session(root: AgentRoot, arguments: Namespace) -> Line:
    session = root.agent.session(arguments.session)
    runs = [root.agent.run(session.sessionId, it) for it in session.runIds]
    meta = root.sessions.meta(session.sessionId)
    return {"type": "session", "session": meta, "dcp": session, "runs": runs}


def fork_session(root: AgentRoot, arguments: Namespace) -> Line:
    parent = root.agent.session(arguments.session)
    with root.sessions.idle(parent.sessionId):
        if root.sessions.find(parent.sessionId, arguments.at) is None:
            raise NoSuchMessage(arguments.at)
        workspace = parent.workspace
        if arguments.worktree is not None:
            folder = Path(display_path(workspace.root))
            workspace = capture(
                root, Worktree.create(root.storage, folder, arguments.worktree).folder
            )
        # Before the meta, which lists it.
        branch = root.agent.save_session(
            parent,
            sessionId=new_id("ses"),
            workspace=workspace,
            runIds=[],
            forkedFromSessionId=parent.sessionId,
            createdAtMs=now_ms(),
        )
        fork(
            root.sessions,
            parent.sessionId,
            arguments.at,
            "before" if arguments.before else "after",
            branch_id=branch.sessionId,
            directory=workspace.root,
        )
    return {"type": "session_forked", "session": branch}


def export(root: AgentRoot, arguments: Namespace) -> Line:
    text = pretty(root.agent.bundle(arguments.session)).decode()
    data = root.settings.credentials.redact(text).encode()
    try:
        parse_record(AgentBundle, data)
    except Invalid:
        raise Invalid(
            "The agent's definition holds one of your keys, so it is not exported."
        ) from None
    replace_file(root.fs, arguments.output, data)
    return {
        "type": "session_exported",
        "sessionId": arguments.session,
        "file": str(arguments.output),
    }


def import_bundle(root: AgentRoot, arguments: Namespace) -> Line:
    bundle, workspace = (
        read_bundle(root.storage, arguments.file),
        capture(root, arguments.workspace),
    )
    root.make()
    return {"type": "session_imported", "session": root.agent.take_in(bundle, workspace)}


def show_run(root: AgentRoot, arguments: Namespace) -> Line:
    run = root.agent.run(arguments.session, arguments.run)
    return {"type": "run", "run": run, "tools": root.agent.journal(run)}


def resolve(root: AgentRoot, arguments: Namespace) -> Line:
    run = root.agent.run(arguments.session, arguments.run)
    phases = {it.operationId: it.phase for it in root.agent.journal(run).operations}
    if phases.get(arguments.operation) == "started":
        raise Invalid("That operation is still `started`. If its process has gone, --resume once.")
    output = well_formed(arguments.output)
    operation = root.agent.resolve(run, arguments.operation, output, is_error=arguments.is_error)
    return {"type": "run_operation_resolved", "runId": run.runId, "operation": operation}
