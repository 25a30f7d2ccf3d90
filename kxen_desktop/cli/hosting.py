"""This module implements `kxenctl agent`, and the choice of an agent for a session."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace

from kxen_desktop.cli.command import DONE, Command, id_argument, json_text, say
from kxen_desktop.engine.edits.hosting import HostingEdits
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.root import DataRoot


def add(root: DataRoot, arguments: Namespace) -> int:
    root.hosted_agents.add(arguments.name, arguments.line, dict(arguments.env))
    return list_agents(root, arguments)


def remove(root: DataRoot, arguments: Namespace) -> int:
    root.hosted_agents.remove(arguments.name)
    return list_agents(root, arguments)


def list_agents(root: DataRoot, arguments: Namespace) -> int:
    agents = root.hosted_agents.all()
    if arguments.json:
        print(json_text([{"name": it.name, "command": it.command} for it in agents]))
    else:
        say("\n".join(f"{it.name}: {it.command}" for it in agents) or "No agents.")
    return DONE


def use(root: DataRoot, arguments: Namespace) -> int:
    check_choice(root, arguments)
    choose(root, arguments.id, arguments)
    meta = root.sessions.meta(arguments.id)
    say(json_text(meta) if arguments.json else meta.id)
    return DONE


def check_choice(root: DataRoot, arguments: Namespace) -> None:
    """Refuse a wrong choice before anything is made for it."""
    if arguments.agent is not None:
        root.hosted_agents.named(arguments.agent)
    elif arguments.option:
        raise Invalid("--option sets an agent's own option, so it needs --agent.")


def choose(root: DataRoot, session_id: str, arguments: Namespace) -> None:
    edits = HostingEdits(root)
    edits.choose_agent(session_id, arguments.agent)
    for option_id, value in arguments.option:
        edits.choose_option(session_id, arguments.agent, option_id, value)


def choice_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--agent", metavar="NAME", help="a hosted agent, as `agent list` prints it")
    _pairs(parser, "--option", "one of the agent's own options, such as mode=plan")


def _pairs(parser: ArgumentParser, flag: str, about: str) -> None:
    def pair(text: str) -> tuple[str, str]:
        key, sign, value = text.partition("=")
        if not (key and sign):
            raise ArgumentTypeError("write it as KEY=VALUE")
        return key, value

    about = f"{about}; may be repeated"
    parser.add_argument(
        flag, metavar="KEY=VALUE", type=pair, action="append", default=[], help=about
    )


def _name_argument(parser: ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help="what you call the agent")


def _add_arguments(parser: ArgumentParser) -> None:
    _name_argument(parser)
    about = "what starts it, speaking the Agent Client Protocol"
    parser.add_argument("--command", dest="line", metavar="LINE", required=True, help=about)
    _pairs(parser, "--env", "a variable for it")


def _use_arguments(parser: ArgumentParser) -> None:
    id_argument(parser)
    choice_arguments(parser)


COMMANDS = (
    Command("agent add", "add an agent, or replace one", add, _add_arguments, writes=True),
    Command(
        "agent remove", "remove an agent; its sessions stay", remove, _name_argument, writes=True
    ),
    Command("agent list", "list the agents", list_agents),
    Command(
        "session use",
        "let an agent answer a session from now on, or without --agent the built-in one",
        use,
        _use_arguments,
        writes=True,
    ),
)
