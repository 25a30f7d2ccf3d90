"""This module parses the command line of `kxen-agent`."""

from argparse import ArgumentParser, Namespace, RawDescriptionHelpFormatter
from collections.abc import Sequence
from pathlib import Path

from kxen_desktop import __version__
from kxen_desktop.log.writer import DEBUG_HELP

_COMMANDS = {
    "acp": ("serve an editor over the Agent Client Protocol", ""),
    "agent validate": ("check a definition and print its hash", "file"),
    "session list": ("list the sessions", ""),
    "session show": ("print a session and its runs", "session"),
    "session fork": ("branch from a message", "session"),
    "session export": ("write a session as one file", "session"),
    "session import": ("take in an exported session", "file"),
    "run show": ("print a run and its tool journal", "session run"),
    "run resolve": ("say how an UNKNOWN operation ended", "session run operation"),
}
_TEXT_OPTIONS = ("--task", "--output")
_SWITCHES = ("--allow-mcp", "--allow-shell", "--consume-auth-file", "--debug", "--stdin")


def _path(text: str) -> Path:
    if not text:
        raise ValueError(text)
    return Path(text).absolute()


_path.__name__ = "path"  # argparse names it in its error.


def parse(argv: Sequence[str]) -> Namespace:
    """Parse the arguments, and exit with 2 if they are wrong. `command` is empty for a run."""
    command, rest = _split(list(argv))
    for place, word in enumerate(rest[:-1]):
        if word in _TEXT_OPTIONS and rest[place + 1].startswith("-"):  # Such as a list item.
            rest[place : place + 2] = [f"{word}={rest[place + 1]}", "\0"]
    parser = _parser(command)
    arguments = parser.parse_args([it for it in rest if it != "\0"])
    arguments.command = command
    if not command:
        if arguments.agent and arguments.resume:
            parser.error("--agent cannot go with --resume: a session keeps its agent")
        if not (arguments.resume or arguments.task or arguments.task_file or arguments.stdin):
            parser.error("give --task, --task-file, --stdin or --resume")
    return arguments


def _split(argv: list[str]) -> tuple[str, list[str]]:
    """Return the command's name and all other arguments. Options may stand before the name."""
    place = 0
    while place < len(argv) and argv[place].startswith("-"):
        place += 1 if argv[place] in _SWITCHES or "=" in argv[place] else 2
    before, after = argv[:place], argv[place:]
    for words in (2, 1):
        if (command := " ".join(after[:words])) in _COMMANDS:
            return command, before + after[words:]
    return "", before + after[after[:1] == ["run"] :]


def _parser(command: str) -> ArgumentParser:
    listing = "\n".join(f"  {name:<16}{about}" for name, (about, _) in _COMMANDS.items())
    about, positionals = _COMMANDS.get(command, ("Run one task with no window.", ""))
    parser = ArgumentParser(
        prog=f"kxen-agent {command}".strip(),
        description=about,
        epilog=f"other commands:\n{listing}\n\n" * (not command)
        + "Exit status: 0 done, 1 refused, failed or in need of input, 2 wrong arguments.",
        formatter_class=RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    add = parser.add_argument
    for name in positionals.split():
        add(name, metavar=name.upper(), type=_path if name == "file" else str)
    match command:
        case "":
            add("-V", "--version", action="version", version=f"kxen-agent {__version__}")
            add("--task", metavar="TEXT", action="append", default=[])
            add("--task-file", metavar="FILE", type=_path, action="append", default=[])
            add("--stdin", action="store_true", help="read the task from stdin")
            add("--agent", metavar="FILE", type=_path, help="its definition; else one is drafted")
            add("--resume", metavar="SESSION")
            add("--workspace", metavar="PATH", type=_path, default=".", help="else this folder")
            add("--rebind-workspace", action="store_true", help="the repository has moved")
        case "acp":  # It works as the window does, so no policy or state folder applies.
            add("--debug", action="store_true", help=DEBUG_HELP)
            return parser
        case "session fork":
            add("--at", metavar="MESSAGE", required=True)
            add("--before", action="store_true", help="leave that message out")
            add("--worktree", metavar="NAME", help="in a new git worktree")
        case "session export":
            add("--output", metavar="FILE", type=_path, required=True)
        case "session import":
            add("--workspace", metavar="PATH", type=_path, required=True)
        case "run resolve":
            add("--output", metavar="TEXT", required=True, help="what the model is told")
            add("--is-error", action="store_true")
    add = parser.add_argument_group("for every command but acp").add_argument
    add(
        "--state-dir", metavar="PATH", type=_path, help="else KXEN_AGENT_STATE_DIR, or <root>/agent"
    )
    add("--config", metavar="FILE", type=_path, help="in place of your config.toml")
    add("--auth-file", metavar="FILE", type=_path, help="in place of your auth.json")
    add("--consume-auth-file", action="store_true", help="delete that file once it is read")
    add("--policy", metavar="FILE", type=_path, help="what the agent may do, as JSON")
    add("--allow-shell", action="store_true")
    add("--allow-mcp", action="store_true")
    add("--pass-env", metavar="NAME", action="append", default=[], help="give tools this variable")
    add("--format", choices=("jsonl", "text"), default="jsonl")
    add("--debug", action="store_true", help=DEBUG_HELP)
    return parser
