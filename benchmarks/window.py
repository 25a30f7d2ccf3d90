"""The real app in a process of its own, beside a bare PySide6 window."""

import json
import os
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from measure import Row, in_turns

HERE = Path(__file__).parent
_PAUSES = {
    "diff": "in a diff of 20,000 lines",
    "streams": "while eight sessions stream",
    "scrolling": "while scrolling",
    "backup": "during a backup",
    "index": "while the index is built",
}


def _run(scenario: str, root: Path) -> Any:
    """What it reports, with `ms` from its start until then."""
    environment = {
        "QT_QPA_PLATFORM": "offscreen",
        "QT_LOGGING_RULES": "default=false",
        **os.environ,
        "KXEN_DATA_DIR": str(root),
    }
    environment.pop("PYTHONDONTWRITEBYTECODE", None)  # An installed app is compiled.
    script = HERE / ("bare_window.py" if scenario.startswith("bare") else "scenarios.py")
    start = time.perf_counter()
    with subprocess.Popen(
        [sys.executable, script, scenario], env=environment, stdout=subprocess.PIPE
    ) as process:
        assert process.stdout
        line = process.stdout.readline()
        elapsed = (time.perf_counter() - start) * 1000
        process.kill()
    return {"ms": elapsed} | json.loads(line)


def _one(key: str, scenario: str, root: Path) -> float:
    return float(_run(scenario, root)[key])


def rows(root: Path, sessions: int, longest: int) -> Iterator[Row]:
    _run("idle", root)  # As on any day but the first: it leaves the caches and the last session.
    times = in_turns(partial(_one, "ms", "start", root), partial(_one, "ms", "bare", root), 7)
    yield Row(f"Start with {sessions:,} sessions", *times, 3)
    long, short = (partial(_one, "open", f"open:{it}", root) for it in ("ses_long", "ses_short"))
    yield Row(f"Open {longest:,} messages", *in_turns(long, short, 5), 2)
    memory = _one("megabytes", "scroll", root), _one("megabytes", "bare:memory", root)
    yield Row("Memory after scrolling through them", *memory, 3.5, "MB")
    yield Row("Idle", _one("cpu", "idle", root), None, 1, "% CPU")
    for scenario, work in _PAUSES.items():
        pauses = [_pause(scenario, root) for _ in range(3)]
        yield Row(f"Longest pause {work}", statistics.median(pauses), None, 32)


def _pause(scenario: str, root: Path) -> float:
    if scenario == "index":
        shutil.rmtree(root / "cache")
    return _one("pause", scenario, root)
