"""This module gathers the commands of `kxenctl`, and parses its arguments."""

from argparse import SUPPRESS, ArgumentParser
from typing import Any

from kxen_desktop import __version__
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
from kxen_desktop.cli.completion import SHELLS
from kxen_desktop.log.writer import DEBUG_HELP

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
    about = "print a script that makes Tab complete these commands"
    completion = choices[""].add_parser("completion", help=about, description=about)
    completion.add_argument("shell", choices=SHELLS)
    return parser
