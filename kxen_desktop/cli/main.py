"""This module is the entry point of `kxenctl`."""

import logging
import os
import sys
from argparse import SUPPRESS, ArgumentParser, Namespace
from collections.abc import Sequence
from functools import partial
from typing import Any

from kxen_desktop import __version__
from kxen_desktop.cancel import Cancelled
from kxen_desktop.cli import (
    backups,
    bots,
    branches,
    deletion,
    hosting,
    importing,
    knowledge,
    mirror,
    providers,
    recovery,
    rewind,
    search,
    sessions,
    teams,
    trust,
    unattended,
    usage,
)
from kxen_desktop.cli.command import FAILED, ROOT_IN_USE, Command, warn, warn_of_notes
from kxen_desktop.disk.console import use_utf8_output
from kxen_desktop.disk.errors import KxenError
from kxen_desktop.log.lines import described
from kxen_desktop.log.masking import MASK
from kxen_desktop.log.writer import DEBUG_HELP, keeping_log, log_unexpected
from kxen_desktop.store.base.errors import Invalid, RootInUse
from kxen_desktop.store.base.feed import Change
from kxen_desktop.store.base.layout import Layout
from kxen_desktop.store.root import DataRoot
from kxen_desktop.store.secrets import secrets_of
from kxen_desktop.store.sessions.events import HistoryChanged, SessionRemoved

COMMANDS = (
    *sessions.COMMANDS,
    *branches.COMMANDS,
    *rewind.COMMANDS,
    *deletion.COMMANDS,
    *recovery.COMMANDS,
    *backups.COMMANDS,
    *usage.COMMANDS,
    *providers.COMMANDS,
    *hosting.COMMANDS,
    *trust.COMMANDS,
    *search.COMMANDS,
    *importing.COMMANDS,
    *mirror.COMMANDS,
    *knowledge.COMMANDS,
    *unattended.COMMANDS,
    *teams.COMMANDS,
    *bots.COMMANDS,
)
_GROUPS = {
    "provider": "connect and test models",
    "agent": "host Claude Code, Codex and other agents",
    "team": "several models on one session's job",
    "workflow": "scripts that fan work out to models and tools",
    "bot": "saved agents for repeated work",
    "goal": "what sessions work toward",
    "schedule": "prompts that are sent at set times",
    "knowledge": "rules, notes, skills and commands",
    "import": "bring in the history of Claude Code, Codex or opencode",
    "mirror": "keep following those histories",
    "session": "read and write conversations",
    "backup": "keep copies of everything, and bring them back",
    "recovery": "find and mend damage",
    "trust": "say which workspaces may bring settings of their own",
}

_log = logging.getLogger(__name__)


def build_parser() -> ArgumentParser:
    parser = ArgumentParser(
        prog="kxenctl",
        description="Kxen Desktop's data, without a window.",
        epilog="Exit status: 0 done, 1 refused or failed, 2 wrong arguments, 3 the root is in use.",
    )
    parser.add_argument("--version", action="version", version=f"kxenctl {__version__}")
    parser.add_argument(
        "--data-dir", metavar="DIR", help="the data folder (KXEN_DATA_DIR, else ~/.agents/kxen)"
    )
    parser.add_argument("--debug", action="store_true", help=DEBUG_HELP)
    choices: dict[str, Any] = {"": parser.add_subparsers(metavar="GROUP", required=True)}
    for command in COMMANDS:
        group, _, name = command.words.rpartition(" ")
        if group not in choices:
            group_parser = choices[""].add_parser(group, help=_GROUPS[group])
            choices[group] = group_parser.add_subparsers(metavar="COMMAND", required=True)
        own = choices[group].add_parser(name, help=command.help, description=command.help)
        command.add_arguments(own)
        own.add_argument("--json", action="store_true", help="print JSON")
        own.add_argument("--debug", action="store_true", default=SUPPRESS, help=DEBUG_HELP)
        own.set_defaults(command=command)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    use_utf8_output()
    arguments = build_parser().parse_args(
        search.as_plain_text(sys.argv[1:] if argv is None else argv)
    )
    with keeping_log("kxenctl", debug=arguments.debug):
        status = _status_of(arguments.command, arguments)
        _log.info("`%s` exits with %d", arguments.command.words, status)
        return status


def _status_of(command: Command, arguments: Namespace) -> int:
    try:
        return _run(command, arguments)
    except RootInUse as error:
        warn(error)
        return ROOT_IN_USE
    except BrokenPipeError:
        # The reader has gone, as with `| head`. Python would complain again on the way out.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (KxenError, OSError) as error:
        _log.warning("`%s` failed", command.words, exc_info=error)
        warn(error)
    except (KeyboardInterrupt, Cancelled):
        warn("Interrupted.")
    except Exception as error:  # noqa: BLE001 (scripts are promised a cause, not a traceback)
        warn(log_unexpected(error, described(error).splitlines()[-1]))
    return FAILED


def _run(command: Command, arguments: Namespace) -> int:
    root = DataRoot(Layout.locate(os.environ, arguments.data_dir))
    MASK.saved = partial(secrets_of, root)
    cut: set[str] = set()

    def note_removal(change: Change) -> None:
        if isinstance(change, SessionRemoved | HistoryChanged):
            cut.add(change.session_id)

    try:
        if (stamp := root.fs.stamp(root.layout.root)) and not stamp.is_folder:
            raise Invalid(f"The data folder {root.layout.root} is a file.")
        if command.writes:
            root.claim()
            root.recover()
            for finding in root.disk_support.findings():
                warn(f"{finding.headline}. {finding.reason}")
        elif not root.fs.can_write_in(root.layout.root):
            root.open_read_only()
        root.feed.subscribe(note_removal)
        warn_of_notes(root)
        status = command.run(root, arguments)
        sys.stdout.flush()
        root.search.drop_what_left(cut)
        return status
    finally:
        root.close()
