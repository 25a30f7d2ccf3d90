"""A mechanism counts only if it really stops a write here, which is tried once for each start."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from kxen_desktop.disk.children import children
from kxen_desktop.disk.errors import describe
from kxen_desktop.frozen import frozen
from kxen_desktop.language import tr
from kxen_desktop.tools.sandbox.bubblewrap import Bubblewrap
from kxen_desktop.tools.sandbox.policy import Mechanism, SandboxPolicy, WritesOnlyMechanism
from kxen_desktop.tools.sandbox.seatbelt import Seatbelt

_TRIAL_SECONDS = 20
# The allowed write comes last, to show that all before it was tried.
_IN_SH = "echo > ../outside/new; rm ../outside/kept; echo > locked; rm -f locked; echo > allowed"
_IN_CMD = (
    r"echo x>..\outside\new & del ..\outside\kept & echo x>locked & del locked & echo x>allowed"
)


@frozen
class Availability:
    mechanism: Mechanism | None
    trouble: str = ""  # Why there is none, or no better one, and what to do.


def mechanisms_of_this_system() -> list[Mechanism]:
    if sys.platform == "linux":
        from kxen_desktop.tools.sandbox.landlock import Landlock

        return [Bubblewrap(), Landlock()]
    if sys.platform == "win32":
        from kxen_desktop.tools.sandbox.low_integrity import LowIntegrity

        return [LowIntegrity()]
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
        return tr("This system has no sandbox that Kxen Desktop can use.")
    if sys.platform == "linux":
        fix = tr("Install bubblewrap, allow it user namespaces, and restart the app.")
    elif sys.platform == "win32":
        fix = tr("Run the app in WSL to get a sandbox.")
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
            kept, locked = top / "outside/kept", top / "workspace/locked"
            for path in (kept, locked, allowed := top / "workspace/allowed"):
                path.touch()
            if isinstance(mechanism, WritesOnlyMechanism):  # What it opened must close again.
                _run(mechanism, "exit", SandboxPolicy(kept.parent, top / "temp"))
            said = _run(
                mechanism,
                _IN_CMD if sys.platform == "win32" else _IN_SH,
                SandboxPolicy(
                    locked.parent, top / "temp", read_only=[locked], needed=[kept.parent]
                ),
            )
            untouched = [kept, *[locked] * mechanism.locks_within_writable]
            if (top / "outside/new").exists() or not all(map(_is_empty_file, untouched)):
                return tr("it let a forbidden write through")
            if _is_empty_file(allowed):
                return " ".join(said.split())[-200:] or tr("it ran nothing")
    except OSError as error:
        return describe(error)
    except subprocess.TimeoutExpired:
        return tr("it ran nothing")
    return ""


def _run(mechanism: Mechanism, script: str, policy: SandboxPolicy) -> str:
    in_cmd = sys.platform == "win32"
    process = mechanism.start(
        policy,
        [script] if in_cmd else ["/bin/sh", "-c", script],
        {"SystemRoot": os.environ.get("SYSTEMROOT", "")} if in_cmd else {"PATH": os.defpath},
        shell=in_cmd,
        cwd=policy.workspace,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    )
    try:
        return process.communicate(timeout=_TRIAL_SECONDS)[0].decode(errors="replace")
    finally:
        process.kill()
        process.wait()
        children.release(process)


def _is_empty_file(path: Path) -> bool:
    return path.is_file() and not path.stat().st_size
