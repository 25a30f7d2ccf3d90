"""This module implements `kxenctl recovery` and `doctor`."""

from argparse import ArgumentParser, Namespace
from typing import Any

from kxen_desktop.cancel import CancelToken
from kxen_desktop.cli.command import DONE, Command, id_argument, json_text, say
from kxen_desktop.engine.reports.diagnostics import diagnostics
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.base.findings import Finding
from kxen_desktop.store.recovery import wording
from kxen_desktop.store.recovery.inspection import InspectionReport
from kxen_desktop.store.root import DataRoot


def start(root: DataRoot, arguments: Namespace) -> int:
    """Report what needs attention.

    The recovery itself has already run, as before every command that writes.
    """
    root.sessions.catalog()
    root.check()
    findings = [finding for finding in root.findings() if finding.needs_attention]
    if arguments.json:
        print(json_text({"findings": [_as_json(finding) for finding in findings]}))
    else:
        say("Start-up recovery is done.")
        _say_findings(findings)
    return DONE


def inspect(root: DataRoot, arguments: Namespace) -> int:
    return _report(root.recovery.inspect(arguments.id, on_line=lambda _: None), arguments)


def repair(root: DataRoot, arguments: Namespace) -> int:
    return _report(root.recovery.repair(arguments.id), arguments)


def clear(root: DataRoot, arguments: Namespace) -> int:
    return _report(root.recovery.clear(arguments.id), arguments)


def salvage(root: DataRoot, arguments: Namespace) -> int:
    meta = root.recovery.salvage(arguments.id)
    print(json_text(meta) if arguments.json else meta.id)
    return DONE


def list_findings(root: DataRoot, arguments: Namespace) -> int:
    findings = _all_findings(root)
    if arguments.json:
        print(json_text([_as_json(finding) for finding in findings]))
    else:
        _say_findings(findings)
    return DONE


def resolve(root: DataRoot, arguments: Namespace) -> int:
    finding = next((it for it in _all_findings(root) if it.id == arguments.finding), None)
    if finding is None:
        raise Invalid(f"There is no finding {arguments.finding}. See `kxenctl recovery list`.")
    remedies = {remedy.name: remedy for remedy in finding.remedies}
    if arguments.action not in remedies:
        offered = ", ".join(remedies) or "none"
        raise Invalid(f"“{arguments.action}” is not safe for this finding. Its actions: {offered}.")
    done = remedies[arguments.action].run()
    if arguments.json:
        kept = done.path and str(done.path)
        print(json_text({"id": finding.id, "path": kept, "session_id": done.session_id}))
    else:
        say("\n".join(str(it) for it in (done.text, done.path, done.session_id) if it))
    return DONE


def doctor(root: DataRoot, arguments: Namespace) -> int:
    _all_findings(root)
    say(diagnostics(root), end="")
    return DONE


def _all_findings(root: DataRoot) -> list[Finding]:
    root.check_everything(CancelToken(), progress=lambda *_: None)
    return root.findings()


def _as_json(finding: Finding) -> dict[str, Any]:
    return {
        "id": finding.id,
        "kind": finding.kind.value,
        "subject": finding.subject,
        "reason": f"{finding.headline}. {finding.reason}{_cause(finding)}",
        "actions": [remedy.name for remedy in finding.remedies],
    }


def _cause(finding: Finding) -> str:
    cause = finding.evidence.cause
    return f"\nDetails: {cause}" if cause and cause not in finding.reason else ""


def _say_findings(findings: list[Finding]) -> None:
    for finding in findings:
        actions = ", ".join(remedy.name for remedy in finding.remedies)
        lines = [
            finding.subject,
            *f"{finding.reason}{_cause(finding)}".splitlines(),
            finding.safe,
            f"Actions: {actions}",
        ]
        say("\n    ".join([f"{finding.id}  {finding.headline}", *filter(None, lines)]))
    if not findings:
        say("Nothing needs attention.")


def _report(report: InspectionReport, arguments: Namespace) -> int:
    if arguments.json:
        print(json_text(report.as_json()))
        return DONE
    verdict = "The session is healthy" if report.is_sound else wording.headline(report)
    say(f"{verdict} ({report.log.status}).\n{wording.describe_state(report)}")
    if not report.is_sound:
        say(wording.what_is_safe(report))
    if report.evidence_path:
        say(f"The file as it was is {report.evidence_path}")
    return DONE


def _resolve_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("finding", metavar="FINDING", help="an id from `recovery list`")
    parser.add_argument("action", metavar="ACTION", help="one of that finding's actions")


COMMANDS = (
    Command("recovery start", "run start-up recovery alone; sends no request", start, writes=True),
    Command("recovery inspect", "read every byte of a session and judge it", inspect, id_argument),
    Command(
        "recovery repair", "back a session up and mend its end", repair, id_argument, writes=True
    ),
    Command("recovery clear", "check and sync a healthy session", clear, id_argument, writes=True),
    Command(
        "recovery salvage",
        "copy what can be read into a new session",
        salvage,
        id_argument,
        writes=True,
    ),
    Command("recovery list", "check everything and list the findings", list_findings),
    Command(
        "recovery resolve",
        "take one of a finding's actions",
        resolve,
        _resolve_arguments,
        writes=True,
    ),
    Command("doctor", "print diagnostics, with no secrets and no message text", doctor),
)
