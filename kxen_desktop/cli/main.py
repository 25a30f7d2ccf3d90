"""This module is the entry point of `kxenctl`."""

from collections.abc import Sequence

from kxen_desktop.bulk_work import long_lived


def main(argv: Sequence[str] | None = None) -> int:
    with long_lived():
        from kxen_desktop.cli.running import run_command_line
    return run_command_line(argv)
