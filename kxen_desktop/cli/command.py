"""This module defines what a kxenctl command is, and how it prints."""

import signal
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime

from kxen_desktop.cancel import CancelToken
from kxen_desktop.disk.console import stop_signals
from kxen_desktop.engine.events import BudgetWarning, RetryChanged, TurnNote
from kxen_desktop.frozen import frozen
from kxen_desktop.store.base.feed import Change
from kxen_desktop.store.base.json_write import Fields, compact
from kxen_desktop.store.root import DataRoot

DONE, FAILED, ROOT_IN_USE = 0, 1, 3  # argparse exits with 2.

# Stored text must not be able to steer the terminal.
_CONTROLS = {code: "\ufffd" for code in (*range(32), *range(127, 160)) if chr(code) not in "\n\t"}
_CONTROLS[ord("\r")] = ""


def _no_arguments(_: ArgumentParser) -> None:
    pass


def id_argument(parser: ArgumentParser) -> None:
    parser.add_argument("id", metavar="ID", help="a session id, as `session list` prints it")


@frozen
class Command:
    words: str  # Such as "session list".
    help: str
    run: Callable[[DataRoot, Namespace], int]
    add_arguments: Callable[[ArgumentParser], object] = _no_arguments
    writes: bool = False  # Takes the instance lock, and runs start-up recovery first.


def json_text(value: object, fields: Fields = Fields.ALL) -> str:
    return compact(value, fields).decode()


def say(text: str, end: str = "\n") -> None:
    print(text.translate(_CONTROLS), end=end, flush=True)


def warn(text: object, program: str = "kxenctl") -> None:
    print(f"{program}: {text}".translate(_CONTROLS), file=sys.stderr, flush=True)


def warn_of_notes(root: DataRoot, program: str = "kxenctl") -> None:
    """From now on, print what the window would show as a note to the error output, once."""
    told: set[str] = set()

    def follow(change: Change) -> None:
        if isinstance(change, BudgetWarning | TurnNote) and change.text not in told:
            told.add(change.text)
            warn(change.text, program)
        elif isinstance(change, RetryChanged) and (retry := change.pending):
            count = f"{retry.number} of {retry.of}" if retry.of else "waiting for the network"
            cause = retry.cause.rpartition("\n")[2]
            warn(f"Retrying in {retry.seconds:.0f} s ({count}): {cause}", program)

    root.feed.subscribe(follow)


def local_time(milliseconds: int) -> str:
    try:
        return f"{datetime.fromtimestamp(milliseconds / 1000):%Y-%m-%d %H:%M}"
    except (OverflowError, OSError, ValueError):
        return "unknown time".ljust(16)


@contextmanager
def stopped_by_signals() -> Iterator[CancelToken]:
    """Ctrl+C, or closing the terminal, acts like Stop: what has arrived is saved and counted."""
    cancel = CancelToken()
    numbers = stop_signals()
    before = [signal.signal(number, lambda *_: cancel.cancel()) for number in numbers]
    try:
        yield cancel
    finally:
        for number, handler in zip(numbers, before, strict=True):
            signal.signal(number, handler)
