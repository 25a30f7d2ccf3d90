"""On macOS, Seatbelt confines a command by a profile, in which the last rule that fits decides."""

import subprocess
from pathlib import Path
from typing import Any

from kxen_desktop.disk.children import children
from kxen_desktop.tools.sandbox.policy import SandboxPolicy

_PROGRAM = "/usr/bin/sandbox-exec"
_BASE = """\
(version 1)
(deny default)
(allow file-read* process-exec process-fork sysctl-read user-preference-read)
(allow ipc-posix-sem ipc-posix-shm pseudo-tty)
(allow signal process-info* (target same-sandbox))
(allow file-write-data file-ioctl (literal "/dev/null") (literal "/dev/zero") (literal "/dev/ptmx"))
(allow file-write-data (subpath "/dev/fd"))
(allow mach-lookup
  (global-name "com.apple.system.opendirectoryd.libinfo")
  (global-name "com.apple.system.notification_center")
  (global-name "com.apple.bsd.dirhelper"))
"""
_NETWORK = """\
(allow system-socket)
(allow network-bind network-inbound (local ip))
(allow network-outbound (remote ip) (literal "/private/var/run/mDNSResponder"))
(allow mach-lookup
  (global-name "com.apple.networkd")
  (global-name "com.apple.trustd.agent")
  (global-name "com.apple.SystemConfiguration.configd")
  (global-name "com.apple.SystemConfiguration.DNSConfiguration"))
"""


class Seatbelt:
    name = "Seatbelt"
    locks_within_writable = True
    has_own_loopback = False  # Its loopback would be the user's, with their servers on it.

    def start(
        self, policy: SandboxPolicy, command: list[str], environment: dict[str, str], **options: Any
    ) -> "subprocess.Popen[bytes]":
        arguments = [_PROGRAM, *seatbelt_arguments(policy), "--", *command]
        return children.start(arguments, environment | {"TMPDIR": str(policy.temp)}, **options)


def seatbelt_arguments(policy: SandboxPolicy) -> list[str]:
    """Paths go in as parameters, so that no name can be read as part of the profile."""
    held = [above for it in policy.read_only for above in it.parents if policy.is_writable(above)]
    rules: list[tuple[Path, str]] = [
        *((it, "allow file-read* file-write* (subpath {})") for it in policy.all_writable),
        *((it, "deny file-write-unlink (literal {})") for it in held),
        *((it, "deny file-write* (subpath {})") for it in policy.read_only),
        *((it, "deny file-read-data file-write* (subpath {})") for it in policy.hidden),
    ]
    rules.sort(key=lambda it: len(it[0].parts))
    lines = [f"({rule})".format(f'(param "P{at}")') for at, (_, rule) in enumerate(rules)]
    profile = _BASE + _NETWORK * policy.network + "\n".join(lines)
    return ["-p", profile, *(f"-DP{at}={path}" for at, (path, _) in enumerate(rules))]
