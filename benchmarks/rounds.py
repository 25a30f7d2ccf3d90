"""An agent runs one short command after another for a model that answers at once."""

import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import contestants
import psutil
from contestants import Contestant, Setting
from measure import Row

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from tests.support.model_server import Call, Finish, ModelServer, handler

_HEATS = 5


class Heat(NamedTuple):
    first_request: float
    rounds: list[float]  # Each is from the end of a reply until the next request arrives.
    megabytes: float


def rows(scratch: Path, peers: Path | None) -> Iterator[Row]:
    if sys.platform != "linux":
        return
    for name, contestant in (
        ("kxenctl", contestants.kxenctl),
        ("kxen-agent", contestants.kxen_agent),
    ):
        heats = [_heat(contestant, 510, scratch) for _ in range(3)]
        early, late = (_round(heats, it - 10, it + 10) for it in (10, 500))
        yield Row(f"Round 500 of {name}, beside round 10", late, early, 1.5)
    roots = [contestants.kxenctl_beside(it) for it in (5000, 500)]
    large, small = (_round(it) for it in _in_turns(roots, scratch))
    yield Row("Round beside 5,000 sessions, and 500", large, small, 1.5)
    if peers:
        yield from _against_peers(scratch, peers.absolute() / "node_modules")


def _against_peers(scratch: Path, installed: Path) -> Iterator[Row]:
    ours, *others = _in_turns(
        [contestants.kxenctl, *contestants.PEERS.values()], scratch, installed
    )
    for name, theirs in zip(contestants.PEERS, others, strict=True):
        yield Row(f"Round, beside {name}", _round(ours), _round(theirs), 1)
        first = (statistics.median(it.first_request for it in each) for each in (ours, theirs))
        yield Row(f"First request, beside {name}", next(first), next(first), 1 + (name == "Codex"))
        peak = [max(it.megabytes for it in each) for each in (ours, theirs)]
        yield Row(f"Peak memory, beside {name}", peak[0], peak[1], 0.5, "MB")


def _in_turns(field: list[Contestant], scratch: Path, installed: Path = Path()) -> list[list[Heat]]:
    heats = [[_heat(it, 30, scratch, installed) for it in field] for _ in range(_HEATS)]
    return [list(it) for it in zip(*heats, strict=True)]


def _round(heats: list[Heat], start: int = 0, stop: int | None = None) -> float:
    return statistics.median(time for it in heats for time in it.rounds[start:stop])


def _heat(contestant: Contestant, rounds: int, scratch: Path, installed: Path = Path()) -> Heat:
    home, workspace = (Path(tempfile.mkdtemp(dir=scratch)) for _ in range(2))
    git = ["git", "-C", str(workspace), "-c", "user.name=a", "-c", "user.email=a@b"]
    subprocess.run([*git, "init", "-q"], check=True)
    subprocess.run([*git, "commit", "-q", "--allow-empty", "-m", "m"], check=True)
    environment = {"HOME": str(home), "PATH": os.environ["PATH"], "LANG": "C.UTF-8"}
    environment |= {"SHELL": "/bin/bash", "PWD": str(workspace)}
    with _TimedServer() as server:
        start = contestant(Setting(server.url, home, workspace, environment, installed))
        server.ask_for(start, rounds)
        began, quiet = time.perf_counter(), subprocess.DEVNULL
        subprocess.call(
            start.command, cwd=workspace, env=environment, stdin=quiet, stdout=quiet, stderr=quiet
        )
    assert len((workspace / "done").read_text().split()) == rounds, start.command
    gaps = [
        (after[0] - it[1]) * 1000 for it, after in zip(server.times, server.times[1:], strict=False)
    ]
    return Heat((server.times[0][0] - began) * 1000, gaps, server.megabytes)


def _peak_of_largest_child() -> float:
    """`ru_maxrss` would not do, because a child inherits that of this large process."""
    peaks = [0]
    for child in psutil.Process().children(recursive=True):
        with suppress(OSError):
            status = Path(f"/proc/{child.pid}/status").read_text()
            peaks += map(int, re.findall(r"VmHWM:\s*(\d+)", status))
    return max(peaks) / 1024


class _TimedServer:
    """The tests' model server, with a clock, and without its checks and its memory."""

    def __init__(self) -> None:
        self.times: list[tuple[float, float]] = []  # When each request came, and was answered.
        self.megabytes = 0.0  # The contestant's peak, when its last request comes.
        self._server: Any = ModelServer()
        self.url: str = self._server.url
        vars(handler)["_fault_in"] = lambda *_: None

    def __enter__(self) -> "_TimedServer":
        return self

    def __exit__(self, *_: object) -> None:
        self._server.close()

    def ask_for(self, start: contestants.Start, rounds: int) -> None:
        server, times, numbers = self._server, self.times, iter(range(rounds))
        work: set[int] = set()  # These threads answer the job, and not a question on the side.

        def next_script(body: dict[str, Any]) -> tuple[object, ...]:
            server.requests.clear()
            if f'"{start.tool}"' not in json.dumps(body.get("tools", [])):
                return "A title", Finish()
            work.add(threading.get_ident())
            if (number := next(numbers, None)) is None:
                self.megabytes = _peak_of_largest_child()
                return "Done", Finish()
            given = {start.argument: f"echo {number} >> done"}
            given |= {"description": "Count"} if start.tool == "bash" else {}
            return Call(start.tool, **given), Finish()

        class Timed(handler.Handler):  # type: ignore[misc]
            disable_nagle_algorithm = True  # Or a client that keeps its connection waits 40 ms.

            def do_POST(self) -> None:
                came = time.perf_counter()
                super().do_POST()
                if threading.get_ident() in work:
                    work.remove(threading.get_ident())
                    times.append((came, time.perf_counter()))

        server.next_script, server._http.RequestHandlerClass = next_script, Timed
