"""A turn's checkpoint in an unchanged workspace, beside bare git doing the same."""

import statistics
import subprocess
import time
from functools import partial
from pathlib import Path

from measure import Row, milliseconds

from kxen_desktop.cancel import CancelToken
from kxen_desktop.store.base.layout import Layout
from kxen_desktop.store.root import DataRoot

_TURNS = 72  # Enough for pruning to be in the mean, twice.


def measure(scratch: Path, files: int) -> Row:
    workspace = scratch / "workspace"
    for number in range(files):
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
            (
                milliseconds(bare),
                milliseconds(partial(shadow.checkpoint, f"msg_{turn}", 0, CancelToken())),
            )
            for turn in range(_TURNS + 1)
        ][1:]
    theirs, ours = (statistics.mean(times) for times in zip(*pairs, strict=True))
    return Row(f"Checkpoint of {files:,} files", ours, theirs, 2)
