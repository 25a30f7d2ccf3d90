"""A rewind of changed files and of the conversation, beside git's checkout of them and a sync."""

import itertools
import os
import subprocess
import sys
import time
from pathlib import Path

from measure import Row, in_turns, milliseconds

from kxen_desktop.cancel import CancelToken
from kxen_desktop.engine.core import Engine
from kxen_desktop.store.base.layout import Layout
from kxen_desktop.store.root import DataRoot
from kxen_desktop.store.sessions.records import Role, TextPart, new_message

_CHANGED = 500


def measure(scratch: Path, files: int) -> Row:
    workspace, twin, edits = scratch / "workspace", scratch / "twin", itertools.count()
    names = [f"{number // 100}/{number}.txt" for number in range(files)]
    changed = names[:: max(files // _CHANGED, 1)][:_CHANGED]
    for path, name in ((top / it, it) for top in (workspace, twin) for it in names):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"{name}\n" * 200)
    time.sleep(2)  # Or git would distrust the files' times, and read them all again.
    git = ["git", "-C", str(twin), "-c", "user.name=a", "-c", "user.email=a@b", "-c", "gc.auto=0"]
    for command in (["init", "-q"], ["add", "-A"], ["commit", "-q", "-m", "m"]):
        subprocess.run([*git, *command], check=True)

    def sync() -> None:
        if sys.platform == "win32":  # It has no call for a whole disk.
            for name in changed:
                root.fs.sync_file(twin / name)
        else:
            os.sync()

    def change(top: Path) -> None:
        edit = next(edits)
        for name in changed:
            (top / name).write_text(f"{name} {edit}\n" * 200)
        sync()

    def say(role: Role) -> str:
        message = new_message(session.id, role, [TextPart(text="Change them.")])
        root.sessions.append(message)
        return message.id

    def ours() -> float:
        shadow.checkpoint(prompt := say("user"), 0, CancelToken())
        change(workspace)
        say("assistant")
        shown = engine.files.preview(session.id, prompt).files
        sync()
        taken = milliseconds(lambda: engine.files.rewind(session.id, prompt, shown))
        assert all((workspace / it).read_text() == f"{it}\n" * 200 for it in changed)
        return taken

    def bare() -> float:
        change(twin)
        checkout = milliseconds(lambda: subprocess.run([*git, "checkout", "-qf"], check=True))
        return checkout + milliseconds(sync)

    with DataRoot(Layout(scratch / "root")) as root:
        engine, session = Engine(root), root.sessions.create(root.workspaces.canonical(workspace))
        shadow = root.checkpoints.of(session.directory)
        return Row(f"Rewind {len(changed):,} of {files:,} files", *in_turns(ours, bare, 5), 5)
