"""`kxenctl usage`."""

from argparse import Namespace
from dataclasses import asdict

from kxen_desktop.cli.command import DONE, Command, json_text, say
from kxen_desktop.store.root import DataRoot


def usage(root: DataRoot, arguments: Namespace) -> int:
    totals = root.usage.totals()
    if arguments.json:
        print(json_text(asdict(totals)))
        return DONE
    at_least = "" if totals.usage_complete else "≥ "
    say(f"Input tokens   {at_least}{totals.input:,}")
    say(f"Output tokens  {at_least}{totals.output:,}")
    say(f"UNKNOWN calls  {totals.unmetered_calls:,}")
    say(f"Sessions       {totals.sessions:,}")
    return DONE


COMMANDS = (Command("usage", "show the tokens spent", usage),)
