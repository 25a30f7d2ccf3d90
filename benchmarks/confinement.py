"""This benchmark measures what the sandbox adds to a command, from planning it to its end."""

import os
import statistics
import subprocess
from pathlib import Path

from measure import Row, milliseconds

from kxen_desktop.store.base.layout import Layout
from kxen_desktop.store.root import DataRoot
from kxen_desktop.tools.processes import ShellCommands
from kxen_desktop.tools.sandbox.launcher import Confinement, Widening
from kxen_desktop.tools.sandbox.policy import WritesOnlyMechanism
from kxen_desktop.tools.workspace import Workspace

_RUNS = 60


def rows(scratch: Path, files: int) -> list[Row]:
    """Return nothing where no command runs unasked."""
    for number in range(files):
        (folder := scratch / "workspace" / str(number // 100)).mkdir(parents=True, exist_ok=True)
        (folder / f"{number}.txt").touch()
    subprocess.run(["git", "init", "-q", scratch / "workspace"], check=True)
    os.environ["XDG_CACHE_HOME"] = str(scratch / "cache")
    with DataRoot(Layout(scratch / "root")) as root:
        commands, workspace = ShellCommands(root), Workspace(root, str(scratch / "workspace"))
        mechanism = commands.launcher.status().mechanism
        if mechanism is None or isinstance(mechanism, WritesOnlyMechanism):
            return []

        def run(confinement: Confinement | None = None) -> None:
            command = commands.start("", "true", workspace.folder, confinement, in_background=False)
            assert command.wait_for_output()
            assert command.status == 0

        def run_confined() -> None:
            plan = commands.launcher.plan(workspace, Widening())
            assert isinstance(plan, Confinement)
            tripwire = commands.launcher.tripwire(plan)
            run(plan)
            tripwire.undo()

        added = [milliseconds(run_confined) - milliseconds(run) for _ in range(_RUNS)]
    return [Row(f"Added to a command by {mechanism.name}", statistics.median(added), None, 15)]
