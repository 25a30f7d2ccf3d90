"""The real commands, as child processes."""

import ctypes
import json
import os
import subprocess
import sys
import time
from pathlib import Path

import psutil

from tests.support.waits import what_it_saw

UNDER_WINE = sys.platform == "win32" and hasattr(ctypes.windll.ntdll, "wine_get_version")
KXENCTL = [sys.executable, "-c", "from kxen_desktop.cli.main import main; raise SystemExit(main())"]
DESKTOP = [sys.executable, "-m", "kxen_desktop"]
# It prints a name for its child, because in the sandbox a process has another id.
TREE = """
import subprocess, sys, time, uuid
name = uuid.uuid4().hex
sleeper = [sys.executable, "-c", "import time; time.sleep(99)", name]
child = subprocess.Popen(sleeper, start_new_session=True)
print(name, flush=True)
time.sleep(99)
"""


def kxenctl(*arguments, stdin=b"", status=0):
    result = subprocess.run([*KXENCTL, *map(str, arguments)], input=stdin, capture_output=True)
    result.stdout, result.stderr = result.stdout.decode(), result.stderr.decode()
    assert result.returncode == status, result.stderr
    assert "Traceback" not in result.stderr
    return result


def kxenctl_json(*arguments, **options):
    return json.loads(kxenctl(*arguments, "--json", **options).stdout)


def is_running(name):
    """Look for the child of `TREE`."""
    return any(
        name.strip() in (it.info["cmdline"] or ()) for it in psutil.process_iter(["cmdline"])
    )


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, f"Waited {seconds} s for: {what_it_saw(condition)}"
        time.sleep(0.01)


def path_with_checkout():
    """The sandbox hides all of /tmp that is not on PATH, and the checkout may be in there."""
    folders = (os.environ["PATH"], Path(sys.executable).parent, Path(__file__).parents[2])
    return os.pathsep.join(map(str, folders))
