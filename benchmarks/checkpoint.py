"""A turn's checkpoint in an unchanged 10,000-file workspace, beside bare git doing the same."""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from kxen_desktop.cancel import CancelToken
from kxen_desktop.store.layout import Layout
from kxen_desktop.store.root import DataRoot

FILES, TURNS, TARGET = 10_000, 72, 2.0  # Enough turns for pruning to be in the mean, twice.


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def measure(scratch: Path) -> dict[str, float]:
    workspace = scratch / "workspace"
    for number in range(FILES):
        (workspace / str(number // 100)).mkdir(parents=True, exist_ok=True)
        (workspace / str(number // 100) / f"{number}.txt").write_text(f"{number}\n" * 200)
    time.sleep(2)  # Or git would distrust the files' times, and read them again on every turn.
    subprocess.run(["git", "init", "-q", "--bare", scratch / "bare.git"], check=True)
    git = ["git", f"--git-dir={scratch / 'bare.git'}", f"--work-tree={workspace}"]
    git += ["-c", "user.name=a", "-c", "user.email=a@b", "-c", "gc.auto=0"]

    def bare() -> None:
        subprocess.run([*git, "add", "-A"], cwd=workspace, check=True)
        subprocess.run(
            [*git, "commit", "-q", "--allow-empty", "-m", "m"], cwd=workspace, check=True
        )

    with DataRoot(Layout(scratch / "root")) as root:
        shadow = root.checkpoints.of(root.workspaces.canonical(workspace))
        pairs = [
            (seconds(bare), seconds(partial(shadow.checkpoint, f"msg_{turn}", 0, CancelToken())))
            for turn in range(TURNS + 1)
        ][1:]
    theirs, ours = (statistics.mean(times) * 1000 for times in zip(*pairs, strict=True))
    return {"bare_ms": theirs, "checkpoint_ms": ours, "ratio": ours / theirs, "target": TARGET}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        result = measure(Path(folder).resolve())
    line = (
        "Checkpoint {checkpoint_ms:.0f} ms, bare git {bare_ms:.0f} ms: {ratio:.2f}× of {target:g}×"
    )
    print(json.dumps(result) if "--json" in sys.argv else line.format(**result))
