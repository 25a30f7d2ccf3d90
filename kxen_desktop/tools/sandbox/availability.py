"""A mechanism counts only if it really stops a write here, which is tried once for each start."""

import shlex
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from kxen_desktop.disk.children import children
from kxen_desktop.disk.errors import describe
from kxen_desktop.language import tr
from kxen_desktop.tools.sandbox.bubblewrap import Bubblewrap
from kxen_desktop.tools.sandbox.policy import Mechanism, SandboxPolicy
from kxen_desktop.tools.sandbox.seatbelt import Seatbelt

_TRIAL_SECONDS = 20


@dataclass(frozen=True)
class Availability:
    mechanism: Mechanism | None
    trouble: str = ""  # Why there is none, or no better one, and what to do.


def mechanisms_of_this_system() -> list[Mechanism]:
    if sys.platform == "linux":
        from kxen_desktop.tools.sandbox.landlock import Landlock

        return [Bubblewrap(), Landlock()]
    return [Seatbelt()] * (sys.platform == "darwin")


def first_that_works(mechanisms: list[Mechanism]) -> Availability:
    causes: list[str] = []
    for mechanism in mechanisms:
        if not (cause := _trial(mechanism)):
            return Availability(mechanism, _advice(causes) if causes else "")
        causes.append(f"{mechanism.name}: {cause.rstrip('.')}.")
    return Availability(None, _advice(causes))


def _advice(causes: list[str]) -> str:
    if not causes:
        return tr("This system has no sandbox that Kxen Desktop can use. Run it in WSL to get one.")
    if sys.platform == "linux":
        fix = tr("Install bubblewrap, allow it user namespaces, and restart the app.")
    else:
        fix = tr("Start the app outside any other sandbox.")
    return " ".join([*causes, fix])


def _trial(mechanism: Mechanism) -> str:
    """Return why it does not work, or nothing."""
    try:
        with tempfile.TemporaryDirectory() as scratch:
            top = Path(scratch).resolve()
            for name in ("workspace", "temp", "outside"):
                (top / name).mkdir()
            policy = SandboxPolicy(top / "workspace", top / "temp", needed=[top / "outside"])
            script = f"echo > allowed; echo > {shlex.quote(str(top / 'outside/forbidden'))}"
            process = mechanism.start(
                policy,
                ["/bin/sh", "-c", script],
                {},
                cwd=policy.workspace,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
            )
            try:
                said = process.communicate(timeout=_TRIAL_SECONDS)[0].decode(errors="replace")
            finally:
                process.kill()
                children.release(process)
            if (top / "outside/forbidden").exists():
                return tr("it let a forbidden write through")
            if not (top / "workspace/allowed").exists():
                return " ".join(said.split())[:200] or tr("it ran nothing")
    except OSError as error:
        return describe(error)
    except subprocess.TimeoutExpired:
        return tr("it ran nothing")
    return ""
