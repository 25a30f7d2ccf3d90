"""This module implements `kxenctl usage`."""

from argparse import Namespace
from dataclasses import asdict

from kxen_desktop.cli.command import DONE, Command, json_text, say
from kxen_desktop.store.root import DataRoot


def usage(root: DataRoot, arguments: Namespace) -> int:
    root.usage.check()
    totals, deleted = root.usage.totals(), root.deleted_spending.totals()
    if arguments.json:
        print(
            json_text(asdict(totals) | ({"deleted": asdict(deleted)} if deleted.sessions else {}))
        )
        return DONE
    at_least = "" if totals.usage_complete else "≥ "
    say(f"Input tokens   {at_least}{totals.input:,}")
    say(f"Output tokens  {at_least}{totals.output:,}")
    say(f"UNKNOWN calls  {totals.unmetered_calls:,}")
    say(f"Sessions       {totals.sessions:,}")
    if deleted.sessions:
        say(
            f"Deleted sessions ({deleted.sessions:,}) spent a further {deleted.input:,} in and "
            f"{deleted.output:,} out, with {deleted.unmetered_calls:,} UNKNOWN."
        )
    return DONE


COMMANDS = (Command("usage", "show the tokens spent", usage),)
