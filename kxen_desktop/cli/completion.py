"""This module prints the scripts with which a shell completes the commands of `kxenctl`."""

from argparse import Action, ArgumentParser, _SubParsersAction
from collections.abc import Iterator

SHELLS = "bash", "zsh", "fish"


def completion_script(parser: ArgumentParser, shell: str) -> str:
    import shtab  # Late, since no other command needs it.

    paths = {"DIR": shtab.DIRECTORY, "FILE": shtab.FILE, "PATH": shtab.FILE}
    for action in _arguments_of(parser):
        if action.metavar in paths:
            vars(action)["complete"] = paths[str(action.metavar)]
    return shtab.complete(parser, shell)


def _arguments_of(parser: ArgumentParser) -> Iterator[Action]:
    for action in parser._actions:
        yield action
        if isinstance(action, _SubParsersAction):
            for command in action.choices.values():
                yield from _arguments_of(command)
