"""`kxen-agent` as a child process."""

import json
import subprocess
import sys

MAIN = "from kxen_desktop.cli.agent.main import main; raise SystemExit(main())"
DEFINITION = """\
apiVersion: kxen.ai/v1alpha1
kind: DCPAgent
metadata: {name: reviewer}
spec:
  objective: Review the diff
  instructions: [Be brief]
  capabilities: {required: [read]}
"""


def launch(*arguments, before=""):
    command = [sys.executable, "-c", f"{before}\n{MAIN}", *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE)


def lines_of(process, status=0):
    """`status` is None where any will do."""
    output, errors = process.communicate(timeout=100)
    assert status in (None, process.returncode), (output + errors).decode()
    assert b"Traceback" not in errors
    return [json.loads(it) for it in output.splitlines()]


def agent(*arguments, status=0):
    return lines_of(launch(*arguments), status)
