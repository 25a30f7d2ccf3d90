"""This module is the parent's side.

It holds the deadline, because QuickJS's own would forbid callbacks.
"""

import json
import queue
import re
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import field
from typing import Any, Self

from kxen_desktop.assets import resource
from kxen_desktop.cancel import CancelToken
from kxen_desktop.disk.children import children
from kxen_desktop.disk.errors import KxenError
from kxen_desktop.disk.own_child import OwnChild
from kxen_desktop.frozen import frozen
from kxen_desktop.language import tr
from kxen_desktop.store.base.text import well_formed

_CHILD = OwnChild("kxen_desktop.tools.javascript.child", "--run-workflow-script")
_LINES_BEFORE_SCRIPT = 2  # Those of the function that QuickJS puts around it.
_EXPORT = re.compile(r"^(\s*)export\s+(?=const\s+meta\b)", re.MULTILINE)


class ScriptFailed(KxenError):
    pass


@frozen
class ScriptMessage:
    kind: str  # agent, tool, phase, log, result, or idle once it has dealt with an answer.
    text: str
    name: str = ""
    label: str = ""
    id: int = 0
    planned: list[str] = field(default_factory=list)


class Script:
    """A Script runs in a child process. Leaving the block ends the child, whatever it is doing."""

    def __init__(
        self,
        script: str,
        constraints: dict[str, Any],
        seconds: int,
        megabytes: int,
        environment: dict[str, str],
        awaits_user: Callable[[], bool],
    ) -> None:
        self._awaits_user, self._checked_at = awaits_user, time.monotonic()
        self._seconds, self._megabytes = seconds, megabytes
        self._deadline = time.monotonic() + seconds
        self._said: queue.Queue[bytes] = queue.Queue()
        self._to_say: queue.Queue[bytes] = queue.Queue()
        self._child = _CHILD.start(environment)
        # Threads of their own, so that no full pipe can keep the deadline from being met.
        for pump in (self._read, self._write):
            threading.Thread(target=pump, daemon=True).start()
        self._say(
            prelude=resource("workflow.js").read_text("utf-8"),
            constraints=json.dumps(constraints),
            memory_bytes=min(megabytes << 20, 2**31 - 1),
        )
        self._say(script=_EXPORT.sub(r"\1", script))

    def answer(self, call: ScriptMessage, text: str, *, failed: bool = False) -> None:
        """Answer a call of the script. Any thread may do this."""
        self._say(id=call.id, text=text, failed=failed)

    def next(self, cancel: CancelToken) -> ScriptMessage:
        while True:
            cancel.check()
            self.check_deadline()
            with suppress(queue.Empty):
                return self._understood(self._said.get(timeout=0.05))

    def check_deadline(self) -> None:
        before, self._checked_at = self._checked_at, time.monotonic()
        if self._awaits_user():  # A question may wait for ever.
            self._deadline += self._checked_at - before
        if self._checked_at > self._deadline:
            raise ScriptFailed(
                tr(
                    "The script was stopped at its time limit of {seconds} s "
                    "(sandbox.workflow_timeout_seconds in config.toml).",
                    seconds=self._seconds,
                )
            )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._child.kill()
        self._child.wait()
        children.release(self._child)
        self._to_say.put(b"")

    def _understood(self, line: bytes) -> ScriptMessage:
        try:
            given = json.loads(line)
            texts = {it: well_formed(given.get(it, "")) for it in ("kind", "text", "name", "label")}
            planned = [well_formed(it) for it in given.get("planned", [])]
            said = ScriptMessage(**texts, id=int(given.get("id", 0)), planned=planned)
        except (ValueError, TypeError, AttributeError):
            raise ScriptFailed(tr("The script's process ended without a result.")) from None
        if said.kind != "error":
            return said
        # With no memory left for an error's words, QuickJS throws null.
        if "out of memory" in said.text or said.text.strip() in ("null", ""):
            raise ScriptFailed(
                tr(
                    "The script was stopped at its memory limit of {megabytes} MB "
                    "(sandbox.memory_limit_mb in config.toml).",
                    megabytes=self._megabytes,
                )
            )
        cause = said.text[:2000].removeprefix("Error: ").rstrip(". 。")
        if place := re.search(r"(?:anonymous \(|^\s*at )<input>:(\d+)", said.name, re.MULTILINE):
            where = tr("line {line}", line=max(int(place[1]) - _LINES_BEFORE_SCRIPT, 1))
            cause = f"{cause} ({where})"
        raise ScriptFailed(tr("The script failed: {cause}.", cause=cause))

    def _say(self, **message: object) -> None:
        self._to_say.put(json.dumps(message).encode() + b"\n")

    def _read(self) -> None:
        assert self._child.stdout is not None
        with self._child.stdout as pipe:
            for line in pipe:
                self._said.put(line)
        self._said.put(b"")

    def _write(self) -> None:
        assert self._child.stdin is not None
        with suppress(OSError), self._child.stdin as pipe:
            while line := self._to_say.get():
                pipe.write(line)
                pipe.flush()
