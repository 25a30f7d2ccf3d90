"""On Linux, bubblewrap gives a command its own view of the files, processes and network."""

import os
import subprocess
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from kxen_desktop.disk.children import children
from kxen_desktop.disk.programs import find_program
from kxen_desktop.tools.sandbox.policy import SandboxPolicy

TEMP = Path("/tmp")
OWN_TEMP = {"TMPDIR": str(TEMP)}
# The desktop keeps its sockets in these, and a socket can be used even where it is read-only.
_EMPTIED = (Path("/run"), Path("/var/tmp"))


class Bubblewrap:
    name = "bubblewrap"
    locks_within_writable = has_own_loopback = True

    def start(
        self, policy: SandboxPolicy, command: list[str], environment: dict[str, str], **options: Any
    ) -> "subprocess.Popen[bytes]":
        arguments = [*self.arguments(policy, options["cwd"]), *command]
        return children.start(arguments, environment | OWN_TEMP, **options)

    def arguments(self, policy: SandboxPolicy, folder: Path) -> list[str]:
        """Return the words that go before a command's."""
        if (program := find_program("bwrap")) is None:
            raise FileNotFoundError(2, "bwrap is not installed")
        # --die-with-parent would end it with the thread that started it. `children` does that job.
        apart = ["--unshare-all", "--cap-drop", "ALL", *["--share-net"] * policy.network]
        base = ["--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"]
        return [program, *apart, *base, *_mounts(policy), "--chdir", str(folder), "--"]


def _mounts(policy: SandboxPolicy) -> Iterator[str]:
    emptied = [it for it in _EMPTIED if it.is_dir() and not it.is_symlink()]
    gone = tuple(f"{it}/" for it in (TEMP, *emptied, *policy.hidden))
    mounts: dict[Path, tuple[str, ...]] = {TEMP: ("--bind", str(policy.temp))}
    mounts |= dict.fromkeys(emptied, ("--tmpfs",))
    for path in (*policy.needed, *[Path("/etc/resolv.conf").resolve()] * policy.network):
        is_gone = str(path).startswith(gone) and path not in policy.hidden
        if is_gone and not policy.is_writable(path):
            mounts[path] = ("--ro-bind-try", str(path))
    # A folder that is a mount cannot be renamed, so nothing can be put in a protected file's place.
    held = [above for it in policy.read_only for above in it.parents if policy.is_writable(above)]
    mounts |= {it: ("--bind", str(it)) for it in (*held, policy.workspace, *policy.writable)}
    mounts |= {it: ("--ro-bind-try", str(it)) for it in policy.read_only}
    for path in sorted({*policy.hidden, *_sockets(policy)}):
        above = next((mounts[it] for it in path.parents if it in mounts), ())
        if above != ("--tmpfs",) and above != mounts[TEMP]:  # Or it is out of sight already.
            mounts[path] = ("--tmpfs",) if path.is_dir() else ("--ro-bind", str(policy.empty_file))
    for path in sorted(mounts):
        yield from (*mounts[path], str(path))
    for path in (it for it, how in mounts.items() if how == ("--tmpfs",) and it not in emptied):
        yield from ("--remount-ro", str(path))


def _sockets(policy: SandboxPolicy) -> Iterator[Path]:
    """Yield the sockets that listen anywhere else, such as a password manager's in the home."""
    with suppress(OSError):
        rows = (it.split(None, 7) for it in Path("/proc/net/unix").read_bytes().splitlines())
        for name in {it[7] for it in rows if it[7:] and it[7][:1] == b"/"}:
            with suppress(OSError):
                if (path := Path(os.fsdecode(name))).is_socket():
                    yield path.resolve()
