import os
import subprocess
import sys
from unittest import mock

import pytest

from kxen_desktop.disk.children import _MARK, _Guard

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="The guard there is a job object.")
SLEEPER = [sys.executable, "-c", "import sys; print(flush=True); sys.stdin.read()"]


def targets_of(guard, heard):
    """Return whom the guard's shell signals if it hears no more than this from a dying app."""
    with mock.patch("subprocess.Popen") as popen:
        guard.prepare()
    (shell, flag, script, *rest), options = popen.call_args.args[0], popen.call_args.kwargs
    harmless = f'kill() {{ shift 3; echo "$@"; }}\n{script}'
    command = [shell, flag, harmless, *rest]
    said = subprocess.run(command, input=heard, env=options["env"], capture_output=True).stdout
    return set(said.split())


@pytest.mark.parametrize("heard", [b"", b"\n", b"-1"], ids=["nothing", "no groups", "half a line"])
def test_an_app_that_dies_as_its_guard_starts_takes_only_its_own_children_along(heard):
    guard, pipes = _Guard(), {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    marked = os.environ | {_MARK: guard._id}

    with (
        subprocess.Popen(SLEEPER, env=marked, **pipes) as ours,
        subprocess.Popen(SLEEPER, **pipes) as strangers,
    ):
        assert ours.stdout.readline() == strangers.stdout.readline() == b"\n"
        assert targets_of(guard, heard) == {b"%d" % ours.pid}
