"""This module measures backups beside `cp -a` and a sync of the same root."""

import shutil
import statistics
import subprocess
from collections.abc import Callable, Iterator
from functools import partial

import history
from measure import Row, in_turns, milliseconds

from kxen_desktop.store.root import DataRoot
from kxen_desktop.store.sessions.records import TextPart, new_message


def rows(root: DataRoot, sessions: int) -> Iterator[Row]:
    """The root must have no search index yet, which `cp` would copy and a backup would not."""
    if not shutil.which("cp"):
        return
    target = root.layout.root.with_name("backup-target")
    take = partial(root.backups.create, target, only_if_changed=True)

    def afresh(work: Callable[[], object]) -> float:
        shutil.rmtree(target, ignore_errors=True)
        subprocess.run(["sync"], check=True)
        return milliseconds(work)

    def copy() -> None:
        subprocess.run(["cp", "-a", root.layout.root, target], check=True)
        subprocess.run(["sync"], check=True)

    def after_one_message() -> float:
        root.sessions.append(new_message("ses_long", "user", [TextPart(text=history.words(150))]))
        return milliseconds(take)

    copied, first = in_turns(partial(afresh, copy), partial(afresh, take), 3)
    yield Row(f"Back up {sessions:,} sessions", first, copied, 2)
    unwatched = statistics.median(after_one_message() for _ in range(7))
    root.backups.follow_changes()  # As the window does.
    afresh(take)
    later = statistics.median(after_one_message() for _ in range(7))
    root.backups.close()
    yield Row("Back up automatically after one message", later, copied, 0.1)
    yield Row("The same, looking at every file", unwatched, first, 0.1)
    shutil.rmtree(target)
