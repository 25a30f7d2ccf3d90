"""This module implements `kxenctl backup`."""

from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from pathlib import Path

from kxen_desktop.cli.command import (
    DONE,
    FAILED,
    Command,
    json_text,
    local_time,
    say,
    stopped_by_signals,
    warn,
)
from kxen_desktop.disk.paths import display_path
from kxen_desktop.engine.backups.moving import missing_workspaces, repoint
from kxen_desktop.store.backups.listing import Backup
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.base.layout import Layout
from kxen_desktop.store.base.text import well_formed
from kxen_desktop.store.root import DataRoot
from kxen_desktop.store.sessions.titles import readable


def create(root: DataRoot, arguments: Namespace) -> int:
    with stopped_by_signals() as cancel:
        made = root.backups.create(_folder(arguments.to), cancel)
    assert made
    assert made.summary
    for name in made.summary.unread:
        warn(f"{name} could not be read. The backup has it as it was before, if at all.")
    say(json_text(_fields(made)) if arguments.json else f"{made.id} is in {made.path.parent}")
    return DONE


def list_backups(root: DataRoot, arguments: Namespace) -> int:
    backups = root.backups.all(_folder(arguments.source))
    own = [it for it in backups if it.place == root.backups.plan.place]
    shown = backups if arguments.all else own or backups
    if arguments.source is None and (absence := root.backups.absence()):
        warn(f"{absence} Its backups are not listed.")
    if arguments.json:
        say(json_text([_fields(it) for it in shown]))
        return DONE
    damaged = root.backups.plan.damaged()
    for it in shown:
        what = f"{it.summary.sessions:>6} sessions  {it.summary.root}" if it.summary else "damaged"
        what += "  (partly damaged)" if it.summary and it.id in damaged else ""
        say(f"{it.id}  {local_time(it.created_at)}  {what}")
    if not shown:
        say("There are no backups.")
    elif others := len(backups) - len(shown):
        say(f"Other data folders have {others} more here, which --all lists.")
    return DONE


def verify(root: DataRoot, arguments: Namespace) -> int:
    if arguments.source is None and root.backups.plan.choice().folder:
        root.backups.present_folder()  # A disk that is away must not pass as sound.
    backups = root.backups.all(_folder(arguments.source))
    with stopped_by_signals() as cancel:
        faults = root.backups.verify(backups, cancel)
    if arguments.json:
        damaged = [{key: well_formed(it) for key, it in asdict(each).items()} for each in faults]
        say(json_text({"damaged": damaged, "verified": len(backups)}))
    elif not backups:
        say("There are no backups.")
    elif not faults:
        say(f"Backups read through: {len(backups)}. None is damaged.")
    for fault in () if arguments.json else faults:
        say(well_formed(f"{fault.id}  {fault.in_words}"))
    if faults:
        warn(f"Damaged backups: {len({it.id for it in faults})} of {len(backups)}.")
    return FAILED if faults else DONE


def restore_root(root: DataRoot, arguments: Namespace) -> int:
    from kxen_desktop.engine.backups.restoring import (  # Late, for a quick start.
        KEPT_KNOWLEDGE,
        check_apart,
        restore,
    )

    backup = root.backups.find(arguments.id, _folder(arguments.source))
    into, personal = (
        _folder(arguments.into),
        None if arguments.no_knowledge else root.layout.personal,
    )
    assert into
    check_apart(root, into)
    with stopped_by_signals() as cancel:
        done = restore(
            root.fs, backup, into, personal, cancel.check, skip_damaged=arguments.skip_damaged
        )
    missing = missing_workspaces(DataRoot(Layout(done.root)))
    for name in done.damaged:
        warn(well_formed(f"{name} is damaged, and was left out."))
    for name in done.knowledge_differing:
        warn(
            well_formed(
                f"Your {name} differs and stays. The backup's is in {done.root / KEPT_KNOWLEDGE}"
            )
        )
    if arguments.json:
        counts = {"sessions": done.sessions, "knowledge_added": done.knowledge_added}
        say(
            json_text(
                {
                    "id": backup.id,
                    "root": well_formed(str(done.root)),
                    **counts,
                    "missing_workspaces": [*missing],
                }
            )
        )
        return DONE
    say(
        f"{done.root} is a data folder. Sessions: {done.sessions}. "
        f"Knowledge files added: {done.knowledge_added}."
    )
    say("Backups hold no keys or sign-ins, so enter those again.")
    for directory in missing:
        say(f"{display_path(directory)} is not here. `backup repoint` gives it a new path.")
    return DONE


def restore_session(root: DataRoot, arguments: Namespace) -> int:
    from kxen_desktop.engine.backups.browsing import bring_back  # Late, for a quick start.

    backup = root.backups.find(arguments.id, _folder(arguments.source))
    meta = root.sessions.meta(bring_back(root, backup, arguments.session))
    say(json_text(meta) if arguments.json else meta.id)
    return DONE


def list_sessions(root: DataRoot, arguments: Namespace) -> int:
    from kxen_desktop.engine.backups.browsing import contents_of_backup  # Late, for a quick start.

    contents = contents_of_backup(root, root.backups.find(arguments.id, _folder(arguments.source)))
    if arguments.json:
        say(json_text(contents.sessions))
    for meta in () if arguments.json else contents.sessions:
        state = "gone" if meta.id in contents.missing else "here"
        say(f"{meta.id}  {local_time(meta.updated_at)}  {state}  {readable(meta.title)}")
    return DONE


def choose_folder(root: DataRoot, arguments: Namespace) -> int:
    if arguments.usual or arguments.folder is not None:
        root.backups.choose_folder(_folder(arguments.folder))
    folder = well_formed(str(root.backups.plan.folder()))
    say(json_text({"folder": folder}) if arguments.json else f"Backups go to {folder}")
    return DONE


def repoint_workspace(root: DataRoot, arguments: Namespace) -> int:
    count = repoint(root, arguments.old, Path(arguments.new).absolute())
    say(json_text({"sessions": count}) if arguments.json else f"Sessions moved: {count}.")
    return DONE


def _folder(text: str | None) -> Path | None:
    if text == "":
        raise Invalid("The folder's name is empty.")
    return None if text is None else Path(text).absolute()


def _fields(backup: Backup) -> dict[str, object]:
    more = backup.summary.model_dump(include={"root", "sessions"}) if backup.summary else {}
    path = well_formed(str(backup.path))
    return {"id": backup.id, "created_at": backup.created_at, **more, "path": path}


def _source(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--from",
        dest="source",
        metavar="DIR",
        help="a folder of backups, instead of the chosen one",
    )


def _one_backup(parser: ArgumentParser) -> None:
    parser.add_argument("id", metavar="ID", help="a backup's id, as `backup list` prints it")
    _source(parser)


def _create_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--to", metavar="DIR", help="a folder, instead of the chosen one")


def _list_arguments(parser: ArgumentParser) -> None:
    _source(parser)
    parser.add_argument(
        "--all", action="store_true", help="with --from, also those of other data folders"
    )


def _restore_arguments(parser: ArgumentParser) -> None:
    _one_backup(parser)
    parser.add_argument("--into", metavar="DIR", required=True, help="an empty or missing folder")
    parser.add_argument(
        "--no-knowledge", action="store_true", help="add nothing to your personal knowledge"
    )
    parser.add_argument(
        "--skip-damaged", action="store_true", help="restore the rest if some files are damaged"
    )


def _session_arguments(parser: ArgumentParser) -> None:
    _one_backup(parser)
    parser.add_argument("session", metavar="SESSION", help="an id, as `backup show` prints it")


def _folder_arguments(parser: ArgumentParser) -> None:
    either = parser.add_mutually_exclusive_group()
    either.add_argument("folder", metavar="DIR", nargs="?", help="without it, nothing changes")
    either.add_argument("--usual", action="store_true", help="go back to the usual folder")


def _repoint_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "old", metavar="OLD", help="a workspace's old path, or a folder above several"
    )
    parser.add_argument("new", metavar="NEW", help="where that is now")


COMMANDS = (
    Command("backup create", "back up everything but keys", create, _create_arguments, writes=True),
    Command("backup list", "list the backups, newest first", list_backups, _list_arguments),
    Command("backup verify", "read every byte, and name what is damaged", verify, _source),
    Command(
        "backup restore", "make an empty folder a data folder", restore_root, _restore_arguments
    ),
    Command("backup show", "list the sessions in a backup", list_sessions, _one_backup),
    Command(
        "backup bring-back",
        "restore one session into this data folder",
        restore_session,
        _session_arguments,
        writes=True,
    ),
    Command(
        "backup folder",
        "show or choose where backups go",
        choose_folder,
        _folder_arguments,
        writes=True,
    ),
    Command(
        "backup repoint",
        "point a workspace's sessions at its new path",
        repoint_workspace,
        _repoint_arguments,
        writes=True,
    ),
)
