"""This module implements `kxenctl trust`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from kxen_desktop.cli.command import DONE, Command, json_text, say
from kxen_desktop.disk.paths import display_path
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.root import DataRoot


def add(root: DataRoot, arguments: Namespace) -> int:
    return _print(root.settings.trust.add(root.workspaces.canonical(_folder(arguments))), arguments)


def remove(root: DataRoot, arguments: Namespace) -> int:
    folder = _folder(arguments)
    texts = {arguments.folder, str(root.fs.resolve(folder))}  # The folder may have gone.
    named = [it for it in root.settings.trust.read() if texts & {it, display_path(it)}]
    if not named and (entry := root.settings.trust.entry_for(str(root.fs.resolve(folder)))):
        raise Invalid(f"A worktree has the trust of its workspace. Remove {entry} instead.")
    return _print(root.settings.trust.remove(*named), arguments)


def list_trusted(root: DataRoot, arguments: Namespace) -> int:
    return _print(root.settings.trust.read(), arguments)


def _folder(arguments: Namespace) -> Path:
    if not arguments.folder:
        raise Invalid("DIR is empty. Give it a folder.")
    return Path(arguments.folder)


def _print(trusted: list[str], arguments: Namespace) -> int:
    if arguments.json:
        print(json_text(trusted))
    else:
        say("\n".join(map(display_path, trusted)) or "No workspace is trusted.")
    return DONE


def _folder_argument(parser: ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", help="a workspace")


COMMANDS = (
    Command(
        "trust add", "let a workspace's own settings count", add, _folder_argument, writes=True
    ),
    Command("trust remove", "revoke that", remove, _folder_argument, writes=True),
    Command("trust list", "list the trusted workspaces", list_trusted),
)
