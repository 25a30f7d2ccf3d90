"""`kxenctl recovery`."""

from argparse import Namespace
from dataclasses import asdict

from kxen_desktop.cli.command import DONE, Command, json_text, say
from kxen_desktop.store.root import DataRoot


def start(root: DataRoot, arguments: Namespace) -> int:
    """The recovery itself has run, as before every command that writes."""
    root.sessions.catalog()
    findings = root.findings()
    if arguments.json:
        print(json_text({"findings": [asdict(finding) for finding in findings]}))
        return DONE
    say("Start-up recovery is done." + ("" if findings else " Nothing needs attention."))
    for finding in findings:
        say(f"- {finding.reason}")
    return DONE


COMMANDS = (
    Command("recovery start", "run start-up recovery alone; sends no request", start, writes=True),
)
