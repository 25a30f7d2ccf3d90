"""This module keeps the output of running shell commands, and ends all that they started."""

import os
import re
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from kxen_desktop.disk.children import children
from kxen_desktop.disk.programs import find_program
from kxen_desktop.frozen import frozen
from kxen_desktop.store.base.feed import Change
from kxen_desktop.store.base.ids import new_id
from kxen_desktop.store.root import DataRoot
from kxen_desktop.tools.cmd.launch import Launch
from kxen_desktop.tools.environment import environment_without_keys
from kxen_desktop.tools.long_output import LongOutput, LongOutputs
from kxen_desktop.tools.sandbox.launcher import Confinement, SandboxLauncher
from kxen_desktop.tools.sandbox.standby import SandboxRecipe, Standby

_HEAD_BYTES, _TAIL_BYTES = 8_000, 18_000
_GRACE_SECONDS = 1.0
MARK = "KXEN_COMMAND_ID"  # Inherited, so it finds even a process that has left its parent.
_IN_UTF_8 = "chcp 65001 >nul 2>&1"  # cmd.exe would print in the code page of the country.
# Nobody is there to close an editor, turn a page or type a password.
_UNATTENDED = {
    "TERM": "dumb",
    "NO_COLOR": "1",
    "PYTHONUNBUFFERED": "1",
    "PYTHONIOENCODING": "utf-8",
    **dict.fromkeys(("PAGER", "GIT_PAGER", "MANPAGER", "GH_PAGER", "AWS_PAGER"), "cat"),
    **dict.fromkeys(
        ("EDITOR", "VISUAL", "GIT_EDITOR", "GIT_SEQUENCE_EDITOR", "HGEDITOR", "GH_EDITOR"), "true"
    ),
    **dict.fromkeys(("GIT_ASKPASS", "SUDO_ASKPASS"), ""),
    **dict.fromkeys(("SSH_ASKPASS_REQUIRE", "GCM_INTERACTIVE"), "never"),
    "GIT_TERMINAL_PROMPT": "0",
}
_TERMINAL_CODES = re.compile(
    r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b]*(\x07|\x1b\\)|[\x00-\x08\x0b\x0c\x0e-\x1f]"
)


@frozen
class CommandsChanged(Change):
    session_id: str


@frozen
class SettingsFileChanged(Change):
    """This event means that a file that makes programs run has changed while a command ran."""

    session_id: str
    names: str
    was_undone: bool = False


def _new_command_id() -> str:
    return new_id("task")[:13]


def shell_name() -> str:
    return "cmd.exe" if sys.platform == "win32" else "bash" if find_program("bash") else "sh"


def as_plain_output(data: bytes) -> str:
    lines = _TERMINAL_CODES.sub("", data.decode(errors="replace")).replace("\r\n", "\n").split("\n")
    return "\n".join(line.rstrip("\r").rpartition("\r")[2] for line in lines)  # Progress bars.


def end_family(leader: "subprocess.Popen[bytes]", mark: str, ended: threading.Event) -> None:
    """Ask the whole tree to end, then make it.

    `ended` is set once its output is closed. This blocks.
    """
    import psutil  # Late: few sessions stop a command.

    family: list[psutil.Process] = []
    for force in (False, True):
        with suppress(psutil.Error):
            if leader.poll() is None:
                first = psutil.Process(leader.pid)
                family += [first, *first.children(recursive=True)]
        for process in psutil.process_iter():
            with suppress(psutil.Error, OSError):
                family += [process] * (process.environ().get(MARK) == mark)
        # Once the leader has ended, a process with its id is a stranger.
        is_our_group = leader.poll() is None or not psutil.pid_exists(leader.pid)
        if sys.platform != "win32" and is_our_group and not ended.is_set():
            with suppress(OSError):
                os.killpg(leader.pid, signal.SIGKILL if force else signal.SIGTERM)
        for process in family:
            with suppress(psutil.Error):
                (process.kill if force else process.terminate)()
        ended.wait(_GRACE_SECONDS)


class ShellCommand:
    def __init__(
        self,
        text: str,
        folder: Path,
        environment: dict[str, str],
        on_end: Callable[[], None],
        confinement: Confinement | None = None,
        begun: "tuple[str, subprocess.Popen[bytes]] | None" = None,
    ) -> None:
        """`begun` is the id and the process of a command that a standby has taken."""
        self.confinement = confinement
        self.id = begun[0] if begun else _new_command_id()
        self.text = text
        self.was_stopped = False
        self._head, self._tail, self._size = b"", b"", 0
        self.whole_output = LongOutput()
        self._guard = threading.Lock()
        self._ended = threading.Event()
        self._launch = Launch(text, folder, environment) if sys.platform == "win32" else None
        if self._launch:
            text, folder = f"{_IN_UTF_8} & {self._launch.line}", self._launch.folder
            environment = self._launch.environment
        environment = environment | _UNATTENDED | {MARK: self.id}
        options: dict[str, Any] = {"cwd": folder, "stdin": subprocess.DEVNULL}
        options |= {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        if begun:
            self._process = begun[1]
        elif self._launch and confinement:
            self._process = confinement.start([text], environment, shell=True, **options)
        elif self._launch:
            self._process = children.start(text, environment, shell=True, **options)
        else:
            start = confinement.start if confinement else children.start
            self._process = start(
                [find_program(shell_name()) or "/bin/sh", "-c", text], environment, **options
            )
        # A thread of its own: a command in the background outlives the turn that started it.
        threading.Thread(target=self._drain, args=(on_end,), daemon=True).start()

    @property
    def status(self) -> int | None:
        return self._process.poll()

    @property
    def is_running(self) -> bool:
        """Say whether the command runs, or a child of it still holds its output open."""
        return not (self.was_stopped or self._ended.is_set())

    @property
    def is_truncated(self) -> bool:
        return self._size > _HEAD_BYTES + _TAIL_BYTES

    def wait(self, seconds: float) -> bool:
        """`Popen.wait` would sleep and look again. The output's end wakes this at once."""
        return self._ended.wait(seconds) or self._process.poll() is not None

    def wait_for_output(self) -> bool:
        return self._ended.wait(_GRACE_SECONDS)

    def output(self) -> str:
        with self._guard:
            left_out = self._size - len(self._head) - len(self._tail)
            gap = f"\n[… {left_out:,} bytes left out …]\n".encode() * (left_out > 0)
            data = self._head + gap + self._tail
        return as_plain_output(data)

    def stop(self) -> None:
        self.was_stopped = True
        end_family(self._process, self.id, self._ended)
        self.wait(0)  # On Windows this ends its job, with any child that has dropped the mark.

    def _drain(self, on_end: Callable[[], None]) -> None:
        assert self._process.stdout is not None
        with self._process.stdout as pipe:
            while piece := os.read(pipe.fileno(), 1 << 16):
                self.whole_output.add(piece)
                with self._guard:
                    room = _HEAD_BYTES - len(self._head)
                    self._head, self._size = self._head + piece[:room], self._size + len(piece)
                    self._tail = (self._tail + piece[room:])[-_TAIL_BYTES:]
        self._process.wait()
        children.release(self._process)
        self._ended.set()
        if self._launch:
            self._launch.clear()
        on_end()


class ShellCommands:
    """This class never stores a process id, so after a restart none is signalled."""

    def __init__(self, root: DataRoot) -> None:
        self._root = root
        self.long_outputs, self.launcher = LongOutputs(), SandboxLauncher(root)
        self._background: dict[str, list[ShellCommand]] = {}
        self._standbys: dict[str, Standby] = {}
        self._recipes: dict[str, SandboxRecipe] = {}  # Each is that of a session's last command.
        self._guard = threading.Lock()

    def start(
        self,
        session_id: str,
        text: str,
        folder: Path,
        confinement: Confinement | None,
        *,
        in_background: bool,
        on_end: Callable[[], None] | None = None,
    ) -> ShellCommand:
        environment = environment_without_keys(self._root)
        wire = self.launcher.tripwire(confinement) if confinement and in_background else None

        def ended() -> None:
            if on_end:
                on_end()
            # Over so long a time the user may have made the change, so it is only pointed out.
            for path in wire.changed() if wire else ():
                self._root.feed.publish(SettingsFileChanged(session_id, str(path)))
            self._announce(session_id)

        begun = None
        if confinement and (recipe := confinement.recipe(folder, environment | _UNATTENDED)):
            self._recipes[session_id] = recipe
            standby = self._standbys.pop(session_id, None)
            if standby and (process := standby.run(recipe, text)):
                begun = standby.command_id, process
        command = ShellCommand(text, folder, environment, ended, confinement, begun)
        if in_background:
            self._background.setdefault(session_id, []).append(command)
            self._announce(session_id)
        return command

    def stand_by(self, session_id: str) -> None:
        """Build a sandbox like the last command's. Call `stand_down` when the turn ends."""
        with self._guard, suppress(OSError):
            recipe = self._recipes.pop(session_id, None)
            if recipe and session_id not in self._standbys:
                command_id = _new_command_id()
                self._standbys[session_id] = Standby(recipe, command_id, {MARK: command_id})

    def stand_down(self, session_id: str) -> None:
        with self._guard:
            self._recipes.pop(session_id, None)
            if standby := self._standbys.pop(session_id, None):
                standby.discard()

    def in_background(self, session_id: str) -> list[ShellCommand]:
        """Return the session's background commands.

        This reads no file, so the GUI thread may ask.
        """
        return list(self._background.get(session_id, []))

    @property
    def any_running(self) -> bool:
        return any(
            it.is_running for commands in self._background.copy().values() for it in commands
        )

    def stop(self, session_id: str, command: ShellCommand) -> None:
        command.stop()
        self._announce(session_id)

    def forget(self, session_id: str, command: ShellCommand) -> None:
        self._background[session_id] = [
            it for it in self.in_background(session_id) if it is not command
        ]
        self._announce(session_id)

    def stop_all(self, session_id: str | None = None) -> None:
        for its_id in [session_id] if session_id else {*self._background, *self._standbys}:
            self.stand_down(its_id)
            for command in self.in_background(its_id):
                if command.is_running:
                    self.stop(its_id, command)

    def _announce(self, session_id: str) -> None:
        self._root.feed.publish(CommandsChanged(session_id))
