"""The model is told what the sandbox allows, and when it may be why a command failed."""

import ctypes
import os
import re
import sys
from pathlib import Path

from kxen_desktop.tools.sandbox.bubblewrap import TEMP, Bubblewrap
from kxen_desktop.tools.sandbox.launcher import Confinement

_FILES = re.compile(
    r"read-only file system|permission denied|operation not permitted|resource busy|EROFS|EACCES"
    r"|readonly database",
    re.IGNORECASE,
)
_NETWORK = re.compile(
    r"network is unreachable|connection refused|(not|n't|to) (resolve|connect)|name resolution"
    r"|name or service|nodename nor|ENOTFOUND|EAI_AGAIN|ECONNREFUSED|ENETUNREACH|dial (tcp|udp)",
    re.IGNORECASE,
)
_SETTINGS = re.compile(r"\benv|environ|KeyError|credential|secret|api.?key|token", re.IGNORECASE)
_PATH = re.compile(r"(?<![\w./$}~-])(?:/tmp|\.\.)(?:/[^\s'\"`;|&<>()]*)?(?![\w.-])")
_OWN_TEMP = (
    "In the sandbox, /tmp is the folder {}, where files are kept for a week. "
    "The user's own /tmp is out of reach."
)
_ASK = "If the task needs it, run the command again with {}, and the user is asked."
_WRITES_ONLY = (
    "It can write only to the workspace and %TEMP%, and not to .git, settings, the registry, "
    "installed packages or files too large to keep a copy of. Git's bash may not start in it. "
) + _ASK.format('needs_folder (".git" to commit, or that of the packages) or needs "no_sandbox"')


def _refusals_of_windows() -> list[str]:
    found = ["EPERM", "EBUSY", "Access is denied", "Access to the path", "0xC0000022"]
    if sys.platform == "win32":  # "Access is denied" and "in use", in the user's language.
        found += [ctypes.FormatError(it).rstrip(".。") for it in (5, 32)]
    return found


def where_its_temp_is(confinement: Confinement, command: str) -> str:
    """Say so if a command used a /tmp that is not the user's. Even success misleads then."""
    policy = confinement.policy
    if not isinstance(confinement.mechanism, Bubblewrap):
        return ""
    named = (Path(os.path.normpath(policy.workspace / it)) for it in _PATH.findall(command))
    real = (*policy.all_writable, *policy.needed)
    if any(it.is_relative_to(TEMP) and not any(map(it.is_relative_to, real)) for it in named):
        return f"\n({_OWN_TEMP.format(policy.temp)} {_ASK.format('needs_folder')})"
    return ""


def why_it_may_have_failed(
    confinement: Confinement, command: str, output: str, status: int | None
) -> str:
    if confinement.is_writes_only:
        is_denied = _FILES.search(output) or any(it in output for it in _refusals_of_windows())
        return f"\n(The sandbox may be why. {_WRITES_ONLY})" * bool(status and is_denied)
    policy, said = confinement.policy, []
    is_refused = bool(_FILES.search(output)) and (bool(status) or "ead-only file system" in output)
    named = [
        it
        for it in policy.hidden
        if re.search(rf"(?<![\w.-]){re.escape(it.name)}(?![\w.-])", command) and status
    ]
    if named := [it for it in named if it.name[0] == "." or str(it) in command] or [
        it for it in policy.hidden if status and str(it) in output
    ]:
        said.append(f"It hides {named[0]}, which may hold secrets.")
    elif is_refused:
        if large := [it.relative_to(policy.workspace).as_posix() for it in confinement.too_large]:
            said.append(f"It locks {', '.join(large[:5])}, being too large to keep a copy of.")
        said.append("It can write only to the workspace and $TMPDIR, and not to .git or settings.")
        said.append(_ASK.format('needs_folder (".git" to commit) or needs "no_sandbox"'))
    inside = [it for it in policy.hidden if it.is_relative_to(policy.workspace) and it.is_file()]
    if status and inside and _SETTINGS.search(output):
        names = ", ".join(it.relative_to(policy.workspace).as_posix() for it in inside[:5])
        said.append(f"It hides what is in {names}, unless the command names the file.")
    is_offline = _NETWORK.search(output) or (
        is_refused and not confinement.mechanism.has_own_loopback
    )
    if status and is_offline and not policy.network:
        own = confinement.mechanism.has_own_loopback
        said.append(
            "It has no network" + (", and a loopback of its own for each command." if own else ".")
        )
        said.append(_ASK.format('needs "network"'))
    return f"\n(The sandbox may be why. {' '.join(said)})" * bool(said)
