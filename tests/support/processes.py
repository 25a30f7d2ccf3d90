"""The real commands, as child processes."""

import ctypes
import json
import subprocess
import sys
import time

UNDER_WINE = sys.platform == "win32" and hasattr(ctypes.windll.ntdll, "wine_get_version")
KXENCTL = [sys.executable, "-c", "from kxen_desktop.cli.main import main; raise SystemExit(main())"]
DESKTOP = [sys.executable, "-m", "kxen_desktop"]


def kxenctl(*arguments, stdin=b"", status=0):
    result = subprocess.run([*KXENCTL, *map(str, arguments)], input=stdin, capture_output=True)
    result.stdout, result.stderr = result.stdout.decode(), result.stderr.decode()
    assert result.returncode == status, result.stderr
    assert "Traceback" not in result.stderr
    return result


def kxenctl_json(*arguments, **options):
    return json.loads(kxenctl(*arguments, "--json", **options).stdout)


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.01)
